//! The parts of a candidate, gathered over the chunks of a stream.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::value::RawValue;

use super::request::RequestPart;
use super::response::CandidatePart;
use crate::codec::parse::{self, Parsed, Text};
use crate::codec::wire_decoder::Deltas;
use crate::message::{Part, ToolCall};
use crate::model::Delta;

/// One part of the turn as it is sent back.
enum ReplayedPart {
    /// Unsigned text or thought, as a range of the [`Part`] at `position`.
    Plain { position: usize, range: Range<usize> },
    /// A part that goes back exactly as it came.
    Verbatim(Box<RawValue>),
}

#[derive(Default)]
pub(super) struct PartsBuilder {
    pub parts: Vec<Part>,
    replayed: Vec<ReplayedPart>,
    needs_replay: bool,
    /// The position of the text block that is still growing.
    open_text: Option<usize>,
    has_text: bool,
    calls: usize,
}

impl PartsBuilder {
    /// `written` gives the part's JSON, which plain text has no need of.
    pub fn add<'a>(
        &mut self,
        part: CandidatePart<'_>,
        written: impl Fn() -> Option<&'a RawValue>,
        deltas: Deltas<'_>,
    ) -> Parsed<()> {
        let json = || written().ok_or(parse::NO_OBJECT);
        let (is_signed, is_call) = (part.thought_signature.is_some(), part.function_call.is_some());
        let is_opaque = part.text.is_none() && !is_call && has_data(json()?);
        let is_verbatim = is_signed || is_opaque || is_call;
        self.needs_replay |= is_signed || is_opaque;
        if is_verbatim {
            self.replayed.push(ReplayedPart::Verbatim(json()?.to_owned()));
        }
        if is_opaque || is_call {
            self.open_text = None;
        }
        if let Some(text) = part.text.filter(|text| !text.is_empty()) {
            let (position, range) = self.add_text(text, part.thought == Some(true), deltas);
            match self.replayed.last_mut() {
                _ if is_verbatim => {}
                Some(ReplayedPart::Plain { position: last, range: so_far })
                    if *last == position =>
                {
                    so_far.end = range.end;
                }
                _ => self.replayed.push(ReplayedPart::Plain { position, range }),
            }
        }
        if let Some(call) = part.function_call {
            let arguments = call.args.map_or("{}", RawValue::get);
            deltas.push(Delta::ToolCall { index: self.calls, name: &call.name });
            deltas.push(Delta::Arguments { index: self.calls, text: arguments });
            self.calls += 1;
            let (id, name) = (call.id.into_string(), call.name.into_string());
            self.parts.push(Part::ToolCall(ToolCall { id, name, arguments: arguments.to_owned() }));
        }
        Ok(())
    }

    /// Adds to the open text block or thought, and says where the piece went.
    fn add_text(
        &mut self,
        piece: Text<'_>,
        is_thought: bool,
        deltas: Deltas<'_>,
    ) -> (usize, Range<usize>) {
        let position = match (is_thought, self.parts.last(), self.open_text) {
            (true, Some(Part::Reasoning(_)), _) => self.parts.len() - 1,
            (true, ..) => self.push(Part::Reasoning(String::new())),
            (false, _, Some(open)) => open,
            (false, _, None) => {
                if std::mem::replace(&mut self.has_text, true) {
                    deltas.push(Delta::NewText);
                }
                let position = self.push(Part::Text(String::new()));
                *self.open_text.insert(position)
            }
        };
        deltas.push(if is_thought { Delta::Reasoning(&piece) } else { Delta::Text(&piece) });
        let mut range = 0..0;
        if let Part::Text(text) | Part::Reasoning(text) = &mut self.parts[position] {
            range = text.len()..text.len() + piece.len();
            piece.append_to(text);
        }
        (position, range)
    }

    fn push(&mut self, part: Part) -> usize {
        self.parts.push(part);
        self.parts.len() - 1
    }

    pub fn replay(&self) -> Option<String> {
        if !self.needs_replay {
            return None;
        }
        let parts = self.replayed.iter().filter_map(|part| match part {
            ReplayedPart::Verbatim(json) => Some(RequestPart::Replayed(json)),
            ReplayedPart::Plain { position, range } => match &self.parts[*position] {
                Part::Text(text) => Some(RequestPart::Text(&text[range.clone()])),
                Part::Reasoning(text) => {
                    Some(RequestPart::Thought { thought: true, text: &text[range.clone()] })
                }
                _ => None,
            },
        });
        serde_json::to_string(&Vec::from_iter(parts)).ok()
    }
}

/// Whether a part holds anything but the marks of a thought. An empty text may come as `{}`.
fn has_data(part: &RawValue) -> bool {
    let fields: BTreeMap<String, Box<RawValue>> = parse::object(part.get()).unwrap_or_default();
    let is_mark = |key: &str| key == "thought" || key == "thoughtSignature";
    fields.iter().any(|(key, value)| value.get() != "null" && !is_mark(key))
}
