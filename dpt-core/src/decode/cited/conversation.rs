//! The texts that a quote may come from, without knowing what a message is.

use super::{PlacedQuote, Source};

/// A message, as far as [`Cited`](super::Cited) needs to know one.
pub trait Quotable {
    /// The text of the part at this index, if it has any.
    fn text_of(&self, part: usize) -> Option<&str>;

    /// How many parts the user or a tool supplied. What the model wrote is no source.
    fn supplied_parts(&self) -> usize;

    /// Whether the part is the user's own wording: neither a document nor a tool's result.
    fn is_prompt(&self, part: usize) -> bool;

    /// Whether a part was given as a document.
    fn has_documents(&self) -> bool;

    /// The page, from 1, that holds this byte of the part's text. Only a PDF has pages.
    fn page_at(&self, part: usize, byte: usize) -> Option<u32>;

    /// The quotes of an answer that was merged from the parts of a document.
    fn placed_quotes(&self) -> &[PlacedQuote];

    /// Whether the user supplied something that dpt cannot read, such as an image.
    fn has_attachments(&self) -> bool;
}

/// All the texts that the user and the tools supplied.
pub trait Conversation: Sync {
    /// Once there is a document, the prompts only set the task, and are no sources.
    fn sources(&self) -> Vec<Source>;

    fn page_at(&self, source: Source, byte: usize) -> Option<u32>;

    /// The places of the quotes in the last message, which is the answer that is being decoded.
    fn placed_quotes(&self) -> &[PlacedQuote];

    fn text(&self, source: Source) -> Option<&str>;

    fn has_attachments(&self) -> bool;
}

impl<M: Quotable + Sync> Conversation for Vec<M> {
    fn sources(&self) -> Vec<Source> {
        let has_documents = self.iter().any(M::has_documents);
        let parts = self.iter().enumerate().flat_map(|(message, turn)| {
            let is_source = move |part: &usize| !(has_documents && turn.is_prompt(*part));
            (0..turn.supplied_parts()).filter(is_source).map(move |part| Source { message, part })
        });
        parts.collect()
    }

    fn page_at(&self, source: Source, byte: usize) -> Option<u32> {
        self.get(source.message)?.page_at(source.part, byte)
    }

    fn placed_quotes(&self) -> &[PlacedQuote] {
        self.last().map_or(&[], M::placed_quotes)
    }

    fn text(&self, source: Source) -> Option<&str> {
        source.text(self)
    }

    fn has_attachments(&self) -> bool {
        self.iter().any(M::has_attachments)
    }
}

/// For text that is parsed outside an ask.
pub struct NoConversation;

impl Conversation for NoConversation {
    fn sources(&self) -> Vec<Source> {
        Vec::new()
    }

    fn page_at(&self, _: Source, _: usize) -> Option<u32> {
        None
    }

    fn placed_quotes(&self) -> &[PlacedQuote] {
        &[]
    }

    fn text(&self, _: Source) -> Option<&str> {
        None
    }

    fn has_attachments(&self) -> bool {
        false
    }
}
