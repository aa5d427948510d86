//! Wraps an ask's models, so that each request waits for the job's rate limits, cap and batches.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use dpt_core::sync::lock;
use dpt_providers::error::Remedy;
use dpt_providers::model::{BoxFuture, Request, Response, Sink};
use dpt_providers::{Error, ErrorKind, Model, Profile, Result};

use super::batch::{BacklogEntry, BatchQueue, RequestIds, StoredResponses};
use super::control::stopped;
use super::meter::TokenGuess;
use super::state::JobState;
use super::throttle::Culprit;
use crate::agent::RouteOverride;
use crate::driver::Pauses;
use crate::retry::asks_too_long_a_wait;
use crate::run::Route;
use crate::run::usage::chargeable;
use crate::settings::Prices;

/// How often a 429 may be put down to an ask's own request before it spends `transport_retries`.
const MAX_FREE_RETRIES: u32 = 8;

/// What a job keeps for one of its asks.
pub(super) struct AskState {
    job: Arc<JobState>,
    ids: RequestIds,
    /// Set if the job uses batches.
    entry: Option<Arc<BacklogEntry>>,
    /// The prices in the ask's settings.
    prices: Option<Prices>,
    pauses: Arc<Pauses>,
    discount: Arc<Mutex<f64>>,
}

impl AskState {
    pub fn new(
        job: Arc<JobState>,
        ids: RequestIds,
        entry: Option<Arc<BacklogEntry>>,
        prices: Option<Prices>,
    ) -> Arc<Self> {
        Arc::new(Self { job, ids, entry, prices, pauses: Arc::default(), discount: Arc::default() })
    }

    pub fn routes(self: &Arc<Self>) -> RouteOverride {
        RouteOverride {
            meter: self.job.inner_meter(),
            routes: self.paced_routes(),
            pauses: Arc::clone(&self.pauses),
            #[cfg(feature = "documents")]
            runs: Arc::clone(self).runs(),
        }
    }

    /// The runs of a split document share the ask's clock and discount, and have their own requests.
    #[cfg(feature = "documents")]
    fn runs(self: Arc<Self>) -> crate::documents::JobRuns {
        let are_batched = self.entry.is_some();
        let routes = move |name: &str| {
            let run = Self {
                job: Arc::clone(&self.job),
                ids: self.ids.of_run(name),
                entry: self.entry.as_ref().map(|entry| Arc::new(entry.for_run())),
                prices: self.prices,
                pauses: Arc::clone(&self.pauses),
                discount: Arc::clone(&self.discount),
            };
            Arc::new(run).paced_routes()
        };
        crate::documents::JobRuns { routes: Arc::new(routes), are_batched }
    }

    /// The job's routes, each with a [`PacedModel`] in place of its model.
    fn paced_routes(self: &Arc<Self>) -> Arc<[Route]> {
        let routes = self.job.routes.iter().enumerate().map(|(position, (route, _))| {
            let free_retries = AtomicU32::new(0);
            let model = Arc::new(PacedModel { ask: Arc::clone(self), position, free_retries });
            Route { prices: model.prices(), model, ..route.clone() }
        });
        routes.collect()
    }

    /// How much less than its routes' prices the ask cost, for responses that came from earlier batches.
    pub fn discount(&self) -> f64 {
        *lock(&self.discount)
    }
}

/// One of the job's models, as one ask uses it.
struct PacedModel {
    ask: Arc<AskState>,
    /// The index of this model's route. Only route 0 uses batches.
    position: usize,
    free_retries: AtomicU32,
}

impl PacedModel {
    fn route(&self) -> &Route {
        &self.ask.job.routes[self.position].0
    }

    fn prices(&self) -> Option<Prices> {
        self.ask.job.prices(self.position, self.ask.prices)
    }

    async fn directly(&self, request: &Request) -> Result<Response> {
        let JobState { control, meter, routes, .. } = &*self.ask.job;
        let ((route, throttle), guess) = (&routes[self.position], TokenGuess::of(request));
        let mut goes_first = false;
        loop {
            let admission = async {
                let _pause = self.ask.pauses.begin();
                let permit = throttle.admit(goes_first, || meter.likely_tokens(guess)).await;
                meter.admit(guess, self.prices()).await.map(|reservation| (permit, reservation))
            };
            let (permit, reservation) = control.unless_stopped(admission).await??;
            if control.is_stopped() {
                return Err(stopped());
            }

            let result = route.model.respond(request, None).await;
            permit.used(reservation.settle(request, &result).total_tokens());
            match &result {
                Ok(_) => permit.speed_up(),
                Err(error) if asks_to_slow_down(error) => {
                    let culprit = permit.slow_down(error.retry_after());
                    goes_first = culprit == Culprit::Request;
                    let earlier = self.free_retries.fetch_add(goes_first.into(), Relaxed);
                    if culprit != Culprit::Server && earlier < MAX_FREE_RETRIES {
                        continue;
                    }
                }
                Err(_) => {}
            }
            return result;
        }
    }

    async fn unless_stored(&self, stored: &StoredResponses, request: &Request) -> Result<Response> {
        let AskState { job, ids, discount, .. } = &*self.ask;
        let Some(result) = job.control.or_stop(stored.recall(ids, request).await)? else {
            return self.directly(request).await;
        };
        if let Some(prices) = self.prices() {
            let usage = chargeable(request, &result);
            *lock(discount) += prices.cost(&usage) - prices.halved().cost(&usage);
        }
        result
    }

    async fn in_batch(
        &self,
        batches: &BatchQueue,
        entry: &BacklogEntry,
        request: &Request,
    ) -> Result<Response> {
        let AskState { job, ids, pauses, .. } = &*self.ask;
        let (guess, prices) = (TokenGuess::of(request), self.prices());
        let _pause = pauses.begin();
        loop {
            let prepared = batches.prepare(ids, request).await?;
            entry.suspend(prepared.size);
            let reservation = match prepared.is_paid_for() {
                true => job.meter.reserve(guess, prices),
                false => job.control.unless_stopped(job.meter.admit(guess, prices)).await??,
            };
            let result = batches.respond(ids, prepared, request).await;
            // Released before the ask waits to resume, since other requests may need the room.
            match &result {
                Some(result) => _ = reservation.settle(request, result),
                None => drop(reservation),
            }
            entry.resume().await;
            if let Some(result) = result {
                return result;
            }
        }
    }
}

fn asks_to_slow_down(error: &Error) -> bool {
    error.kind() == ErrorKind::RateLimited
        && error.details().remedy == Remedy::Retry
        && !asks_too_long_a_wait(error)
}

impl Model for PacedModel {
    fn id(&self) -> &str {
        self.route().model.id()
    }

    fn profile(&self) -> Profile {
        Profile::clone(&self.route().profile)
    }

    fn respond<'a>(
        &'a self,
        request: &'a Request,
        _: Option<&'a Sink>,
    ) -> BoxFuture<'a, Result<Response>> {
        let AskState { job, entry, .. } = &*self.ask;
        match (self.position, job.batches.as_ref().zip(entry.as_deref()), &job.stored) {
            (0, Some((batches, entry)), _) => Box::pin(self.in_batch(batches, entry, request)),
            (0, _, Some(stored)) => Box::pin(self.unless_stored(stored, request)),
            _ => Box::pin(self.directly(request)),
        }
    }
}
