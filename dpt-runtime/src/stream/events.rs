//! An ask followed as owned, serialisable events.

use std::collections::VecDeque;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use dpt_core::stream::{Edit, EditTarget, Step};
use futures_util::Stream;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::Patch;
use super::driver::{Progress, StreamDriver};
use super::tracker::Observer;
use crate::{Reply, Result, ToolCall, ToolResult};

/// Something that happened in an ask.
///
/// It serialises as an object whose `type` is the variant's name in snake case, whether or not `T`
/// is `Serialize`.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", bound = "")]
#[non_exhaustive]
pub enum Event<T, D = String> {
    /// More of the model's text, as it wrote it. There is none for a type that has a
    /// `#[serde(skip_serializing)]` field, since the text holds that field too.
    Text {
        /// The new piece.
        text: String,
    },
    /// More of its reasoning.
    Reasoning {
        /// The new piece.
        text: String,
    },
    /// The model has called a tool, which runs if the call is valid and allowed. A paused call is shown again on resuming.
    ToolCall(ToolCall),
    /// A tool has run.
    ToolResult(ToolResult),
    /// The answer has grown. It is not checked yet.
    Patch(Patch),
    /// A re-ask or a new draft takes back the patches so far, or the text of a plain-text answer.
    Reset,
    /// The last event of an ask that succeeded.
    Done {
        /// The checked answer as JSON, with its defaults filled in and without its
        /// `#[serde(skip_serializing)]` fields. For a function, that is its arguments.
        answer: Value,
        /// The reply. Its usage is all that is serialised of it.
        #[serde(rename = "usage", serialize_with = "usage")]
        reply: Box<Reply<T, D>>,
    },
}

fn usage<T, D, S: Serializer>(reply: &Reply<T, D>, serializer: S) -> Result<S::Ok, S::Error> {
    reply.usage().serialize(serializer)
}

/// The [`Event`]s of an ask, from [`AnswerStream::events`](super::AnswerStream::events).
///
/// The last is [`Event::Done`] or an error.
#[must_use = "a stream sends nothing until it is polled"]
pub struct Events<T, D = String> {
    driver: StreamDriver<T, D>,
    ready: Queue<T, D>,
}

/// The events that the consumer has not taken yet.
struct Queue<T, D>(VecDeque<Event<T, D>>);

impl<T, D> Events<T, D> {
    pub(super) fn new(driver: StreamDriver<T, D>) -> Self {
        Self { driver, ready: Queue(VecDeque::new()) }
    }

    /// The next event, or `None` after the last.
    pub async fn next(&mut self) -> Option<Result<Event<T, D>>> {
        poll_fn(|context| Pin::new(&mut *self).poll_next(context)).await
    }
}

impl<T, D> Stream for Events<T, D> {
    type Item = Result<Event<T, D>>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Self { driver, ready } = self.get_mut();
        while ready.0.is_empty() {
            if let Progress::Ended = ready!(driver.poll_step(context, ready)) {
                let Some(reply) = driver.take_outcome().transpose()? else { break };
                driver.tracker.conclude(&reply, ready);
                let answer = reply.json();
                ready.0.push_back(Event::Done { answer, reply: Box::new(reply) });
            }
        }
        Poll::Ready(ready.0.pop_front().map(Ok))
    }
}

impl<T, D> Unpin for Events<T, D> {}

impl<T, D> fmt::Debug for Events<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Events").finish_non_exhaustive()
    }
}

impl<T, D> EditTarget for Queue<T, D> {
    fn edit(&mut self, _: &[Step], edit: &mut Edit<'_>) {
        Patch::of(edit, |patch| match (self.0.back_mut(), patch) {
            (Some(Event::Patch(Patch::Append { text })), Patch::Append { text: more }) => {
                text.push_str(&more);
            }
            (_, patch) => self.0.push_back(Event::Patch(patch)),
        });
    }

    fn retract(&mut self) {
        self.0.push_back(Event::Reset);
    }

    fn text(&mut self, text: &str) {
        self.0.push_back(Event::Text { text: text.to_owned() });
    }

    fn reasoning(&mut self, text: &str) {
        self.0.push_back(Event::Reasoning { text: text.to_owned() });
    }
}

impl<T, D> Observer for Queue<T, D> {
    fn tool_call(&mut self, call: ToolCall) {
        self.0.push_back(Event::ToolCall(call));
    }

    fn tool_result(&mut self, result: ToolResult) {
        self.0.push_back(Event::ToolResult(result));
    }
}
