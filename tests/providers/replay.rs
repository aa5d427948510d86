//! Signatures and encrypted reasoning go back as they came, and only where they hold.

use dpt::{AgentBuilder, Message};
use serde_json::{Value, json};

use crate::fixtures::{lookup, offline, served, values_of};
use crate::support::{Reply, Server, Wire};

const SIGNATURE: &str = "c2lnbmVk+/=";

/// A turn that reasons and then calls `lookup`.
fn signed_call(wire: Wire) -> Value {
    let body = wire.tool_call("lookup", json!({"town": "Oslo"})).body();
    let mut body: Value = serde_json::from_slice(&body).unwrap();
    let mut prepend = |list: &str, item| body[list].as_array_mut().unwrap().insert(0, item);
    match wire {
        Wire::Responses => prepend(
            "output",
            json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE}),
        ),
        Wire::Anthropic => {
            prepend("content", json!({"type": "thinking", "thinking": "", "signature": SIGNATURE}));
        }
        Wire::Chat => {
            let details = json!([{"type": "reasoning.encrypted", "data": SIGNATURE}]);
            body["choices"][0]["message"]["reasoning_details"] = details;
        }
        Wire::Gemini => {
            body["candidates"][0]["content"]["parts"][0]["thoughtSignature"] = SIGNATURE.into();
        }
    }
    body
}

fn equipped(builder: AgentBuilder) -> AgentBuilder {
    builder.instructions("Be brief.").tools([lookup("lookup")])
}

/// The stored conversation after `first` and a closing answer, and the request in between.
async fn converse(wire: Wire, model: &str, first: Value) -> (Vec<Message>, Value) {
    let server = Server::start([Reply::json(first), wire.text("Norway")]).await;
    let agent = equipped(served(model, &server)).build().unwrap();
    let reply = agent.ask::<String>("Where?").reply().await.unwrap();
    let stored = serde_json::to_string(reply.messages()).unwrap();
    (serde_json::from_str(&stored).unwrap(), server.requests()[1].json())
}

fn sends_signature(builder: AgentBuilder, history: &[Message]) -> bool {
    let ask = builder.build().unwrap().ask::<String>("And now?").history(history);
    ask.preview().unwrap().body.contains(SIGNATURE)
}

#[tokio::test]
async fn a_signature_goes_only_to_the_model_that_wrote_it() {
    for wire in Wire::ALL {
        let (history, second) = converse(wire, wire.model(), signed_call(wire)).await;
        assert!(second.to_string().contains(SIGNATURE), "{wire:?}");
        assert!(sends_signature(equipped(offline(wire.model())), &history), "{wire:?}");
        let sibling = format!("{}-mini", wire.model());
        let others =
            Wire::ALL.into_iter().filter(|other| *other != wire).map(|it| it.model().into());
        for other in others.chain([sibling]) {
            assert!(!sends_signature(equipped(offline(&other)), &history), "{wire:?} to {other}");
        }
    }
}

#[tokio::test]
async fn tied_thinking_is_dropped_when_what_came_before_it_changes() {
    for (model, tied) in [("claude-sonnet-5-6", true), ("claude-opus-4-8", false)] {
        let (history, _) = converse(Wire::Anthropic, model, signed_call(Wire::Anthropic)).await;
        let same = || equipped(offline(model));
        let edited = [&[Message::user("Where else?")], &history[1..]].concat();
        assert!(sends_signature(same(), &history));
        assert_eq!(sends_signature(same().instructions("Be long."), &history), !tied);
        assert_eq!(sends_signature(same().tools([lookup("other")]), &history), !tied);
        assert_eq!(sends_signature(same(), &edited), !tied);
    }
}

#[tokio::test]
async fn reasoning_that_the_api_would_reject_is_not_sent_back() {
    let wire = Wire::Responses;
    let mut trailing = signed_call(wire);
    trailing["output"].as_array_mut().unwrap().reverse();
    let mut unencrypted = signed_call(wire);
    unencrypted["output"][0]["encrypted_content"] = Value::Null;
    for first in [trailing, unencrypted] {
        let (_, second) = converse(wire, wire.model(), first).await;
        let kinds = values_of(&second["input"], &["type"]);
        assert_eq!(kinds, ["function_call", "function_call_output"]);
    }
}

#[tokio::test]
async fn reasoning_content_goes_back_on_a_turn_with_calls() {
    let mut first = signed_call(Wire::Chat);
    first["choices"][0]["message"]["reasoning_content"] = "Hm.".into();
    for model in ["deepseek/deepseek-flash", "accounts/fireworks/models/kimi-k3"] {
        let (_, second) = converse(Wire::Chat, model, first.clone()).await;
        assert_eq!(values_of(&second, &["reasoning_content"]), ["Hm."], "{model}");
    }
}

#[tokio::test]
async fn a_gemini_call_without_an_id_is_answered_without_one() {
    let mut first = signed_call(Wire::Gemini);
    let call = &mut first["candidates"][0]["content"]["parts"][0]["functionCall"];
    call.as_object_mut().unwrap().remove("id");
    let (_, second) = converse(Wire::Gemini, "gemini-2.5-flash", first).await;
    let answer = json!({"name": "lookup", "response": {"output": "Oslo is in Norway"}});
    assert_eq!(values_of(&second, &["functionResponse"]), [&answer]);
}

#[tokio::test]
async fn a_plain_turn_is_stored_once() {
    for wire in Wire::ALL {
        let server = Server::start([wire.text("Norway")]).await;
        let agent = served(wire.model(), &server).build().unwrap();
        let reply = agent.ask::<String>("Where?").reply().await.unwrap();
        let stored = serde_json::to_string(reply.messages()).unwrap();
        assert_eq!(stored.matches("Norway").count(), 1, "{stored}");
    }
}
