//! Folds response objects into a response.

use std::cell::LazyCell;
use std::mem::take;

use super::parts::PartsBuilder;
use super::response::{Candidate, GenerateContentResponse, UsageMetadata, written_parts};
use crate::codec::parse;
use crate::codec::wire_decoder::{
    DecodeError, Decoded, Deltas, StreamStatus, WireDecoder, common_finish,
};
use crate::model::{Citation, Finish, Response};
use crate::usage::Usage;

/// The finish reasons of a filter.
const BLOCKED: &[&str] = &[
    "SAFETY",
    "BLOCKLIST",
    "PROHIBITED_CONTENT",
    "SPII",
    "RECITATION",
    "LANGUAGE",
    "ESCALATION",
    "MODEL_ARMOR",
    "PUP_LIMITED_DISABLED",
    "IMAGE_SAFETY",
    "IMAGE_PROHIBITED_CONTENT",
    "IMAGE_RECITATION",
];

/// The finish reasons of a bad generation, which the same request may not repeat.
const SPOILT: &[&str] = &["MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL"];

#[derive(Default)]
pub(in crate::codec) struct GeminiDecoder {
    parts: PartsBuilder,
    citations: Vec<Citation>,
    has_candidate: bool,
    finish_reason: Option<String>,
    /// Why the prompt was blocked.
    block_reason: Option<String>,
    /// What explains either reason.
    message: Option<String>,
    continuation_token: Option<String>,
    usage: Usage,
    model: Option<String>,
}

impl WireDecoder for GeminiDecoder {
    fn body(&mut self, json: &str) -> Result<(), DecodeError> {
        let response: GenerateContentResponse<'_> = parse::object(json)?;
        let is_geminis = response.candidates.is_some() || response.usage_metadata.is_some();
        self.add(response, json, Deltas(None))?;
        if !self.has_candidate && self.block_reason.is_none() {
            return Err(match is_geminis {
                true => DecodeError::NoAnswer("the response has no candidate"),
                false => DecodeError::Malformed("it holds no `candidates`"),
            });
        }
        self.finish_reason.get_or_insert_default();
        Ok(())
    }

    fn event(&mut self, data: &str, deltas: Deltas<'_>) -> Result<StreamStatus, DecodeError> {
        self.add(parse::object(data)?, data, deltas).map(|()| StreamStatus::Open)
    }

    fn done(&mut self) {
        if self.has_candidate {
            self.finish_reason.get_or_insert_default();
        }
    }

    fn usage(&self) -> Usage {
        self.usage
    }

    fn finish(&mut self) -> Result<Decoded, DecodeError> {
        let finish = self.take_finish().ok_or(DecodeError::Unfinished)?;
        let replay = self.parts.replay().filter(|_| !matches!(finish, Finish::Continue(_)));
        let response = Response::new(take(&mut self.parts.parts), finish);
        let (citations, model) = (take(&mut self.citations), self.model.take());
        Ok(Decoded {
            response: Response { citations, model, ..response },
            replay,
            has_doubtful_call: false,
        })
    }
}

impl GeminiDecoder {
    /// Adds a response object, which was read from `json`.
    fn add(
        &mut self,
        response: GenerateContentResponse<'_>,
        json: &str,
        deltas: Deltas<'_>,
    ) -> Result<(), DecodeError> {
        // The counts are running totals, which some chunks leave empty.
        if let Some(usage) = response.usage_metadata.map(usage).filter(|it| it.total_tokens() > 0) {
            self.usage = usage;
        }
        if response.error.is_some() {
            return Err(DecodeError::Reported(json.to_owned()));
        }
        if self.model.is_none() {
            self.model = response.model_version.into_option();
        }
        if let Some(feedback) = response.prompt_feedback.filter(|it| it.block_reason.is_some()) {
            self.block_reason = feedback.block_reason;
            self.message = feedback.block_reason_message;
        }
        let mut candidates = response.candidates.unwrap_or_default();
        if let Some(position) = candidates.iter().position(|it| it.index.or_zero() == 0) {
            let first = &mut candidates[position];
            let written = LazyCell::new(|| written_parts(json, position).unwrap_or_default());
            let parts = first.content.take().and_then(|content| content.parts);
            for (index, part) in parts.unwrap_or_default().into_iter().enumerate() {
                self.parts.add(part, || written.get(index).copied(), deltas)?;
            }
            self.add_candidate(first);
        }
        Ok(())
    }

    /// Adds all but its parts.
    fn add_candidate(&mut self, candidate: &Candidate<'_>) {
        self.has_candidate = true;
        for (kept, sent) in [
            (&mut self.finish_reason, &candidate.finish_reason),
            (&mut self.message, &candidate.finish_message),
            (&mut self.continuation_token, &candidate.continuation_token),
        ] {
            if !sent.is_empty() {
                *kept = Some(sent.to_string());
            }
        }
        let found = candidate.grounding_metadata.0.grounding_chunks.iter();
        for page in found.filter_map(|chunk| chunk.web.as_ref()) {
            self.cite(page.uri.as_deref(), page.title.as_deref());
        }
        for page in &candidate.url_context_metadata.0.url_metadata {
            if page.url_retrieval_status.as_ref().is_none_or(|status| status.ends_with("SUCCESS")) {
                self.cite(page.retrieved_url.as_deref(), None);
            }
        }
    }

    fn cite(&mut self, url: Option<&str>, title: Option<&str>) {
        let title = title.map(str::to_owned);
        self.citations.extend(url.map(|url| Citation { url: url.to_owned(), title, text: None }));
    }

    fn take_finish(&mut self) -> Option<Finish> {
        let message = self.message.take();
        let explained = |reason: &str| match message {
            Some(message) => format!("{reason}: {message}"),
            None => reason.to_owned(),
        };
        if let Some(reason) = &self.block_reason {
            return Some(Finish::Refused(explained(reason)));
        }
        Some(match (self.finish_reason.as_deref()?, self.continuation_token.take()) {
            ("STOP", _) => Finish::Stop,
            ("MAX_TOKENS", _) => Finish::Length,
            ("CONTINUATION", Some(token)) => Finish::Continue(token),
            (reason, _) if BLOCKED.contains(&reason) => Finish::Refused(explained(reason)),
            (reason, _) if SPOILT.contains(&reason) => Finish::Spoilt(explained(reason)),
            (reason, _) => {
                common_finish(reason).unwrap_or_else(|| Finish::Unknown(explained(reason)))
            }
        })
    }
}

fn usage(sent: UsageMetadata) -> Usage {
    let thoughts = sent.thoughts.or_zero();
    let input = sent.prompt.or_zero().saturating_add(sent.tool_use_prompt.or_zero());
    let mut usage = Usage::new(input, sent.candidates.or_zero().saturating_add(thoughts));
    (usage.cached_tokens, usage.reasoning_tokens) = (sent.cached_content.or_zero(), thoughts);
    usage
}
