//! CPU time per call, in user and kernel mode, over all the threads of this process.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Context, Result};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use tokio::runtime::{Builder, Runtime};
use tokio::task::{JoinSet, LocalSet};

use crate::case::{Call, Case, Who};

/// Many short rounds, so that a shared machine's changes of speed fall on all contenders alike.
const ROUNDS: usize = 60;
const ROUND_SECONDS: f64 = 0.01;
/// A contender gets no further round once it has had this long.
const BUDGET_SECONDS: f64 = 2.5;

pub struct Bench(Runtime);

pub fn cpu_seconds(of: UsageWho) -> Result<f64> {
    let usage = getrusage(of)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

/// The mean, without the lowest and the highest tenth. A median would jump between two speeds of the machine.
pub fn trimmed_mean(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    let kept = &samples[samples.len() / 10..samples.len() - samples.len() / 10];
    kept.iter().sum::<f64>() / kept.len() as f64
}

impl Bench {
    pub fn new() -> Result<Self> {
        Ok(Self(Builder::new_current_thread().enable_all().build()?))
    }

    /// Each contender's mean seconds per call, over rounds in which they take turns.
    pub fn compare(&self, case: &Case, callers: usize) -> Result<BTreeMap<Who, f64>> {
        let mut runners = Vec::new();
        for (who, call) in &case.contenders {
            // The first calls open connections and fill caches; the next ones size a round.
            let mut time = self.run(call, callers, 1).context(*who)?;
            let start = Instant::now();
            if time < BUDGET_SECONDS {
                time = self.run(call, callers, 1).context(*who)?;
            }
            // On a busy machine the waits, not the work, decide how long a round takes.
            let batch = (time * callers as f64).max(start.elapsed().as_secs_f64() / 4.0);
            let repeats = (ROUND_SECONDS / batch).ceil();
            let rounds = (BUDGET_SECONDS / (time * repeats * callers as f64)) as usize;
            let samples = if rounds == 0 { vec![time] } else { Vec::new() };
            runners.push((*who, call, repeats as usize, rounds, samples));
        }
        for round in 0..ROUNDS {
            for (who, call, repeats, rounds, samples) in &mut runners {
                if round < *rounds {
                    samples.push(self.run(call, callers, *repeats).context(*who)?);
                }
            }
        }
        Ok(runners.into_iter().map(|(who, .., samples)| (who, trimmed_mean(samples))).collect())
    }

    /// Seconds per call, when each of `callers` makes `repeats` calls in a row.
    pub fn run(&self, call: &Call, callers: usize, repeats: usize) -> Result<f64> {
        let start = cpu_seconds(UsageWho::RUSAGE_SELF)?;
        match call {
            Call::Sync(call) => (0..callers * repeats).try_for_each(|_| call())?,
            Call::Async(call) => LocalSet::new().block_on(&self.0, async {
                let mut tasks = JoinSet::new();
                for call in std::iter::repeat_n(call, callers).map(Rc::clone) {
                    tasks.spawn_local(async move {
                        for _ in 0..repeats {
                            call().await?;
                        }
                        Ok(())
                    });
                }
                tasks.join_all().await.into_iter().collect::<Result<()>>()
            })?,
        }
        Ok((cpu_seconds(UsageWho::RUSAGE_SELF)? - start) / (callers * repeats) as f64)
    }

    /// Has a symbol of its own, at which callgrind starts to count.
    #[inline(never)]
    pub fn profiled(&self, call: &Call, calls: usize) -> Result<()> {
        self.run(call, 1, calls).map(drop)
    }
}
