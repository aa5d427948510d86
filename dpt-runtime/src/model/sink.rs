//! Where a streaming model sends the pieces of its response.

/// A piece of a response on its way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delta<'a> {
    /// More of the current text block.
    Text(&'a str),
    /// The text that follows is a new block.
    NewText,
    /// More reasoning.
    Reasoning(&'a str),
    /// A tool call starts.
    ToolCall {
        /// Its place among the calls of this response.
        index: usize,
        /// The tool's name.
        name: &'a str,
    },
    /// More of a call's arguments.
    Arguments {
        /// The call's place among the calls of this response.
        index: usize,
        /// The next piece of JSON.
        text: &'a str,
    },
}

/// Takes the [`Delta`]s of a response.
#[derive(Debug)]
pub struct Sink {}

impl Sink {
    /// Hands over one piece. This never waits.
    pub fn push(&self, _delta: Delta<'_>) {}

    /// Waits until the consumer has taken all that was pushed. Call it before producing more.
    pub async fn flush(&self) {}
}
