//! Values that come with a quote, and the check of that quote against the conversation.
//!
//! For the source `TOTAL:  1,234.00 EUR` and the answer `{"quote": "234.00 eur", "value": 234}`:
//!
//! 1. `leaves` lists what the quote has to state, which is the number 234.
//! 2. `folded` takes the differences of case and form out of both texts.
//! 3. `corpus` looks the quote up in a `gram_index` of the sources, and keeps the places where
//!    `matching` finds the quote on word boundaries.
//! 4. `sources` tries them in turn. `support` reads each with the text around it, through `figures`
//!    and `dates`. Here the quote has only a part of the number 1,234.00, so it is refused.

mod characters;
mod conversation;
mod corpus;
mod dates;
mod figures;
mod folded;
mod gram_index;
mod leaves;
mod matching;
mod placed;
mod sources;
mod support;

use std::fmt::Debug;
use std::ops::{Deref, Range};

use serde::{Deserialize, Serialize};

pub use self::conversation::{Conversation, NoConversation, Quotable};
use self::leaves::{Leaf, QuotedValue};
pub use self::placed::PlacedQuote;
use self::sources::QuoteCheck;
pub use self::sources::{Prepared, QuotePlace};
pub(super) use self::sources::{Quotes, Sources};
use super::Values;
use super::values::Position;
use super::wording::Quoted;
use crate::schema::Form;

/// A value with a verbatim quote that backs it.
///
/// The model writes `{"quote": …, "value": …}`. dpt looks for the quote in the text that the user
/// or a tool supplied, and checks that it states the value. A quote that is not there, or that lacks
/// its string or number, is a problem like any other, and is re-asked.
///
/// ```
/// use dpt::Cited;
///
/// let reply = r#"{"quote": "Total: 1.234,00 EUR", "value": 1234}"#;
/// let total = dpt::parse::<Cited<f64>>(reply)?;
/// assert_eq!(*total, 1234.0);
/// assert!(!total.verified); // `parse` has no conversation to look in.
/// assert!(dpt::parse::<Cited<f64>>(&reply.replace("1234", "1284")).is_err());
/// # Ok::<(), dpt::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cited<T> {
    /// The quote as the model wrote it.
    pub quote: String,
    /// What the quote backs.
    pub value: T,
    /// Whether the quote is in a source, and states every string, number and date in the value. It
    /// is `false` when that is unclear, as with `03/04/2024`, when the quote may be from something
    /// that dpt cannot read, such as an image, and when there is no conversation.
    #[serde(default)]
    pub verified: bool,
    /// The text that the quote was found in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// The bytes of that text that the quote matches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span: Option<Range<usize>>,
    /// The page on which the quote starts, from 1, if its source is a PDF.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
}

impl<T> Cited<T> {
    /// A value with its quote, for an example. The quote has to be in that example's prompt.
    pub fn new(value: T, quote: impl Into<String>) -> Self {
        Self { quote: quote.into(), value, verified: false, source: None, span: None, page: None }
    }
}

/// Which text of a conversation a [`Cited`] value quotes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// The index of the message, as in `Reply::messages`.
    pub message: usize,
    /// The index of the part in that message.
    pub part: usize,
}

impl Source {
    #[doc(hidden)]
    pub fn new(message: usize, part: usize) -> Self {
        Self { message, part }
    }

    /// That text, given the conversation.
    pub fn text<M: Quotable>(self, messages: &[M]) -> Option<&str> {
        messages.get(self.message)?.text_of(self.part)
    }
}

impl<T> Deref for Cited<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl Values<'_> {
    /// The page on which a quote starts.
    pub(crate) fn page_of(&self, place: &QuotePlace) -> Option<u32> {
        self.sources.messages.page_at(place.source, place.span.start)
    }

    /// Gives the quotes of a merged answer the places at which its parts found them.
    pub(super) fn place_known_quotes(&mut self) {
        self.quotes.found = placed::known_places(self.cells, self.sources.messages);
    }

    /// Starts a `Cited`, and takes its quote. Its value follows, and then [`Self::check_quote`].
    pub(crate) fn quote(&mut self) -> (Position, Option<String>) {
        self.quotes.open += 1;
        (self.position(), self.string())
    }

    /// Notes the value that a type parsed from the text `at`, however the model spelt it. Numbers,
    /// dates and times print in their standard forms, and are told apart by those.
    pub(crate) fn note_parsed(&mut self, at: Position, value: &dyn Debug) {
        if self.quotes.open > 0 {
            let leaf = Leaf::parsed(&format!("{value:?}"));
            self.quotes.parsed.extend(leaf.map(|leaf| (at.0 as usize, leaf)));
        }
    }

    /// Ends a `Cited`: checks its quote against the sources and the value, and gives its place.
    pub(crate) fn check_quote(
        &mut self,
        (position, quote): (Position, Option<String>),
        form: Form,
    ) -> Option<(String, Option<QuotePlace>)> {
        self.quotes.open -= 1;
        let (at, quote) = (position.0 as usize, quote?);
        // It has its place already if it is built again, or was found in a part of a document.
        if let Some(place) = self.quotes.found.get(&at) {
            return Some((quote, Some(place.clone())));
        }
        let value = QuotedValue::of(self.cells, at + 1, form, &self.quotes.parsed);
        let shown = Quoted(&quote);
        let why = match self.sources.check((self.cells, at), &quote, &value, &mut self.quotes) {
            QuoteCheck::Found(place) => {
                self.quotes.found.insert(at, place.clone());
                return Some((quote, Some(place)));
            }
            QuoteCheck::Unverifiable => return Some((quote, None)),
            QuoteCheck::Blank => {
                "the quote is empty; copy the words that back the value".to_owned()
            }
            QuoteCheck::NotFound => {
                format!("{shown} is not in the source text; copy it word for word")
            }
            QuoteCheck::CutsNumber => {
                format!(
                    "{shown} has only a part of a number; copy all of it, with its sign and scale"
                )
            }
            QuoteCheck::Unsupported => format!("the value does not occur in its quote, {shown}"),
        };
        self.reject(position, &why);
        None
    }
}
