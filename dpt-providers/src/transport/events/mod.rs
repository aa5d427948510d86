//! Cuts a body into server-sent events, lines of JSON or binary frames, without I/O.
//!
//! An SSE library passes over whatever is not an event, replaces invalid UTF-8 and allocates each
//! event. Here all three matter: what it passes over may be an error report, a replaced byte is a
//! wrong value, and an event holds one token. The tests hold this reader to such a library.

mod binary;

use std::fmt;
use std::mem::take;

use serde::de::IgnoredAny;

use super::error_body::ErrorBody;
use super::utf8::Utf8;
use super::{MAX_BODY, MAX_STREAM, MIB};
use binary::BinaryFrames;

/// A piece of a streamed response.
#[derive(Debug, PartialEq)]
pub(crate) enum Frame<'a> {
    /// One event. Its name is `message` where the server gave none.
    Event { name: &'a str, data: &'a str },
    /// The server did not stream, and this is its whole JSON body.
    Whole(&'a str),
}

#[derive(Debug, PartialEq)]
pub(super) enum BodyError {
    /// The body is larger than this many bytes.
    LargeBody(usize),
    LargeEvent,
    LongStream,
    NotUtf8,
    NotEvents(String),
    BadFrame,
}

impl fmt::Display for BodyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LargeBody(cap) => write!(f, "the body is larger than {} MiB", cap / MIB),
            Self::LargeEvent => write!(f, "an event is larger than {} MiB", MAX_BODY / MIB),
            Self::LongStream => write!(f, "the stream is longer than {} MiB", MAX_STREAM / MIB),
            Self::NotUtf8 => f.write_str("it is not UTF-8"),
            Self::NotEvents(_) => f.write_str("it is not a stream of events"),
            Self::BadFrame => f.write_str("it is not a stream of frames, or one is damaged"),
        }
    }
}

/// What tells one event from the next.
#[derive(Default)]
enum Framing {
    #[default]
    ServerSent,
    /// Each line is an event, as in `application/x-ndjson`.
    JsonLines,
    Binary(BinaryFrames),
}

#[derive(Default)]
pub struct Events {
    framing: Framing,
    lines: Lines,
    fields: Fields,
    /// `fields` are those of the frame that was given last.
    is_given: bool,
    has_events: bool,
    has_ended: bool,
    received: usize,
}

impl Events {
    pub fn json_lines() -> Self {
        Self { framing: Framing::JsonLines, ..Self::default() }
    }

    pub fn binary() -> Self {
        Self { framing: Framing::Binary(BinaryFrames::default()), ..Self::default() }
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Takes the next chunk, or `None` at the end, once [`Self::next`] has run dry.
    pub(super) fn feed(&mut self, chunk: Option<&[u8]>) -> Result<(), BodyError> {
        let Some(chunk) = chunk else {
            self.has_ended = true;
            return Ok(());
        };
        self.received += chunk.len();
        if self.received > MAX_STREAM {
            return Err(BodyError::LongStream);
        }
        match &mut self.framing {
            Framing::Binary(frames) => frames.push(chunk),
            Framing::ServerSent | Framing::JsonLines => self.lines.push(chunk)?,
        }
        Ok(())
    }

    /// The next frame, or `None` when more is needed or the stream has ended.
    pub(super) fn next(&mut self) -> Result<Option<Frame<'_>>, BodyError> {
        match self.framing {
            Framing::ServerSent => self.next_event(),
            Framing::JsonLines => self.next_line(),
            Framing::Binary(ref mut frames) => frames.next(),
        }
    }

    fn next_event(&mut self) -> Result<Option<Frame<'_>>, BodyError> {
        if take(&mut self.is_given) {
            self.fields.clear();
        }
        while let Some(line) = self.lines.next() {
            if !line.is_empty() {
                self.fields.add(line)?;
            } else if self.fields.data.is_empty() {
                self.fields.name.clear();
            } else {
                self.fields.check_for_report()?;
                (self.is_given, self.has_events) = (true, true);
                return Ok(Some(self.fields.event()));
            }
        }
        self.fields.check_size(self.lines.unfinished().len())?;
        if self.has_ended { self.leftover() } else { Ok(None) }
    }

    fn next_line(&mut self) -> Result<Option<Frame<'_>>, BodyError> {
        self.fields.check_size(self.lines.searched)?;
        // The last line may lack its end. One that was cut short is dropped.
        let last = self.lines.unfinished();
        if self.has_ended && serde_json::from_str::<IgnoredAny>(last).is_ok() {
            self.lines.push(b"\n")?;
        }
        Ok(self.lines.next().map(|data| Frame::Event { name: "message", data }))
    }

    /// What the text after the last event amounts to.
    #[cold]
    fn leftover(&mut self) -> Result<Option<Frame<'_>>, BodyError> {
        let (lines, fields) = (take(&mut self.lines), &mut self.fields);
        let last = lines.unfinished();
        if !["data", "event", "id", "retry"].iter().any(|field| field.starts_with(last)) {
            fields.add(last)?;
        }
        fields.check_for_report()?;
        self.is_given = true;
        // Some servers leave out the last blank line. An event that was cut short is dropped.
        if let Some(data) = fields.data.strip_suffix('\n') {
            let is_whole = data == "[DONE]" || serde_json::from_str::<IgnoredAny>(data).is_ok();
            return Ok(is_whole.then(|| fields.event()));
        }
        match fields.stray.trim() {
            stray if stray.is_empty() || self.has_events => Ok(None),
            stray if stray.starts_with('{') => Ok(Some(Frame::Whole(stray))),
            stray => Err(BodyError::NotEvents(stray.to_owned())),
        }
    }
}

/// Text in lines, which end in LF, CR or both.
#[derive(Default)]
struct Lines {
    buffer: Utf8,
    /// Where the next line starts.
    start: usize,
    /// How many of its bytes are known to hold no end.
    searched: usize,
    after_cr: bool,
}

impl Lines {
    fn push(&mut self, chunk: &[u8]) -> Result<(), BodyError> {
        match take(&mut self.start) {
            read if read == self.buffer.text.len() => self.buffer.text.clear(),
            read => _ = self.buffer.text.drain(..read),
        }
        self.buffer.push(chunk)
    }

    fn next(&mut self) -> Option<&str> {
        let bytes = self.buffer.text.as_bytes();
        let first = *bytes.get(self.start)?;
        self.start += usize::from(take(&mut self.after_cr) && first == b'\n');
        let start = self.start;
        let found = match &bytes[start + self.searched..] {
            [b'\n' | b'\r', ..] => Some(0),
            rest => memchr::memchr2(b'\n', b'\r', rest),
        };
        let Some(found) = found else {
            self.searched = bytes.len() - start;
            return None;
        };
        let end = start + take(&mut self.searched) + found;
        (self.start, self.after_cr) = (end + 1, bytes[end] == b'\r');
        Some(&self.buffer.text[start..end])
    }

    fn unfinished(&self) -> &str {
        &self.buffer.text[self.start..]
    }
}

/// What the lines since the last event said.
#[derive(Default)]
struct Fields {
    name: String,
    /// With a line break after each line.
    data: String,
    /// The lines that are neither a field nor a comment.
    stray: String,
    size: usize,
}

impl Fields {
    fn clear(&mut self) {
        self.name.clear();
        self.data.clear();
        self.stray.clear();
        self.size = 0;
    }

    fn add(&mut self, line: &str) -> Result<(), BodyError> {
        self.check_size(line.len())?;
        self.size += line.len() + 1;
        let line = line.strip_prefix('\u{feff}').unwrap_or(line);
        if let Some(data) = value(line, "data") {
            self.data.push_str(data);
            self.data.push('\n');
        } else if let Some(name) = value(line, "event") {
            self.name.clear();
            self.name.push_str(name);
        } else if ["", "id", "retry"].iter().all(|field| value(line, field).is_none()) {
            self.stray.extend([line, "\n"]);
        }
        Ok(())
    }

    fn check_size(&self, more: usize) -> Result<(), BodyError> {
        if self.size + more > MAX_BODY { Err(BodyError::LargeEvent) } else { Ok(()) }
    }

    /// A server that fails in mid-stream may write its error as bare JSON.
    fn check_for_report(&self) -> Result<(), BodyError> {
        if !self.stray.is_empty() && ErrorBody::read(&self.stray).is_reported {
            return Err(BodyError::NotEvents(self.stray.trim().to_owned()));
        }
        Ok(())
    }

    fn event(&self) -> Frame<'_> {
        let name = if self.name.is_empty() { "message" } else { &self.name };
        Frame::Event { name, data: self.data.strip_suffix('\n').unwrap_or_default() }
    }
}

/// The value of `line`, if it is that field.
#[inline]
fn value<'a>(line: &'a str, field: &str) -> Option<&'a str> {
    let rest = line.strip_prefix(field)?;
    let value = rest.strip_prefix(':').or(rest.is_empty().then_some(rest))?;
    Some(value.strip_prefix(' ').unwrap_or(value))
}

#[cfg(test)]
mod tests;
