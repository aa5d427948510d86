//! A message, and the events of a stream that builds one.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::codec::counts::Count;
use crate::codec::object::objects;
use crate::codec::parse::{Lenient, Tagged, Text};

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct ResponseMessage<'a> {
    pub model: Text<'a>,
    pub content: Option<Vec<ContentBlock<'a>>>,
    pub stop_reason: Text<'a>,
    pub stop_details: Lenient<Option<Box<StopDetails>>>,
    pub usage: Lenient<Option<MessageUsage>>,
    pub error: Option<IgnoredAny>,
}

/// A message's blocks as they were written, since all but text go back so.
#[derive(Default, Deserialize)]
#[serde(remote = "Self")]
pub(super) struct WrittenBlocks<'a> {
    #[serde(borrow)]
    pub content: Vec<&'a RawValue>,
}

/// The `Value`s are strings in the types of block that dpt knows, and anything in the others.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct ContentBlock<'a> {
    pub r#type: BlockType,
    // `text`
    pub text: Value,
    /// [`TextCitation`]s.
    pub citations: Lenient<Vec<&'a RawValue>>,
    // `thinking`
    pub thinking: Value,
    pub signature: Value,
    // `tool_use`
    pub id: Value,
    pub name: Value,
    pub input: Option<&'a RawValue>,
}

#[derive(Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum BlockType {
    Text,
    Thinking,
    ToolUse,
    /// Redacted thinking, the work of a server tool, or something newer.
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
pub(super) struct TextCitation {
    pub url: String,
    pub title: Option<String>,
    pub cited_text: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self")]
pub(super) struct StopDetails {
    pub category: Option<String>,
    pub explanation: Option<String>,
}

/// The cache's counts are not part of `input_tokens`.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default)]
pub(super) struct MessageUsage {
    pub input_tokens: Count,
    pub cache_read_input_tokens: Count,
    pub cache_creation_input_tokens: Count,
    pub output_tokens: Count,
    pub output_tokens_details: Lenient<Option<OutputTokensDetails>>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default)]
pub(super) struct OutputTokensDetails {
    pub thinking_tokens: Count,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct MessageEvent<'a> {
    pub r#type: Option<MessageEventType>,
    // `message_start`
    /// A [`ResponseMessage`].
    pub message: Option<&'a RawValue>,
    // `content_block_start` and `content_block_delta`
    pub index: Count,
    pub content_block: Option<&'a RawValue>,
    // `content_block_delta` and `message_delta`
    pub delta: Option<EventDelta<'a>>,
    // `message_delta`
    pub usage: Lenient<Option<Box<MessageUsage>>>,
    // `error`
    pub error: Option<IgnoredAny>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum MessageEventType {
    MessageStart,
    ContentBlockStart,
    ContentBlockDelta,
    MessageDelta,
    MessageStop,
    Error,
    #[default]
    #[serde(other)]
    Other,
}

impl Tagged for MessageEvent<'_> {
    type Type = MessageEventType;
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct EventDelta<'a> {
    // In `content_block_delta`
    pub r#type: BlockDeltaType,
    pub text: Text<'a>,
    pub thinking: Text<'a>,
    pub partial_json: Text<'a>,
    pub signature: Text<'a>,
    pub citation: Option<&'a RawValue>,
    // In `message_delta`
    pub stop_reason: Text<'a>,
    pub stop_details: Lenient<Option<Box<StopDetails>>>,
}

objects! {
    ResponseMessage<'a>, WrittenBlocks<'a>, ContentBlock<'a>, TextCitation, StopDetails,
    MessageUsage, OutputTokensDetails, MessageEvent<'a>, EventDelta<'a>,
}

#[derive(Default, PartialEq, Deserialize)]
pub(super) enum BlockDeltaType {
    #[serde(rename = "text_delta")]
    Text,
    #[serde(rename = "thinking_delta")]
    Thinking,
    #[serde(rename = "input_json_delta")]
    InputJson,
    #[serde(rename = "signature_delta")]
    Signature,
    #[serde(rename = "citations_delta")]
    Citations,
    #[default]
    #[serde(other)]
    Other,
}
