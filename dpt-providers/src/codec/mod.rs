//! Translates requests and responses to and from the wire protocols.
//!
//! A codec does no I/O: it says what the server said, and passes over what it does not know. Each
//! wire's folder has the same files:
//!
//! | File | Holds |
//! |---|---|
//! | `request.rs` | the request's serde types, with the field names of the vendor's reference |
//! | `encode.rs` | fills them from a `PreparedRequest`, whose settings and history fit the model |
//! | `response.rs` | the serde types of responses and events, which borrow from the body |
//! | `decode.rs` | folds those into a [`Response`](crate::model::Response), and passes on its deltas |
//!
//! For example, Anthropic answers `"content":[{"type":"thinking","thinking":"Hm.","signature":"c2ln"},
//! {"type":"text","text":"Oslo"}]`. Each block is held as a `&RawValue`, and then read as a
//! `ContentBlock`. They become the parts `Reasoning("Hm.")` and `Text("Oslo")`. No part holds the
//! signature, so the blocks are also stored as the message's *replay*, which the next request to
//! that model sends in place of the parts.

mod anthropic;
mod arguments;
mod body;
mod chat;
mod converse;
mod counts;
mod decoder;
mod encoder;
mod finish;
mod gemini;
mod history;
mod media;
mod merge;
pub(crate) mod object;
pub(crate) mod ollama;
mod openai;
mod parse;
mod prefix;
mod prepared;
pub(crate) mod quirks;
mod rejection;
mod responses;
mod settings;
mod wire;
mod wire_decoder;

pub use decoder::Decoder;
pub use rejection::interpret;
pub use wire::{Codec, Wire};
pub use wire_decoder::DecodeError;
pub(crate) use wire_decoder::StreamStatus;
