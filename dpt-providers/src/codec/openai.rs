//! What OpenAI's two wires have in common.

use std::borrow::Cow;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::counts::Count;
use super::parse::{Lenient, Text};
use crate::codec::object::objects;
use crate::model::{Citation, WireSchema};
use crate::usage::Usage;

/// A tool, as both wires describe it.
#[derive(Serialize)]
pub(super) struct FunctionDefinition<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    strict: Option<bool>,
    parameters: &'a RawValue,
}

impl<'a> FunctionDefinition<'a> {
    pub fn new(tool: &'a WireSchema, takes_strict: bool) -> Self {
        let (description, strict) =
            (tool.description.as_deref(), takes_strict.then_some(tool.strict));
        Self { name: &tool.name, description, strict, parameters: &tool.schema }
    }
}

/// The schema of an answer, as both wires describe it. Its description is inside the schema.
#[derive(Serialize)]
pub(super) struct JsonSchema<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    strict: Option<bool>,
    schema: &'a RawValue,
}

impl<'a> JsonSchema<'a> {
    pub fn new(format: &'a WireSchema, takes_strict: bool) -> Self {
        let FunctionDefinition { name, strict, parameters, .. } =
            FunctionDefinition::new(format, takes_strict);
        Self { name, strict, schema: parameters }
    }
}

/// A tool's result. These wires have no flag for a failure, so the text has to say it.
pub(super) fn tool_output(content: &str, is_error: bool) -> Cow<'_, str> {
    let says_so = content.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("error"));
    if is_error && !says_so { format!("Error: {content}").into() } else { content.into() }
}

/// A call's `arguments`: JSON inside a string or, from some servers, the JSON itself.
#[derive(Default)]
pub(super) struct Arguments<'a>(pub Text<'a>);

impl<'de: 'a, 'a> Deserialize<'de> for Arguments<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(deserializer)?.get();
        if json.starts_with('"') || json == "null" {
            return serde_json::from_str(json).map(Self).map_err(D::Error::custom);
        }
        Ok(Self(Text(json.into())))
    }
}

/// `usage`. Responses speaks of input and output, and Chat of prompt and completion.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default)]
pub(super) struct TokenUsage {
    input_tokens: Count,
    input_tokens_details: Lenient<Option<TokenDetails>>,
    output_tokens: Count,
    output_tokens_details: Lenient<Option<TokenDetails>>,
    prompt_tokens: Count,
    prompt_tokens_details: Lenient<Option<TokenDetails>>,
    completion_tokens: Count,
    completion_tokens_details: Lenient<Option<TokenDetails>>,
    total_tokens: Count,
    /// DeepSeek's count of cached tokens.
    prompt_cache_hit_tokens: Count,
    /// Mistral's.
    num_cached_tokens: Count,
    /// Moonshot's.
    cached_tokens: Count,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default)]
struct TokenDetails {
    cached_tokens: Count,
    cache_write_tokens: Count,
    reasoning_tokens: Count,
}

impl From<TokenUsage> for Usage {
    fn from(sent: TokenUsage) -> Self {
        // A gateway may send several spellings, and 0 for those that it does not fill.
        let most = |counts: &[Count]| counts.iter().map(|it| it.or_zero()).max().unwrap_or(0);
        let [input, prompt, output, completion] = [
            sent.input_tokens_details,
            sent.prompt_tokens_details,
            sent.output_tokens_details,
            sent.completion_tokens_details,
        ]
        .map(|details| details.0.unwrap_or_default());
        let mut usage = Self::new(
            most(&[sent.input_tokens, sent.prompt_tokens]),
            most(&[sent.output_tokens, sent.completion_tokens]),
        );
        usage.cached_tokens = most(&[
            input.cached_tokens,
            prompt.cached_tokens,
            sent.prompt_cache_hit_tokens,
            sent.num_cached_tokens,
            sent.cached_tokens,
        ]);
        usage.cache_write_tokens = most(&[input.cache_write_tokens, prompt.cache_write_tokens]);
        usage.reasoning_tokens = most(&[output.reasoning_tokens, completion.reasoning_tokens]);
        // The total gives away a server that counts reasoning apart from output.
        let uncounted = sent.total_tokens.or_zero().checked_sub(usage.total_tokens());
        if uncounted == Some(usage.reasoning_tokens) {
            usage.output_tokens += usage.reasoning_tokens;
        }
        usage
    }
}

/// An entry of `annotations`. Chat nests the fields under `url_citation`, and Responses does not.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default)]
pub(super) struct Annotation {
    url: Option<String>,
    title: Option<String>,
    /// OpenRouter's excerpt of the page.
    content: Option<String>,
    url_citation: Option<Box<Annotation>>,
}

objects!(TokenUsage, TokenDetails, Annotation);

/// The citations among `annotations`.
pub(super) fn citations(
    annotations: Lenient<Vec<Lenient<Annotation>>>,
) -> impl Iterator<Item = Citation> {
    annotations.0.into_iter().filter_map(|Lenient(mut annotation)| {
        let cited = annotation.url_citation.take().map_or(annotation, |nested| *nested);
        Some(Citation { url: cited.url?, title: cited.title, text: cited.content })
    })
}
