//! A job whose right answers are known: each prompt is a number, and the answer repeats it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use dpt::bulk::{Outcome, Summary};
use dpt::model::{BoxFuture, Request, Response, Sink};
use dpt::{Agent, AskMany, Error, Model, ResponseSchema, Result, Usage, response_schema, tool};
use tokio::time::Instant;

#[response_schema]
#[derive(Debug, PartialEq)]
pub struct Echo {
    pub number: u64,
}

/// Gives one.
#[tool]
pub fn one() -> u8 {
    1
}

/// The inputs `("k0", "0")`, `("k1", "1")` and so on.
pub fn numbers(count: u64) -> impl Iterator<Item = (String, String)> + Send {
    (0..count).map(|number| (format!("k{number}"), number.to_string()))
}

pub fn echoed(number: u64) -> String {
    format!(r#"{{"number":{number}}}"#)
}

/// A response that is charged 100 input tokens and 100 output tokens.
pub fn saying(text: impl Into<String>) -> Result<Response> {
    let mut response = Response::text(text);
    response.usage = Usage::new(100, 100);
    Ok(response)
}

pub fn right(number: u64) -> Result<Response> {
    saying(echoed(number))
}

/// One request, as the model got it.
#[derive(Debug, Clone, Copy)]
pub struct Call {
    pub number: u64,
    pub at: Instant,
    /// With this one.
    pub in_flight: usize,
}

type Behaviour = dyn Fn(Call) -> (Duration, Result<Response>) + Send + Sync;

/// A model that takes its time and keeps count.
#[derive(Clone)]
pub struct Fake {
    id: &'static str,
    behaviour: Arc<Behaviour>,
    seen: Arc<Mutex<(usize, Vec<Call>)>>,
}

impl Fake {
    pub fn timed(
        behaviour: impl Fn(Call) -> (Duration, Result<Response>) + Send + Sync + 'static,
    ) -> Self {
        Self { id: "fake/one", behaviour: Arc::new(behaviour), seen: Arc::default() }
    }

    pub fn new(answer: impl Fn(u64) -> Result<Response> + Send + Sync + 'static) -> Self {
        Self::timed(move |call| (Duration::ZERO, answer(call.number)))
    }

    /// Answers rightly, after a second.
    pub fn slow() -> Self {
        Self::timed(|call| (SECOND, right(call.number)))
    }

    pub fn named(self, id: &'static str) -> Self {
        Self { id, ..self }
    }

    pub fn agent(&self) -> Agent {
        Agent::new(self.clone()).unwrap()
    }

    pub fn calls(&self) -> Vec<Call> {
        self.seen.lock().unwrap().1.clone()
    }

    /// The numbers that it was asked since the last look, sorted.
    #[cfg(feature = "journal")]
    pub fn take_asked(&self) -> Vec<u64> {
        let mut numbers: Vec<_> =
            self.seen.lock().unwrap().1.drain(..).map(|it| it.number).collect();
        numbers.sort_unstable();
        numbers
    }
}

pub const SECOND: Duration = Duration::from_secs(1);

impl Model for Fake {
    fn id(&self) -> &str {
        self.id
    }

    fn respond<'a>(
        &'a self,
        request: &'a Request,
        _: Option<&'a Sink>,
    ) -> BoxFuture<'a, Result<Response>> {
        Box::pin(async move {
            let number = request.messages[0].text().split(' ').next().unwrap().parse().unwrap();
            let call = {
                let (in_flight, calls) = &mut *self.seen.lock().unwrap();
                *in_flight += 1;
                calls.push(Call { number, at: Instant::now(), in_flight: *in_flight });
                calls[calls.len() - 1]
            };
            let (delay, result) = (self.behaviour)(call);
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
            self.seen.lock().unwrap().0 -= 1;
            result
        })
    }
}

/// All that a job gave.
pub struct Ran<T = Echo> {
    pub outcomes: Vec<Outcome<T>>,
    pub stop: Option<Error>,
    pub summary: Summary,
}

pub async fn run<S: ResponseSchema>(mut job: AskMany<'_, S>) -> Ran<S::Output> {
    let (mut outcomes, mut stop) = (Vec::new(), None);
    while let Some(item) = job.next().await {
        assert!(stop.is_none(), "the job went on after {stop:?}");
        match item {
            Ok(outcome) => outcomes.push(outcome),
            Err(error) => stop = Some(error),
        }
    }
    Ran { outcomes, stop, summary: job.summary() }
}

impl<T> Ran<T> {
    pub fn indices(&self, wanted: impl Fn(&Outcome<T>) -> bool) -> Vec<u64> {
        let mut indices: Vec<_> =
            self.outcomes.iter().filter(|it| wanted(it)).map(|it| it.index).collect();
        indices.sort_unstable();
        indices
    }

    pub fn failed(&self) -> Vec<u64> {
        self.indices(|outcome| outcome.result.is_err())
    }

    pub fn error_of(&self, index: u64) -> &Error {
        let outcome = self.outcomes.iter().find(|outcome| outcome.index == index).unwrap();
        outcome.result.as_ref().err().expect("the input did not fail")
    }

    #[track_caller]
    pub fn stop(&self) -> &Error {
        self.stop.as_ref().expect("the job was not stopped")
    }
}

impl Ran {
    /// The numbers that have a value, once each is seen to be under its own key.
    #[track_caller]
    pub fn done(&self) -> Vec<u64> {
        for outcome in &self.outcomes {
            if let Ok(reply) = &outcome.result {
                assert_eq!(outcome.key, format!("k{}", reply.output.number));
            }
        }
        self.indices(|outcome| outcome.result.is_ok())
    }

    #[track_caller]
    pub fn assert_complete(&self, count: u64) {
        assert!(self.stop.is_none(), "{:?}", self.stop);
        let errors: Vec<_> =
            self.outcomes.iter().filter_map(|it| it.result.as_ref().err()).collect();
        assert!(errors.is_empty(), "{:?}", errors[0]);
        assert_eq!(self.done(), Vec::from_iter(0..count));
    }
}

/// A folder that is removed with its value.
#[cfg(feature = "journal")]
pub struct Scratch(pub std::path::PathBuf);

#[cfg(feature = "journal")]
impl Scratch {
    pub fn new() -> Self {
        let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join(format!("bulk-{:x}", fastrand::u64(..)));
        std::fs::create_dir_all(&folder).unwrap();
        Self(folder)
    }

    pub fn journal(&self) -> std::path::PathBuf {
        self.0.join("job.journal")
    }
}

#[cfg(feature = "journal")]
impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}
