//! What a run accumulates, and hands to the reply or the error.

use dpt_core::contract::Contract;
use dpt_core::decode::{DecodeOptions, Problem, Repair};
use dpt_core::dialect::Lowering;
use dpt_core::schema::Options;
use dpt_providers::{Attempt, AttemptOutcome, Citation, Error, Message, Part, Usage};
use serde_json::Value;

use super::{Phase, Run};
use crate::allowance::Spent;
use crate::settings::Settings;
use crate::votes::Votes;

/// The history of an ask: its requests, their cost, and the answer that was accepted.
#[derive(Debug, Clone, Default)]
pub(crate) struct Record {
    pub attempts: Vec<Attempt>,
    pub usage: Usage,
    pub cost: Option<f64>,
    pub reasoning: String,
    pub citations: Vec<Citation>,
    /// This and the rest are filled in when an answer is accepted.
    pub messages: Vec<Message>,
    pub repairs: Vec<Repair>,
    /// What the user should know about an answer that was accepted all the same.
    pub warnings: Vec<Problem>,
    pub votes: Option<Votes>,
    pub body: Body,
    /// The whole answer, when dpt has merged values into it or left some out.
    pub merged: Option<String>,
    /// The form that the whole answer is written in.
    pub lowering: Lowering,
}

impl Record {
    /// The text blocks that the accepted answer was read from. Joined, they would be one text, in
    /// which a later answer does not displace an earlier one.
    pub fn accepted_blocks(&self) -> Vec<&str> {
        let text = self.merged.as_deref().unwrap_or(self.body.as_str());
        let blocks: Vec<_> = self.messages.last().into_iter().flat_map(Message::texts).collect();
        if blocks.len() > 1 && blocks.concat() == text { blocks } else { vec![text] }
    }

    /// How the accepted answer was read.
    pub fn decode_options<'a>(
        &'a self,
        contract: &'a Contract,
        options: &Options,
        settings: &Settings,
    ) -> DecodeOptions<'a> {
        DecodeOptions {
            contract,
            lowering: self.lowering,
            repair: settings.repair.unwrap_or(options.repair),
            sources: &self.messages,
            reasoning: Some(self.reasoning.as_str())
                .filter(|it| settings.merge_reasoning && !it.is_empty()),
        }
    }

    /// The accepted answer, as `read` gives it: `decode::serialized` or one of its kind.
    pub fn json(
        &self,
        read: fn(&[&str], DecodeOptions<'_>) -> Option<Value>,
        contract: &Contract,
        options: &Options,
        settings: &Settings,
    ) -> Value {
        if options.plain_text {
            return self.body.as_str().into();
        }
        let decoding = self.decode_options(contract, options, settings);
        read(&self.accepted_blocks(), decoding).unwrap_or_default()
    }

    /// Takes the totals that include the inner asks. A cost that is unknown stays so.
    pub fn count_in(&mut self, total: Spent) {
        self.usage = total.usage;
        self.cost = self.cost.filter(|_| !total.is_unpriced).map(|_| total.cost);
    }

    pub fn add_reasoning(&mut self, parts: &[Part]) {
        for part in parts {
            if let Part::Reasoning(text) = part
                && !text.is_empty()
            {
                if !self.reasoning.is_empty() {
                    self.reasoning.push_str("\n\n");
                }
                self.reasoning.push_str(text);
            }
        }
    }

    /// Fills what `error` leaves unsaid from the last attempt.
    fn explain(&self, error: &mut Error) {
        let (Some(last), details) = (self.attempts.last(), error.details_mut()) else { return };
        if details.body.is_none() && last.message.is_some() {
            details.body = Some(last.body().into_owned());
        }
        if details.request_id.is_none() {
            details.request_id.clone_from(&last.request_id);
        }
        // An ask that a limit or the clock stops between re-asks still says what was wrong.
        if details.problems.is_empty() && last.outcome == AttemptOutcome::Invalid {
            details.problems.clone_from(&last.problems);
        }
    }
}

impl Run {
    /// Opens the record of the request that has just ended.
    pub(super) fn add_attempt(
        &mut self,
        outcome: AttemptOutcome,
        usage: Usage,
        request_id: Option<String>,
    ) {
        let sent_schema = !matches!(self.phase, Phase::ToolsFirst);
        let mut attempt = Attempt::new(outcome, self.model().id().to_owned(), usage);
        attempt.mode = self.plan.mode().filter(|_| sent_schema);
        attempt.stepped_down = self.plan.stepped_down.clone();
        attempt.partial = matches!(self.phase, Phase::PartialAnswer(_));
        attempt.request_id = request_id;
        self.record.attempts.push(attempt);
    }

    pub(super) fn set_outcome(&mut self, outcome: AttemptOutcome, problems: &[Problem]) {
        if let Some(attempt) = self.record.attempts.last_mut() {
            attempt.outcome = outcome;
            attempt.problems = problems.to_vec();
        }
    }

    /// Records the request that `error` cut short, with what is known of its `usage`.
    pub fn abandon(&mut self, error: &mut Error, usage: Usage) {
        self.record.explain(error);
        self.spend(usage, &[]);
        self.add_attempt(AttemptOutcome::Failed(error.kind()), usage, None);
    }

    /// The record of an `accepted` answer, with all the attempts of the run and their cost.
    pub fn into_record(mut self: Box<Self>, accepted: Record) -> Record {
        self.record.count_in(self.total());
        let Record { attempts, usage, cost, .. } = self.record;
        Record { attempts, usage, cost, ..accepted }
    }

    /// Gives `error` what the run knows: its usage, its attempts, the model's last text and a checkpoint.
    pub fn into_error(mut self, mut error: Error) -> Error {
        self.record.explain(&mut error);
        error.details_mut().checkpoint =
            (self.record.usage.requests > 0).then(|| self.checkpoint());
        self.record.count_in(self.total());
        let Record { attempts, usage, cost, .. } = self.record;
        let details = error.details_mut();
        (details.attempts, details.usage, details.cost) = (attempts, usage, cost);
        error
    }
}

/// A text of the model's. It points into its message, so that a large answer is not copied.
#[derive(Debug, Clone)]
pub(crate) enum Body {
    Part(Message, usize),
    Joined(String),
}

impl Body {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Part(message, index) => match message.parts().get(*index) {
                Some(Part::Text(text)) => text,
                Some(Part::ToolCall(call)) => &call.arguments,
                _ => "",
            },
            Self::Joined(text) => text,
        }
    }
}

impl Default for Body {
    fn default() -> Self {
        Self::Joined(String::new())
    }
}
