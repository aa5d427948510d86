//! How whole bodies are read.

use dpt::model::Finish;
use dpt::{ErrorKind, Mode, ToolChoice};
use serde_json::{Value, json};

use crate::fixtures::{OSLO, Place, calls, lookup, reasoning, served, texts, whole};
use crate::support::{Reply, Server, Wire};

/// A body that says `x`, with some values replaced.
fn body_with(wire: Wire, changes: &[(&str, Value)]) -> Value {
    let mut body = wire.text_body("x");
    for (path, value) in changes {
        let (parent, key) = path.rsplit_once('/').unwrap();
        body.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    body
}

#[tokio::test]
async fn finish_reasons_mean_the_same_on_every_wire() {
    use Finish::{ContextFull, Continue, Length, Paused, Refused, Spoilt, Unknown};
    let chat = |reason| (Wire::Chat, vec![("/choices/0/finish_reason", json!(reason))]);
    let incomplete = |reason| {
        let details = ("/incomplete_details", json!({"reason": reason}));
        (Wire::Responses, vec![("/status", json!("incomplete")), details])
    };
    let claude = |reason| {
        let details = ("/stop_details", json!({"category": "cyber", "explanation": "No."}));
        (Wire::Anthropic, vec![("/stop_reason", json!(reason)), details])
    };
    let gemini = |reason| {
        let token = ("/candidates/0/continuationToken", json!("more"));
        (Wire::Gemini, vec![("/candidates/0/finishReason", json!(reason)), token])
    };
    let cases = [
        (chat("length"), Length),
        (chat("content_filter"), Refused("content_filter".into())),
        (chat("novel"), Unknown("novel".into())),
        (incomplete("max_output_tokens"), Length),
        (incomplete("content_filter"), Refused("content_filter".into())),
        (incomplete("steered"), Unknown("incomplete: steered".into())),
        (claude("max_tokens"), Length),
        (claude("model_context_window_exceeded"), ContextFull),
        (claude("pause_turn"), Paused),
        (claude("refusal"), Refused("cyber: No.".into())),
        (claude("schema_enforcement_failed"), Spoilt("schema_enforcement_failed".into())),
        (claude("novel"), Unknown("novel".into())),
        (gemini("MAX_TOKENS"), Length),
        (gemini("CONTINUATION"), Continue("more".into())),
        (gemini("RECITATION"), Refused("RECITATION".into())),
        (gemini("MALFORMED_FUNCTION_CALL"), Spoilt("MALFORMED_FUNCTION_CALL".into())),
        (gemini("OTHER"), Unknown("OTHER".into())),
    ];
    for ((wire, changes), finish) in cases {
        assert_eq!(
            whole(wire, body_with(wire, &changes)).await.unwrap().finish,
            finish,
            "{wire:?}"
        );
    }
}

#[tokio::test]
async fn usage_means_the_same_on_every_wire() {
    let cases = [
        (
            Wire::Responses,
            "/usage",
            json!({"input_tokens": 100, "output_tokens": 50,
            "input_tokens_details": {"cached_tokens": 60},
            "output_tokens_details": {"reasoning_tokens": 20}}),
        ),
        (
            Wire::Chat,
            "/usage",
            json!({"prompt_tokens": 100, "completion_tokens": 50,
            "total_tokens": 150, "prompt_cache_hit_tokens": 60,
            "completion_tokens_details": {"reasoning_tokens": 20}}),
        ),
        (
            Wire::Chat,
            "/usage",
            json!({"prompt_tokens": 100, "completion_tokens": 30,
            "total_tokens": 150, "prompt_tokens_details": {"cached_tokens": 60},
            "completion_tokens_details": {"reasoning_tokens": 20}}),
        ),
        (
            Wire::Anthropic,
            "/usage",
            json!({"input_tokens": 30, "output_tokens": 50,
            "cache_read_input_tokens": 60, "cache_creation_input_tokens": 10,
            "output_tokens_details": {"thinking_tokens": 20}}),
        ),
        (
            Wire::Gemini,
            "/usageMetadata",
            json!({"promptTokenCount": 90,
            "toolUsePromptTokenCount": 10, "cachedContentTokenCount": 60,
            "candidatesTokenCount": 30, "thoughtsTokenCount": 20}),
        ),
    ];
    for (wire, path, sent) in cases {
        let got = whole(wire, body_with(wire, &[(path, sent)])).await.unwrap().usage;
        let counts = [got.input_tokens, got.output_tokens, got.cached_tokens, got.reasoning_tokens];
        assert_eq!((counts, got.requests), ([100, 50, 60, 20], 1), "{wire:?}");
    }
}

#[tokio::test]
async fn a_failure_inside_a_200_keeps_its_usage() {
    let error = json!({"code": "server_error", "message": "It broke"});
    for wire in Wire::ALL {
        let error = whole(wire, body_with(wire, &[("/error", error.clone())])).await.unwrap_err();
        assert!(error.to_string().contains("It broke"), "{error}");
        assert_eq!((error.usage().input_tokens, error.usage().output_tokens), (10, 5), "{wire:?}");
    }
}

#[tokio::test]
async fn an_unknown_block_may_give_a_known_key_any_type() {
    let novel = json!({"type": "novel", "text": {"a": 1}, "content": 7, "arguments": [], "id": 1});
    for (wire, list) in [
        (Wire::Responses, "/output"),
        (Wire::Responses, "/output/0/content"),
        (Wire::Anthropic, "/content"),
    ] {
        let mut body = wire.text_body("x");
        body.pointer_mut(list).unwrap().as_array_mut().unwrap().insert(0, novel.clone());
        assert_eq!(texts(&whole(wire, body).await.unwrap()), ["x"], "{wire:?}");
    }
}

#[tokio::test]
async fn a_text_block_whose_text_is_no_string_is_an_error() {
    for (wire, text) in
        [(Wire::Responses, "/output/0/content/0/text"), (Wire::Anthropic, "/content/0/text")]
    {
        let error = whole(wire, body_with(wire, &[(text, json!({"a": 1}))])).await.unwrap_err();
        assert!(error.to_string().contains("a field has the wrong type"), "{error}");
    }
}

#[tokio::test]
async fn a_list_in_place_of_an_object_is_not_read_by_position() {
    for (wire, path, list) in [
        (Wire::Responses, "/output/0/content/0", json!(["output_text", "x"])),
        (Wire::Anthropic, "/content/0", json!(["text", "x"])),
        (Wire::Gemini, "/candidates/0/content/parts/0", json!(["x"])),
        (Wire::Gemini, "/candidates/0/content", json!([[{"text": "x"}]])),
        (Wire::Chat, "/choices/0/message", json!(["x"])),
    ] {
        let mut body = wire.text_body("x");
        *body.pointer_mut(path).unwrap() = list;
        let error = whole(wire, body).await.unwrap_err();
        assert!(error.to_string().contains("a field has the wrong type"), "{path}: {error}");
    }
}

#[tokio::test]
async fn commentary_never_passes_for_the_answer() {
    let message = |phase, text| json!({"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]});
    let (preamble, answer) =
        (message("commentary", "a guess"), message("final_answer", "the answer"));
    let cases: [(_, &[&str]); 3] = [
        (json!([preamble, answer]), &["the answer"]),
        (json!([answer, preamble]), &["the answer"]),
        (json!([preamble]), &[]),
    ];
    for (output, wanted) in cases {
        let body = body_with(Wire::Responses, &[("/output", output)]);
        assert_eq!(texts(&whole(Wire::Responses, body).await.unwrap()), wanted);
    }
}

#[tokio::test]
async fn chat_messages_come_in_many_shapes() {
    let message = json!({
        "content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
            {"type": "text", "text": "a"}, {"type": "reference", "text": "?"},
            {"type": "text", "text": "b"}],
        "tool_calls": [{"function": {"name": "f", "arguments": {"n": 1}}}]});
    let body = body_with(Wire::Chat, &[("/choices/0/message", message)]);
    let response = whole(Wire::Chat, body).await.unwrap();
    assert_eq!((texts(&response), reasoning(&response).as_str()), (vec!["ab"], "Hm."));
    assert_eq!(calls(&response)[0].arguments, r#"{"n":1}"#);
}

#[tokio::test]
async fn a_body_of_another_shape_is_the_providers_fault() {
    for wire in Wire::ALL {
        for body in [json!({}), json!([]), json!({"choices": [], "candidates": [], "output": 1})] {
            assert_eq!(
                whole(wire, body).await.unwrap_err().kind(),
                ErrorKind::Provider,
                "{wire:?}"
            );
        }
    }
}

#[tokio::test]
async fn a_call_that_groq_rejects_is_corrected() {
    let rejection = json!({"error": {"code": "tool_use_failed", "message": "no such town field",
        "failed_generation": "lookup(Oslo)"}});
    let server =
        Server::start([Reply::json(rejection).status(400), Wire::Chat.text("Norway")]).await;
    let agent = served("groq/llama", &server).tools([lookup("lookup")]).build().unwrap();
    assert_eq!(agent.ask::<String>("Where?").await.unwrap(), "Norway");
    let second = server.requests()[1].text().to_owned();
    assert!(second.contains("lookup(Oslo)") && second.contains("no such town field"), "{second}");
}

#[tokio::test]
async fn only_a_rejection_of_the_schema_steps_down() {
    let cases = [
        ("This response_format type is unavailable now", true),
        ("Schema is too complex for compilation.", true),
        ("The prompt is too long", false),
    ];
    for (said, steps_down) in cases {
        for wire in Wire::ALL {
            let server = Server::start([wire.error(400, said), wire.text(OSLO)]).await;
            let agent = served(wire.model(), &server).build().unwrap();
            let reply = agent.ask::<Place>("Where?").reply().await;
            let last_mode = reply.ok().and_then(|reply| reply.attempts().last()?.mode);
            assert_eq!(last_mode.is_some_and(|mode| mode != Mode::Native), steps_down, "{said}");
        }
    }
}

#[tokio::test]
async fn a_continuation_resends_the_request_with_its_token() {
    let mut first = Wire::Gemini.text_body(&OSLO[..12]);
    first["candidates"][0]["finishReason"] = "CONTINUATION".into();
    first["candidates"][0]["continuationToken"] = "more".into();
    let server = Server::start([Reply::json(first), Wire::Gemini.text(&OSLO[12..])]).await;
    let agent = served("gemini-4-neon", &server).build().unwrap();
    assert_eq!(agent.ask::<Place>("Where?").await.unwrap().town, "Oslo");
    let mut resent = server.requests()[0].json();
    resent["continuationToken"] = "more".into();
    assert_eq!(server.requests()[1].json(), resent);
}

#[tokio::test]
async fn a_forced_call_is_not_shown_a_prompted_schema_where_tools_come_first() {
    let wire = Wire::Chat;
    let call = wire.tool_call("lookup", json!({"town": "Oslo"}));
    let server = Server::start([call, wire.text("Norway."), wire.text(OSLO)]).await;
    let builder = served("llamacpp/any", &server).tools([lookup("lookup")]);
    let agent = builder.mode(Mode::Prompted).tool_choice(ToolChoice::Required).build().unwrap();
    agent.ask::<Place>("Where?").await.unwrap();
    let requests = server.requests().into_iter();
    let shown =
        requests.map(|it| (it.text().contains("fits this schema"), it.json()["tools"].is_array()));
    assert_eq!(shown.collect::<Vec<_>>(), [(false, true), (false, true), (true, false)]);
}
