//! Keeps out of a live stream a secret that is spelt over several deltas.

use super::redact::{MASK, Secrets, Spelt};
use crate::model::Delta;

/// How many bytes of what may be a secret are shown at once, so that ordinary text never waits.
/// They are about the part that a vendor's keys have in common.
const SHOWN: usize = 7;

#[derive(Debug)]
pub(crate) struct Veil {
    secrets: Secrets,
    channel: Channel,
    /// The end of the channel's text, from where it starts like a secret.
    tail: String,
    /// How many bytes of that have been shown.
    shown: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Channel {
    Text,
    Reasoning,
    Arguments(usize),
}

impl Channel {
    fn delta(self, text: &str) -> Delta<'_> {
        match self {
            Self::Text => Delta::Text(text),
            Self::Reasoning => Delta::Reasoning(text),
            Self::Arguments(index) => Delta::Arguments { index, text },
        }
    }
}

impl Veil {
    pub(super) fn new(secrets: Secrets) -> Self {
        Self { secrets, channel: Channel::Text, tail: String::new(), shown: 0 }
    }

    /// Shows as much of `delta` as is safe, and holds back the rest.
    pub fn pass(&mut self, delta: Delta<'_>, mut show: impl FnMut(Delta<'_>)) {
        let (channel, text) = match delta {
            Delta::Text("") | Delta::Reasoning("") | Delta::Arguments { text: "", .. } => return,
            Delta::Text(text) => (Channel::Text, text),
            Delta::Reasoning(text) => (Channel::Reasoning, text),
            Delta::Arguments { index, text } => (Channel::Arguments(index), text),
            Delta::NewText | Delta::ToolCall { .. } => {
                self.release(&mut show);
                return show(delta);
            }
        };
        if channel != self.channel {
            self.release(&mut show);
            self.channel = channel;
        }
        self.tail.push_str(text);
        let doubtful = loop {
            match self.secrets.first_in_answer(&self.tail) {
                None => break self.tail.len(),
                Some((start, Spelt::Partly)) => break start,
                Some((start, Spelt::UpTo(end))) => {
                    show(channel.delta(&self.tail[self.shown..start.max(self.shown)]));
                    show(channel.delta(MASK));
                    self.tail.drain(..end);
                    self.shown = 0;
                }
            }
        };
        let limit = self.tail.len().min(doubtful + SHOWN);
        let end = (self.shown..=limit).rfind(|&end| self.tail.is_char_boundary(end));
        let end = end.unwrap_or(self.shown);
        show(channel.delta(&self.tail[self.shown..end]));
        self.tail.drain(..doubtful);
        self.shown = end - doubtful;
    }

    /// Shows what was held back, since its text has ended without becoming a secret.
    pub fn release(&mut self, mut show: impl FnMut(Delta<'_>)) {
        show(self.channel.delta(&self.tail[self.shown..]));
        self.tail.clear();
        self.shown = 0;
    }
}
