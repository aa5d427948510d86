//! A checked value, and how it came about.

use std::fmt;
use std::sync::Arc;

use dpt_core::contract::Contract;
use dpt_core::decode::{self, Problem, Repair};
use dpt_core::schema::Options;
use dpt_providers::{Attempt, Citation, Message, Usage};
use serde_json::Value;

use super::{Agent, Ask};
use crate::response_schema::ResponseSchema;
use crate::run::{Record, Setup};
use crate::settings::Settings;

/// A checked value, and how it came about. `D` is the agent's default schema.
pub struct Reply<T, D = String> {
    /// The value.
    pub output: T,
    pub(crate) record: Record,
    agent: Agent<D>,
    /// The ask's settings, some of which later turns inherit.
    settings: Arc<Settings>,
    schema: AskedSchema,
}

/// What a reply needs to read its answer again.
#[derive(Clone)]
pub(crate) struct AskedSchema {
    contract: Arc<Contract>,
    options: Options,
}

impl AskedSchema {
    pub fn of(setup: &Setup) -> Self {
        Self { contract: Arc::clone(&setup.contract), options: setup.options }
    }
}

impl<T, D> Reply<T, D> {
    pub(crate) fn new(
        output: T,
        record: Record,
        agent: Agent<D>,
        settings: Arc<Settings>,
        schema: AskedSchema,
    ) -> Self {
        Self { output, record, agent, settings, schema }
    }

    /// The answer as JSON, repaired and in wire names, whether or not its type is `Serialize`.
    ///
    /// It has no `{"data": …}` around it. As in the type's own serialised form, defaults are filled
    /// in and `#[serde(skip_serializing)]` fields are left out. For a schema function it is the
    /// function's input, and for plain text a string. An integer of over 64 bits is a string too.
    pub fn json(&self) -> Value {
        let AskedSchema { contract, options, .. } = &self.schema;
        self.record.json(decode::serialized, contract, options, &self.settings)
    }

    /// [`json`](Self::json) in the form that votes and evaluations compare: with `skip_serializing`
    /// fields, with sets sorted, and with no zeros at the end of a fraction.
    pub fn comparable_json(&self) -> Value {
        let AskedSchema { contract, options, .. } = &self.schema;
        self.record.json(decode::comparable, contract, options, &self.settings)
    }

    /// The share of the [votes](Ask::vote) that have this answer's value at `path`, from 0 to 1.
    ///
    /// The path is into [`comparable_json`](Self::comparable_json), such as `lines[2].quantity`, and `""` is the whole
    /// answer. A vote that failed disagrees. `None` without a vote, or if the answer has no such path.
    pub fn agreement(&self, path: &str) -> Option<f64> {
        self.record.votes.as_ref()?.agreement(path)
    }

    /// What to know about the answer before relying on it, such as a part that was left out.
    pub fn warnings(&self) -> &[Problem] {
        &self.record.warnings
    }

    /// The text that the model last sent, unrepaired and without its reasoning.
    ///
    /// After a re-ask for only some values, that is those values; [`attempts`](Self::attempts) has the rest.
    pub fn body(&self) -> &str {
        self.record.body.as_str()
    }

    /// The readable reasoning of every request, in order, but for other votes and a model
    /// that was escalated from.
    pub fn reasoning_content(&self) -> Option<&str> {
        Some(self.record.reasoning.as_str()).filter(|text| !text.is_empty())
    }

    /// The totals over every request.
    pub fn usage(&self) -> Usage {
        self.record.usage
    }

    /// What the ask cost, if [`Prices`](crate::Prices) were given. Tokens that the server did not
    /// count are estimated.
    pub fn cost(&self) -> Option<f64> {
        self.record.cost
    }

    /// Every request that was made, and what came of it.
    pub fn attempts(&self) -> &[Attempt] {
        &self.record.attempts
    }

    /// Every repair and clamp that the value needed.
    pub fn repairs(&self) -> &[Repair] {
        &self.record.repairs
    }

    /// The sources that built-in tools used.
    pub fn citations(&self) -> &[Citation] {
        &self.record.citations
    }

    /// The whole conversation, to store and later give to [`Ask::history`].
    pub fn messages(&self) -> &[Message] {
        &self.record.messages
    }

    /// Continues the conversation, and asks for an `S`.
    ///
    /// The turn keeps this one's hooks, `limits`, `provide`, `variable` and `extra_header`, and
    /// counts its limits from zero. Its other settings are the agent's.
    pub fn ask<S: ResponseSchema>(&self, prompt: impl Into<String>) -> Ask<S, D> {
        self.follow_up(self.agent.ask(prompt))
    }

    /// Continues the conversation as [`ask`](Self::ask) does, and asks for the agent's default schema.
    pub fn run(&self, prompt: impl Into<String>) -> Ask<D, D>
    where
        D: ResponseSchema,
    {
        self.follow_up(self.agent.run(prompt))
    }

    fn follow_up<S: ResponseSchema>(&self, mut ask: Ask<S, D>) -> Ask<S, D> {
        Arc::make_mut(&mut ask.settings).inherit_from(&self.settings);
        ask.history(self.messages())
    }
}

impl<T: Clone, D> Clone for Reply<T, D> {
    fn clone(&self) -> Self {
        Self::new(
            self.output.clone(),
            self.record.clone(),
            self.agent.clone(),
            Arc::clone(&self.settings),
            self.schema.clone(),
        )
    }
}

impl<T: fmt::Debug, D> fmt::Debug for Reply<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reply")
            .field("output", &self.output)
            .field("usage", &self.record.usage)
            .field("repairs", &self.record.repairs)
            .field("warnings", &self.record.warnings)
            .field("attempts", &self.record.attempts)
            .finish_non_exhaustive()
    }
}
