//! Reads a message, or the events that build one.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::mem::{replace, take};

use serde_json::value::RawValue;

use super::block::BlockBuilder;
use super::response::{
    BlockDeltaType, BlockType, ContentBlock, MessageEvent, MessageEventType, MessageUsage,
    ResponseMessage, StopDetails, WrittenBlocks,
};
use crate::codec::counts::Count;
use crate::codec::parse::{self, Parsed, Text};
use crate::codec::wire_decoder::{
    DecodeError, Decoded, Deltas, StreamStatus, WireDecoder, common_finish,
};
use crate::model::{Delta, Finish, Response};
use crate::usage::Usage;

#[derive(Default)]
pub(in crate::codec) struct AnthropicDecoder {
    blocks: Vec<BlockBuilder>,
    /// The position in `blocks` of each index that the server used.
    positions: BTreeMap<u64, usize>,
    has_text: bool,
    calls: usize,
    /// A piece of input came for a block that never started.
    has_stray_input: bool,
    stop_reason: Option<String>,
    stop_details: Option<Box<StopDetails>>,
    /// Its `input_tokens` leaves the cached ones out, as on the wire.
    usage: Usage,
    model: Option<String>,
    has_ended: bool,
}

impl WireDecoder for AnthropicDecoder {
    fn body(&mut self, json: &str) -> Result<(), DecodeError> {
        let message: ResponseMessage<'_> = parse::object(json)?;
        let (has_failed, has_content) = (message.error.is_some(), message.content.is_some());
        self.add_message(message, json, Deltas(None))?;
        if has_failed {
            return Err(DecodeError::Reported(json.to_owned()));
        }
        self.has_ended = true;
        if has_content { Ok(()) } else { Err("it holds no `content`".into()) }
    }

    fn event(&mut self, data: &str, deltas: Deltas<'_>) -> Result<StreamStatus, DecodeError> {
        let event: MessageEvent<'_> = parse::tagged(data)?;
        let (index, delta) = (event.index.or_zero(), event.delta.unwrap_or_default());
        if let Some(usage) = event.usage.0 {
            self.add_usage(&usage);
        }
        match event.r#type {
            Some(MessageEventType::ContentBlockDelta) => match self.positions.get(&index) {
                Some(&position) => self.blocks[position].add(delta, deltas),
                None if delta.r#type == BlockDeltaType::InputJson => self.has_stray_input = true,
                None => return Err("a delta belongs to no block".into()),
            },
            Some(MessageEventType::ContentBlockStart) => {
                let json = event.content_block.ok_or("a block starts without content")?;
                self.add_block(parse::object(json.get())?, || Some(json), deltas)?;
                self.positions.insert(index, self.blocks.len() - 1);
            }
            Some(MessageEventType::MessageStart) => {
                let json = event.message.map_or("{}", RawValue::get);
                self.add_message(parse::object(json)?, json, deltas)?;
            }
            Some(MessageEventType::MessageDelta) => {
                self.add_ending(delta.stop_reason, delta.stop_details.0)
            }
            Some(MessageEventType::MessageStop) => {
                self.has_ended = true;
                return Ok(StreamStatus::Ended);
            }
            Some(MessageEventType::Error) => return Err(DecodeError::Reported(data.to_owned())),
            None if event.error.is_some() => return Err(DecodeError::Reported(data.to_owned())),
            Some(MessageEventType::Other) | None => {}
        }
        Ok(StreamStatus::Open)
    }

    fn usage(&self) -> Usage {
        let mut usage = self.usage;
        let cache = usage.cached_tokens.saturating_add(usage.cache_write_tokens);
        usage.input_tokens = usage.input_tokens.saturating_add(cache);
        usage
    }

    fn finish(&mut self) -> Result<Decoded, DecodeError> {
        if !self.has_ended {
            return Err(DecodeError::Unfinished);
        }
        let blocks = take(&mut self.blocks);
        let replay = blocks.iter().any(BlockBuilder::needs_replay).then(|| {
            serde_json::to_string(&Vec::from_iter(blocks.iter().filter_map(BlockBuilder::replay)))
        });
        let may_be_cut_off = self.stop_reason.is_none() && !self.positions.is_empty();
        let has_doubtful_call =
            self.has_stray_input || blocks.iter().any(|block| block.is_doubtful(may_be_cut_off));
        let citations = blocks.iter().flat_map(BlockBuilder::citations).collect();
        let parts = blocks.into_iter().filter_map(BlockBuilder::into_part).collect();
        let response = Response::new(parts, self.take_finish());
        let response = Response { citations, model: self.model.take(), ..response };
        Ok(Decoded { response, replay: replay.and_then(Result::ok), has_doubtful_call })
    }
}

impl AnthropicDecoder {
    /// Adds `message`, which was read from `json`.
    fn add_message(
        &mut self,
        message: ResponseMessage<'_>,
        json: &str,
        deltas: Deltas<'_>,
    ) -> Parsed<()> {
        let ResponseMessage { model, content, stop_reason, stop_details, usage, .. } = message;
        self.model = model.into_option();
        self.add_usage(&usage.0.unwrap_or_default());
        self.add_ending(stop_reason, stop_details.0);
        let written =
            LazyCell::new(|| parse::object::<WrittenBlocks<'_>>(json).unwrap_or_default());
        for (index, block) in content.into_iter().flatten().enumerate() {
            self.add_block(block, || written.content.get(index).copied(), deltas)?;
        }
        Ok(())
    }

    /// `written` gives the block's JSON, which text has no need of.
    fn add_block<'a>(
        &mut self,
        block: ContentBlock<'_>,
        written: impl Fn() -> Option<&'a RawValue>,
        deltas: Deltas<'_>,
    ) -> Parsed<()> {
        let r#type = block.r#type;
        let written = (r#type != BlockType::Text).then(|| written().ok_or(parse::NO_OBJECT));
        if r#type == BlockType::Text && replace(&mut self.has_text, true) {
            deltas.push(Delta::NewText);
        }
        self.blocks.push(BlockBuilder::new(block, written.transpose()?, self.calls, deltas)?);
        self.calls += usize::from(r#type == BlockType::ToolUse);
        Ok(())
    }

    fn add_ending(&mut self, reason: Text<'_>, details: Option<Box<StopDetails>>) {
        self.stop_reason = reason.into_option().or(self.stop_reason.take());
        self.stop_details = details.or(self.stop_details.take());
    }

    /// Overwrites the counts that are given, since a stream's are running totals.
    fn add_usage(&mut self, sent: &MessageUsage) {
        let update = |count: &mut u64, sent: Count| *count = sent.0.unwrap_or(*count);
        update(&mut self.usage.input_tokens, sent.input_tokens);
        update(&mut self.usage.cached_tokens, sent.cache_read_input_tokens);
        update(&mut self.usage.cache_write_tokens, sent.cache_creation_input_tokens);
        update(&mut self.usage.output_tokens, sent.output_tokens);
        if let Some(details) = &sent.output_tokens_details.0 {
            update(&mut self.usage.reasoning_tokens, details.thinking_tokens);
        }
    }

    fn take_finish(&mut self) -> Finish {
        let reason = self.stop_reason.take().unwrap_or_default();
        match reason.as_str() {
            "end_turn" | "tool_use" | "stop_sequence" => Finish::Stop,
            "max_tokens" => Finish::Length,
            "model_context_window_exceeded" => Finish::ContextFull,
            "pause_turn" => Finish::Paused,
            "schema_enforcement_failed" => Finish::Spoilt(reason),
            "refusal" => {
                let details = self.stop_details.take().unwrap_or_default();
                Finish::Refused(match (details.category, details.explanation) {
                    (Some(category), Some(explanation)) => format!("{category}: {explanation}"),
                    (category, explanation) => category.or(explanation).unwrap_or(reason),
                })
            }
            _ => common_finish(&reason).unwrap_or(Finish::Unknown(reason)),
        }
    }
}
