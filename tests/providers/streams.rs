//! How streams are read.

use dpt::ErrorKind;
use serde_json::{Value, json};

use crate::fixtures::{Decoded, calls, decode, texts, whole};
use crate::support::{Reply, Wire};

async fn stream(wire: Wire, events: Value) -> Decoded {
    let frames = events.as_array().unwrap().iter().map(|event| wire.frame(event));
    decode(wire.model(), Reply::sse(frames), true).await
}

#[tokio::test]
async fn a_stream_gives_what_a_whole_body_gives_wherever_it_is_split() {
    let pieces = ["東京 \"K", "öln\"\n", "\\😀"];
    for wire in Wire::ALL {
        let unstreamed = whole(wire, wire.text_body(&pieces.concat())).await.unwrap();
        for size in [1, 2, 3, 7, 4096] {
            let decoded = decode(wire.model(), wire.stream(&pieces).split_every(size), true).await;
            let response = decoded.outcome.unwrap();
            assert_eq!(decoded.streamed_text, pieces.concat(), "{wire:?}");
            assert_eq!((&response.parts, response.usage), (&unstreamed.parts, unstreamed.usage));
        }
    }
}

#[tokio::test]
async fn a_stream_without_its_last_event_is_broken() {
    for wire in Wire::ALL {
        let frames = [wire.opening(), vec![wire.delta("{}")]].concat();
        let error = decode(wire.model(), Reply::sse(frames), true).await.outcome.unwrap_err();
        assert_eq!((error.kind(), error.usage().requests), (ErrorKind::Transport, 1), "{wire:?}");
    }
}

#[tokio::test]
async fn a_broken_stream_keeps_the_usage_that_it_reported() {
    let wire = Wire::Anthropic;
    let frames = [wire.opening(), vec![wire.error_frame(529, "Overloaded")]].concat();
    let error = decode(wire.model(), Reply::sse(frames), true).await.outcome.unwrap_err();
    assert_eq!(error.usage().input_tokens, 10);
}

#[tokio::test]
async fn chat_calls_are_joined_however_they_are_numbered() {
    let start =
        |index: Value, id, name| json!({"index": index, "id": id, "function": {"name": name}});
    let more = |index: Value, text| json!({"index": index, "function": {"arguments": text}});
    let (a, b) = (|index| start(index, "1", "a"), |index| start(index, "2", "b"));
    let (first, huge, none) = (|| json!(0), || json!(u64::MAX), || Value::Null);
    let cases = [
        [a(first()), b(huge()), more(first(), "{"), more(huge(), "[]"), more(first(), "}")],
        [a(first()), more(first(), "{"), more(first(), "}"), b(first()), more(first(), "[]")],
        [a(none()), more(none(), "{"), more(none(), "}"), b(none()), more(none(), "[]")],
    ];
    for fragments in cases {
        let chunks = fragments.map(|it| json!({"choices": [{"delta": {"tool_calls": [it]}}]}));
        let end = json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]});
        let response = stream(Wire::Chat, chunks.into_iter().chain([end]).collect()).await;
        let calls = calls(&response.outcome.unwrap());
        let calls: Vec<_> = calls.iter().map(|it| [&*it.id, &*it.name, &*it.arguments]).collect();
        assert_eq!(calls, [["1", "a", "{}"], ["2", "b", "[]"]]);
    }
}

#[tokio::test]
async fn commentary_is_not_streamed() {
    let added = |phase| json!({"type": "response.output_item.added", "item": {"phase": phase}});
    let delta = |text| json!({"type": "response.output_text.delta", "delta": text});
    let end = json!({"type": "response.completed", "response": {"output": []}});
    let events =
        json!([added("commentary"), delta("{}"), added("final_answer"), delta("yes"), end]);
    let decoded = stream(Wire::Responses, events).await;
    assert_eq!(decoded.streamed_text, "yes");
    assert_eq!(texts(&decoded.outcome.unwrap()), ["yes"]);
}

#[tokio::test]
async fn a_server_that_ignores_the_wish_for_a_stream_is_understood() {
    for wire in Wire::ALL {
        let response = decode(wire.model(), wire.text("all at once"), true).await.outcome.unwrap();
        assert_eq!(texts(&response), ["all at once"], "{wire:?}");
    }
}

#[tokio::test]
async fn a_chat_chunk_that_is_like_the_last_still_gives_all_that_it_holds() {
    let chunk = |deltas: Value| {
        let choices = deltas.as_array().unwrap().iter().map(|delta| json!({"delta": delta}));
        json!({"choices": choices.collect::<Value>()})
    };
    let call = |text| json!({"function": {"name": "f", "arguments": text}});
    let response = stream(
        Wire::Chat,
        json!([
            chunk(json!([{"content": "a"}, {"content": "b"}])),
            chunk(json!([{"content": "a"}, {"content": "c"}])),
            chunk(json!([{"content": "d", "reasoning": "1"}])),
            chunk(json!([{"content": "e", "reasoning": "1"}])),
            chunk(json!([{"tool_calls": [call("{}")]}])),
            chunk(json!([{"tool_calls": [call("[]")]}])),
            {"choices": [{"delta": {}, "finish_reason": "tool_calls"}]},
        ]),
    )
    .await;
    assert_eq!((&*response.streamed_text, &*response.streamed_reasoning), ("abacde", "11"));
    assert_eq!(calls(&response.outcome.unwrap()).len(), 2);
}
