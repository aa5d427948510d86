//! Where an ask hands over a request, and gets its response from this run's batches or an earlier one's.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use dpt_core::sync::lock;
use dpt_providers::model::batch::{BatchRequest, RawResponse};
use dpt_providers::model::{Request, Response};
use dpt_providers::{Error, Result};
use tokio::sync::{mpsc, oneshot};

use super::backlog::Backlog;
use super::collector::Delivery;
use super::context::{BatchContext, BatchModel, BatchOptions};
use super::ids::RequestIds;
use super::queue_limit::QueueLimit;
use super::store::BatchStore;
use super::submitter::{Queued, SubmitterTask};
use super::version_1::stored_id;
use crate::bulk::control::{Control, stopped};

/// A request that is encoded, and where its response will come from.
pub(crate) struct PreparedRequest {
    pub size: usize,
    status: Status,
}

enum Status {
    /// An earlier run fetched the response.
    Stored(RawResponse),
    /// An earlier run submitted the request.
    Running(oneshot::Receiver<Delivery>),
    New(BatchRequest),
}

impl PreparedRequest {
    pub fn is_paid_for(&self) -> bool {
        !matches!(self.status, Status::New(_))
    }
}

/// The batches of one job, as its asks see them.
pub(crate) struct BatchQueue {
    context: Arc<BatchContext>,
    pub backlog: Arc<Backlog>,
    to_submitter: mpsc::UnboundedSender<Queued>,
    /// The requests in the batches of earlier runs, by their ids.
    running: Mutex<HashMap<String, oneshot::Receiver<Delivery>>>,
}

impl BatchQueue {
    /// Also reattaches to the batches that `store` has.
    pub async fn start(
        model: BatchModel,
        options: BatchOptions,
        concurrency: usize,
        store: Option<Arc<dyn BatchStore>>,
        control: Arc<Control>,
    ) -> Result<(Self, SubmitterTask)> {
        let open = match &store {
            Some(store) => store.open_batches(&model.identity).await?,
            None => Vec::new(),
        };
        let mut running = HashMap::new();
        let mut expect = |id: &String| {
            let (sender, receiver) = oneshot::channel();
            running.insert(id.clone(), receiver);
            (id.clone(), sender)
        };
        let earlier =
            open.into_iter().map(|(intent, ids)| (intent, ids.iter().map(&mut expect).collect()));

        let backlog =
            Arc::new(Backlog::new(concurrency, options.max_backlog_bytes, Arc::clone(&control)));
        let queue_limit = QueueLimit::new();
        let context = Arc::new(BatchContext { model, options, store, control, queue_limit });
        let (to_submitter, inbox) = mpsc::unbounded_channel();
        let task = SubmitterTask::spawn(Arc::clone(&context), Arc::clone(&backlog), inbox, earlier);
        Ok((Self { context, backlog, to_submitter, running: Mutex::new(running) }, task))
    }

    /// Encodes the request, and looks whether an earlier run has dealt with it.
    pub async fn prepare(&self, ids: &RequestIds, request: &Request) -> Result<PreparedRequest> {
        let BatchContext { model, store, control, .. } = &*self.context;
        let id = match store {
            Some(store) => control.or_stop(stored_id(&**store, model, ids, request).await)?,
            None => ids.of(request),
        };
        let request = BatchRequest { id, body: model.api.encode(request)? };
        let (size, max) = (request.size(), model.api.capacity().bytes);
        if size > max {
            return Err(Error::config(format!(
                "the request takes {size} bytes, and a batch of `{}` holds {max}; split the input",
                model.id
            )));
        }

        let running = lock(&self.running).remove(&request.id);
        let status = match (running, store) {
            (Some(receiver), _) => Status::Running(receiver),
            (None, None) => Status::New(request),
            (None, Some(store)) => {
                let stored = control.or_stop(store.response(&request.id).await)?;
                stored.map_or(Status::New(request), Status::Stored)
            }
        };
        Ok(PreparedRequest { size, status })
    }

    /// Waits for the response. `None` means that the request was not run, and has to be prepared again.
    pub async fn respond(
        &self,
        ids: &RequestIds,
        prepared: PreparedRequest,
        request: &Request,
    ) -> Option<Result<Response>> {
        let delivery = match prepared.status {
            Status::Stored(response) => Ok(Delivery::Result(Ok(response))),
            Status::Running(receiver) => receiver.await,
            Status::New(request) => {
                let (ask, receiver) = oneshot::channel();
                // Once the job has stopped this drops the sender, which the receiver reports.
                let _ = self.to_submitter.send(Queued { request, key: ids.key.clone(), ask });
                receiver.await
            }
        };
        let result = match delivery {
            Ok(Delivery::Result(result)) => result,
            Ok(Delivery::SendAgain) => return None,
            Err(_) => Err(stopped()),
        };
        Some(self.context.model.api.decode(request, result.inspect(|it| ids.advance(it))))
    }
}
