//! A completion, or one chunk of a stream. The two differ only in `message` and `delta`.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::codec::counts::Count;
use crate::codec::object::objects;
use crate::codec::openai::{Annotation, Arguments, TokenUsage};
use crate::codec::parse::{Lenient, Tagged, Text};

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct Completion<'a> {
    /// `error` in Mistral's and vLLM's reports, which have no `error` field.
    pub object: Text<'a>,
    pub model: Text<'a>,
    pub choices: Option<Vec<Choice<'a>>>,
    pub usage: Lenient<Option<Box<TokenUsage>>>,
    pub x_groq: Lenient<GroqExtension>,
    pub error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default)]
pub(super) struct GroqExtension {
    pub usage: Lenient<Option<Box<TokenUsage>>>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct Choice<'a> {
    pub index: Count,
    pub message: Option<Box<ChoiceMessage<'a>>>,
    pub delta: Option<Box<ChoiceMessage<'a>>>,
    pub finish_reason: Text<'a>,
    /// OpenRouter's.
    pub error: Option<IgnoredAny>,
}

/// The assistant's message, or the next pieces of it.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct ChoiceMessage<'a> {
    pub content: TextOrChunks<'a>,
    pub refusal: Text<'a>,
    pub tool_calls: Option<Vec<CallFragment<'a>>>,
    /// The form from before `tool_calls`.
    pub function_call: Option<Box<FunctionFragment<'a>>>,
    pub annotations: Lenient<Vec<Lenient<Annotation>>>,
    /// From Ollama, Groq and OpenRouter.
    pub reasoning: Lenient<Text<'a>>,
    /// From DeepSeek, Fireworks and llama.cpp, which want it back beside calls.
    pub reasoning_content: Lenient<Text<'a>>,
    /// OpenRouter's, with the upstream model's signatures.
    pub reasoning_details: Lenient<Vec<&'a RawValue>>,
}

/// A tool call or, in a stream, a piece of one.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct CallFragment<'a> {
    pub index: Count,
    pub id: Lenient<Text<'a>>,
    pub function: Option<FunctionFragment<'a>>,
    /// Gemini's, with a signature that has to go back on this call.
    pub extra_content: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct FunctionFragment<'a> {
    pub name: Text<'a>,
    pub arguments: Arguments<'a>,
}

/// A string, `null`, or a list of [`ContentChunk`]s as Mistral sends.
#[derive(Default)]
pub(super) struct TextOrChunks<'a> {
    pub text: Text<'a>,
    pub chunks: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct ContentChunk<'a> {
    pub r#type: ChunkType,
    pub text: Text<'a>,
    pub thinking: TextOrChunks<'a>,
    pub refusal: Text<'a>,
}

objects! {
    Completion<'a>, GroqExtension, Choice<'a>, ChoiceMessage<'a>, CallFragment<'a>,
    FunctionFragment<'a>, ContentChunk<'a>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ChunkType {
    Text,
    Thinking,
    Refusal,
    #[default]
    #[serde(other)]
    Unknown,
}

impl Tagged for ContentChunk<'_> {
    type Type = ChunkType;
}

// By hand, because `#[serde(untagged)]` would copy the whole answer, and cannot hold a `RawValue`.
impl<'de: 'a, 'a> Deserialize<'de> for TextOrChunks<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextOrChunksVisitor)
    }
}

struct TextOrChunksVisitor;

impl<'de> Visitor<'de> for TextOrChunksVisitor {
    type Value = TextOrChunks<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string, null or a list")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(TextOrChunks::default())
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(TextOrChunks { text: Text(Cow::Borrowed(text)), chunks: Vec::new() })
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(TextOrChunks { text: Text(Cow::Owned(text.to_owned())), chunks: Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, chunks: A) -> Result<Self::Value, A::Error> {
        let chunks = Vec::deserialize(SeqAccessDeserializer::new(chunks))?;
        Ok(TextOrChunks { text: Text::default(), chunks })
    }
}
