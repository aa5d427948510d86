//! Anthropic's models.

use super::{DEFAULT_MAX_TOKENS, Family, efforts, off_or_up_to, version};
use crate::codec::quirks::{CallIds, NoReasoning, Quirks, Temperature, Thinking};
use crate::model::Effort::{self, High, Low, Max, Medium};
use crate::model::{BuiltIn, Dialect, Profile};

pub(in crate::provider) fn family(model: &str) -> Family {
    let version = version(model);
    let is = |name| model.contains(name);
    let takes_budget = version < (4, 6);
    // A Mythos model behaves like the Fable of its version, but Mythos 5.1 lacks `reasoning_tied_to_prefix`.
    let is_fable = is("fable") || is("mythos");
    let is_recent = version >= (5, 5) || (is_fable && version >= (5, 1));
    let thinking_off = match version {
        _ if is_fable => None,
        (5, 0) => Some("disabled"),
        (5, 5) if is("haiku") => Some("disabled"),
        (5, 5) if is("sonnet") => Some("between_tools"),
        _ => None,
    };
    let efforts: &[Effort] = match version {
        _ if takes_budget => efforts(Effort::None, Max),
        (4, 6) => &[Effort::None, Low, Medium, High, Max],
        _ if version < (5, 0) || thinking_off.is_some() => off_or_up_to(Max),
        _ => efforts(Low, Max),
    };
    let cap = match version {
        (..=3, _) => 8192,
        (4, ..=4) => 32_000,
        (4, 5) => 64_000,
        _ => 128_000,
    };
    Family {
        profile: Profile {
            dialect: match version {
                _ if version < (4, 5) => Dialect::Standard,
                _ if version < (5, 6) => Dialect::AnthropicLimited,
                _ => Dialect::Anthropic,
            },
            native_schema: version >= (4, 5),
            forced_tool: !is_recent || (is("haiku") && version == (5, 5)),
            forced_tool_with_reasoning: !takes_budget,
            reasoning_tied_to_prefix: is_recent && !(is("mythos") && version == (5, 1)),
            built_in: vec![BuiltIn::WebSearch, BuiltIn::UrlFetch, BuiltIn::CodeExecution],
            max_output_tokens: Some(cap),
            default_max_tokens: Some(DEFAULT_MAX_TOKENS.min(cap)),
            ..Profile::default()
        },
        quirks: Quirks {
            efforts,
            reasons_by_default: version >= (5, 0),
            thinking: if takes_budget { Thinking::Budget } else { Thinking::Level },
            thinking_off,
            temperature: Temperature::Rejected,
            media: Quirks::IMAGES_AND_PDF,
            result_media: Quirks::IMAGES_AND_PDF,
            no_reasoning: if takes_budget {
                NoReasoning::WithForcedTool
            } else {
                NoReasoning::Never
            },
            call_ids: CallIds::UniqueWord,
            calls_need_tools: true,
            long_cache: true,
            alternating_roles: false,
            ..Quirks::COMMON
        },
    }
}

/// Claude on Vertex AI, where an organisation's policy forbids schemas and strict tools by default.
pub(in crate::provider) fn on_vertex(model: &str) -> Family {
    let Family { profile, quirks } = family(model);
    Family {
        profile: Profile { native_schema: false, built_in: vec![BuiltIn::WebSearch], ..profile },
        quirks: Quirks {
            strict_tools: false,
            fetches_urls: false,
            version_in_body: true,
            ..quirks
        },
    }
}
