//! Cuts a body into server-sent events, without I/O.
//!
//! An SSE decoder passes over whatever is not an event and replaces invalid UTF-8. Here both
//! matter: what it passes over may be an error report, and a replaced byte is a wrong value.

use std::borrow::Cow;
use std::fmt;
use std::num::NonZeroUsize;

use bytes::{Buf, Bytes};
use serde::de::IgnoredAny;
use sse_core::{SseDecoder, SseEvent};

use super::complaint::Complaint;
use super::{MAX_BODY, MAX_STREAM, MIB};

/// A piece of a streamed response.
#[derive(Debug, PartialEq)]
pub(crate) enum Frame {
    /// One event. Its name is `message` where the server gave none.
    Event { name: Cow<'static, str>, data: String },
    /// The server did not stream, and this is its whole JSON body.
    Whole(String),
}

#[derive(Debug, PartialEq)]
pub(super) enum Fault {
    /// Holds the cap.
    LargeBody(usize),
    LargeEvent,
    LongStream,
    NotUtf8,
    NotEvents(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LargeBody(cap) => write!(f, "the body is larger than {} MiB", cap / MIB),
            Self::LargeEvent => write!(f, "an event is larger than {} MiB", MAX_BODY / MIB),
            Self::LongStream => write!(f, "the stream is longer than {} MiB", MAX_STREAM / MIB),
            Self::NotUtf8 => f.write_str("it is not UTF-8"),
            Self::NotEvents(_) => f.write_str("it is not a stream of events"),
        }
    }
}

pub(super) struct Events {
    decoder: SseDecoder,
    /// Checked text that the decoder has yet to see.
    unread: Bytes,
    /// The start of a character that the last chunk ended in.
    split_character: Bytes,
    /// What the decoder took from earlier chunks since the last event.
    since_event: Vec<u8>,
    received: usize,
    has_events: bool,
    has_ended: bool,
}

impl Default for Events {
    fn default() -> Self {
        Self {
            decoder: SseDecoder::with_limit(const { NonZeroUsize::new(MAX_BODY).unwrap() }),
            unread: Bytes::new(),
            split_character: Bytes::new(),
            since_event: Vec::new(),
            received: 0,
            has_events: false,
            has_ended: false,
        }
    }
}

impl Events {
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Whether [`Self::next`] would find nothing, which is how each chunk of a stream ends.
    pub fn is_dry(&self) -> bool {
        self.unread.is_empty() && !self.has_ended
    }

    /// Takes the next chunk, or `None` at the end, once [`Self::next`] has run dry.
    pub fn feed(&mut self, chunk: Option<Bytes>) -> Result<(), Fault> {
        let Some(mut chunk) = chunk else {
            self.has_ended = true;
            return Ok(());
        };
        self.received += chunk.len();
        if self.received > MAX_STREAM {
            return Err(Fault::LongStream);
        }
        if !self.split_character.is_empty() {
            chunk = [std::mem::take(&mut self.split_character), chunk].concat().into();
        }
        match str::from_utf8(&chunk) {
            Ok(_) => {}
            Err(error) if error.error_len().is_some() => return Err(Fault::NotUtf8),
            Err(error) => self.split_character = chunk.split_off(error.valid_up_to()),
        }
        self.unread = chunk;
        Ok(())
    }

    /// The next frame, or `None` when more is needed or the stream has ended.
    pub fn next(&mut self) -> Result<Option<Frame>, Fault> {
        let mut rest = &self.unread[..];
        let frame = decode(&mut self.decoder, &mut rest)?;
        let taken = &self.unread[..self.unread.len() - rest.len()];
        if frame.is_some() {
            let start = self.since_event.iter().chain(taken).find(|b| !b.is_ascii_whitespace());
            if start == Some(&b'{') {
                let stray = stray_text(&[&self.since_event, taken].concat());
                if Complaint::read(&stray).is_reported {
                    return Err(Fault::NotEvents(stray));
                }
            }
            self.has_events = true;
            self.since_event.clear();
        } else if self.since_event.len() + taken.len() > MAX_BODY {
            return Err(Fault::LargeEvent);
        } else {
            self.since_event.extend_from_slice(taken);
        }
        self.unread.advance(taken.len());
        if frame.is_none() && self.has_ended { self.leftover() } else { Ok(frame) }
    }

    /// What the bytes after the last event amount to.
    fn leftover(&mut self) -> Result<Option<Frame>, Fault> {
        let stray = stray_text(&std::mem::take(&mut self.since_event));
        if Complaint::read(&stray).is_reported {
            return Err(Fault::NotEvents(stray));
        }
        // Some servers leave out the last blank line. An event that was cut short is dropped.
        if let Some(Frame::Event { name, data }) = decode(&mut self.decoder, &mut &b"\n\n"[..])? {
            let is_whole = data == "[DONE]" || serde_json::from_str::<IgnoredAny>(&data).is_ok();
            return Ok(is_whole.then_some(Frame::Event { name, data }));
        }
        match stray.bytes().next() {
            _ if self.has_events => Ok(None),
            None => Ok(None),
            Some(b'{') => Ok(Some(Frame::Whole(stray))),
            Some(_) => Err(Fault::NotEvents(stray)),
        }
    }
}

fn decode(decoder: &mut SseDecoder, bytes: &mut &[u8]) -> Result<Option<Frame>, Fault> {
    while let Some(event) = decoder.next(bytes) {
        if let SseEvent::Message(message) = event.map_err(|_| Fault::LargeEvent)? {
            return Ok(Some(Frame::Event { name: message.event, data: message.data }));
        }
    }
    Ok(None)
}

/// The lines that are neither a field nor a comment, nor the start of one.
fn stray_text(bytes: &[u8]) -> String {
    const FIELDS: [&str; 5] = [":", "data:", "event:", "id:", "retry:"];
    let is_field = |line: &str| FIELDS.iter().any(|f| line.starts_with(f) || f.starts_with(line));
    let text = String::from_utf8_lossy(bytes);
    let lines = text.trim_start_matches('\u{feff}').trim().split_inclusive('\n');
    lines.filter(|line| !is_field(line.trim_end())).collect()
}
