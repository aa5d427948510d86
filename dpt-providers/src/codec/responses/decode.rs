//! Reads a response object, or the events that lead up to one.

use std::collections::BTreeMap;
use std::mem::take;

use super::output::{DecodedItem, assemble};
use super::response::{ItemType, ResponseEvent, ResponseEventType, ResponseObject};
use crate::codec::arguments::ArgumentsBuilder;
use crate::codec::parse::{self, Parsed, Text};
use crate::codec::wire_decoder::{
    DecodeError, Decoded, Deltas, StreamStatus, WireDecoder, common_finish, tool_name,
};
use crate::model::{Delta, Finish};
use crate::usage::Usage;

#[derive(Default)]
pub(in crate::codec) struct ResponsesDecoder {
    /// The items that the stream has completed.
    done: Vec<DecodedItem<'static>>,
    /// The text deltas of the item under way, in case it is never sent whole.
    text: String,
    in_commentary: bool,
    /// The `output_index` and `content_index` of the last text delta.
    block: Option<(Option<u64>, u64)>,
    /// The argument deltas of each call that the stream began.
    calls: Vec<ArgumentsBuilder>,
    /// A delta of arguments came for a call that never began.
    has_stray_arguments: bool,
    /// The position in `calls` of each `output_index`.
    positions: BTreeMap<u64, usize>,
    usage: Usage,
    decoded: Option<Decoded>,
}

impl WireDecoder for ResponsesDecoder {
    fn body(&mut self, json: &str) -> Result<(), DecodeError> {
        self.conclude(json, None)
    }

    fn event(&mut self, data: &str, deltas: Deltas<'_>) -> Result<StreamStatus, DecodeError> {
        let event: ResponseEvent<'_> = parse::tagged(data)?;
        let mut conclude = |status| {
            self.conclude(event.response.ok_or("its last event is empty")?.get(), Some(status))?;
            Ok(StreamStatus::Ended)
        };
        match event.r#type {
            Some(ResponseEventType::Completed) => return conclude("completed"),
            Some(ResponseEventType::Incomplete) => return conclude("incomplete"),
            Some(ResponseEventType::Failed) => return conclude("failed"),
            Some(ResponseEventType::TextDelta) => self.add_text(&event, deltas),
            Some(ResponseEventType::ArgumentsDelta) => self.add_arguments(&event, deltas),
            Some(ResponseEventType::ReasoningDelta) => deltas.push(Delta::Reasoning(&event.delta)),
            Some(ResponseEventType::ItemAdded) => self.open_item(&event, deltas)?,
            Some(ResponseEventType::ItemDone) => self.close_item(&event, deltas)?,
            Some(ResponseEventType::Error) => return Err(DecodeError::Reported(data.to_owned())),
            None if event.error.is_some() => return Err(DecodeError::Reported(data.to_owned())),
            Some(ResponseEventType::Other) | None => {}
        }
        Ok(StreamStatus::Open)
    }

    fn usage(&self) -> Usage {
        self.usage
    }

    fn finish(&mut self) -> Result<Decoded, DecodeError> {
        self.decoded.take().ok_or(DecodeError::Unfinished)
    }
}

impl ResponsesDecoder {
    fn add_text(&mut self, event: &ResponseEvent<'_>, deltas: Deltas<'_>) {
        if self.in_commentary {
            return;
        }
        let block = (event.output_index.0, event.content_index.or_zero());
        if self.block.replace(block).is_some_and(|last| last != block) {
            deltas.push(Delta::NewText);
        }
        deltas.push(Delta::Text(&event.delta));
        self.text.push_str(&event.delta);
    }

    fn add_arguments(&mut self, event: &ResponseEvent<'_>, deltas: Deltas<'_>) {
        let Some(index) = self.call_of(event) else {
            self.has_stray_arguments |= !event.delta.is_empty();
            return;
        };
        self.calls[index].push(Text((*event.delta).into()));
        deltas.push(Delta::Arguments { index, text: self.calls[index].take_delta() });
    }

    /// The position in `calls` of the call that `event` is about.
    fn call_of(&self, event: &ResponseEvent<'_>) -> Option<usize> {
        match event.output_index.0 {
            Some(index) => self.positions.get(&index).copied(),
            None => self.calls.len().checked_sub(1),
        }
    }

    fn open_item(&mut self, event: &ResponseEvent<'_>, deltas: Deltas<'_>) -> Parsed<()> {
        let Some(item) = event.item.map(DecodedItem::read).transpose()? else { return Ok(()) };
        self.in_commentary = item.is_commentary();
        if let Some(call) = item.call {
            let index = self.calls.len();
            self.calls.push(ArgumentsBuilder::default());
            self.positions.extend(event.output_index.0.map(|at| (at, index)));
            deltas.push(Delta::ToolCall { index, name: tool_name(&call.name) });
        }
        Ok(())
    }

    fn close_item(&mut self, event: &ResponseEvent<'_>, deltas: Deltas<'_>) -> Parsed<()> {
        let Some(item) = event.item.map(DecodedItem::read).transpose()? else { return Ok(()) };
        if item.r#type == ItemType::Message {
            self.text.clear();
        }
        // Arguments may come whole, without deltas.
        if let (Some(call), Some(index)) = (&item.call, self.call_of(event))
            && self.calls[index].is_empty()
        {
            deltas.push(Delta::Arguments { index, text: &call.arguments });
        }
        self.done.push(item.into_owned());
        Ok(())
    }

    /// Reads the response object. In a stream, the type of the last event gives its status too.
    fn conclude(&mut self, json: &str, event_status: Option<&str>) -> Result<(), DecodeError> {
        let response: ResponseObject<'_> = parse::object(json)?;
        if let Some(usage) = response.usage.0 {
            self.usage = (*usage).into();
        }
        let status = Some(&*response.status).filter(|status| !status.is_empty()).or(event_status);
        if response.error.is_some() || status == Some("failed") {
            return Err(DecodeError::Reported(json.to_owned()));
        }
        if response.output.is_none() && event_status.is_none() {
            return Err("it holds no `output`".into());
        }
        let finish = match (status, &*response.incomplete_details.0.reason) {
            (Some("completed"), _) | (None, "") => Finish::Stop,
            (Some("incomplete") | None, "max_output_tokens") => Finish::Length,
            (Some("incomplete"), "content_filter") => Finish::Refused("content_filter".to_owned()),
            (None, reason) => Finish::Unknown(reason.to_owned()),
            (Some(status), "") => {
                common_finish(status).unwrap_or_else(|| Finish::Unknown(status.to_owned()))
            }
            (Some(status), reason) => Finish::Unknown(format!("{status}: {reason}")),
        };
        // An item that was cut off is only in the last event, and some servers leave that empty.
        let output = response.output.unwrap_or_default();
        let mut items = if output.len() > self.done.len() {
            output.into_iter().map(DecodedItem::read).collect::<Parsed<_>>()?
        } else {
            self.take_streamed_items()
        };
        let are_calls_whole = self.restore_arguments(&mut items);
        let decoded = self.decoded.insert(assemble(items, finish));
        decoded.has_doubtful_call |= !are_calls_whole;
        decoded.response.model = response.model.into_option();
        Ok(())
    }

    /// Gives a call that ended without arguments those of its deltas, as gateways leave that to the
    /// client. `false` if a call that began is missing, or may have lost its arguments.
    fn restore_arguments(&self, items: &mut [DecodedItem<'_>]) -> bool {
        let mut streamed = self.calls.iter();
        for item in items {
            let Some(call) = &mut item.call else { continue };
            let deltas = streamed.next().filter(|it| !it.is_empty() && !it.is_placeholder());
            if !matches!(call.arguments.trim(), "" | "{}") {
                continue;
            }
            match deltas.map(ArgumentsBuilder::reading) {
                _ if self.has_stray_arguments => return false,
                Some(Some(arguments)) => (call.arguments, item.json) = (arguments.to_owned(), None),
                Some(None) => return false,
                None => {}
            }
        }
        streamed.next().is_none()
    }

    fn take_streamed_items(&mut self) -> Vec<DecodedItem<'static>> {
        let mut items = take(&mut self.done);
        if !self.text.is_empty() {
            let texts = vec![take(&mut self.text)];
            items.push(DecodedItem { r#type: ItemType::Message, texts, ..DecodedItem::default() });
        }
        items
    }
}
