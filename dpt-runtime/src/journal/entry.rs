//! Outcomes as the journal stores them, in JSON.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::dialect::Lowering;
use crate::run::{Body, Record};
use crate::{Attempt, Citation, Error, ErrorKind, Message, Problem, Usage};

/// A reply without its value, which is decoded again, or its prompt, which the input supplies.
#[derive(Serialize, Deserialize)]
pub(super) struct Succeeded<'a> {
    attempts: Cow<'a, [Attempt]>,
    usage: Usage,
    cost: Option<f64>,
    reasoning: Cow<'a, str>,
    citations: Cow<'a, [Citation]>,
    turns: Vec<Turn>,
    body: Text<'a>,
    merged: Option<Cow<'a, str>>,
    lowering: Lowering,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Turn {
    /// The message of the attempt at this position.
    Attempt(usize),
    Message(Message),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Text<'a> {
    Part(Turn, usize),
    Joined(Cow<'a, str>),
}

impl Turn {
    fn of(message: &Message, attempts: &[Attempt]) -> Self {
        let position =
            attempts.iter().rposition(|attempt| attempt.message.as_ref() == Some(message));
        position.map_or_else(|| Self::Message(message.clone()), Self::Attempt)
    }

    fn message(self, attempts: &[Attempt]) -> Option<Message> {
        match self {
            Self::Attempt(position) => attempts.get(position)?.message.clone(),
            Self::Message(message) => Some(message),
        }
    }
}

impl Succeeded<'_> {
    pub fn write(record: &Record) -> serde_json::Result<String> {
        let Record {
            attempts,
            usage,
            cost,
            reasoning,
            citations,
            messages,
            body,
            merged,
            lowering,
            repairs: _,
        } = record;
        serde_json::to_string(&Succeeded {
            attempts: attempts.into(),
            usage: *usage,
            cost: *cost,
            reasoning: reasoning.into(),
            citations: citations.into(),
            turns: messages.iter().skip(1).map(|message| Turn::of(message, attempts)).collect(),
            body: match body {
                Body::Part(message, part) => Text::Part(Turn::of(message, attempts), *part),
                Body::Joined(text) => Text::Joined(text.into()),
            },
            merged: merged.as_deref().map(Cow::from),
            lowering: *lowering,
        })
    }

    /// `None` if the entry is damaged.
    pub fn read(entry: &str, prompt: Vec<Message>) -> Option<Record> {
        let Succeeded {
            attempts,
            usage,
            cost,
            reasoning,
            citations,
            turns,
            body,
            merged,
            lowering,
        } = serde_json::from_str(entry).ok()?;
        let turns = turns.into_iter().map(|turn| turn.message(&attempts));
        Some(Record {
            messages: prompt.into_iter().map(Some).chain(turns).collect::<Option<_>>()?,
            body: match body {
                Text::Part(turn, part) => Body::Part(turn.message(&attempts)?, part),
                Text::Joined(text) => Body::Joined(text.into_owned()),
            },
            attempts: attempts.into_owned(),
            usage,
            cost,
            reasoning: reasoning.into_owned(),
            citations: citations.into_owned(),
            merged: merged.map(Cow::into_owned),
            lowering,
            repairs: Vec::new(),
        })
    }
}

/// An error without its source.
#[derive(Serialize, Deserialize)]
pub(super) struct Failed<'a> {
    kind: ErrorKind,
    message: Cow<'a, str>,
    body: Option<Cow<'a, str>>,
    problems: Cow<'a, [Problem]>,
    attempts: Cow<'a, [Attempt]>,
    usage: Usage,
    cost: Option<f64>,
    status: Option<u16>,
    request_id: Option<Cow<'a, str>>,
}

impl Failed<'_> {
    pub fn write(error: &Error) -> serde_json::Result<String> {
        serde_json::to_string(&Failed {
            kind: error.kind(),
            message: error.0.message.as_str().into(),
            body: error.body().map(Cow::from),
            problems: error.problems().into(),
            attempts: error.attempts().into(),
            usage: error.usage(),
            cost: error.cost(),
            status: error.status(),
            request_id: error.request_id().map(Cow::from),
        })
    }

    /// `None` if the entry is damaged.
    pub fn read(entry: &str) -> Option<Error> {
        let stored: Failed<'_> = serde_json::from_str(entry).ok()?;
        let mut error = Error::new(stored.kind, stored.message);
        let details = &mut *error.0;
        details.body = stored.body.map(Cow::into_owned);
        details.problems = stored.problems.into_owned();
        details.attempts = stored.attempts.into_owned();
        details.request_id = stored.request_id.map(Cow::into_owned);
        (details.usage, details.cost, details.status) = (stored.usage, stored.cost, stored.status);
        Some(error)
    }
}
