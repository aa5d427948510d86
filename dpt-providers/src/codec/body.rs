//! Serialises a request without scanning or copying its attachments.
//!
//! An attachment goes through serde as a string that ends in a NUL, which JSON never has unescaped.
//! The body is then sent in three pieces: the JSON before the NUL, the base64, and the rest.

use std::cell::RefCell;
use std::io::{self, Write};

use bytes::Bytes;
use serde::ser::Error;
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

/// The attachments of the request that is being serialised.
pub(super) struct Body {
    capacity: usize,
    /// The base64 of each, in the order of their NULs.
    attachments: RefCell<Vec<Bytes>>,
}

impl Body {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { capacity, attachments: RefCell::default() }
    }

    /// A string of `prefix` and then `data`, for the request that is given to [`Self::serialize`].
    pub fn base64<'a>(&'a self, prefix: String, data: &'a Bytes) -> Base64<'a> {
        Base64 { body: self, prefix, data }
    }

    /// The JSON of `request`, in pieces that are sent one after another.
    pub fn serialize(&self, request: &impl Serialize) -> serde_json::Result<Vec<Bytes>> {
        let mut json = Vec::with_capacity(self.capacity);
        request
            .serialize(&mut serde_json::Serializer::with_formatter(&mut json, BytesAsTheyAre))?;
        Ok(self.with_attachments(json.into()))
    }

    fn with_attachments(&self, json: Bytes) -> Vec<Bytes> {
        let attachments = self.attachments.take();
        let mut pieces = Vec::with_capacity(2 * attachments.len() + 1);
        let mut from = 0;
        for (data, at) in attachments.into_iter().zip(memchr::memchr_iter(0, &json)) {
            pieces.extend([json.slice(from..at), data]);
            from = at + 1;
        }
        pieces.push(if from == 0 { json } else { json.slice(from..) });
        pieces
    }
}

/// Compact JSON in which bytes, which only a [`Base64`] gives, are not made a list of numbers.
struct BytesAsTheyAre;

impl Formatter for BytesAsTheyAre {
    fn write_byte_array<W: Write + ?Sized>(
        &mut self,
        json: &mut W,
        bytes: &[u8],
    ) -> io::Result<()> {
        json.write_all(bytes)
    }
}

/// A JSON string that ends in an attachment's base64, which never needs escaping.
pub(super) struct Base64<'a> {
    body: &'a Body,
    prefix: String,
    data: &'a Bytes,
}

impl Serialize for Base64<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut string = serde_json::to_vec(&self.prefix).map_err(S::Error::custom)?;
        string.insert(string.len() - 1, 0);
        self.body.attachments.borrow_mut().push(self.data.clone());
        serializer.serialize_bytes(&string)
    }
}
