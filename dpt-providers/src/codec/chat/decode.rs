//! Folds a completion, or the chunks of a stream, into a response.

use std::mem::take;

use super::message::MessageBuilder;
use super::response::{Choice, Completion};
use crate::codec::parse::{self, Parsed};
use crate::codec::settings::asks_for_alternatives;
use crate::codec::wire_decoder::{DecodeError, Decoded, Deltas, StreamStatus, WireDecoder};
use crate::model::Request;
use crate::usage::Usage;

/// As many as OpenAI lets a request ask for.
const MAX_CHOICES: usize = 128;

pub(in crate::codec) struct ChatDecoder<'a> {
    request: &'a Request,
    is_streamed: bool,
    first_choice: MessageBuilder,
    /// In the order of their indexes. Their deltas are not passed on.
    other_choices: Vec<(u64, MessageBuilder)>,
    /// A choice has held a message or a finish reason.
    has_choice: bool,
    /// Nothing more can come, so a missing finish reason is not a lost one.
    has_ended: bool,
    usage: Usage,
    model: Option<String>,
}

impl WireDecoder for ChatDecoder<'_> {
    fn body(&mut self, json: &str) -> Result<(), DecodeError> {
        (self.is_streamed, self.has_ended) = (false, true);
        let completion: Completion<'_> = parse::object(json)?;
        let has_choices = completion.choices.is_some();
        self.add(completion, json, Deltas(None))?;
        if has_choices { Ok(()) } else { Err("it holds no `choices`".into()) }
    }

    fn event(&mut self, data: &str, deltas: Deltas<'_>) -> Result<StreamStatus, DecodeError> {
        self.add(parse::object(data)?, data, deltas).map(|()| StreamStatus::Open)
    }

    fn done(&mut self) {
        self.has_ended = true;
    }

    fn usage(&self) -> Usage {
        self.usage
    }

    fn finish(&mut self) -> Result<Decoded, DecodeError> {
        let (mut message, others) = (take(&mut self.first_choice), take(&mut self.other_choices));
        // The finish reason of one choice does not say that the others are whole.
        let lacks_reason = |choice: &MessageBuilder| choice.finish_reason.is_none();
        let may_be_cut_off =
            lacks_reason(&message) || others.iter().any(|(_, it)| lacks_reason(it));
        if may_be_cut_off && !self.has_ended {
            return Err(DecodeError::Unfinished);
        }
        if !self.has_choice {
            return Err(DecodeError::NoAnswer("the response has no choice with a message"));
        }
        others.into_iter().for_each(|(_, other)| message.absorb(other));
        let mut decoded = message.build(may_be_cut_off && self.is_streamed);
        decoded.response.model = self.model.take();
        Ok(decoded)
    }
}

impl<'a> ChatDecoder<'a> {
    pub fn new(request: &'a Request) -> Self {
        Self {
            request,
            is_streamed: true,
            first_choice: MessageBuilder::default(),
            other_choices: Vec::new(),
            has_choice: false,
            has_ended: false,
            usage: Usage::default(),
            model: None,
        }
    }

    /// Adds a completion or a chunk, which was read from `json`.
    fn add(
        &mut self,
        completion: Completion<'_>,
        json: &str,
        deltas: Deltas<'_>,
    ) -> Result<(), DecodeError> {
        if let Some(usage) = completion.usage.0.or(completion.x_groq.0.usage.0) {
            self.usage = (*usage).into();
        }
        if self.model.is_none() {
            self.model = completion.model.into_option();
        }
        if completion.error.is_some() || &*completion.object == "error" {
            return Err(DecodeError::Reported(json.to_owned()));
        }
        for (position, choice) in (0..).zip(completion.choices.unwrap_or_default()) {
            // A chunk may hold several pieces of one choice. A completion holds each once, whatever its index says.
            let index = if self.is_streamed { choice.index.or_zero() } else { position };
            if index > 0 && asks_for_alternatives(self.request) {
                continue;
            }
            if choice.error.is_some() {
                return Err(DecodeError::Reported(json.to_owned()));
            }
            if &*choice.finish_reason == "error" {
                return Err(DecodeError::NoAnswer("the finish reason is `error`"));
            }
            self.add_choice(index, choice, deltas)?;
            if self.other_choices.len() >= MAX_CHOICES {
                return Err("it holds more than 128 choices".into());
            }
        }
        Ok(())
    }

    fn add_choice(&mut self, index: u64, choice: Choice<'_>, deltas: Deltas<'_>) -> Parsed<()> {
        let (builder, deltas) = match index {
            0 => (&mut self.first_choice, deltas),
            _ => (other_choice(&mut self.other_choices, index), Deltas(None)),
        };
        // Perplexity sends both, with `delta` empty in a completion.
        let message = match (choice.message, choice.delta) {
            (Some(message), delta) if !self.is_streamed || delta.is_none() => Some(message),
            (_, delta) => delta,
        };
        if let Some(message) = message {
            self.has_choice = true;
            builder.add(*message, self.is_streamed, &self.request.tools, deltas)?;
        }
        if !choice.finish_reason.trim().is_empty() {
            self.has_choice = true;
            builder.finish_reason = Some(choice.finish_reason.into_string());
        }
        Ok(())
    }
}

/// The choice with this index, which is added if it is new.
fn other_choice(choices: &mut Vec<(u64, MessageBuilder)>, index: u64) -> &mut MessageBuilder {
    let at = choices.partition_point(|(known, _)| *known < index);
    if choices.get(at).is_none_or(|(known, _)| *known != index) {
        choices.insert(at, (index, MessageBuilder::default()));
    }
    &mut choices[at].1
}
