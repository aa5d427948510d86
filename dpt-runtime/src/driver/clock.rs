//! The time that counts against an ask's `timeout`.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use dpt_core::sync::lock;
use tokio::time::Instant;

/// Measures an ask from its start, less its [`Pauses`].
#[derive(Clone)]
pub(crate) struct Clock {
    started: Instant,
    pauses: Option<Arc<Pauses>>,
}

/// The time that an ask has spent in a bulk job's queues, which is not held against it.
#[derive(Default)]
pub(crate) struct Pauses(Mutex<PausedTime>);

#[derive(Default)]
struct PausedTime {
    /// The total of the pauses that are over.
    ended: Duration,
    /// When the current pause began.
    since: Option<Instant>,
    /// How many requests are waiting. The parts of a document wait side by side.
    waiting: usize,
}

impl Clock {
    pub fn start(pauses: Option<Arc<Pauses>>) -> Self {
        Self { started: Instant::now(), pauses }
    }

    pub fn elapsed(&self) -> Duration {
        let paused = self.paused();
        self.started.elapsed().saturating_sub(paused)
    }

    /// What `work` gives, unless the clock reaches `limit` first.
    pub async fn within<F: Future>(
        &self,
        limit: Duration,
        mut work: Pin<&mut F>,
    ) -> Option<F::Output> {
        // Each pause moves the deadline. One that no `Instant` can hold never comes.
        while let Some(deadline) = self.started.checked_add(limit.saturating_add(self.paused())) {
            match tokio::time::timeout_at(deadline, &mut work).await {
                Ok(output) => return Some(output),
                Err(_) if self.elapsed() >= limit => return None,
                Err(_) => {}
            }
        }
        Some(work.await)
    }

    fn paused(&self) -> Duration {
        self.pauses.as_deref().map_or(Duration::ZERO, Pauses::total)
    }
}

impl Pauses {
    /// Stops the clock, until the value that this gives is dropped.
    pub fn begin(&self) -> Pause<'_> {
        let mut paused = lock(&self.0);
        paused.since.get_or_insert_with(Instant::now);
        paused.waiting += 1;
        Pause(self)
    }

    fn total(&self) -> Duration {
        let paused = lock(&self.0);
        paused.ended + paused.since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}

/// Starts the clock again when it is dropped.
pub(crate) struct Pause<'a>(&'a Pauses);

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        let mut paused = lock(&self.0.0);
        paused.waiting -= 1;
        if paused.waiting == 0
            && let Some(since) = paused.since.take()
        {
            paused.ended += since.elapsed();
        }
    }
}
