//! Model strings, base URLs and keys that are given in code.

use dpt::model::Dialect;
use dpt::{Agent, AgentBuilder, ErrorKind};

use crate::fixtures::{offline, served};
use crate::support::{KEY, Server, Wire};

fn url(builder: AgentBuilder) -> String {
    builder.build().unwrap().ask::<String>("Hi").preview().unwrap().url
}

#[test]
fn a_base_url_means_what_it_means_in_the_vendors_sdk() {
    let cases = [
        ("gpt-4o", "/v1/", "/v1/responses"),
        ("openai-chat/mine", "/v1?tenant=7", "/v1/chat/completions?tenant=7"),
        ("claude-sonnet-4-5", "/proxy", "/proxy/v1/messages"),
        ("gemini-2.5-flash", "", "/v1beta/models/gemini-2.5-flash:generateContent"),
        ("gemini/models/gemini-4-neon", "/", "/v1beta/models/gemini-4-neon:generateContent"),
        ("gemini/../a?b#c", "", "/v1beta/models/..%2Fa%3Fb%23c:generateContent"),
        ("fireworks/kimi-k3", "/inference", "/inference/v1/chat/completions"),
        ("fireworks/kimi-k3", "/inference/v1", "/inference/v1/chat/completions"),
        ("groq/llama", "/v1", "/v1/chat/completions"),
        ("azure/mine", "/", "/openai/v1/responses"),
        ("azure-chat/mine", "/openai/v1", "/openai/v1/chat/completions"),
    ];
    let host = "http://127.0.0.1:9";
    for (model, base, path) in cases {
        assert_eq!(url(offline(model).base_url(format!("{host}{base}"))), format!("{host}{path}"));
    }
}

#[test]
fn what_cannot_work_is_an_error_that_names_the_fix() {
    let cases = [
        (Agent::builder("acme/model"), "unknown provider `acme`"),
        (Agent::builder("llama3"), "write `PROVIDER/MODEL`"),
        (Agent::builder(""), "names no provider"),
        (Agent::builder("openai/"), "write `openai/MODEL`"),
        (offline("gpt-4o").base_url("localhost:8080"), "`http://`"),
        (offline("gpt-4o").base_url(KEY), "give an http or https URL"),
        (offline("gpt-4o").api_key(format!("{KEY}\nx")), "line break"),
        (offline("gpt-4o").base_url("https://api.openai.com/v1").api_key(" "), "is empty"),
        (Agent::builder("gpt-4o").base_url("https://api.openai.com/v1"), "pass `.api_key(..)`"),
        #[cfg(not(feature = "local"))]
        (Agent::builder("local/org/name"), "the feature `local`"),
    ];
    for (builder, fix) in cases {
        let error = builder.build().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains(fix) && !error.to_string().contains(KEY), "{error}");
    }
}

#[tokio::test]
async fn the_key_goes_in_the_vendors_header() {
    let bearer = format!("Bearer {KEY}");
    let cases = [
        ("gpt-4o", Wire::Responses, "authorization", bearer.as_str()),
        ("claude-opus-5-6", Wire::Anthropic, "authorization", &bearer),
        ("claude-opus-5-6", Wire::Anthropic, "anthropic-version", "2026-10-21"),
        ("gemini-4-neon", Wire::Gemini, "x-goog-api-key", KEY),
        ("azure/mine", Wire::Responses, "api-key", KEY),
    ];
    for (model, wire, header, value) in cases {
        let server = Server::start([wire.text("Hello")]).await;
        let agent = served(model, &server).api_key(format!(" {KEY}\n")).build().unwrap();
        agent.ask::<String>("Hi").await.unwrap();
        assert_eq!(server.requests()[0].header(header), Some(value), "{model}");
    }
}

#[test]
fn profiles_follow_the_family_and_take_an_unknown_id_for_a_new_one() {
    let cases = [
        ("gpt-4o", Dialect::OpenAi, Some(16_384)),
        ("openai/ft:gpt-4.1-mini:acme::7", Dialect::OpenAi, Some(32_768)),
        ("gpt-9-nova", Dialect::OpenAi, Some(128_000)),
        ("claude-sonnet-4-5", Dialect::AnthropicLimited, Some(64_000)),
        ("claude-fable-5-2", Dialect::AnthropicLimited, Some(128_000)),
        ("claude-opus-5-20270101", Dialect::AnthropicLimited, Some(128_000)),
        ("claude-saga", Dialect::Anthropic, Some(128_000)),
        ("gemini-2.5-flash", Dialect::Gemini, Some(65_536)),
        ("openrouter/anthropic/claude-haiku-4.5", Dialect::AnthropicLimited, None),
        ("accounts/fireworks/models/kimi-k3", Dialect::Grammar, None),
    ];
    for (model, dialect, cap) in cases {
        let profile = offline(model).build().unwrap().model().profile();
        assert_eq!((profile.dialect, profile.max_output_tokens), (dialect, cap), "{model}");
    }
}

#[test]
fn ollama_cloud_is_not_trusted_with_a_schema() {
    let native = |builder: AgentBuilder| builder.build().unwrap().profile().native_schema;
    assert!(native(offline("ollama/qwen")));
    assert!(!native(offline("ollama/qwen:480b-cloud")));
    assert!(!native(offline("ollama/qwen").base_url("https://ollama.com/v1")));
}
