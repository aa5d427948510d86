//! How a job is stopped, and how its parts hear of that.

use std::fmt;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use dpt_core::sync::lock;
use dpt_providers::{Error, ErrorKind, Result};
use futures_util::future::{Either, select};
use futures_util::task::AtomicWaker;
use tokio::sync::watch;

/// How long an aborted job waits for the answers that are on their way.
const MAX_WAIT_AFTER_ABORT: Duration = Duration::from_secs(2);

/// Whether a job has been stopped, and why.
#[derive(Default)]
pub(crate) struct Control {
    level: watch::Sender<StopLevel>,
    reason: Mutex<Option<Error>>,
    /// The task that polls the job.
    pub consumer: AtomicWaker,
}

/// How far a job has been stopped. Each level also has the effects of the earlier ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum StopLevel {
    #[default]
    Running,
    Stopped,
    Aborted,
    Cancelled,
}

impl Control {
    /// No more requests are sent. Those that are being paid for are waited for.
    pub fn stop(&self, reason: Error) {
        self.enter(StopLevel::Stopped, reason);
    }

    /// [`Self::stop`], and direct requests get only a moment to finish.
    pub fn abort(&self, reason: Error) {
        self.enter(StopLevel::Aborted, reason);
    }

    /// [`Self::abort`], and provider batches are cancelled.
    pub fn cancel(&self) {
        self.enter(StopLevel::Cancelled, Error::new(ErrorKind::Cancelled, "the job was cancelled"));
    }

    /// Turns a failure of the job's own into its reason to stop, and into the end of the ask that met it.
    pub fn or_stop<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|reason| {
            self.stop(reason);
            stopped()
        })
    }

    fn enter(&self, next: StopLevel, reason: Error) {
        lock(&self.reason).get_or_insert(reason);
        self.level.send_modify(|level| *level = next.max(*level));
        self.consumer.wake();
    }

    pub fn is_stopped(&self) -> bool {
        *self.level.borrow() >= StopLevel::Stopped
    }

    pub fn is_cancelled(&self) -> bool {
        *self.level.borrow() >= StopLevel::Cancelled
    }

    /// The first reason that the job was stopped for.
    pub fn take_reason(&self) -> Option<Error> {
        lock(&self.reason).take()
    }

    pub async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        if self.is_stopped() {
            return Err(stopped());
        }
        first(work, self.until(StopLevel::Stopped)).await
    }

    pub async fn unless_aborted<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        let deadline = async {
            self.until(StopLevel::Aborted).await;
            tokio::time::sleep(MAX_WAIT_AFTER_ABORT).await;
        };
        first(work, deadline).await
    }

    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        first(work, self.until(StopLevel::Cancelled)).await
    }

    async fn until(&self, wanted: StopLevel) {
        // It cannot fail, since `self` holds the sender.
        let _ = self.level.subscribe().wait_for(|level| *level >= wanted).await;
    }
}

async fn first<T>(work: impl Future<Output = T>, end: impl Future<Output = ()>) -> Result<T> {
    match select(pin!(work), pin!(end)).await {
        Either::Left((output, _)) => Ok(output),
        Either::Right(_) => Err(stopped()),
    }
}

/// The cause of an error that is no fault of its ask.
#[derive(Debug)]
struct Stopped;

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the job has stopped")
    }
}

impl std::error::Error for Stopped {}

/// Ends an ask whose job has stopped. Its input gets no outcome.
pub(crate) fn stopped() -> Error {
    Error::new(ErrorKind::Cancelled, "the ask was given up").with_cause(Stopped)
}

pub(crate) fn is_stopped(error: &Error) -> bool {
    std::error::Error::source(error).is_some_and(|cause| cause.is::<Stopped>())
}

/// Cancels a job from another task or thread. See [`AskMany::cancel`](super::AskMany::cancel).
#[derive(Clone)]
pub struct Canceller(pub(super) Arc<Control>);

impl Canceller {
    /// Cancels the job.
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

impl fmt::Debug for Canceller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canceller").finish_non_exhaustive()
    }
}
