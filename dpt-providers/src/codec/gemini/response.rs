//! A response object. A whole body is one, and a stream is many. Gemini leaves out empty values.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::codec::counts::Count;
use crate::codec::object::objects;
use crate::codec::parse::{Lenient, Text};

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct GenerateContentResponse<'a> {
    pub candidates: Option<Vec<Candidate<'a>>>,
    pub prompt_feedback: Option<Box<PromptFeedback>>,
    pub usage_metadata: Option<UsageMetadata>,
    pub model_version: Text<'a>,
    pub error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Candidate<'a> {
    pub index: Count,
    pub content: Option<CandidateContent<'a>>,
    pub finish_reason: Text<'a>,
    pub finish_message: Text<'a>,
    pub continuation_token: Text<'a>,
    pub grounding_metadata: Lenient<GroundingMetadata>,
    pub url_context_metadata: Lenient<UrlContextMetadata>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct CandidateContent<'a> {
    pub parts: Option<Vec<CandidatePart<'a>>>,
}

/// The parts of the candidate at `position` as they were written, since a signed one goes back so.
pub(super) fn written_parts(json: &str, position: usize) -> Option<Vec<&RawValue>> {
    #[derive(Deserialize)]
    #[serde(remote = "Self", bound(deserialize = "'de: 'a"))]
    struct Response<'a> {
        candidates: Vec<Candidate<'a>>,
    }
    #[derive(Deserialize)]
    #[serde(remote = "Self", bound(deserialize = "'de: 'a"))]
    struct Candidate<'a> {
        content: Option<Content<'a>>,
    }
    #[derive(Deserialize)]
    #[serde(remote = "Self", bound(deserialize = "'de: 'a"))]
    struct Content<'a> {
        parts: Option<Vec<&'a RawValue>>,
    }
    objects!(Response<'a>, Candidate<'a>, Content<'a>);

    let response: Response<'_> = serde_json::from_str(json).ok()?;
    response.candidates.into_iter().nth(position)?.content?.parts
}

/// One with neither `text` nor `functionCall` is the work of a built-in tool, or something newer.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct CandidatePart<'a> {
    pub text: Option<Text<'a>>,
    pub thought: Option<bool>,
    pub thought_signature: Option<IgnoredAny>,
    pub function_call: Option<Box<FunctionCall<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct FunctionCall<'a> {
    pub id: Text<'a>,
    pub name: Text<'a>,
    pub args: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
pub(super) struct PromptFeedback {
    pub block_reason: Option<String>,
    pub block_reason_message: Option<String>,
}

/// Thoughts are not part of the candidates' count, nor tools' prompts of the prompt's.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default)]
pub(super) struct UsageMetadata {
    #[serde(rename = "promptTokenCount")]
    pub prompt: Count,
    #[serde(rename = "toolUsePromptTokenCount")]
    pub tool_use_prompt: Count,
    #[serde(rename = "cachedContentTokenCount")]
    pub cached_content: Count,
    #[serde(rename = "candidatesTokenCount")]
    pub candidates: Count,
    #[serde(rename = "thoughtsTokenCount")]
    pub thoughts: Count,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase")]
pub(super) struct GroundingMetadata {
    pub grounding_chunks: Vec<GroundingChunk>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
pub(super) struct GroundingChunk {
    pub web: Option<WebPage>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
pub(super) struct WebPage {
    pub uri: Option<String>,
    pub title: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, rename_all = "camelCase")]
pub(super) struct UrlContextMetadata {
    pub url_metadata: Vec<UrlMetadata>,
}

#[derive(Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
pub(super) struct UrlMetadata {
    pub retrieved_url: Option<String>,
    pub url_retrieval_status: Option<String>,
}

objects! {
    GenerateContentResponse<'a>, Candidate<'a>, CandidateContent<'a>, CandidatePart<'a>,
    FunctionCall<'a>, PromptFeedback, UsageMetadata, GroundingMetadata, GroundingChunk, WebPage,
    UrlContextMetadata, UrlMetadata,
}
