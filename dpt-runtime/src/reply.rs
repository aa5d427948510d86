//! A checked value, and how it came about.

use std::fmt;

use crate::run::Record;
use crate::{Agent, Ask, Attempt, Citation, Message, Repair, ResponseSchema, Usage};

/// A checked value, and how it came about. `D` is the agent's default schema.
pub struct Reply<T, D = String> {
    /// The value.
    pub output: T,
    pub(crate) record: Record,
    agent: Agent<D>,
}

impl<T, D> Reply<T, D> {
    pub(crate) fn new(output: T, record: Record, agent: Agent<D>) -> Self {
        Self { output, record, agent }
    }

    /// The text that the model last sent, unrepaired and without its reasoning.
    ///
    /// After a re-ask for only some values, that is those values; [`attempts`](Self::attempts) has the rest.
    pub fn body(&self) -> &str {
        self.record.body.as_str()
    }

    /// The readable reasoning of every request, in order.
    pub fn reasoning_content(&self) -> Option<&str> {
        Some(self.record.reasoning.as_str()).filter(|text| !text.is_empty())
    }

    /// The totals over every request.
    pub fn usage(&self) -> Usage {
        self.record.usage
    }

    /// What the ask cost, if [`Prices`](crate::Prices) were given.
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

    /// Continues the conversation with the agent's settings, and asks for an `S`.
    pub fn ask<S: ResponseSchema>(&self, prompt: impl Into<String>) -> Ask<S, D> {
        self.agent.ask(prompt).history(self.messages())
    }

    /// Continues the conversation with the agent's settings, and asks for its default schema.
    pub fn run(&self, prompt: impl Into<String>) -> Ask<D, D>
    where
        D: ResponseSchema,
    {
        self.agent.run(prompt).history(self.messages())
    }
}

impl<T: Clone, D> Clone for Reply<T, D> {
    fn clone(&self) -> Self {
        Self::new(self.output.clone(), self.record.clone(), self.agent.clone())
    }
}

impl<T: fmt::Debug, D> fmt::Debug for Reply<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reply")
            .field("output", &self.output)
            .field("usage", &self.record.usage)
            .field("repairs", &self.record.repairs)
            .field("attempts", &self.record.attempts)
            .finish_non_exhaustive()
    }
}
