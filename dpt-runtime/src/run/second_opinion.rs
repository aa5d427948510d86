//! Takes a run back to where it asks for the answer, for another vote or for a stronger model.
//!
//! | The conversation so far | Kept |
//! |---|---|
//! | the history and the prompt | yes |
//! | a call of `add`, and its result | yes |
//! | `{"people": 0}`, and "must be at least 1" | no |
//! | `{"people": 13}` | no |
//!
//! The attempts, the usage and the cost go on adding up, so the limits hold for the ask as a whole.

use dpt_providers::model::Dialect;
use dpt_providers::{Error, ErrorKind, Message, Part, Role};

use super::{Phase, Run, Step, feedback, has_tool_result, is_prompt};

/// The usual temperature for sampling several answers: they differ where the model is unsure.
const VOTING_TEMPERATURE: f64 = 0.7;

impl Run {
    /// Whether the vote that ended in `error` only counts as disagreeing, and the others are still taken.
    pub fn outlasts_failed_vote(&self, error: &Error, has_answer: bool) -> bool {
        match error.kind() {
            _ if error.details().is_from_hook => false,
            ErrorKind::Invalid => true,
            // Every vote has the same prompt.
            ErrorKind::Overflow => has_answer,
            // The model may not have been done with its tools, and no later vote could call them.
            ErrorKind::Truncated
            | ErrorKind::Empty
            | ErrorKind::Refused
            | ErrorKind::Provider
            | ErrorKind::RateLimited
            | ErrorKind::Transport
            | ErrorKind::Timeout => !self.takes_calls() || self.tool_calls == 0,
            _ => false,
        }
    }

    /// Readies the request for the next vote.
    pub fn vote_again(&mut self, has_answer: bool) {
        // Leaving out a turn would void the signed reasoning of those after it.
        self.rewind(self.request.profile.reasoning_tied_to_prefix);
        self.tools_are_closed |= has_answer;
        self.start_asking();
    }

    /// A checkpoint holds no votes, so one from a later vote goes back to before the first.
    pub(super) fn restart_votes(&mut self) {
        let is_later_vote = self.settings().votes > 1 && self.spare_requests > 0;
        let is_using_tools = self.step == Step::Tools || self.takes_calls() && self.tool_calls > 0;
        if is_later_vote && !is_using_tools {
            self.unread_partial = None;
            self.vote_again(false);
        }
    }

    /// Turns to the next model of `escalate`, if there is one and `error` is of a kind that another model may fix.
    pub fn escalate(&mut self, error: &Error) -> bool {
        use ErrorKind::{Empty, Invalid, Overflow, Truncated};

        if !matches!(error.kind(), Invalid | Truncated | Empty | Overflow)
            || error.details().is_from_hook
        {
            return false;
        }
        let routes = &self.setup.routes;
        let Some(first) = (self.route + 1..routes.len()).find(|it| routes[*it].is_escalation)
        else {
            return false;
        };
        self.rewind(false);
        self.start_asking();
        let has_turned = (first..self.setup.routes.len()).any(|route| self.turn_to(route));
        if has_turned {
            // The error's text quotes the answer, which is logged only on request.
            tracing::warn!(model = self.model().id(), after = ?error.kind(), "escalating the ask");
        }
        has_turned
    }

    /// The temperature to send. Votes need one, unless the model is known to sample without it.
    pub(super) fn temperature(&self) -> Option<f64> {
        // These are the dialects of open models and unknown servers. The large vendors all sample.
        let may_be_greedy = matches!(
            self.request.profile.dialect,
            Dialect::Standard | Dialect::Grammar | Dialect::GrammarInline
        );
        let for_votes = (self.settings().votes > 1 && may_be_greedy).then_some(VOTING_TEMPERATURE);
        self.settings().temperature.or(for_votes)
    }

    /// Cuts the conversation down to the prompt and the rounds of tools. With `keeps_prefix`, all
    /// that comes before the last round stays too.
    fn rewind(&mut self, keeps_prefix: bool) {
        let prompt = self.request.messages.iter().rposition(is_prompt);
        let since = self.request.messages.split_off(prompt.map_or(0, |it| it + 1));
        let mut exchanges: Vec<_> = since.split_inclusive(|it| it.role() == Role::User).collect();
        while exchanges.pop_if(|it| !self.is_tool_round(it)).is_some() {}
        exchanges.retain(|it| keeps_prefix || self.is_tool_round(it));
        let kept = exchanges.concat();

        let mut turns = kept.iter().filter(|it| it.role() == Role::Assistant);
        self.record.reasoning.clear();
        turns.clone().for_each(|turn| self.record.add_reasoning(turn.parts()));
        self.made_forced_call = turns.any(|turn| self.obeys_tool_choice(turn));
        if !kept.iter().any(ends_tools_first) {
            self.record.citations.clear();
        }
        let owes_call = self.settings().tool_choice.is_forced() && !self.made_forced_call;
        self.tools_are_closed |= !kept.is_empty() && !owes_call;
        self.request.messages.extend(kept);

        self.spare_requests += u64::from(std::mem::take(&mut self.reasks)) + 1;
        self.blocks.clear();
        self.step = Step::Send;
        self.forget_request();
    }

    fn start_asking(&mut self) {
        let tools_first = self.plan.tools_first && self.may_use_tools();
        self.phase = if tools_first { Phase::ToolsFirst } else { Phase::Answer };
        self.write_request();
    }

    /// Whether the model's turns in `exchange`, and the message that follows them, hold what tools gave.
    fn is_tool_round(&self, exchange: &[Message]) -> bool {
        exchange
            .last()
            .is_some_and(|it| ends_tools_first(it) || has_tool_result(it, self.settings()))
    }
}

/// The turn before such a message is all that there is of what a built-in tool found.
fn ends_tools_first(message: &Message) -> bool {
    matches!(message.parts(), [Part::Feedback(text)] if text == feedback::AFTER_TOOLS)
}
