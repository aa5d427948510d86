//! Real exchanges, served from loopback.

use std::collections::BTreeSet;

use dpt::model::{Finish, Response};
use dpt::{ErrorKind, Message};
use serde_json::{Value, json};

use crate::fixtures::{self, Decoded, calls, reasoning, recorded_body, texts, values_of};
use crate::support::{Reply, shared};

struct Exchange {
    name: String,
    json: Value,
}

impl Exchange {
    fn load(name: &str) -> Self {
        let text = std::fs::read_to_string(shared("recorded").join(name)).unwrap();
        Self { name: name.to_owned(), json: serde_json::from_str(&text).unwrap() }
    }

    fn all() -> Vec<Self> {
        let folder = |wire| {
            let files = std::fs::read_dir(shared("recorded").join(wire)).unwrap();
            files.map(move |file| {
                Self::load(&format!("{wire}/{}", file.unwrap().file_name().display()))
            })
        };
        ["openai-responses", "openai-chat", "anthropic", "gemini", "converse"]
            .into_iter()
            .flat_map(folder)
            .collect()
    }

    fn model(&self) -> &'static str {
        match self.json["wire"].as_str().unwrap() {
            "openai-responses" => "openai/gpt-5.4",
            "openai-chat" => "openai-chat/gpt-4.1",
            "anthropic" => "anthropic/claude-sonnet-4-6",
            "converse" => "bedrock/us.anthropic.claude-sonnet-4-6",
            _ if self.json["provider"] == "vertex" => "vertex/gemini-3.8-flash",
            _ => "gemini/gemini-3.8-flash",
        }
    }

    fn body(&self) -> &str {
        self.json["body"].as_str().unwrap()
    }

    fn is_streamed(&self) -> bool {
        self.json["stream"] == true
    }

    fn reply(&self) -> Reply {
        let reply =
            Reply::new(self.json["status"].as_u64().unwrap() as u16, recorded_body(&self.json));
        let headers = self.json["headers"].as_object().unwrap().iter();
        headers.fold(reply, |reply, (name, value)| reply.header(name, value.as_str().unwrap()))
    }

    async fn decode(&self, reply: Reply) -> Decoded {
        fixtures::decode(self.model(), reply, self.is_streamed()).await
    }

    fn check(&self, decoded: &Decoded) {
        let (name, expect) = (&self.name, &self.json["expect"]);
        match (&decoded.outcome, expect["error"]["message"].as_str()) {
            (Ok(response), Some(said)) => {
                assert_eq!(expect["error"]["code"], "tool_use_failed", "{name}");
                assert_eq!(response.finish, Finish::BadCall(said.to_owned()), "{name}");
            }
            (Err(error), said) => {
                assert!(expect["error"].is_object(), "{name}: {error}");
                assert_eq!(error.status().map(u64::from), self.json["status"].as_u64(), "{name}");
                let words = said.unwrap_or_default().split_whitespace().take(8);
                let start = words.collect::<Vec<_>>().join(" ");
                assert!(error.to_string().contains(start.trim_end_matches('.')), "{name}: {error}");
                assert_ne!(error.kind(), ErrorKind::Transport, "{name}");
            }
            (Ok(response), None) => {
                assert_eq!(summary(response), expected(expect), "{name}");
                check_finish(&response.finish, expect, name);
                if self.is_streamed() && !self.body().contains("\"commentary\"") {
                    // Nova thinks aloud at the start of its text, and a stream shows that as reasoning.
                    let whole = shown(response);
                    let aloud = whole
                        .strip_prefix("<thinking>")
                        .and_then(|it| it.split_once("</thinking>"));
                    let (aloud, text) = aloud.unwrap_or(("", &whole));
                    assert_eq!(decoded.streamed_text.trim(), text.trim(), "{name}");
                    assert_eq!(decoded.streamed_reasoning, reasoning(response) + aloud, "{name}");
                }
            }
        }
    }
}

fn shown(response: &Response) -> String {
    texts(response).concat()
}

/// A response in the recordings' terms.
fn summary(response: &Response) -> Value {
    let calls = calls(response).into_iter().map(|call| {
        let mut shown = json!({"id": Some(call.id).filter(|id| !id.is_empty()), "name": call.name});
        shown["arguments"] = serde_json::from_str(&call.arguments).unwrap_or_else(|_| {
            shown["arguments_raw"] = call.arguments.into();
            Value::Null
        });
        shown
    });
    let usage = response.usage;
    json!({
        "texts": texts(response),
        "reasoning": reasoning(response),
        "tool_calls": calls.collect::<Vec<_>>(),
        "citations": response.citations.iter().map(|it| &it.url).collect::<BTreeSet<_>>(),
        "usage": [usage.input_tokens, usage.output_tokens, usage.cached_tokens, usage.reasoning_tokens],
    })
}

fn expected(expect: &Value) -> Value {
    let count = |path: &str| expect["usage"].pointer(path).and_then(Value::as_u64).unwrap_or(0);
    let sum = |paths: &[&str]| paths.iter().map(|path| count(path)).sum::<u64>();
    let input = sum(&[
        "/input_tokens",
        "/prompt_tokens",
        "/cache_read_input_tokens",
        "/cache_creation_input_tokens",
        "/promptTokenCount",
        "/toolUsePromptTokenCount",
        "/inputTokens",
        "/cacheReadInputTokens",
        "/cacheWriteInputTokens",
    ]);
    let output = sum(&[
        "/output_tokens",
        "/completion_tokens",
        "/candidatesTokenCount",
        "/outputTokens",
        "/thoughtsTokenCount",
    ]);
    let cached = sum(&[
        "/input_tokens_details/cached_tokens",
        "/prompt_tokens_details/cached_tokens",
        "/cache_read_input_tokens",
        "/cachedContentTokenCount",
        "/cacheReadInputTokens",
    ]);
    let reasoning = sum(&[
        "/output_tokens_details/reasoning_tokens",
        "/completion_tokens_details/reasoning_tokens",
        "/output_tokens_details/thinking_tokens",
        "/thoughtsTokenCount",
    ]);
    let urls = expect["citations"].as_array().into_iter().flatten().filter_map(Value::as_str);
    json!({
        "texts": expect["texts"],
        "reasoning": expect["reasoning"].as_str().unwrap_or_default(),
        "tool_calls": expect["tool_calls"],
        "citations": urls.collect::<BTreeSet<_>>(),
        "usage": [input, output, cached.max(count("/num_cached_tokens")), reasoning],
    })
}

fn check_finish(finish: &Finish, expect: &Value, name: &str) {
    let sent = expect["block_reason"].as_str().or(expect["finish_reason"].as_str()).unwrap();
    let fits = match (finish, sent) {
        (Finish::Refused(why), _) if expect["refusal"].is_string() => expect["refusal"] == **why,
        _ if expect["refusal"].is_string() => false,
        (Finish::Stop, "completed" | "stop" | "tool_calls" | "STOP")
        | (Finish::Stop, "end_turn" | "tool_use" | "stop_sequence")
        | (Finish::Length, "length" | "max_tokens" | "MAX_TOKENS")
        | (Finish::Paused, "pause_turn") => true,
        (Finish::Length, "incomplete") => expect["finish_detail"] == "max_output_tokens",
        (Finish::Refused(why), "MODEL_ARMOR" | "guardrail_intervened")
        | (Finish::Spoilt(why), "UNEXPECTED_TOOL_CALL")
        | (Finish::Unknown(why), "queued") => why.starts_with(sent),
        _ => false,
    };
    assert!(fits, "{name}: {finish:?} for {sent}");
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn every_exchange_decodes_to_what_the_official_sdk_made_of_it() {
    let exchanges = Exchange::all();
    assert!(exchanges.len() >= 306);
    for exchange in exchanges {
        exchange.check(&exchange.decode(exchange.reply()).await);
    }
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn every_stream_decodes_the_same_wherever_it_is_split() {
    for exchange in Exchange::all().iter().filter(|it| it.is_streamed()) {
        let bytes = recorded_body(&exchange.json);
        let delicate = |at: &usize| !bytes[at - 1].is_ascii() || b"\\\r\n".contains(&bytes[at - 1]);
        let mut random = fastrand::Rng::with_seed(bytes.len() as u64);
        let splits: [Vec<usize>; 3] = [
            (1..bytes.len()).filter(delicate).collect(),
            (1..bytes.len()).filter(|_| random.u8(..40) == 0).collect(),
            (1..bytes.len().min(6000)).collect(),
        ];
        // Short streams of binary frames are also cut in two at each byte, so that each cut meets a full buffer.
        let is_halved = exchange.json["wire"] == "converse" && bytes.len() < 3000;
        let halves = (1..bytes.len()).filter(|_| is_halved).map(|at| vec![at]);
        for offsets in splits.into_iter().chain(halves) {
            exchange.check(&exchange.decode(exchange.reply().split_at(offsets)).await);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_clouds_model_has_the_path_that_was_recorded() {
    let mut checked = 0;
    for exchange in Exchange::all() {
        let path = exchange.json["path"].as_str().unwrap().trim_end_matches("-stream");
        let builder = match path.split(['/', ':']).collect::<Vec<_>>()[..] {
            ["", "model", id, _] => {
                fixtures::offline(&format!("bedrock/{}", id.replace("%3A", ":")))
            }
            ["", _, "projects", project, _, region, .., model, _] => {
                fixtures::offline(&format!("vertex/{model}")).project(project).region(region)
            }
            _ => continue,
        };
        let url = builder.build().unwrap().ask::<String>("Hi").preview().unwrap().url;
        assert!(url.ends_with(&path.replace("/v1beta1/", "/v1/")), "{url}");
        checked += 1;
    }
    assert_eq!(checked, 36 + 8);
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn signatures_go_back_as_the_next_recorded_request_sent_them() {
    /// Some recordings respelt a signature in the URL-safe alphabet.
    fn opaque(request: &Value) -> Vec<String> {
        let keys = [
            "signature",
            "thoughtSignature",
            "thought_signature",
            "encrypted_content",
            "encrypted_index",
            "data",
        ];
        let found = values_of(request, &keys).into_iter().filter_map(Value::as_str);
        found.map(|text| text.replace('-', "+").replace('_', "/")).collect()
    }

    let mut echoes = 0;
    for exchange in Exchange::all() {
        if !exchange.json["tags"].as_array().unwrap().contains(&json!("echo")) {
            continue;
        }
        let response = exchange.decode(exchange.reply()).await.outcome.unwrap();
        let agent = fixtures::offline(exchange.model()).build().unwrap();
        let history = [Message::user("Hi"), fixtures::turn(&response)];
        let sent = opaque(&agent.ask::<String>("Go on").history(history).preview().unwrap().json());

        let next = Exchange::load(exchange.json["next"].as_str().unwrap());
        let mut recorded = opaque(&next.json["request"]);
        let earlier = opaque(&exchange.json["request"]);
        let body = exchange.body().replace('-', "+").replace('_', "/");
        recorded.retain(|value| body.contains(value) && !earlier.contains(value));
        assert!(!recorded.is_empty(), "{}", exchange.name);
        assert_eq!(sent, recorded, "{}", exchange.name);
        echoes += 1;
    }
    assert!(echoes >= 30);
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn a_rejected_schema_steps_down_and_no_other_rejection_does() {
    use crate::fixtures::{OSLO, Place, served};
    use crate::support::{Server, Wire};

    for exchange in Exchange::all().iter().filter(|it| it.json["status"] == 400) {
        if exchange.body().contains("tool_use_failed") {
            continue;
        }
        let server = Server::start([exchange.reply(), Wire::Anthropic.text(OSLO)]).await;
        let agent = served(exchange.model(), &server).build().unwrap();
        let outcome = agent.ask::<Place>("Where?").await;
        let rejected =
            exchange.json["tags"].as_array().unwrap().contains(&json!("schema-rejected"));
        assert_eq!(server.requests().len(), if rejected { 2 } else { 1 }, "{}", exchange.name);
        assert_eq!(outcome.is_ok(), rejected, "{}", exchange.name);
    }
}

/// The schema of the tool called `name`, or with no name that of the response format.
#[cfg(feature = "dynamic")]
fn schema_in<'a>(request: &'a Value, name: Option<&str>) -> Option<&'a Value> {
    const FORMAT: [&str; 4] =
        ["schema", "responseJsonSchema", "response_json_schema", "responseSchema"];
    const TOOL: [&str; 5] = [
        "parameters",
        "input_schema",
        "inputSchema",
        "parametersJsonSchema",
        "parameters_json_schema",
    ];
    match request {
        Value::Array(items) => items.iter().find_map(|item| schema_in(item, name)),
        Value::Object(members) => {
            let keys = if name.is_some() { &TOOL[..] } else { &FORMAT };
            let is_named = name.is_none_or(|name| request["name"] == name);
            let own = keys.iter().find_map(|key| members.get(*key)).filter(|_| is_named);
            own.or_else(|| members.values().find_map(|member| schema_in(member, name)))
        }
        _ => None,
    }
}

#[cfg(feature = "dynamic")]
#[tokio::test]
#[ignore = "needs ../shared"]
async fn every_recorded_answer_gives_its_output_under_its_own_schema() {
    let (mut checked, mut wrong) = (0, Vec::new());
    for exchange in Exchange::all() {
        let expect = &exchange.json["expect"];
        if expect["output"].is_null() && expect["output_error"].is_null() {
            continue;
        }
        let response = exchange.decode(exchange.reply()).await.outcome.unwrap();
        let is_answer = |name: &str| name.starts_with("final_result") || name == "submit";
        let call = calls(&response).into_iter().find(|call| is_answer(&call.name));
        let schema = schema_in(&exchange.json["request"], call.as_ref().map(|call| &*call.name));
        let answer = call.map_or(response, |call| Response::text(call.arguments));

        let agent = dpt::Agent::new(dpt::testing::Scripted::new().response(answer)).unwrap();
        // Converse has a tool's schema under `json`, and the answer's inside a string.
        let schema = schema.map(|it| it.get("json").unwrap_or(it)).expect(&exchange.name);
        let schema = schema.as_str().map_or_else(|| schema.to_string(), str::to_owned);
        // Gemini's older schemas spell their types in capitals.
        let schema =
            schema.replace(r#""OBJECT""#, r#""object""#).replace(r#""STRING""#, r#""string""#);
        let ask = agent.ask_dynamic(schema, "Go.").retries(0);
        match ask.await {
            Ok(output) if output == expect["output"] => {}
            Err(error) if error.kind() != ErrorKind::Config && expect["output"].is_null() => {}
            other => wrong.push(format!("{}: {other:?}, not {}", exchange.name, expect["output"])),
        }
        checked += 1;
    }
    assert!(checked > 50 && wrong.is_empty(), "{checked} checked: {wrong:#?}");
}
