//! Responses as the protocols send them, with the fields that real ones carry.

use fastrand::Rng;
use serde_json::{Value, json};

#[path = "../../tests/support/frames.rs"]
pub mod frames;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Converse,
    Ollama,
}

/// The size of a streamed piece: about one token.
const DELTA_BYTES: usize = 4;

impl Wire {
    /// All but `Chat`, which most cases use.
    pub const OTHERS: [Self; 5] =
        [Self::Responses, Self::Anthropic, Self::Gemini, Self::Converse, Self::Ollama];

    pub fn provider(self) -> &'static str {
        match self {
            Self::Chat => "openai-chat",
            Self::Responses => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Converse => "bedrock",
            Self::Ollama => "ollama",
        }
    }

    /// A model that all the contenders know to take a native schema.
    pub fn model(self) -> &'static str {
        match self {
            Self::Chat | Self::Responses => "gpt-4.1",
            Self::Anthropic => "claude-sonnet-4-5",
            Self::Gemini => "gemini-2.5-flash",
            Self::Converse => "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            Self::Ollama => "llama3.2",
        }
    }

    pub fn body(self, text: &str) -> Value {
        let model = self.model();
        match self {
            Self::Chat => {
                chat(json!({"role": "assistant", "content": text, "refusal": null}), "stop")
            }
            Self::Responses => json!({"id": "resp_68af4030592c81938ec0a5fb", "object": "response",
                "created_at": 1_798_761_600, "status": "completed", "error": null,
                "incomplete_details": null, "model": model, "tools": [],
                "output": [{"type": "message", "id": "msg_68af40337e58819392e935fb",
                    "status": "completed", "role": "assistant",
                    "content": [{"type": "output_text", "text": text, "annotations": []}]}],
                "usage": {"input_tokens": 120, "input_tokens_details": {"cached_tokens": 0},
                    "output_tokens": 40, "output_tokens_details": {"reasoning_tokens": 0},
                    "total_tokens": 160}}),
            Self::Anthropic => json!({"id": "msg_01XFDUDYJgAACzvnptvVoYEL", "type": "message",
                "role": "assistant", "model": model, "content": [{"type": "text", "text": text}],
                "stop_reason": "end_turn", "stop_sequence": null,
                "usage": {"input_tokens": 120, "cache_creation_input_tokens": 0,
                    "cache_read_input_tokens": 0, "output_tokens": 40}}),
            Self::Gemini => json!({"candidates": [{"index": 0, "finishReason": "STOP",
                    "content": {"role": "model", "parts": [{"text": text}]}}],
                "usageMetadata": {"promptTokenCount": 120, "candidatesTokenCount": 40,
                    "totalTokenCount": 160},
                "modelVersion": model, "responseId": "x1vGaKr8Ib2Zz7IPp5qP6AU"}),
            Self::Converse => json!({"metrics": {"latencyMs": 2014}, "stopReason": "end_turn",
                "output": {"message": {"role": "assistant", "content": [{"text": text}]}},
                "usage": {"inputTokens": 120, "cacheReadInputTokens": 0, "cacheWriteInputTokens": 0,
                    "outputTokens": 40, "serverToolUsage": {}, "totalTokens": 160}}),
            Self::Ollama => json!({"model": model, "created_at": "2027-01-01T00:00:00.123456789Z",
                "message": {"role": "assistant", "content": text}, "done": true,
                "done_reason": "stop", "total_duration": 2_014_000_000, "load_duration": 91_000_000,
                "prompt_eval_count": 120, "prompt_eval_duration": 380_000_000, "eval_count": 40,
                "eval_duration": 1_540_000_000}),
        }
    }

    pub fn stream_type(self) -> &'static str {
        match self {
            Self::Converse => frames::MEDIA_TYPE,
            Self::Ollama => "application/x-ndjson",
            _ => "text/event-stream",
        }
    }

    /// The events of a stream of `text`.
    pub fn events(self, text: &str) -> Vec<Vec<u8>> {
        let whole = self.body(text);
        let (opening, closing) = match self {
            Self::Chat => {
                let mut last = chunk(json!({}), Some("stop"));
                last["usage"] = whole["usage"].clone();
                (json!([chunk(json!({"role": "assistant", "content": ""}), None)]), json!([last]))
            }
            Self::Responses => (
                json!([{"type": "response.output_item.added", "output_index": 0,
                    "item": {"type": "message", "id": whole["output"][0]["id"],
                        "role": "assistant", "content": []}}]),
                json!([{"type": "response.output_text.done", "output_index": 0, "text": text},
                    {"type": "response.output_item.done", "output_index": 0, "item": whole["output"][0]},
                    {"type": "response.completed", "response": whole}]),
            ),
            Self::Anthropic => (
                json!([{"type": "message_start", "message": {"id": whole["id"], "type": "message",
                        "role": "assistant", "content": [], "usage": whole["usage"]}},
                    {"type": "content_block_start", "index": 0,
                        "content_block": {"type": "text", "text": ""}}]),
                json!([{"type": "content_block_stop", "index": 0},
                    {"type": "message_delta", "delta": {"stop_reason": "end_turn"},
                        "usage": {"output_tokens": 40}},
                    {"type": "message_stop"}]),
            ),
            Self::Gemini | Self::Ollama => (json!([]), json!([self.body("")])),
            // Each is its name and its payload.
            Self::Converse => (
                json!([["messageStart", {"role": "assistant"}]]),
                json!([["contentBlockStop", {"contentBlockIndex": 0}],
                    ["messageStop", {"stopReason": "end_turn"}],
                    ["metadata", {"metrics": whole["metrics"], "usage": whole["usage"]}]]),
            ),
        };
        let list = |events: Value| events.as_array().cloned().unwrap_or_default();
        let mut random = Rng::with_seed(1);
        let deltas = pieces(text).enumerate();
        let deltas: Vec<_> = deltas.map(|(at, piece)| self.delta(piece, at, &mut random)).collect();
        let events = list(opening).into_iter().chain(deltas).chain(list(closing));
        let frames = events.map(|event| {
            if let Some(name) = event[0].as_str() {
                return frames::event(name, &event[1].to_string());
            }
            let mut data = event.to_string();
            if self == Self::Ollama {
                return (data + "\n").into_bytes();
            }
            if self == Self::Anthropic {
                data.insert_str(data.len() - 1, &" ".repeat(random.usize(..16)));
            }
            let name = event["type"].as_str().map(|name| format!("event: {name}\n"));
            format!("{}data: {data}\n\n", name.unwrap_or_default()).into_bytes()
        });
        frames.chain((self == Self::Chat).then(|| "data: [DONE]\n\n".into())).collect()
    }

    /// With what changes from one real event to the next: counters, and padding that hides its length.
    fn delta(self, text: &str, number: usize, random: &mut Rng) -> Value {
        let padding: String = (0..random.usize(..16)).map(|_| random.alphanumeric()).collect();
        match self {
            Self::Chat => {
                let mut chunk = chunk(json!({"content": text}), None);
                chunk["obfuscation"] = padding.into();
                chunk
            }
            Self::Responses => json!({"type": "response.output_text.delta",
                "sequence_number": number, "item_id": "msg_68af40337e58819392e935fb",
                "output_index": 0, "content_index": 0, "delta": text, "obfuscation": padding}),
            Self::Anthropic => json!({"type": "content_block_delta", "index": 0,
                "delta": {"type": "text_delta", "text": text}}),
            Self::Gemini => json!({"modelVersion": self.model(),
                "candidates": [{"index": 0, "content": {"role": "model", "parts": [{"text": text}]}}],
                "usageMetadata": {"promptTokenCount": 120, "candidatesTokenCount": number,
                    "totalTokenCount": 120 + number}}),
            Self::Converse => json!(["contentBlockDelta",
                {"contentBlockIndex": 0, "delta": {"text": text}, "p": padding}]),
            Self::Ollama => json!({"model": self.model(),
                "created_at": format!("2027-01-01T00:00:00.{number:09}Z"),
                "message": {"role": "assistant", "content": text}, "done": false}),
        }
    }
}

/// A Chat Completions response that calls a tool.
pub fn tool_call(round: usize, name: &str, arguments: &str) -> Value {
    let call = json!({"id": format!("call_{round:024}"), "type": "function",
        "function": {"name": name, "arguments": arguments}});
    chat(json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
}

fn chat(message: Value, finish: &str) -> Value {
    json!({"id": "chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT", "object": "chat.completion",
        "created": 1_798_761_600, "model": Wire::Chat.model(),
        "choices": [{"index": 0, "message": message, "logprobs": null, "finish_reason": finish}],
        "usage": {"prompt_tokens": 120, "completion_tokens": 40, "total_tokens": 160}})
}

fn chunk(delta: Value, finish: Option<&str>) -> Value {
    json!({"id": "chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT", "object": "chat.completion.chunk",
        "created": 1_798_761_600, "model": Wire::Chat.model(),
        "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
}

fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = (1..=DELTA_BYTES).rev().find(|&end| text.is_char_boundary(end))?;
        let piece;
        (piece, text) = text.split_at(end);
        Some(piece)
    })
}
