//! Carries out a [`Run`]: sends its requests, calls its tools and hooks, and keeps its time.
//! It decides nothing.

mod clock;
mod judge;
mod request;
mod spans;
mod tools;
mod voting;

use std::pin::pin;
use std::sync::Arc;

use dpt_providers::model::{Expect, Sink};
use dpt_providers::{Error, ErrorKind, Result};
use tracing::{Instrument, Span};

use self::request::UnderWay;
use crate::run::{CallEnd, Record, Run, Step, Verdict, valid_remainder};

pub(crate) use clock::{Clock, Pauses};
pub(crate) use judge::Judge;

/// A run, and what it needs from outside: a clock, a span, and the sink of a stream.
pub(crate) struct Driver {
    run: Box<Run>,
    sink: Option<Arc<Sink>>,
    span: Span,
    clock: Clock,
    under_way: Option<UnderWay>,
    /// What the calls of the current round have given, which the run has not been told yet.
    call_ends: Vec<Option<CallEnd>>,
}

impl Driver {
    pub fn new(
        run: Box<Run>,
        sink: Option<Arc<Sink>>,
        clock: Clock,
        agent_name: Option<&str>,
    ) -> Self {
        Self {
            span: spans::ask(&run, agent_name),
            run,
            sink,
            clock,
            under_way: None,
            call_ends: Vec::new(),
        }
    }

    pub async fn finish<J: Judge>(mut self, judge: J) -> Result<(J::Output, Record)> {
        let (timeout, span) = (self.run.settings().timeout, self.span.clone());
        let clock = self.clock.clone();
        let asking = async {
            self.pick_up(&judge).await?;
            self.until_accepted(&judge).await
        };
        let outcome = clock.within(timeout, pin!(asking.instrument(span))).await;
        let outcome = outcome.unwrap_or_else(|| Err(self.timed_out()));
        spans::close_ask(&self.span, &self.run, outcome.as_ref().err());
        match outcome {
            Ok((output, accepted)) => Ok((output, self.run.into_record(accepted))),
            Err(error) => Err(self.run.into_error(error)),
        }
    }

    /// Brings a stream, and a partial re-ask, to where a checkpoint left them.
    async fn pick_up(&mut self, judge: &impl Judge) -> Result<()> {
        let (run, sink) = (&self.run, self.sink.as_deref());
        let Some(blocks) = run.unread_partial() else {
            let has_begun = run.step() != Step::Tools && !run.last_turn().is_empty();
            if let Some(sink) = sink.filter(|_| has_begun) {
                self.show_last_turn(sink);
            }
            return Ok(());
        };
        if let Some(sink) = sink {
            sink.begin(Expect { continues: false, ..run.expectation() });
        }
        // Boxed, like the round of tools, so that an ask that has neither does not carry their size.
        let decoding = Box::pin(judge.decode(&blocks, run.answer_options(), || run.context()));
        let rejection = match decoding.await? {
            Verdict::Invalid(rejection) => Some(rejection),
            Verdict::Valid(_) => None,
        };
        self.run.restore_partial(rejection)
    }

    async fn until_valid<J: Judge>(&mut self, judge: &J) -> Result<(J::Output, Record)> {
        loop {
            self.until_answer().await?;
            let run = &self.run;
            let rejection = match run.answer().and_then(|blocks| Ok((run.merge(&blocks)?, blocks)))
            {
                Err(rejection) => rejection,
                Ok((merged, blocks)) => {
                    if let (Some(sink), Some(merged)) = (&self.sink, &merged) {
                        sink.rewritten(&merged.json);
                    }
                    let texts = merged.as_ref().map_or(blocks, |merged| vec![&*merged.json]);
                    match judge.decode(&texts, run.answer_options(), || run.context()).await? {
                        Verdict::Valid(decoded) => return Ok(self.run.accept(decoded, merged)),
                        Verdict::Invalid(rejection) => {
                            rejection.after(merged.as_ref().map_or(&[], |it| &it.left_out))
                        }
                    }
                }
            };
            let decode = |json: String| async move {
                judge.decode(&[&json], run.answer_options(), || run.context()).await
            };
            if !run.has_reask_left()
                && let Some((decoded, remainder)) = valid_remainder(&rejection, decode).await?
            {
                if let Some(sink) = &self.sink {
                    sink.rewritten(&remainder.json);
                }
                return Ok(self.run.accept(decoded, Some(remainder)));
            }
            self.run.reject(rejection)?;
        }
    }

    async fn until_answer(&mut self) -> Result<()> {
        loop {
            match self.run.step() {
                Step::Decode => return Ok(()),
                Step::Send => {
                    self.send().await?;
                    self.show_checkpoint().await?;
                }
                Step::Tools => Box::pin(self.run_round()).await?,
            }
        }
    }

    async fn run_round(&mut self) -> Result<()> {
        // No tool is run whose result could not be sent.
        self.run.allowance().check()?;
        let outcome = tools::answer_all(&self.run, &mut self.call_ends, self.sink.as_deref()).await;
        self.collect_calls();
        // The results so far are worth storing even if one call has aborted the ask.
        outcome.and(self.show_checkpoint().await)?;
        self.run.check_round_is_over()
    }

    fn collect_calls(&mut self) {
        self.run.on_call_ends(self.call_ends.drain(..).flatten());
    }

    async fn show_checkpoint(&self) -> Result<()> {
        let hooks = &self.run.settings().hooks;
        if hooks.is_empty() || hooks.skips_checkpoints {
            Ok(())
        } else {
            hooks.on_checkpoint(&self.run.checkpoint()).await
        }
    }

    fn timed_out(&mut self) -> Error {
        let (name, model, timeout) =
            (&self.run.contract().name, self.run.model().id(), self.run.settings().timeout);
        let message = format!("no `{name}` from `{model}` within {timeout:?}; raise `timeout`");
        let mut error = Error::new(ErrorKind::Timeout, message);
        self.abandon_request(&mut error);
        self.collect_calls();
        error
    }
}
