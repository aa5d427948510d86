//! Default requests suit the vendor and the model, and usage is read wherever it stands.

use dpt::model::Dialect;
use dpt::{Agent, AgentBuilder, Effort};
use serde_json::{Value, json};

use crate::fixtures::{PARCEL, Parcel, ask, events, fragment, parcel, served, with_tools};
use crate::support::{KEY, Reply, Server, Wire};

const KIMI: &str = "fireworks/accounts/fireworks/models/kimi-k3";

/// An agent that only previews.
fn offline(model: &str) -> AgentBuilder {
    let builder = Agent::builder(model).api_key(KEY);
    let is_own_server = model.starts_with("openai-chat/") || model.starts_with("azure/");
    if is_own_server { builder.base_url("http://127.0.0.1:9") } else { builder }
}

fn body(builder: AgentBuilder) -> Value {
    builder.build().unwrap().ask::<String>("Hi").preview().unwrap().json()
}

#[tokio::test]
async fn fireworks_is_sent_a_limit_and_streams_when_that_is_high() {
    let server = Server::with(|request| Wire::Chat.answer(PARCEL, request.is_streamed())).await;
    for (limit, sent, is_streamed) in
        [(None, 16_384, true), (Some(4097), 4097, true), (Some(4096), 4096, false)]
    {
        let builder = limit.into_iter().fold(served(KIMI, &server), AgentBuilder::max_tokens);
        let agent = builder.build().unwrap();
        let reply = ask::<Parcel>(&agent, false).await.unwrap();
        assert_eq!((&reply.output, reply.usage().output_tokens), (&parcel(), 5));

        let request = server.requests().pop().unwrap().json();
        assert_eq!(request["max_tokens"], sent);
        assert_eq!(request["stream"] == true, is_streamed);
        assert_eq!(request["stream_options"]["include_usage"] == true, is_streamed);
        assert_eq!(agent.ask::<Parcel>("Go.").preview().unwrap().json(), request);
    }
}

#[tokio::test]
async fn a_stream_that_was_not_asked_for_is_read() {
    for wire in Wire::ALL {
        let server = Server::start([wire.stream(&[&PARCEL[..9], &PARCEL[9..]])]).await;
        let agent = served(wire.model(), &server).build().unwrap();
        assert_eq!(agent.ask::<Parcel>("Go.").await.unwrap(), parcel(), "{wire:?}");
    }
}

#[test]
fn mythos_follows_the_fable_of_its_version() {
    let profile = |model: String| offline(&model).build().unwrap().profile().clone();
    for version in ["5", "5-1", "5-2"] {
        let mut fable = profile(format!("claude-fable-{version}"));
        fable.reasoning_tied_to_prefix &= version != "5-1";
        assert_eq!(profile(format!("claude-mythos-{version}")), fable, "{version}");
        assert_eq!(fable.forced_tool, version == "5");
    }
    assert_eq!(
        body(offline("claude-mythos-5").reasoning(Effort::None))["thinking"]["type"],
        "adaptive"
    );
}

#[test]
fn an_effort_is_one_that_the_model_takes() {
    use Effort::{High, Low, Max, Medium, Minimal, None, XHigh};
    let cases = [
        ("gpt-5.5-pro", Low, "medium"),
        ("gpt-5.4-pro", None, "medium"),
        ("gemini-flash-latest", XHigh, "HIGH"),
        ("gemini-pro-latest", Minimal, "LOW"),
        ("gemini/gemma-4-31b-it", Low, "MINIMAL"),
        ("gemini/gemma-4-31b-it", Medium, "HIGH"),
        (KIMI, None, "low"),
        (KIMI, Max, "max"),
        ("accounts/fireworks/models/minimax-m3", XHigh, "xhigh"),
        ("accounts/fireworks/models/qwen4-max", Max, "high"),
        ("openai-chat/kimi-k3", None, "low"),
        ("openai-chat/GLM-5.3", Max, "max"),
        ("deepseek/deepseek-flash", Max, "max"),
        ("xai/grok-4.7", Max, "xhigh"),
        ("xai/grok-4.5", XHigh, "high"),
        ("xai/grok-4.3", None, "none"),
        ("xai/grok-4.20", High, ""),
        ("xai/grok-4.20-multi-agent", High, "high"),
        ("mistral/mistral-small-latest", Low, "high"),
        ("mistral/magistral-medium-latest", None, "none"),
        ("mistral/mistral-large-latest", None, "low"),
        ("mistral/mistral-small-2506", High, ""),
        ("openrouter/anthropic/claude-opus-5.6", None, "low"),
        ("openrouter/anthropic/claude-sonnet-5.5", None, "minimal"),
        ("openrouter/google/gemini-3.8-flash", None, "minimal"),
        ("openrouter/openai/gpt-oss-120b", None, "minimal"),
        ("openrouter/acme/any", None, "none"),
    ];
    for (model, effort, wanted) in cases {
        let body = body(offline(model).reasoning(effort));
        let paths = [
            "/reasoning_effort",
            "/reasoning/effort",
            "/generationConfig/thinkingConfig/thinkingLevel",
        ];
        let sent = paths.iter().find_map(|path| body.pointer(path)?.as_str());
        assert_eq!(sent.unwrap_or_default(), wanted, "{model} {effort:?}");
    }
}

#[test]
fn azure_is_not_sent_a_cache_period_that_it_lacks() {
    assert_eq!(
        body(offline("azure/mine").cache(dpt::Cache::Long)).get("prompt_cache_options"),
        None
    );
}

#[test]
fn a_model_that_mishandles_references_gets_the_dialect_without_them() {
    let models =
        ["vllm/gpt-oss-20b", "llamacpp/GLM-5.3", "accounts/fireworks/models/glm-5p3", "ollama/any"];
    for model in models {
        assert_eq!(
            offline(model).build().unwrap().profile().dialect,
            Dialect::GrammarInline,
            "{model}"
        );
    }
}

#[test]
fn a_tool_has_no_reference_on_any_host_of_such_a_model() {
    fn thirty() -> Option<u32> {
        Some(30)
    }
    #[dpt::tool]
    fn swap(from: Parcel, to: Parcel) -> bool {
        from == to
    }
    /// OpenAI's dialect cannot say that `days` may be left out, so this one is not strict there.
    #[dpt::tool]
    fn hold(from: Parcel, to: Parcel, #[serde(default = "thirty")] days: Option<u32>) -> bool {
        from == to && days.is_some()
    }
    let cases = [
        ("groq/openai/gpt-oss-120b", false),
        ("openrouter/z-ai/glm-5.3", false),
        ("openrouter/google/gemini-3.8-flash", false),
        ("openai-chat/gpt-oss-20b", false),
        ("anthropic/GLM-5.3", false),
        ("gemini/gpt-oss-20b", false),
        ("groq/llama-4", true),
        ("gemini/gemini-3.8-flash", true),
    ];
    for (model, has_references) in cases {
        let builder = offline(model).base_url("http://127.0.0.1:9");
        for builder in
            [builder.tool::<swap>(), offline(model).base_url("http://127.0.0.1:9").tool::<hold>()]
        {
            let sent = body(builder).to_string();
            assert_eq!(sent.contains("$ref"), has_references, "{model}: {sent}");
        }
    }
}

#[test]
fn another_model_under_gemini_on_another_host_is_an_unknown_server() {
    let on_gateway = |model| offline(model).base_url("http://127.0.0.1:9");
    let cases = [
        (on_gateway("gemini/house"), false),
        (on_gateway("gemini/gemini-3.8-flash"), true),
        (offline("gemini/house"), true),
    ];
    for (builder, is_googles) in cases {
        let agent = builder.build().unwrap();
        let profile = agent.profile();
        assert_eq!([profile.tools_with_schema, !profile.built_in.is_empty()], [is_googles; 2]);
        let sent = agent.ask::<Parcel>("Go.").preview().unwrap().json();
        assert_eq!(sent["systemInstruction"].to_string().contains("kilos"), !is_googles, "{sent}");
    }
}

#[tokio::test]
async fn extra_content_goes_back_on_the_call_that_it_came_with() {
    let extra = json!({"vertex": {"thought_signature": "c2ln"}});
    let mut calls = [fragment(0, "a", "rate", "{}"), fragment(1, "b", "purge", "{}")];
    calls[1]["extra_content"] = extra.clone();
    for is_streamed in [false, true] {
        let key = if is_streamed { "delta" } else { "message" };
        let first = json!({"choices": [{key: {"tool_calls": calls}, "finish_reason": "stop"}]});
        let first = if is_streamed { events(Wire::Chat, [first]) } else { Reply::json(first) };
        let server = Server::start([first, Wire::Chat.answer("Done.", is_streamed)]).await;
        let (builder, _) = with_tools(served("openai-chat/gemini-3.8-flash", &server));
        ask::<String>(&builder.build().unwrap(), is_streamed).await.unwrap();

        let turn = server.requests()[1].json()["messages"][1].take();
        let sent = [0, 1].map(|index| turn["tool_calls"][index].get("extra_content"));
        assert_eq!((sent, turn.get("extra_contents")), ([None, Some(&extra)], None));
    }
}

#[test]
fn deepseek_gets_reasoning_on_every_turn_while_tools_are_on_offer() {
    let sent = |builder: AgentBuilder| {
        let history = [dpt::Message::user("Hi"), dpt::Message::assistant("Hello.")];
        let ask = builder.build().unwrap().ask::<String>("Go.").history(history);
        ask.preview().unwrap().json()["messages"][1]["reasoning_content"].take()
    };
    assert_eq!(sent(with_tools(offline("deepseek/deepseek-v4-pro")).0), "");
    assert_eq!(sent(offline("deepseek/deepseek-v4-pro")), Value::Null);
}

#[tokio::test]
async fn cached_tokens_are_read_under_every_name() {
    let spellings = [
        json!({"cached_tokens": 7}),
        json!({"num_cached_tokens": 7, "prompt_tokens_details": null}),
        json!({"prompt_cache_hit_tokens": 7, "prompt_tokens_details": {"cached_tokens": 0}}),
        json!({"prompt_tokens_details": {"cached_tokens": 7.0}, "input_tokens": 0}),
    ];
    for mut usage in spellings {
        usage["prompt_tokens"] = 10.into();
        let mut body = Wire::Chat.text_body("Done.");
        body["usage"] = usage.clone();
        let server = Server::start([Reply::json(body)]).await;
        let agent = served("openai-chat/any", &server).build().unwrap();
        let got = ask::<String>(&agent, false).await.unwrap().usage();
        assert_eq!((got.input_tokens, got.cached_tokens), (10, 7), "{usage}");
    }
}

#[tokio::test]
async fn a_count_that_comes_twice_does_not_cost_the_answer() {
    for wire in [Wire::Chat, Wire::Responses, Wire::Anthropic] {
        let with_usage = async |start: &str| {
            let body = wire.text_body("Done.").to_string().replace(r#""usage":{"#, start);
            let server = Server::start([Reply::json(body)]).await;
            ask::<String>(&served(wire.model(), &server).build().unwrap(), false).await
        };
        let twice = with_usage(r#""usage":{"input_tokens":1,"input_tokens":[2],"#).await.unwrap();
        assert_eq!((twice.output.as_str(), twice.usage().input_tokens), ("Done.", 0), "{wire:?}");
        assert!(with_usage(r#""usage":{"input_tokens":x,"#).await.is_err(), "{wire:?}");
        assert!(with_usage(r#""usage":{"input_tokens"::1,"#).await.is_err(), "{wire:?}");
    }
}
