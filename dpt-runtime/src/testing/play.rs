//! Streams a response that is already whole.

use crate::Part;
use crate::model::{Delta, Sink};

/// Sends each part in the pieces that `cut` makes of its text.
pub(super) async fn parts<'a>(
    parts: &'a [Part],
    sink: &Sink,
    cut: impl Fn(&'a str) -> Vec<&'a str>,
) {
    let (mut has_text, mut index) = (false, 0);
    for part in parts {
        let deltas: Vec<_> = match part {
            Part::Text(text) => {
                let start = std::mem::replace(&mut has_text, true).then_some(Delta::NewText);
                start.into_iter().chain(cut(text).into_iter().map(Delta::Text)).collect()
            }
            Part::Reasoning(text) => cut(text).into_iter().map(Delta::Reasoning).collect(),
            Part::ToolCall(call) => {
                let start = Delta::ToolCall { index, name: &call.name };
                let pieces = cut(&call.arguments).into_iter();
                let deltas = pieces.map(|text| Delta::Arguments { index, text });
                let deltas = [start].into_iter().chain(deltas).collect();
                index += 1;
                deltas
            }
            _ => continue,
        };
        for delta in deltas {
            sink.push(delta);
            sink.flush().await;
        }
    }
}
