//! Ollama, and the servers that copy another vendor's API. None of them has a known output cap.

use super::{DEFAULT_MAX_TOKENS, Family, claude, efforts, gemini, off_or_up_to, openai, version};
use crate::codec::Wire;
use crate::codec::quirks::{CallIds, NoReasoning, Quirks};
use crate::model::Effort::{self, High, Low, Max, Medium, Minimal, XHigh};
use crate::model::{Dialect, Profile};

/// The host of Ollama Cloud, which takes a schema without enforcing it, and has no window to choose.
pub(in crate::provider) const OLLAMA_CLOUD: &str = "ollama.com";

/// Fireworks writes the dot of a version as `p`.
fn is_glm_5_3(model: &str) -> bool {
    let model = model.to_ascii_lowercase();
    ["glm-5.3", "glm-5p3", "glm-latest"].iter().any(|name| model.contains(name))
}

/// The efforts of the open models that always reason, whoever serves them.
pub(super) fn always_on_efforts(model: &str) -> Option<&'static [Effort]> {
    let is = |name| model.to_ascii_lowercase().contains(name);
    if is("gpt-oss") || is("minimax-m2") {
        Some(efforts(Low, High))
    } else if is("kimi-k3") || is("kimi-latest") || is_glm_5_3(model) {
        Some(&[Low, High, Max])
    } else {
        None
    }
}

/// `dialect`, in the form without `$ref` for the models that mishandle one in a tool, whoever serves them.
pub(super) fn dialect_for(model: &str, dialect: Dialect) -> Dialect {
    if model.contains("gpt-oss") || is_glm_5_3(model) { dialect.inline() } else { dialect }
}

/// A server that compiles the schema to a grammar. The model does not see it, and cannot call a
/// tool under it.
fn grammar(model: &str) -> Profile {
    Profile {
        dialect: dialect_for(model, Dialect::Grammar),
        sees_schema: false,
        tools_with_schema: false,
        ..Profile::default()
    }
}

fn strict() -> Profile {
    Profile { dialect: Dialect::OpenAi, ..Profile::default() }
}

/// What is safe on a server that dpt knows nothing about.
pub(in crate::provider) fn unknown(wire: Wire, model: &str) -> Family {
    let dialect = match wire {
        Wire::Anthropic => Dialect::Anthropic,
        Wire::Gemini => Dialect::Gemini,
        _ => Dialect::OpenAi,
    };
    let mut profile = Profile { dialect: dialect_for(model, dialect), ..grammar(model) };
    let mut quirks =
        Quirks { named_choice: false, media: Quirks::IMAGES_AND_PDF, ..Quirks::COMMON };
    quirks.efforts = always_on_efforts(model).unwrap_or(quirks.efforts);
    if wire == Wire::Anthropic {
        profile.default_max_tokens = Some(4096);
        quirks.call_ids = CallIds::UniqueWord;
    }
    if wire == Wire::Gemini {
        // Only Google knows the calling mode that makes tools strict. It may be behind the server.
        (quirks.strict_tools, quirks.format_when_forced) = (false, false);
    }
    Family { profile, quirks }
}

pub(in crate::provider) fn fireworks(model: &str) -> Family {
    let is = |names: &[&str]| names.iter().any(|name| model.contains(name));
    let takes_max = is(&["deepseek-v4", "deepseek-flash", "glm-5", "kimi", "minimax-m3"]);
    let is_text_only = is(&["gpt-oss", "glm-latest"]) || model.ends_with("glm-5p3");
    Family {
        profile: Profile {
            reasoning_with_schema: false,
            // Fireworks' default limit is about 2,000 tokens, which a model can spend on reasoning alone.
            default_max_tokens: Some(DEFAULT_MAX_TOKENS),
            ..grammar(model)
        },
        quirks: Quirks {
            efforts: always_on_efforts(model).unwrap_or(off_or_up_to(if takes_max {
                Max
            } else {
                High
            })),
            media: if is_text_only { &[] } else { Quirks::IMAGES },
            max_unstreamed_tokens: Some(4096),
            strict_tools: false,
            strict_format: false,
            ..Quirks::COMMON
        },
    }
}

pub(in crate::provider) fn ollama(model: &str) -> Family {
    // A local server passes these on to the cloud.
    let is_local = !model.ends_with("-cloud") && !model.ends_with(":cloud");
    let efforts = always_on_efforts(model).unwrap_or(&[Effort::None, Low, Medium, High, Max]);
    Family {
        // It reads a property that is a `$ref` as `{}`.
        profile: Profile {
            dialect: Dialect::GrammarInline,
            native_schema: is_local,
            forced_tool: false,
            max_window: is_local.then_some(32_768),
            ..grammar(model)
        },
        quirks: Quirks { efforts, fetches_urls: false, ..Quirks::COMMON },
    }
}

pub(in crate::provider) fn llama_cpp(model: &str) -> Family {
    Family { profile: grammar(model), quirks: Quirks { named_choice: false, ..Quirks::COMMON } }
}

pub(in crate::provider) fn vllm(model: &str) -> Family {
    let profile = Profile { forced_tool: !model.contains("gpt-oss"), ..grammar(model) };
    Family { profile, quirks: Quirks::COMMON }
}

/// The upstream vendor's rules still apply.
pub(in crate::provider) fn openrouter(model: &str) -> Family {
    let Family { profile, quirks } = match model.split_once('/') {
        Some(("anthropic", model)) => claude::family(model),
        Some(("google", model)) if model.starts_with("gemini") => gemini::family(model),
        Some(("openai", model)) if openai::owns(model) => openai::responses(model),
        _ => unknown(Wire::Chat, model),
    };
    // A route that must reason refuses the effort `none`.
    let can_stop = quirks.efforts.is_empty() || quirks.efforts.contains(&Effort::None);
    let lowest = match quirks.thinking_off {
        Some("between_tools") => Minimal,
        _ if can_stop => Effort::None,
        _ if model.starts_with("anthropic/") => Low,
        _ => Minimal,
    };
    // It does not translate every `$ref` for Gemini.
    let is_gemini = profile.dialect == Dialect::Gemini;
    Family {
        profile: Profile {
            dialect: if is_gemini { Dialect::GeminiInline } else { profile.dialect },
            built_in: Vec::new(),
            max_output_tokens: None,
            default_max_tokens: None,
            ..profile
        },
        quirks: Quirks {
            efforts: efforts(lowest, XHigh),
            reasons_by_default: quirks.reasons_by_default,
            temperature: quirks.temperature,
            media: Quirks::IMAGES_AND_PDF,
            require_parameters: true,
            format_when_forced: quirks.format_when_forced,
            alternating_roles: quirks.alternating_roles,
            call_ids: CallIds::UpTo(if model.starts_with("openai/") { 40 } else { 256 }),
            ..Quirks::COMMON
        },
    }
}

pub(in crate::provider) fn groq(model: &str) -> Family {
    let efforts = always_on_efforts(model).unwrap_or(off_or_up_to(High));
    Family {
        profile: Profile { dialect: dialect_for(model, Dialect::OpenAi), ..grammar(model) },
        quirks: Quirks { efforts, ..Quirks::COMMON },
    }
}

pub(in crate::provider) fn deepseek(model: &str) -> Family {
    Family {
        profile: Profile {
            native_schema: false,
            forced_tool_with_reasoning: false,
            ..Profile::default()
        },
        quirks: Quirks {
            // It reads `xhigh` as `high`.
            efforts: &[Effort::None, Low, Medium, High, Max],
            reasons_by_default: true,
            thinking_off: Some("disabled"),
            media: if model.contains("v4-flash") || model.contains("v4-pro") {
                &[]
            } else {
                Quirks::IMAGES
            },
            strict_tools: false,
            no_reasoning: NoReasoning::WithForcedTool,
            calls_need_reasoning: true,
            ..Quirks::COMMON
        },
    }
}

pub(in crate::provider) fn xai(model: &str) -> Family {
    let efforts: &[Effort] = match version(model) {
        // 4.20 came before 4.3.
        (4, 20) if !model.contains("multi-agent") => &[],
        version if version >= (4, 6) => efforts(Low, XHigh),
        (4, 5) => efforts(Low, High),
        _ => off_or_up_to(High),
    };
    Family {
        profile: strict(),
        quirks: Quirks {
            efforts,
            media: &["image/png", "image/jpeg", "image/webp", "application/pdf"],
            encryption_on_request: true,
            ..Quirks::COMMON
        },
    }
}

pub(in crate::provider) fn mistral(model: &str) -> Family {
    let is = |names: &[&str]| names.iter().any(|name| model.starts_with(name));
    let efforts: &[Effort] = if is(&["mistral-large-latest", "mistral-large-4"]) {
        efforts(Low, High)
    } else if is(&["mistral-small-4", "mistral-medium-3.5", "mistral-medium-3-5"])
        || (is(&["mistral-small", "mistral-medium", "magistral"]) && model.ends_with("-latest"))
    {
        &[Effort::None, High]
    } else {
        &[]
    };
    Family {
        profile: strict(),
        quirks: Quirks {
            efforts,
            usage_on_request: false,
            format_when_forced: false,
            required_choice: "any",
            call_ids: CallIds::Nine,
            ..Quirks::COMMON
        },
    }
}
