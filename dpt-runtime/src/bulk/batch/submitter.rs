//! Gathers requests into batches, and makes each batch exactly once.
//!
//! No provider can be told to ignore a repeated creation. So the intent is noted first, and a
//! creation whose outcome is unknown is never repeated until a listing has shown that it failed.

use std::collections::HashSet;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use dpt_providers::Result;
use dpt_providers::model::batch::{BatchRequest, Wanted};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use tracing::Instrument;
use tracing::instrument::WithSubscriber;

use super::backlog::Backlog;
use super::collector::{Collector, Delivery, Waiting};
use super::context::{BatchContext, Call, FEW_TRIES, was_turned_down};
use super::intent::Intent;
use crate::bulk::control::is_stopped;

/// A batch that is not full goes out once the job has been idle for two of these.
const TICK: Duration = Duration::from_millis(50);
/// Or when it is this old, for a job whose inputs or tools are slow.
const MAX_GATHERING: Duration = Duration::from_secs(60);
/// A batch may take a moment to show in a listing, so it is looked for this many times.
const SEARCHES: u32 = 3;
const SEARCH_INTERVAL: Duration = Duration::from_secs(10);

/// A request that waits to be put in a batch.
pub(super) struct Queued {
    pub request: BatchRequest,
    /// The input's key.
    pub key: String,
    pub ask: oneshot::Sender<Delivery>,
}

/// The task that submits and collects a job's batches. Dropping it leaves them running.
pub(crate) struct SubmitterTask(JoinSet<()>);

impl SubmitterTask {
    /// `earlier` are the open batches of earlier runs.
    pub(super) fn spawn(
        context: Arc<BatchContext>,
        backlog: Arc<Backlog>,
        inbox: mpsc::UnboundedReceiver<Queued>,
        earlier: impl Iterator<Item = (Intent, Waiting)>,
    ) -> Self {
        let earlier: Vec<_> = earlier.collect();
        let submitter = Submitter {
            context,
            backlog,
            inbox,
            carried_over: None,
            collectors: JoinSet::new(),
            ours: earlier.iter().filter_map(|(intent, _)| intent.id.clone()).collect(),
            unconfirmed: 0,
        };
        let mut task = JoinSet::new();
        task.spawn(submitter.run(earlier).in_current_span().with_current_subscriber());
        Self(task)
    }

    /// Ready once the job has stopped and every batch has been seen to its end.
    pub fn poll_ended(&mut self, context: &mut Context<'_>) -> Poll<()> {
        ready!(self.0.poll_join_next(context));
        Poll::Ready(())
    }
}

struct Submitter {
    context: Arc<BatchContext>,
    backlog: Arc<Backlog>,
    inbox: mpsc::UnboundedReceiver<Queued>,
    /// The request that did not fit in the last batch.
    carried_over: Option<Queued>,
    collectors: JoinSet<()>,
    /// The batches that are known to be this job's, and so are not one that is being looked for.
    ours: HashSet<String>,
    /// Creations in a row whose outcome was unknown.
    unconfirmed: u32,
}

impl Submitter {
    async fn run(mut self, earlier: Vec<(Intent, Waiting)>) {
        let control = Arc::clone(&self.context.control);
        for (intent, waiting) in earlier {
            self.start_collector(intent, waiting, None).await;
        }
        while let Ok(Some((group, bytes))) = control.unless_stopped(self.gather()).await {
            let (mut requests, mut keys, mut waiting) = (Vec::new(), Vec::new(), Waiting::new());
            for Queued { request, key, ask } in group {
                keys.push((request.id.clone(), key));
                waiting.insert(request.id.clone(), ask);
                requests.push(request);
            }
            match self.submit(requests, keys).await {
                Ok(intent) => self.start_collector(intent, waiting, Some(bytes)).await,
                Err(error) => control.stop(error.doing("cannot submit a batch")),
            }
            while self.collectors.try_join_next().is_some() {}
        }
        // Dropping a request tells its ask that the job has stopped.
        self.carried_over = None;
        self.inbox.close();
        while self.inbox.recv().await.is_some() {}
        while self.collectors.join_next().await.is_some() {}
    }

    /// The requests of the next batch and their size, once the provider is likely to take it.
    async fn gather(&mut self) -> Option<(Vec<Queued>, usize)> {
        let BatchContext { model, options, queue_limit, .. } = &*self.context;
        let capacity = model.api.capacity();
        let max_requests = options.max_requests.min(capacity.requests);
        let first = match self.carried_over.take() {
            Some(first) => first,
            None => self.inbox.recv().await?,
        };
        let (started, mut bytes, mut was_idle) = (Instant::now(), first.request.size(), false);
        let mut group = vec![first];
        while group.len() < max_requests && started.elapsed() < MAX_GATHERING {
            let Ok(next) = timeout(TICK, self.inbox.recv()).await else {
                let is_idle = self.backlog.is_idle();
                if is_idle && was_idle {
                    break;
                }
                was_idle = is_idle;
                continue;
            };
            let next = next?;
            if bytes + next.request.size() > capacity.bytes.min(queue_limit.bytes()) {
                self.carried_over = Some(next);
                break;
            }
            (bytes, was_idle) = (bytes + next.request.size(), false);
            group.push(next);
        }
        queue_limit.wait_for_room(bytes, options.backoff()).await;
        Some((group, bytes))
    }

    /// `keys` has each request's id with its input's key.
    ///
    /// The intent has no id if it is unknown whether the batch was made.
    async fn submit(
        &mut self,
        requests: Vec<BatchRequest>,
        keys: Vec<(String, String)>,
    ) -> Result<Intent> {
        let context = Arc::clone(&self.context);
        let BatchContext { model, store, control, .. } = &*context;
        let (token, count) = (Intent::new_token(model.api.account()), requests.len());
        let staging = context.retry(Call::Stage, || model.api.stage(&token, &requests));
        let staged = control.unless_stopped(staging).await??;
        drop(requests);
        let mut intent = Intent { token, after: staged.after.clone(), id: None };
        if let Some(store) = store {
            store.intend(&model.identity, intent.clone(), keys).await?;
        }

        match context.retry(Call::Create, || model.api.create(&staged)).await {
            Ok(id) => {
                tracing::info!(batch = id, requests = count, "submitted a batch");
                self.unconfirmed = 0;
                self.confirm(&mut intent, id).await;
            }
            Err(error) if is_stopped(&error) || was_turned_down(&error) => {
                context.close(&intent, Vec::new).await;
                return Err(error);
            }
            Err(error) => {
                tracing::warn!("a batch may or may not have been made; looking for it: {error}");
                self.unconfirmed += 1;
                if self.unconfirmed >= FEW_TRIES {
                    control.stop(error.doing("cannot submit a batch"));
                }
            }
        }
        Ok(intent)
    }

    async fn confirm(&mut self, intent: &mut Intent, id: String) {
        if let Some(store) = &self.context.store
            && let Err(error) = store.confirm(&intent.token, &id).await
        {
            self.context.control.stop(error);
        }
        self.ours.insert(id.clone());
        intent.id = Some(id);
    }

    /// `bytes` is the batch's size, if this run submitted it.
    async fn start_collector(
        &mut self,
        mut intent: Intent,
        waiting: Waiting,
        bytes: Option<usize>,
    ) {
        let mut candidates = Vec::new();
        if intent.id.is_none() {
            match self.search(&intent, waiting.len()).await {
                Ok(found) => candidates = found,
                Err(error) => {
                    let what = "cannot find out whether a batch was made, so it is not sent again";
                    return self.context.control.stop(error.doing(what));
                }
            }
            if self.context.model.api.has_labels()
                && let Some(id) = candidates.pop()
            {
                self.confirm(&mut intent, id).await;
            }
        }
        self.context.queue_limit.submitted(bytes.unwrap_or(0));
        let collector = Collector { context: Arc::clone(&self.context), intent, waiting, bytes };
        self.collectors
            .spawn(collector.run(candidates).in_current_span().with_current_subscriber());
    }

    /// The batches that may be the intended one. Nothing else is submitted meanwhile.
    async fn search(&self, intent: &Intent, count: usize) -> Result<Vec<String>> {
        let BatchContext { model, options, .. } = &*self.context;
        let wanted = Wanted { label: &intent.token, after: intent.after.as_deref(), count };
        let mut found = Vec::new();
        for search in 0..SEARCHES {
            if search > 0 {
                sleep(SEARCH_INTERVAL.min(options.poll_interval)).await;
            }
            found = self.context.retry(Call::Read, || model.api.find(wanted)).await?;
            found.retain(|id| !self.ours.contains(id));
            // Without a label, a find may be someone else's batch, with ours still to show.
            if model.api.has_labels() && !found.is_empty() {
                break;
            }
        }
        Ok(found)
    }
}
