//! Streams a response that is already whole.

use serde::{Deserialize, Serialize};

use crate::Part;
use crate::model::{Delta, Sink};

/// A [`Delta`] that owns its text.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Piece {
    Text(String),
    NewText,
    Reasoning(String),
    ToolCall { index: usize, name: String },
    Arguments { index: usize, text: String },
}

impl Piece {
    /// The pieces of `parts`, each of which comes whole.
    pub fn of(parts: &[Part]) -> Vec<Self> {
        let mut pieces = Vec::new();
        let (mut has_text, mut index) = (false, 0);
        for part in parts {
            match part {
                Part::Text(text) => {
                    pieces.extend(std::mem::replace(&mut has_text, true).then_some(Self::NewText));
                    pieces.push(Self::Text(text.clone()));
                }
                Part::Reasoning(text) => pieces.push(Self::Reasoning(text.clone())),
                Part::ToolCall(call) => {
                    pieces.push(Self::ToolCall { index, name: call.name.clone() });
                    pieces.push(Self::Arguments { index, text: call.arguments.clone() });
                    index += 1;
                }
                _ => {}
            }
        }
        pieces
    }

    pub fn delta(&self) -> Delta<'_> {
        match self {
            Self::Text(text) => Delta::Text(text),
            Self::NewText => Delta::NewText,
            Self::Reasoning(text) => Delta::Reasoning(text),
            Self::ToolCall { index, name } => Delta::ToolCall { index: *index, name },
            Self::Arguments { index, text } => Delta::Arguments { index: *index, text },
        }
    }
}

/// Sends the `chosen` pieces, or `parts` whole if there are none.
pub(super) async fn play(chosen: Vec<Piece>, parts: &[Part], sink: Option<&Sink>) {
    let Some(sink) = sink else { return };
    for piece in if chosen.is_empty() { Piece::of(parts) } else { chosen } {
        sink.push(piece.delta());
        sink.flush().await;
    }
}
