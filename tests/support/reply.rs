//! What the mock server does about one request.

use std::fmt::Display;
use std::time::Duration;

/// A response, and how it is delivered or fails to be.
#[derive(Debug, Clone)]
pub struct Reply {
    pub(super) status: u16,
    pub(super) headers: Vec<(String, String)>,
    pub(super) delay: Duration,
    pub(super) pieces: Vec<Vec<u8>>,
    pub(super) pause: Duration,
    pub(super) framing: Framing,
    pub(super) ending: Ending,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Framing {
    Length,
    Chunked,
    /// The pieces are all that is sent, with no head.
    Raw,
}

#[derive(Debug, Clone)]
pub(super) enum Ending {
    Whole,
    Close,
    Reset,
    Stall,
    Repeat(Vec<u8>),
}

impl Reply {
    /// A response with no headers but its length.
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status,
            headers: Vec::new(),
            delay: Duration::ZERO,
            pieces: vec![body.into()],
            pause: Duration::ZERO,
            framing: Framing::Length,
            ending: Ending::Whole,
        }
    }

    /// A 200 with a JSON body, given as a value or as text.
    pub fn json(body: impl Display) -> Self {
        Self::new(200, body.to_string()).header("content-type", "application/json")
    }

    /// A 200 with these frames, each written whole and in a chunk of its own.
    pub fn sse(frames: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Self {
        let pieces = frames.into_iter().map(Into::into).collect();
        Self { pieces, framing: Framing::Chunked, ..Self::new(200, "") }
            .header("content-type", "text/event-stream")
    }

    /// Sends these bytes in place of HTTP, then closes. Add [`Self::stall`] or [`Self::reset`] to taste.
    pub fn raw(bytes: impl Into<Vec<u8>>) -> Self {
        Self { framing: Framing::Raw, ending: Ending::Close, ..Self::new(0, bytes) }
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    /// Sets a header, replacing one of the same name.
    pub fn header(mut self, name: &str, value: impl Display) -> Self {
        self.headers.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
        self.headers.push((name.to_owned(), value.to_string()));
        self
    }

    /// Waits before sending anything.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Waits after each chunk.
    pub fn pause(self, pause: Duration) -> Self {
        Self { pause, ..self }
    }

    /// Sends the body in chunks that end at these rising byte offsets.
    pub fn split_at(self, offsets: impl IntoIterator<Item = usize>) -> Self {
        let body = self.body();
        let ends = offsets.into_iter().take_while(|&end| end < body.len()).chain([body.len()]);
        let mut start = 0;
        let pieces = ends.map(|end| body[std::mem::replace(&mut start, end)..end].to_vec());
        Self { pieces: pieces.collect(), framing: Framing::Chunked, ..self }
    }

    /// Sends the body in chunks of `size` bytes.
    pub fn split_every(self, size: usize) -> Self {
        self.split_at((size..).step_by(size))
    }

    /// Keeps only the first `length` bytes of the body.
    pub fn truncate(self, length: usize) -> Self {
        Self { pieces: vec![self.body()[..length].to_vec()], ..self }
    }

    /// Closes the connection where the body should have ended.
    pub fn close(self) -> Self {
        self.ending(Ending::Close)
    }

    /// Resets the connection where the body should have ended.
    pub fn reset(self) -> Self {
        self.ending(Ending::Reset)
    }

    /// Never ends the body, and waits for the client to leave.
    pub fn stall(self) -> Self {
        self.ending(Ending::Stall)
    }

    /// Follows the body with `piece`, again and again until the client leaves.
    pub fn repeat(self, piece: impl Into<Vec<u8>>) -> Self {
        self.ending(Ending::Repeat(piece.into()))
    }

    /// Its status, unless it is [`Self::raw`].
    pub fn sent_status(&self) -> Option<u16> {
        (self.framing != Framing::Raw).then_some(self.status)
    }

    pub fn body(&self) -> Vec<u8> {
        self.pieces.concat()
    }

    fn ending(self, ending: Ending) -> Self {
        let framing = if self.framing == Framing::Raw { Framing::Raw } else { Framing::Chunked };
        Self { ending, framing, ..self }
    }
}
