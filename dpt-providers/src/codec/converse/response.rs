//! A response, and the events of a stream that builds one.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::codec::counts::Count;
use crate::codec::object::objects;
use crate::codec::parse::{Lenient, Text};

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct ConverseResponse<'a> {
    pub output: Option<ConverseOutput<'a>>,
    pub stop_reason: Text<'a>,
    pub usage: Lenient<Option<TokenUsage>>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct ConverseOutput<'a> {
    pub message: Option<Message<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct Message<'a> {
    pub content: Vec<ContentBlock<'a>>,
}

/// A union, so it has one key. That may be none of these.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct ContentBlock<'a> {
    pub text: Text<'a>,
    pub tool_use: Option<ToolUseBlock<'a>>,
    pub reasoning_content: Option<ReasoningContentBlock<'a>>,
}

/// Also the start of one in a stream, which has no `input`.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct ToolUseBlock<'a> {
    pub tool_use_id: Text<'a>,
    pub name: Text<'a>,
    pub input: Option<&'a RawValue>,
    /// `server_tool_use` for a tool that Bedrock runs itself.
    pub r#type: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct ReasoningContentBlock<'a> {
    pub reasoning_text: Option<Reasoning<'a>>,
    pub redacted_content: Text<'a>,
}

/// The reference's `ReasoningTextBlock`, and its `ReasoningContentBlockDelta`.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Reasoning<'a> {
    pub text: Text<'a>,
    pub signature: Text<'a>,
    /// In base64.
    pub redacted_content: Text<'a>,
}

/// The cache's counts are not part of `inputTokens`.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase")]
pub(super) struct TokenUsage {
    pub input_tokens: Count,
    pub output_tokens: Count,
    pub cache_read_input_tokens: Count,
    pub cache_write_input_tokens: Count,
}

/// A union, whose one key is the frame's `:event-type`.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct ConverseStreamOutput<'a> {
    pub content_block_start: Option<Box<ContentBlockStartEvent<'a>>>,
    pub content_block_delta: Option<ContentBlockDeltaEvent<'a>>,
    pub message_stop: Option<MessageStopEvent<'a>>,
    pub metadata: Option<Box<MetadataEvent>>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct ContentBlockStartEvent<'a> {
    pub content_block_index: Count,
    pub start: ContentBlock<'a>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct ContentBlockDeltaEvent<'a> {
    pub content_block_index: Count,
    pub delta: ContentBlockDelta<'a>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct ContentBlockDelta<'a> {
    pub text: Text<'a>,
    pub tool_use: Option<ToolUseBlockDelta<'a>>,
    pub reasoning_content: Option<Box<Reasoning<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct ToolUseBlockDelta<'a> {
    /// A piece of JSON text.
    pub input: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct MessageStopEvent<'a> {
    pub stop_reason: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default)]
pub(super) struct MetadataEvent {
    pub usage: Lenient<Option<TokenUsage>>,
}

objects! {
    ConverseResponse<'a>, ConverseOutput<'a>, Message<'a>, ContentBlock<'a>, ToolUseBlock<'a>,
    ReasoningContentBlock<'a>, Reasoning<'a>, TokenUsage, ConverseStreamOutput<'a>,
    ContentBlockStartEvent<'a>, ContentBlockDeltaEvent<'a>, ContentBlockDelta<'a>,
    ToolUseBlockDelta<'a>, MessageStopEvent<'a>, MetadataEvent,
}
