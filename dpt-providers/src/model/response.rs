//! One response of a model, translated but not judged.

use serde::{Deserialize, Serialize};

use super::wire_forms::WireForms;
use crate::citation::Citation;
use crate::message::Replay;
use crate::secrets::Secrets;
use crate::{Part, Usage};

/// What a [`Model`](super::Model) answered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Response {
    /// Text blocks, reasoning and tool calls, in order.
    pub parts: Vec<Part>,
    /// Why it ended.
    pub finish: Finish,
    /// What it cost.
    pub usage: Usage,
    /// The sources that built-in tools used.
    pub citations: Vec<Citation>,
    /// The provider's id for the request.
    pub request_id: Option<String>,
    /// The model that answered, as the provider names it.
    pub model: Option<String>,
    #[doc(hidden)]
    pub replay: Option<Replay>,
    /// The parts that `replay` stands for.
    #[serde(skip)]
    pub(crate) replayed_parts: Option<Vec<Part>>,
    /// Set on a stored response, whose request may have been put in another way than today's.
    #[doc(hidden)]
    #[serde(skip)]
    pub written_in: Option<Box<WireForms>>,
}

impl Response {
    /// A response made of the given parts.
    pub fn new(parts: Vec<Part>, finish: Finish) -> Self {
        Self { parts, finish, ..Self::default() }
    }

    /// A whole answer of one text block.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(vec![Part::Text(text.into())], Finish::Stop)
    }

    /// Notes the parts as they are, for [`Self::drop_stale_replay`].
    #[doc(hidden)]
    pub fn tie_replay_to_parts(&mut self) {
        self.replayed_parts = self.replay.as_ref().map(|_| self.parts.clone());
    }

    /// Drops the provider's own form of this turn if the parts were edited, since it has the old text.
    #[doc(hidden)]
    pub fn drop_stale_replay(&mut self) {
        if self.replayed_parts.as_ref().is_some_and(|parts| *parts != self.parts) {
            (self.replay, self.replayed_parts) = (None, None);
        }
    }

    /// Whether a real key is anywhere in it, even in pieces over several blocks.
    #[doc(hidden)]
    pub fn holds_key(&self, secrets: &Secrets) -> bool {
        if !secrets.has_real_key() {
            return false;
        }
        let Self {
            parts,
            finish,
            usage: _,
            citations,
            request_id,
            model,
            replay,
            replayed_parts: _,
            written_in: _,
        } = self;
        let (mut text, mut reasoning, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            match part {
                Part::Text(block) | Part::Feedback(block) => text.push(block.as_str()),
                Part::Reasoning(block) => reasoning.push(block.as_str()),
                Part::ToolCall(call) => others.extend([&call.id, &call.name, &call.arguments]),
                Part::Attachment(_) | Part::ToolResult(_) => {}
            }
        }
        for Citation { url, title, text } in citations {
            others.extend([Some(url), title.as_ref(), text.as_ref()].into_iter().flatten());
        }
        let replay = replay.as_ref().map(|replay| &replay.json);
        let about = [request_id.as_ref(), model.as_ref(), replay];
        let in_blocks = |blocks: &[&str]| match blocks {
            [] => false,
            [only] => secrets.occur_in(only),
            _ => secrets.occur_in(&blocks.concat()),
        };
        in_blocks(&text)
            || in_blocks(&reasoning)
            || others.iter().any(|other| secrets.occur_in(other))
            || about.iter().any(|it| it.is_some_and(|it| secrets.occur_in(it)))
            || *finish != Finish::Stop && secrets.occur_in(&format!("{finish:?}"))
    }
}

/// Why a response ended.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finish {
    /// The model finished its answer or its tool calls.
    #[default]
    Stop,
    /// It reached the limit on output tokens.
    Length,
    /// It filled the context window, so a higher limit would not help.
    ContextFull,
    /// It filled the context window, which is larger now. It is discarded and the same request sent again.
    ContextGrown,
    /// The model or a filter declined, for the reason given.
    Refused(String),
    /// The provider paused its own tools. The turn is kept and the conversation sent again.
    Paused,
    /// There is more. The same request with this token gives the next piece.
    Continue(String),
    /// The generation failed, for the reason given. It is discarded and the same request sent again.
    Spoilt(String),
    /// The server rejected the model's tool call, for the reason given. The model is told so.
    BadCall(String),
    /// A reason that dpt does not know, which is never a success.
    Unknown(String),
}
