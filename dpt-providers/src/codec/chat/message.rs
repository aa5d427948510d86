//! Builds the assistant's message of one choice, whole or from deltas.

use std::sync::Arc;

use serde_json::value::{RawValue, to_raw_value};

use super::calls::CallAssembler;
use super::details::ReasoningDetail;
use super::request::ReplayedFields;
use super::response::{CallFragment, ChoiceMessage, ChunkType, ContentChunk};
use crate::codec::openai;
use crate::codec::parse::{self, Parsed, Text};
use crate::codec::wire_decoder::{Decoded, Deltas, common_finish};
use crate::message::Part;
use crate::model::{Citation, Delta, Finish, Response, WireSchema};

/// The assistant's message so far.
#[derive(Default)]
pub(super) struct MessageBuilder {
    pub finish_reason: Option<String>,
    text: String,
    reasoning: String,
    /// The reasoning came as `reasoning_content`, so it goes back beside calls.
    replays_reasoning: bool,
    details: Vec<ReasoningDetail>,
    refusal: String,
    calls: CallAssembler,
    /// Another choice makes calls that may or may not belong to this answer.
    has_rival_calls: bool,
    citations: Vec<Citation>,
}

impl MessageBuilder {
    pub fn add(
        &mut self,
        message: ChoiceMessage<'_>,
        is_streamed: bool,
        tools: &[Arc<WireSchema>],
        deltas: Deltas<'_>,
    ) -> Parsed<()> {
        // Some servers give the same reasoning in two or three of these fields.
        let reasoning = match message.reasoning_content.0 {
            content if content.is_empty() => message.reasoning.0,
            content => {
                self.replays_reasoning = true;
                content
            }
        };
        let is_only_in_details = reasoning.is_empty();
        self.add_reasoning(reasoning, deltas);
        for detail in message.reasoning_details.0.into_iter().filter_map(ReasoningDetail::read) {
            if is_only_in_details && let Some(text) = detail.readable() {
                self.add_reasoning(Text(text.into()), deltas);
            }
            match self.details.last_mut() {
                Some(last) if is_streamed && last.is_continued_by(&detail) => last.extend(detail),
                _ => self.details.push(detail),
            }
        }

        self.add_text(message.content.text, deltas);
        for chunk in message.content.chunks {
            self.add_chunk(chunk, deltas)?;
        }
        self.refusal.push_str(&message.refusal);
        self.citations.extend(openai::citations(message.annotations));
        for fragment in message.tool_calls.unwrap_or_default() {
            self.calls.add(fragment, is_streamed, tools, deltas);
        }
        if let Some(function) = message.function_call {
            let fragment = CallFragment { function: Some(*function), ..CallFragment::default() };
            self.calls.add(fragment, is_streamed, tools, deltas);
        }
        Ok(())
    }

    fn add_chunk(&mut self, json: &RawValue, deltas: Deltas<'_>) -> Parsed<()> {
        let chunk: ContentChunk<'_> = parse::tagged(json.get())?;
        match chunk.r#type {
            ChunkType::Text => self.add_text(chunk.text, deltas),
            ChunkType::Refusal => self.refusal.push_str(&chunk.refusal),
            ChunkType::Thinking => {
                self.add_reasoning(chunk.thinking.text, deltas);
                for inner in chunk.thinking.chunks {
                    self.add_reasoning(
                        parse::tagged::<ContentChunk<'_>>(inner.get())?.text,
                        deltas,
                    );
                }
            }
            ChunkType::Unknown => {}
        }
        Ok(())
    }

    fn add_text(&mut self, piece: Text<'_>, deltas: Deltas<'_>) {
        deltas.push(Delta::Text(&piece));
        piece.append_to(&mut self.text);
    }

    fn add_reasoning(&mut self, piece: Text<'_>, deltas: Deltas<'_>) {
        if !piece.is_empty() {
            deltas.push(Delta::Reasoning(&piece));
            piece.append_to(&mut self.reasoning);
        }
    }

    /// Takes in a further choice, which no request asked for. LiteLLM puts the text in one choice
    /// and the calls in the next. A choice that overlaps with this one is another answer instead.
    pub fn absorb(&mut self, other: Self) {
        let has_text = |message: &Self| !message.text.trim().is_empty();
        let (texts, calls) = (
            [has_text(self), has_text(&other)],
            [&self.calls, &other.calls].map(|it| !it.is_empty()),
        );
        if texts == [true; 2] || calls == [true; 2] {
            self.has_rival_calls |= calls[1];
            return;
        }
        if texts[1] {
            self.text = other.text;
        }
        if calls[1] {
            self.calls = other.calls;
        }
        if self.finish_reason.is_none() || self.finish() == Finish::Stop {
            self.finish_reason = other.finish_reason.or(self.finish_reason.take());
        }
        self.replays_reasoning |= other.replays_reasoning;
        self.reasoning.push_str(&other.reasoning);
        self.details.extend(other.details);
        self.refusal.push_str(&other.refusal);
        self.citations.extend(other.citations);
    }

    fn finish(&self) -> Finish {
        match self.finish_reason.as_deref().unwrap_or_default() {
            _ if !self.refusal.is_empty() => Finish::Refused(self.refusal.clone()),
            "model_length" => Finish::ContextFull,
            reason @ "content_filter" => Finish::Refused(reason.to_owned()),
            reason => common_finish(reason).unwrap_or_else(|| Finish::Unknown(reason.to_owned())),
        }
    }

    /// `may_be_cut_off` if a stream ended without a finish reason.
    pub fn build(self, may_be_cut_off: bool) -> Decoded {
        let (replay, finish) = (self.replay(), self.finish());
        let has_doubtful_call = self.has_rival_calls || self.calls.is_doubtful(may_be_cut_off);
        let mut parts = Vec::with_capacity(1);
        if !self.reasoning.is_empty() {
            parts.push(Part::Reasoning(self.reasoning));
        }
        if !self.text.is_empty() {
            parts.push(Part::Text(self.text));
        }
        parts.extend(self.calls.into_calls().map(Part::ToolCall));
        let response = Response { citations: self.citations, ..Response::new(parts, finish) };
        Decoded { response, replay, has_doubtful_call }
    }

    fn replay(&self) -> Option<String> {
        let replays_reasoning = self.replays_reasoning && !self.calls.is_empty();
        let extra_contents = self.calls.extra_contents();
        if !replays_reasoning && self.details.is_empty() && extra_contents.is_empty() {
            return None;
        }
        let details = to_raw_value(&self.details).ok().filter(|_| !self.details.is_empty());
        let fields = ReplayedFields {
            reasoning_content: replays_reasoning.then(|| self.reasoning.as_str().into()),
            reasoning_details: details.as_deref(),
            extra_contents,
        };
        serde_json::to_string(&fields).ok()
    }
}
