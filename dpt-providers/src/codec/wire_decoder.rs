//! What each wire's decoder implements.

use crate::model::{Delta, Finish, Response, Sink};
use crate::usage::Usage;

/// Why a body or a stream gives no response.
#[derive(Debug)]
pub enum DecodeError {
    /// The body makes no sense, for the reason given.
    Malformed(&'static str),
    /// The server reported an error, in this JSON.
    Reported(String),
    /// The server failed to generate an answer, as it does now and then. The text says what shows that.
    NoAnswer(&'static str),
    /// The stream ended before its last event.
    Unfinished,
}

impl From<&'static str> for DecodeError {
    fn from(reason: &'static str) -> Self {
        Self::Malformed(reason)
    }
}

/// Whether more events follow.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StreamStatus {
    Open,
    Ended,
}

/// What a wire's decoder made of a response.
pub(super) struct Decoded {
    pub response: Response,
    /// The JSON to send back in the next request, if the parts alone would lose something.
    pub replay: Option<String>,
    /// The pieces of a call have no sure reading, or the call may be cut off.
    pub has_doubtful_call: bool,
}

/// Reads one response on one wire, as a whole body or event by event.
pub(super) trait WireDecoder: Send {
    fn body(&mut self, json: &str) -> Result<(), DecodeError>;

    fn event(&mut self, data: &str, deltas: Deltas<'_>) -> Result<StreamStatus, DecodeError>;

    /// The stream has said `[DONE]`.
    fn done(&mut self) {}

    /// What the server has reported so far.
    fn usage(&self) -> Usage;

    fn finish(&mut self) -> Result<Decoded, DecodeError>;
}

/// Where the pieces of a response go as they arrive: to a sink, or nowhere.
#[derive(Clone, Copy)]
pub(super) struct Deltas<'a>(pub Option<&'a Sink>);

impl Deltas<'_> {
    pub fn push(self, delta: Delta<'_>) {
        if let Some(sink) = self.0 {
            sink.push(delta);
        }
    }
}

/// What a finish reason means that is none of the wire's own. Gateways pass on those of other
/// servers, and some give none, which is the empty one.
pub(super) fn common_finish(reason: &str) -> Option<Finish> {
    const STOPS: [&str; 10] = [
        "",
        "stop",
        "stop_sequence",
        "eos",
        "eos_token",
        "end",
        "end_turn",
        "tool_calls",
        "tool_use",
        "function_call",
    ];
    let is_among = |names: &[&str]| names.iter().any(|it| it.eq_ignore_ascii_case(reason.trim()));
    match is_among(&STOPS) {
        true => Some(Finish::Stop),
        false => is_among(&["length", "max_tokens"]).then_some(Finish::Length),
    }
}

/// A call's name without the control tokens that gpt-oss leaves on it: `rate<|channel|>commentary`.
pub(super) fn tool_name(sent: &str) -> &str {
    sent.split_once("<|").map_or(sent, |(name, _)| name.trim_end())
}
