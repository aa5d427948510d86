//! What to do when a request fails: wait and repeat it, step down a mode, or turn to a fallback.

use std::sync::Arc;
use std::time::Duration;

use dpt_core::decode::Problem;
use dpt_providers::error::Remedy;
use dpt_providers::{AttemptOutcome, Error, ErrorKind, Result, Role};

use super::{Phase, Plan, Run, feedback, truncation};
use crate::retry::{Backoff, MAX_WAIT, RetryPolicy};

impl Run {
    /// Gives the time to wait before sending [`Run::request`], or the error that ends the ask.
    ///
    /// `shown` means that a stream's consumer has seen part of the failed response.
    pub fn on_error(&mut self, error: Error, shown: bool, time_left: Duration) -> Result<Duration> {
        let outcome = AttemptOutcome::Failed(error.kind());
        self.spend(error.usage(), &[]);
        self.add_attempt(outcome, error.usage(), error.details().request_id.clone());
        self.set_outcome(outcome, &[Problem::whole(&error.details().message)]);
        if shown {
            return Err(error);
        }
        if self.step_down(&error) {
            return Ok(Duration::ZERO);
        }

        let error = match error.details().remedy {
            Remedy::Retry => match self.backoff(error, time_left) {
                Ok(wait) => return Ok(wait),
                Err(error) => error,
            },
            _ => error,
        };
        let down = error.details().remedy == Remedy::Retry
            || matches!(
                error.kind(),
                ErrorKind::Transport
                    | ErrorKind::Timeout
                    | ErrorKind::RateLimited
                    | ErrorKind::Quota
            );
        if down && self.fall_back(&error) { Ok(Duration::ZERO) } else { Err(error) }
    }

    fn backoff(&mut self, mut error: Error, time_left: Duration) -> Result<Duration> {
        let policy = RetryPolicy {
            backoff: Backoff::REQUEST,
            max_retries: self.settings().transport_retries,
            max_wait: MAX_WAIT,
            time_left,
        };
        let Some(wait) = policy.wait(&mut error, self.transport_retries) else { return Err(error) };
        self.transport_retries += 1;
        tracing::warn!(
            model = self.model().id(),
            ?wait,
            "the request failed and will be repeated: {error}"
        );
        Ok(wait)
    }

    fn fall_back(&mut self, error: &Error) -> bool {
        let end = self.setup.routes.iter().take_while(|route| !route.is_escalation).count();
        let has_turned = (self.route + 1..end).any(|route| self.turn_to(route));
        if has_turned {
            tracing::warn!(model = self.model().id(), "turning to the fallback model: {error}");
        }
        has_turned
    }

    /// Goes on with another route. `false` if its model cannot take this ask.
    pub(super) fn turn_to(&mut self, route: usize) -> bool {
        self.route = route;
        self.unsupported = self.current_route().unsupported.get(|| self.setup.cache_key());
        (self.raised_limit, self.has_new_step_down) = (false, false);
        self.forget_request();
        self.drop_paused_turn();
        self.request.profile = Arc::clone(&self.current_route().profile);
        self.request.max_tokens = truncation::first_limit(self.settings(), self.current_route());
        // These were meant for the first provider, and a header may be a credential.
        self.request.extra_headers.clear();
        self.request.extra_body.clear();
        let planned = self.replan();
        if let Err(unfit) = &planned {
            tracing::warn!(model = self.model().id(), "passing over a model: {unfit}");
        }
        planned.is_ok()
    }

    /// Only its own model can go on from a paused turn.
    pub(super) fn drop_paused_turn(&mut self) {
        while self.request.messages.pop_if(|last| last.role() == Role::Assistant).is_some() {}
    }

    /// Makes the next request a new one, and no repetition or continuation of the last.
    pub(super) fn forget_request(&mut self) {
        (self.transport_retries, self.resent_after_empty) = (0, false);
        (self.earlier_pieces, self.request.continuation, self.continues) = (None, None, false);
    }

    /// Works the plan out anew, after a change of model or of what it supports.
    pub(super) fn replan(&mut self) -> Result<()> {
        let offered_tools = self.offers_tools();
        self.plan =
            Plan::new(&self.setup, self.model().id(), &self.request.profile, &self.unsupported)?;
        self.write_examples()?;
        // A partial retry's schema was written for the old plan.
        if let Phase::PartialAnswer(partial) = &self.phase {
            self.add_feedback(feedback::invalid_answer(&partial.rejected.problems));
        }
        let tools_first = self.plan.tools_first && offered_tools && self.may_use_tools();
        self.phase = if tools_first { Phase::ToolsFirst } else { Phase::Answer };
        self.write_request();
        Ok(())
    }
}
