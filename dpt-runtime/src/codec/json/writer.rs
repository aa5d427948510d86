//! Writes a request body into one buffer.

use bytes::Bytes;
use serde::Serialize;

use super::strings;

/// A JSON document under construction. It places the commas.
pub(in crate::codec) struct Writer {
    buffer: Vec<u8>,
    /// Large pieces that are not copied, each with its place in the buffer.
    splices: Vec<(usize, Bytes)>,
}

impl Writer {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { buffer: Vec::with_capacity(capacity), splices: Vec::new() }
    }

    /// Appends JSON text as it is.
    #[inline]
    pub fn raw(&mut self, json: &str) -> &mut Self {
        self.buffer.extend_from_slice(json.as_bytes());
        self
    }

    /// Starts the next member of the open object or list with `json`.
    #[inline]
    pub fn next(&mut self, json: &str) -> &mut Self {
        if !matches!(self.buffer.last(), Some(b'{' | b'[')) {
            self.buffer.push(b',');
        }
        self.raw(json)
    }

    pub fn string(&mut self, text: &str) -> &mut Self {
        let (bytes, mut at) = (text.as_bytes(), 0);
        self.raw("\"");
        loop {
            let end = strings::plain_end(bytes, at);
            self.buffer.extend_from_slice(&bytes[at..end]);
            match bytes.get(end) {
                None => return self.raw("\""),
                Some(b'"') => self.raw(r#"\""#),
                Some(b'\\') => self.raw(r"\\"),
                Some(b'\n') => self.raw(r"\n"),
                Some(b'\r') => self.raw(r"\r"),
                Some(b'\t') => self.raw(r"\t"),
                Some(control) => self.raw(&format!(r"\u{control:04x}")),
            };
            at = end + 1;
        }
    }

    pub fn value(&mut self, value: &(impl Serialize + ?Sized)) -> &mut Self {
        // Strings, numbers and JSON values cannot fail to serialise into memory.
        let _ = serde_json::to_writer(&mut self.buffer, value);
        self
    }

    /// Writes a member, if there is a value. `key` comes with its quotes and colon.
    pub fn optional(&mut self, key: &str, value: Option<impl Serialize>) -> &mut Self {
        match value {
            Some(value) => self.next(key).value(&value),
            None => self,
        }
    }

    /// Adds bytes that need no escaping to the open string, without copying them.
    pub fn splice(&mut self, bytes: &Bytes) -> &mut Self {
        self.splices.push((self.buffer.len(), bytes.clone()));
        self
    }

    /// The document, in pieces.
    pub fn finish(self) -> Vec<Bytes> {
        let buffer = Bytes::from(self.buffer);
        if self.splices.is_empty() {
            return vec![buffer];
        }
        let mut pieces = Vec::with_capacity(2 * self.splices.len() + 1);
        let mut from = 0;
        for (at, bytes) in self.splices {
            pieces.extend([buffer.slice(from..at), bytes]);
            from = at;
        }
        pieces.push(buffer.slice(from..));
        pieces
    }

    /// The text of a document without splices.
    pub fn into_string(self) -> String {
        // Only `str`s were written.
        String::from_utf8(self.buffer).unwrap_or_default()
    }
}
