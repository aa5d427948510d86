//! A response object of OpenAI's Responses API, and the events of a stream that leads up to one.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::codec::counts::Count;
use crate::codec::object::objects;
use crate::codec::openai::{Annotation, Arguments, TokenUsage};
use crate::codec::parse::{Lenient, Tagged, Text};

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct ResponseObject<'a> {
    pub model: Text<'a>,
    pub status: Text<'a>,
    pub incomplete_details: Lenient<IncompleteDetails<'a>>,
    /// [`OutputItem`]s, as text, because they go back as they came.
    pub output: Option<Vec<&'a RawValue>>,
    pub usage: Lenient<Option<Box<TokenUsage>>>,
    pub error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct IncompleteDetails<'a> {
    pub reason: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct OutputItem<'a> {
    pub r#type: ItemType,
    // `message` and `reasoning`
    pub content: Option<Vec<OutputPart>>,
    // `message`
    /// `commentary` for a message that is not the answer.
    pub phase: Text<'a>,
    // `reasoning`
    pub summary: Option<Vec<OutputPart>>,
    pub encrypted_content: Text<'a>,
    // `function_call`
    pub call_id: Text<'a>,
    pub name: Text<'a>,
    pub arguments: Arguments<'a>,
    pub status: Text<'a>,
}

#[derive(Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ItemType {
    Message,
    Reasoning,
    FunctionCall,
    /// The work of a built-in tool, or something newer.
    #[default]
    #[serde(other)]
    Other,
}

impl Tagged for OutputItem<'_> {
    type Type = ItemType;
}

/// The `Value`s are strings in the types of part that dpt knows, and anything in the others.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default)]
pub(super) struct OutputPart {
    pub r#type: PartType,
    pub text: Value,
    // `output_text`
    pub annotations: Lenient<Vec<Lenient<Annotation>>>,
    // `refusal`
    pub refusal: Value,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum PartType {
    OutputText,
    Refusal,
    SummaryText,
    ReasoningText,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct ResponseEvent<'a> {
    pub r#type: Option<ResponseEventType>,
    pub output_index: Count,
    // The deltas
    pub content_index: Count,
    pub delta: Text<'a>,
    // `response.output_item.*`
    /// An [`OutputItem`].
    pub item: Option<&'a RawValue>,
    // The last event
    /// A [`ResponseObject`].
    pub response: Option<&'a RawValue>,
    // An error without a `type`
    pub error: Option<IgnoredAny>,
}

objects!(ResponseObject<'a>, IncompleteDetails<'a>, OutputItem<'a>, OutputPart, ResponseEvent<'a>);

#[derive(Default, PartialEq, Deserialize)]
pub(super) enum ResponseEventType {
    #[serde(rename = "response.output_text.delta")]
    TextDelta,
    #[serde(rename = "response.function_call_arguments.delta")]
    ArgumentsDelta,
    #[serde(rename = "response.reasoning_summary_text.delta")]
    #[serde(alias = "response.reasoning_text.delta")]
    ReasoningDelta,
    #[serde(rename = "response.output_item.added")]
    ItemAdded,
    #[serde(rename = "response.output_item.done")]
    ItemDone,
    #[serde(rename = "response.completed")]
    Completed,
    #[serde(rename = "response.incomplete")]
    Incomplete,
    #[serde(rename = "response.failed")]
    Failed,
    #[serde(rename = "error", alias = "response.error")]
    Error,
    #[default]
    #[serde(other)]
    Other,
}

impl Tagged for ResponseEvent<'_> {
    type Type = ResponseEventType;
}
