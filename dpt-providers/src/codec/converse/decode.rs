//! Reads a response, or the events that build one. A whole block is read as a stream of one piece.

use std::collections::BTreeMap;
use std::mem::{replace, take};

use super::block::{Block, CallBlock, ReasoningBlock};
use super::response::{
    ContentBlock, ContentBlockDelta, ConverseResponse, ConverseStreamOutput, Reasoning, TokenUsage,
    ToolUseBlock,
};
use crate::codec::arguments::ArgumentsBuilder;
use crate::codec::parse::{self, Text};
use crate::codec::wire_decoder::{
    DecodeError, Decoded, Deltas, StreamStatus, WireDecoder, common_finish,
};
use crate::model::{Delta, Finish, Response};
use crate::usage::Usage;

#[derive(Default)]
pub(in crate::codec) struct ConverseDecoder {
    blocks: Vec<Block>,
    /// The position in `blocks` of each index that the server used.
    positions: BTreeMap<u64, usize>,
    has_text: bool,
    calls: usize,
    /// A piece of input came for a call that never started.
    has_stray_input: bool,
    /// Set once the message has ended.
    stop_reason: Option<String>,
    usage: Usage,
}

impl WireDecoder for ConverseDecoder {
    fn body(&mut self, json: &str) -> Result<(), DecodeError> {
        let ConverseResponse { output, stop_reason, usage } = parse::object(json)?;
        self.set_usage(&usage.0.unwrap_or_default());
        let message = output.and_then(|it| it.message).ok_or("it holds no `output.message`")?;
        for (index, block) in (0..).zip(message.content) {
            self.start_block(index, block, Deltas(None));
        }
        self.stop_reason = Some(stop_reason.into_string());
        Ok(())
    }

    fn event(&mut self, data: &str, deltas: Deltas<'_>) -> Result<StreamStatus, DecodeError> {
        let event: ConverseStreamOutput<'_> = parse::object(data)?;
        if let Some(event) = event.content_block_delta {
            self.add_delta(event.content_block_index.or_zero(), event.delta, deltas);
        } else if let Some(event) = event.content_block_start {
            self.start_block(event.content_block_index.or_zero(), event.start, deltas);
        } else if let Some(event) = event.message_stop {
            self.stop_reason = Some(event.stop_reason.into_string());
        } else if let Some(event) = event.metadata {
            self.set_usage(&event.usage.0.unwrap_or_default());
            // The usage comes after the end of the message.
            if self.stop_reason.is_some() {
                return Ok(StreamStatus::Ended);
            }
        }
        Ok(StreamStatus::Open)
    }

    fn usage(&self) -> Usage {
        self.usage
    }

    fn finish(&mut self) -> Result<Decoded, DecodeError> {
        let finish = finish_of(self.stop_reason.take().ok_or(DecodeError::Unfinished)?);
        let blocks = take(&mut self.blocks);
        let replay = (blocks.iter().any(Block::needs_replay)).then(|| {
            serde_json::to_string(&Vec::from_iter(blocks.iter().filter_map(Block::replay)))
        });
        let has_doubtful_call = self.has_stray_input || blocks.iter().any(Block::is_doubtful);
        let parts = blocks.into_iter().filter_map(Block::into_part).collect();
        let response = Response::new(parts, finish);
        Ok(Decoded { response, replay: replay.and_then(Result::ok), has_doubtful_call })
    }
}

impl ConverseDecoder {
    fn start_block(&mut self, index: u64, block: ContentBlock<'_>, deltas: Deltas<'_>) {
        self.positions.remove(&index);
        if let Some(call) = block.tool_use {
            self.start_call(index, call, deltas);
        } else if let Some(content) = block.reasoning_content {
            let redacted_content = content.redacted_content;
            let text = content.reasoning_text.unwrap_or_default();
            self.add_reasoning(index, Reasoning { redacted_content, ..text }, deltas);
        } else {
            self.add_text(index, block.text, deltas);
        }
    }

    /// Text and reasoning have no event for their start, so their first piece starts a block.
    fn add_delta(&mut self, index: u64, delta: ContentBlockDelta<'_>, deltas: Deltas<'_>) {
        if let Some(call) = delta.tool_use {
            self.add_input(index, call.input, deltas);
        } else if let Some(reasoning) = delta.reasoning_content {
            self.add_reasoning(index, *reasoning, deltas);
        } else {
            self.add_text(index, delta.text, deltas);
        }
    }

    fn add_text(&mut self, index: u64, piece: Text<'_>, deltas: Deltas<'_>) {
        if piece.is_empty() {
            return;
        }
        if let Some(Block::Text(text)) = self.block(index) {
            deltas.push(Delta::Text(&piece));
            return text.push_str(&piece);
        }
        if replace(&mut self.has_text, true) {
            deltas.push(Delta::NewText);
        }
        deltas.push(Delta::Text(&piece));
        self.push(index, Block::Text(piece.into_string()));
    }

    fn add_reasoning(&mut self, index: u64, piece: Reasoning<'_>, deltas: Deltas<'_>) {
        deltas.push(Delta::Reasoning(&piece.text));
        if let Some(Block::Reasoning(reasoning)) = self.block(index) {
            return reasoning.add(piece);
        }
        let mut reasoning = ReasoningBlock::default();
        reasoning.add(piece);
        self.push(index, Block::Reasoning(reasoning));
    }

    fn start_call(&mut self, index: u64, call: ToolUseBlock<'_>, deltas: Deltas<'_>) {
        if &*call.r#type == "server_tool_use" {
            return self.push(index, Block::ServerCall);
        }
        deltas.push(Delta::ToolCall { index: self.calls, name: &call.name });
        let (id, name) = (call.tool_use_id.into_string(), call.name.into_string());
        let input = ArgumentsBuilder::default();
        self.push(index, Block::Call(CallBlock { id, name, input, index: self.calls }));
        self.calls += 1;
        if let Some(input) = call.input {
            self.add_input(index, Text(input.get().into()), deltas);
        }
    }

    fn add_input(&mut self, index: u64, piece: Text<'_>, deltas: Deltas<'_>) {
        match self.block(index) {
            Some(Block::Call(call)) => {
                call.input.push(piece);
                deltas.push(Delta::Arguments { index: call.index, text: call.input.take_delta() });
            }
            Some(Block::ServerCall) => {}
            _ => self.has_stray_input = true,
        }
    }

    fn block(&mut self, index: u64) -> Option<&mut Block> {
        self.blocks.get_mut(*self.positions.get(&index)?)
    }

    fn push(&mut self, index: u64, block: Block) {
        self.positions.insert(index, self.blocks.len());
        self.blocks.push(block);
    }

    fn set_usage(&mut self, sent: &TokenUsage) {
        let usage = &mut self.usage;
        usage.cached_tokens = sent.cache_read_input_tokens.or_zero();
        usage.cache_write_tokens = sent.cache_write_input_tokens.or_zero();
        let cache = usage.cached_tokens.saturating_add(usage.cache_write_tokens);
        usage.input_tokens = sent.input_tokens.or_zero().saturating_add(cache);
        usage.output_tokens = sent.output_tokens.or_zero();
    }
}

fn finish_of(reason: String) -> Finish {
    match reason.as_str() {
        "model_context_window_exceeded" => Finish::ContextFull,
        "guardrail_intervened" | "content_filtered" | "refusal" => Finish::Refused(reason),
        "malformed_model_output" | "malformed_tool_use" => Finish::Spoilt(reason),
        // Bedrock always gives one, so the answer may be cut off.
        "" => Finish::Spoilt("the server gave no stop reason".to_owned()),
        _ => common_finish(&reason).unwrap_or(Finish::Unknown(reason)),
    }
}
