//! What a run accumulates, and hands to the reply or the error.

use super::Attempt;
use crate::dialect::Lowering;
use crate::{Citation, Message, Part, Repair, Usage};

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
    pub body: Body,
    /// The whole answer, when `body` is only the values that were merged into it.
    pub merged: Option<String>,
    /// The form that the whole answer is written in.
    #[cfg_attr(not(feature = "journal"), expect(dead_code))]
    pub lowering: Lowering,
}

impl Record {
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
