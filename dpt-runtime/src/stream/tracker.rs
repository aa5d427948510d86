//! Works out which deltas of an ask are its answer, and when one answer takes back another.

use std::mem::take;

use dpt_core::decode::{self, DecodeOptions, FromValues};
use dpt_core::dialect::Lowering;
use dpt_core::stream::{EditTarget, ItemCollector, Piece, Reader, ReasoningSplitter};
use dpt_providers::model::{Expect, Note};
use serde_json::{Value, json};

use super::Mirror;
use crate::{Reply, ToolCall, ToolResult, Typed};

/// Follows an ask's answer, and may follow its tools too.
pub(super) trait Observer: EditTarget {
    fn tool_call(&mut self, _call: ToolCall) {}

    fn tool_result(&mut self, _result: ToolResult) {}
}

impl<T: Typed> Observer for ItemCollector<T> {}

/// Passes the deltas that are the answer to a [`Reader`], and the others straight to the observer.
#[derive(Default)]
pub(super) struct AnswerTracker {
    pub reader: Reader,
    /// The answer is the text itself, where others are JSON.
    plain: bool,
    plain_shown: bool,
    /// The type has a field that is not serialised, so the JSON that the model wrote is not passed on.
    hides_text: bool,
    /// The last request for the whole answer.
    asked: Box<Expect>,
    channel: AnswerChannel,
    /// What is shown belongs to an earlier response.
    stale: bool,
    thinking: ReasoningSplitter,
}

/// Where the answer is in the current response.
#[derive(Default, Clone, Copy, PartialEq)]
enum AnswerChannel {
    #[default]
    Nowhere,
    Text,
    Call(usize),
}

impl AnswerTracker {
    pub fn new(plain: bool, hides_text: bool) -> Self {
        Self { plain, hides_text, ..Self::default() }
    }

    /// Readies this for a target that has missed all so far, and so waits for a whole answer.
    pub fn change_target(&mut self) {
        (self.reader, self.plain_shown, self.channel) = Default::default();
    }

    /// `texts` is the buffer that the note's ranges are in.
    pub fn follow(&mut self, note: Note, texts: &str, target: &mut dyn Observer) {
        match note {
            Note::Text(range) if self.thinking.is_over() => self.text(&texts[range], target),
            Note::Text(range) => {
                self.think(target, |it, emit| it.split(&texts[range.clone()], emit))
            }
            Note::Arguments { index, text } if self.channel == AnswerChannel::Call(index) => {
                self.answer(&texts[text], target);
            }
            Note::Arguments { .. } => {}
            Note::NewText => self.reader.new_block(),
            Note::Reasoning(range) => target.reasoning(&texts[range]),
            Note::CallStart { index, name } => {
                let answers = self.asked.answer_tool.as_deref() == Some(&texts[name]);
                if answers && self.channel != AnswerChannel::Nowhere {
                    self.channel = AnswerChannel::Call(index);
                    self.reader.restart();
                }
            }
            Note::ToolCall(call)
                if self.hides_text && self.asked.answer_tool.as_ref() == Some(&call.name) => {}
            Note::ToolCall(call) => target.tool_call(*call),
            Note::ToolResult(result) => target.tool_result(*result),
            Note::Begin(expect) => self.begin(expect, target),
            Note::Rewritten(range) => {
                self.reader.restart();
                self.stale = true;
                self.answer(&texts[range], target);
            }
        }
    }

    /// Makes sure that the target was shown the answer that was accepted.
    pub fn conclude<T, D>(&mut self, reply: &Reply<T, D>, target: &mut dyn EditTarget) {
        self.think(target, ReasoningSplitter::end);
        if self.plain {
            if self.stale || !self.plain_shown {
                self.show_text(reply.body(), target);
            }
            return;
        }
        let is_whole = !self.stale && self.reader.is_complete();
        if (!is_whole || !reply.repairs().is_empty())
            && let Some((json, options)) =
                self.decode::<Value, _, _>(reply).zip(decode_options(&self.asked))
            && !(is_whole && shows(reply.body(), &json, options))
        {
            let options = DecodeOptions { lowering: Lowering::default(), ..options };
            self.reader.replace(json.to_string(), &options, target);
        }
    }

    /// The JSON answer that was accepted, decoded again as another type of the same shape.
    pub fn decode<V: FromValues, T, D>(&self, reply: &Reply<T, D>) -> Option<V> {
        let decoded = decode::decode(&reply.record.accepted_blocks(), decode_options(&self.asked)?);
        decoded.ok().map(|decoded| decoded.value)
    }

    fn begin(&mut self, expect: Box<Expect>, target: &mut dyn EditTarget) {
        if expect.continues {
            return;
        }
        self.think(target, ReasoningSplitter::end);
        target.ask_again(self.reader.is_cut_off());
        self.reader.restart();
        (self.thinking, self.stale, self.channel) =
            (ReasoningSplitter::default(), true, AnswerChannel::Nowhere);
        if self.plain || expect.contract.is_some() {
            (self.asked, self.channel) = (expect, AnswerChannel::Text);
        }
    }

    fn think(
        &mut self,
        target: &mut dyn EditTarget,
        step: impl FnOnce(&mut ReasoningSplitter, &mut dyn FnMut(Piece<'_>)),
    ) {
        let mut thinking = take(&mut self.thinking);
        step(&mut thinking, &mut |piece| match piece {
            Piece::Text(text) => self.text(text, target),
            Piece::Reasoning(text) => target.reasoning(text),
        });
        self.thinking = thinking;
    }

    fn text(&mut self, text: &str, target: &mut dyn EditTarget) {
        match self.channel {
            AnswerChannel::Text if self.plain => self.show_text(text, target),
            AnswerChannel::Text => {
                self.retract_stale(target);
                if !self.hides_text {
                    target.text(text);
                }
                self.answer(text, target);
            }
            // A target that joined late gets the whole text at the end.
            _ if self.plain || self.hides_text => {}
            _ => target.text(text),
        }
    }

    fn show_text(&mut self, text: &str, target: &mut dyn EditTarget) {
        self.retract_stale(target);
        self.plain_shown = true;
        target.text(text);
        target.plain_text(text);
    }

    fn answer(&mut self, json: &str, target: &mut dyn EditTarget) {
        self.retract_stale(target);
        if let Some(options) = decode_options(&self.asked) {
            self.reader.read(json, &options, target);
        }
    }

    fn retract_stale(&mut self, target: &mut dyn EditTarget) {
        if take(&mut self.stale) {
            self.reader.retract(target);
            if take(&mut self.plain_shown) {
                target.retract();
            }
        }
    }
}

/// Whether the reader, which repairs less than decode does, shows this text as the accepted answer.
fn shows(text: &str, accepted: &Value, options: DecodeOptions<'_>) -> bool {
    let mut mirror = Mirror::default();
    Reader::default().read(text, &options, &mut mirror);
    let shown = mirror.value();
    // What is shown lacks the defaults, which decoding it supplies.
    shown == accepted || {
        let text = if options.contract.wrapped { &json!({"data": shown}) } else { shown };
        let options = DecodeOptions { lowering: Lowering::default(), ..options };
        decode::decode::<Value>(&[&text.to_string()], options)
            .is_ok_and(|decoded| decoded.value == *accepted)
    }
}

fn decode_options(asked: &Expect) -> Option<DecodeOptions<'_>> {
    let &Expect { lowering, repair, ref sources, .. } = asked;
    Some(DecodeOptions {
        contract: asked.contract.as_deref()?,
        lowering,
        repair,
        sources,
        reasoning: None,
    })
}
