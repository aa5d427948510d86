//! Keeps out of a live stream a secret that is spelt over several deltas.

use std::collections::BTreeMap;
use std::mem::replace;

use super::redact::{MASK, Secrets, Spelt};
use crate::model::Delta;

#[derive(Debug)]
pub(crate) struct Veil {
    secrets: Secrets,
    channel: Channel,
    tail: Tail,
    /// The tails of the other channels, which may yet go on.
    parked: BTreeMap<Channel, Tail>,
}

/// The end of a channel's text, from where it starts like a secret.
#[derive(Debug, Default)]
struct Tail {
    text: String,
    /// How many bytes of it have been shown.
    shown: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Channel {
    Reasoning,
    Text,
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
        Self { secrets, channel: Channel::Text, tail: Tail::default(), parked: BTreeMap::new() }
    }

    /// Shows as much of `delta` as is safe, and holds back the rest.
    #[inline]
    pub fn pass(&mut self, delta: Delta<'_>, mut show: impl FnMut(Delta<'_>)) {
        let (channel, text) = match delta {
            Delta::Text("") | Delta::Reasoning("") | Delta::Arguments { text: "", .. } => return,
            Delta::Text(text) => (Channel::Text, text),
            Delta::Reasoning(text) => (Channel::Reasoning, text),
            Delta::Arguments { index, text } => (Channel::Arguments(index), text),
            Delta::NewText => return show(delta),
            Delta::ToolCall { index, name } => {
                let name = self.secrets.hide_in_answer(name.to_owned());
                return show(Delta::ToolCall { index, name: &name });
            }
        };
        if channel != self.channel {
            self.switch_to(channel);
        }
        if self.tail.text.is_empty() && !self.secrets.may_start_in(text) {
            return show(delta);
        }
        self.tail.grow(text, &self.secrets, &mut |text| show(channel.delta(text)));
    }

    /// Shows what was held back, since its text has ended without becoming a secret.
    pub fn release(mut self, mut show: impl FnMut(Delta<'_>)) {
        self.parked.insert(self.channel, self.tail);
        for (channel, Tail { text, shown }) in self.parked {
            show(channel.delta(&text[shown..]));
        }
    }

    fn switch_to(&mut self, channel: Channel) {
        let tail = replace(&mut self.tail, self.parked.remove(&channel).unwrap_or_default());
        self.parked.insert(replace(&mut self.channel, channel), tail);
    }
}

impl Tail {
    fn grow(&mut self, more: &str, secrets: &Secrets, show: &mut dyn FnMut(&str)) {
        let Self { text, shown } = self;
        text.push_str(more);
        let (doubtful, harmless) = loop {
            match secrets.first_in_answer(text) {
                None => break (text.len(), text.len()),
                Some((start, Spelt::Partly(harmless))) => break (start, harmless),
                Some((start, Spelt::UpTo(end))) => {
                    show(&text[*shown..start.max(*shown)]);
                    show(MASK);
                    text.drain(..end);
                    *shown = 0;
                }
            }
        };
        let end = (*shown..=harmless).rfind(|&end| text.is_char_boundary(end)).unwrap_or(*shown);
        show(&text[*shown..end]);
        text.drain(..doubtful);
        *shown = end - doubtful;
    }
}
