//! The smallest valid answers, streams and errors of the four wire protocols.

use serde_json::{Value, json};

use super::{Reply, Server};

/// Every answer here is charged 10 input tokens and 5 output tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    Responses,
    Chat,
    Anthropic,
    Gemini,
}

impl Wire {
    pub const ALL: [Self; 4] = [Self::Responses, Self::Chat, Self::Anthropic, Self::Gemini];

    /// A model string that uses this wire.
    pub fn model(self) -> &'static str {
        match self {
            Self::Responses => "openai/gpt-6.1-terra",
            Self::Chat => "openai-chat/gpt-4.1",
            Self::Anthropic => "anthropic/claude-sonnet-5-6",
            Self::Gemini => "gemini/gemini-3.8-flash",
        }
    }

    pub fn base_url(self, server: &Server) -> String {
        let version = if matches!(self, Self::Responses | Self::Chat) { "/v1" } else { "" };
        format!("{}{version}", server.url())
    }

    /// A whole answer of one text.
    pub fn text(self, text: &str) -> Reply {
        Reply::json(self.text_body(text))
    }

    /// One text, streamed in these pieces.
    pub fn stream(self, pieces: &[&str]) -> Reply {
        Reply::sse(self.frames(pieces))
    }

    /// One text, streamed or not.
    pub fn answer(self, text: &str, is_streamed: bool) -> Reply {
        if is_streamed { self.stream(&[text]) } else { self.text(text) }
    }

    pub fn text_body(self, text: &str) -> Value {
        self.body(match self {
            Self::Responses => json!({"type": "message", "id": "msg_1", "role": "assistant",
                "status": "completed",
                "content": [{"type": "output_text", "text": text, "annotations": []}]}),
            Self::Chat => json!({"role": "assistant", "content": text}),
            Self::Anthropic => json!({"type": "text", "text": text}),
            Self::Gemini => json!({"text": text}),
        })
    }

    /// A whole answer of one tool call, whose id is `call_1`.
    pub fn tool_call(self, name: &str, arguments: Value) -> Reply {
        let text = arguments.to_string();
        let mut body = self.body(match self {
            Self::Responses => json!({"type": "function_call", "id": "fc_1", "call_id": "call_1",
                "name": name, "arguments": text, "status": "completed"}),
            Self::Chat => json!({"role": "assistant", "content": null, "tool_calls": [
                {"id": "call_1", "type": "function", "function": {"name": name, "arguments": text}}]}),
            Self::Anthropic => {
                json!({"type": "tool_use", "id": "call_1", "name": name, "input": arguments})
            }
            Self::Gemini => json!({"thoughtSignature": "c2ln",
                "functionCall": {"id": "call_1", "name": name, "args": arguments}}),
        });
        match self {
            Self::Chat => body["choices"][0]["finish_reason"] = "tool_calls".into(),
            Self::Anthropic => body["stop_reason"] = "tool_use".into(),
            Self::Responses | Self::Gemini => {}
        }
        Reply::json(body)
    }

    fn body(self, item: Value) -> Value {
        match self {
            Self::Responses => json!({"id": "resp_1", "object": "response", "model": "mock",
                "status": "completed", "error": null, "output": [item],
                "usage": {"input_tokens": 10, "output_tokens": 5}}),
            Self::Chat => json!({"id": "chat_1", "object": "chat.completion", "model": "mock",
                "choices": [{"index": 0, "message": item, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 10, "completion_tokens": 5}}),
            Self::Anthropic => json!({"id": "msg_1", "type": "message", "role": "assistant",
                "model": "mock", "content": [item], "stop_reason": "end_turn",
                "usage": {"input_tokens": 10, "output_tokens": 5}}),
            Self::Gemini => json!({"modelVersion": "mock",
                "candidates": [{"content": {"role": "model", "parts": [item]}, "finishReason": "STOP"}],
                "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5}}),
        }
    }

    /// All the frames of a stream: [`Self::opening`], a [`Self::delta`] per piece, [`Self::closing`].
    pub fn frames(self, pieces: &[&str]) -> Vec<String> {
        let deltas = pieces.iter().map(|piece| self.delta(piece)).collect();
        [self.opening(), deltas, self.closing(&pieces.concat())].concat()
    }

    /// The frames before the first piece of text.
    pub fn opening(self) -> Vec<String> {
        self.framed(match self {
            Self::Responses => json!([
                {"type": "response.created",
                 "response": {"id": "resp_1", "status": "in_progress", "output": []}},
                {"type": "response.output_item.added", "output_index": 0,
                 "item": {"type": "message", "id": "msg_1", "role": "assistant", "content": []}},
                {"type": "response.content_part.added", "output_index": 0, "content_index": 0,
                 "item_id": "msg_1", "part": {"type": "output_text", "text": ""}}]),
            Self::Chat => json!([{"choices": [{"index": 0, "delta": {"role": "assistant"}}]}]),
            Self::Anthropic => json!([
                {"type": "message_start", "message": {"id": "msg_1", "type": "message",
                 "role": "assistant", "model": "mock", "content": [],
                 "usage": {"input_tokens": 10, "output_tokens": 1}}},
                {"type": "content_block_start", "index": 0,
                 "content_block": {"type": "text", "text": ""}}]),
            Self::Gemini => json!([]),
        })
    }

    pub fn delta(self, text: &str) -> String {
        self.frame(&match self {
            Self::Responses => json!({"type": "response.output_text.delta", "output_index": 0,
                "content_index": 0, "item_id": "msg_1", "delta": text}),
            Self::Chat => json!({"choices": [{"index": 0, "delta": {"content": text}}]}),
            Self::Anthropic => json!({"type": "content_block_delta", "index": 0,
                "delta": {"type": "text_delta", "text": text}}),
            Self::Gemini => {
                json!({"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]})
            }
        })
    }

    /// The frames after the last piece of `text`.
    pub fn closing(self, text: &str) -> Vec<String> {
        let whole = self.text_body(text);
        let mut frames = self.framed(match self {
            Self::Responses => json!([
                {"type": "response.output_item.done", "output_index": 0, "item": whole["output"][0]},
                {"type": "response.completed", "response": whole}]),
            Self::Chat => json!([
                {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
                {"choices": [], "usage": whole["usage"]}]),
            Self::Anthropic => json!([
                {"type": "content_block_stop", "index": 0},
                {"type": "message_delta", "delta": {"stop_reason": "end_turn"},
                 "usage": {"output_tokens": 5}},
                {"type": "message_stop"}]),
            Self::Gemini => json!([self.text_body("")]),
        });
        frames.extend((self == Self::Chat).then(|| "data: [DONE]\n\n".to_owned()));
        frames
    }

    /// One event, framed as this wire does.
    pub fn frame(self, data: &Value) -> String {
        match (self, data["type"].as_str()) {
            (Self::Gemini, _) => format!("data: {data}\r\n\r\n"),
            (Self::Chat, _) | (_, None) => format!("data: {data}\n\n"),
            (_, Some(name)) => format!("event: {name}\ndata: {data}\n\n"),
        }
    }

    fn framed(self, events: Value) -> Vec<String> {
        events.as_array().into_iter().flatten().map(|event| self.frame(event)).collect()
    }

    /// An error response in the vendor's shape.
    pub fn error(self, status: u16, message: &str) -> Reply {
        Reply::json(self.error_body(status, message)).status(status)
    }

    pub fn error_body(self, status: u16, message: &str) -> Value {
        let (openai, anthropic, gemini) = match status {
            401 => ("invalid_api_key", "authentication_error", "UNAUTHENTICATED"),
            403 => ("forbidden", "permission_error", "PERMISSION_DENIED"),
            404 => ("model_not_found", "not_found_error", "NOT_FOUND"),
            429 => ("rate_limit_exceeded", "rate_limit_error", "RESOURCE_EXHAUSTED"),
            500.. => ("server_error", "overloaded_error", "UNAVAILABLE"),
            _ => ("invalid_value", "invalid_request_error", "INVALID_ARGUMENT"),
        };
        match self {
            Self::Responses | Self::Chat => json!({"error": {"code": openai, "message": message}}),
            Self::Anthropic => {
                json!({"type": "error", "error": {"type": anthropic, "message": message}})
            }
            Self::Gemini => {
                json!({"error": {"code": status, "status": gemini, "message": message}})
            }
        }
    }

    /// The same error as an event of a stream.
    pub fn error_frame(self, status: u16, message: &str) -> String {
        let mut body = self.error_body(status, message);
        if self == Self::Responses {
            body = json!({"type": "error", "code": body["error"]["code"], "message": message});
        }
        self.frame(&body)
    }

    /// The header that carries the request id.
    pub fn request_id_header(self) -> &'static str {
        if self == Self::Anthropic { "request-id" } else { "x-request-id" }
    }
}
