//! Checks the quotes of one answer against the sources, and gives each its occurrence.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::corpus::{Corpus, spellings};
use super::figures::TextKind;
use super::leaves::{Leaf, QuotedValue};
use super::support::{Passage, Support};
use super::{Conversation, Source};
use crate::decode::tape::Cell;

/// How many occurrences are tried for a quote that occurs often, but not as its value demands.
const MAX_TRIES: usize = 4096;

/// Where a quote was found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct QuotePlace {
    pub source: Source,
    pub span: Range<usize>,
    /// Whether it certainly states its value there.
    pub verified: bool,
}

/// What came of looking for a quote and its value.
pub(super) enum QuoteCheck {
    Found(QuotePlace),
    /// It may be from something that dpt cannot read.
    Unverifiable,
    Blank,
    NotFound,
    /// It occurs only with a part of a number.
    CutsNumber,
    /// The value does not occur in the quote.
    Unsupported,
}

/// A field of a list's items: the hash of its path, without the indexes of lists.
///
/// Equal quotes in one column get different occurrences. The `name` and the `price` of one item are
/// in two columns, so they may share theirs.
type Column = u64;

/// For each column and quote, the index of the first occurrence that no item has had.
type NextOccurrences = HashMap<(Column, String), usize>;

/// The conversation, prepared for searching when the first quote is met.
pub(in crate::decode) struct Sources<'a> {
    pub(super) messages: &'a dyn Conversation,
    prepared: &'a Prepared,
    /// Whether the value is the next item of a stream, and not a whole answer.
    pub is_streamed_item: bool,
}

/// Keeps one conversation prepared, for as many decodes as search it.
#[derive(Default)]
pub struct Prepared {
    corpus: RefCell<Option<Corpus>>,
    /// Each quote's next unused occurrence, carried from one streamed item to the next.
    next: RefCell<NextOccurrences>,
}

/// What is known of the quotes of one tape. Positions are those of the tape.
#[derive(Default)]
pub(in crate::decode) struct Quotes {
    /// Where each quote that has been checked was found.
    pub found: HashMap<usize, QuotePlace>,
    /// How many `Cited` values are being built.
    pub(super) open: usize,
    /// The values inside those that their types have parsed.
    pub(super) parsed: HashMap<usize, Leaf>,
    /// The column of every quote, or `None` outside any list. It is filled at the first quote.
    columns: HashMap<usize, Option<Column>>,
    next: NextOccurrences,
}

impl<'a> Sources<'a> {
    pub fn new(messages: &'a dyn Conversation, prepared: &'a Prepared) -> Self {
        Self { messages, prepared, is_streamed_item: false }
    }

    /// Takes the quotes of a value that was kept. A stream's next items get later occurrences.
    pub fn keep(&self, quotes: Quotes) {
        if self.is_streamed_item {
            self.prepared.next.borrow_mut().extend(quotes.next);
        }
    }

    /// Checks the quote at position `at`.
    pub(super) fn check(
        &self,
        (cells, at): (&[Cell<'_>], usize),
        quote: &str,
        value: &QuotedValue,
        quotes: &mut Quotes,
    ) -> QuoteCheck {
        let spellings = spellings(quote);
        if spellings[0].is_empty() {
            return if value.is_absent { QuoteCheck::Unverifiable } else { QuoteCheck::Blank };
        }
        let mut corpus = self.prepared.corpus.borrow_mut();
        let corpus = corpus.get_or_insert_with(|| Corpus::new(self.messages));
        if quotes.columns.is_empty() {
            find_columns(cells, 0, (0, self.is_streamed_item), &mut quotes.columns);
        }
        corpus.search(quote, &spellings, self.messages);

        // Quotes that differ only in white space, as at the end of a line, share their occurrences.
        let words = || Vec::from_iter(quote.split_whitespace()).join(" ");
        let key = quotes.columns.get(&at).copied().flatten().map(|it| (it, words()));
        let next = key.as_ref().map(|key| {
            let streamed = self.prepared.next.borrow().get(key).copied();
            quotes.next.get(key).copied().or(streamed).unwrap_or(0)
        });
        let failure = match self.choose(corpus, quote, value, next) {
            Ok((index, place)) => {
                quotes.next.extend(key.map(|key| (key, (index + 1).max(next.unwrap_or(0)))));
                return QuoteCheck::Found(place);
            }
            Err(failure) => failure,
        };
        let lacks_value = |quote: &String| {
            Passage::new(quote, 0..quote.len(), TextKind::Quote).support(value) == Support::Lacking
        };
        if spellings.iter().all(lacks_value) {
            QuoteCheck::Unsupported
        } else if self.messages.has_attachments() || corpus.texts.is_empty() {
            QuoteCheck::Unverifiable
        } else {
            failure
        }
    }

    /// The occurrence that a value gets, with its index. An item of a list gets the first that may
    /// state it, from `next` on, and shares one if none is left. Any other value gets the first
    /// that certainly states it, if there is one.
    fn choose(
        &self,
        corpus: &Corpus,
        quote: &str,
        value: &QuotedValue,
        next: Option<usize>,
    ) -> Result<(usize, QuotePlace), QuoteCheck> {
        let occurrences = corpus.occurrences(quote);
        let first = next.unwrap_or(0);
        let mut chosen = Err(QuoteCheck::NotFound);
        for index in (first..occurrences.len()).take(MAX_TRIES).chain((0..first).take(MAX_TRIES)) {
            let (text, span) = (&corpus.texts[occurrences[index].text], &occurrences[index].span);
            let passage = Passage::new(&text.folded.text, span.clone(), TextKind::Source);
            let support = if passage.cuts_number() { None } else { Some(passage.support(value)) };
            let verified = support == Some(Support::Stated);
            chosen = match support {
                _ if chosen.is_ok() && !verified => continue,
                None => Err(QuoteCheck::CutsNumber),
                Some(Support::Lacking) => Err(QuoteCheck::Unsupported),
                Some(_) => {
                    let original = self.messages.text(text.source).unwrap_or_default();
                    let span = text.folded.unfold(span.clone(), original);
                    Ok((index, QuotePlace { source: text.source, span, verified }))
                }
            };
            if verified || chosen.is_ok() && next.is_some() {
                break;
            }
        }
        chosen
    }
}

/// Notes the column of each quote in the value that starts `at`, and gives the position after it.
fn find_columns(
    cells: &[Cell<'_>],
    at: usize,
    (path, is_in_list): (Column, bool),
    columns: &mut HashMap<usize, Option<Column>>,
) -> usize {
    let Some(&cell) = cells.get(at) else { return at };
    if matches!(cell, Cell::Cited) {
        columns.insert(at + 1, is_in_list.then_some(path));
    }
    let step = |part: usize| BuildHasherDefault::<DefaultHasher>::default().hash_one((path, part));
    (0..cell.parts()).fold(at + 1, |at, part| {
        let inner = match cell {
            Cell::List(_) | Cell::Map(_) => (step(0), true),
            _ => (step(part), is_in_list),
        };
        find_columns(cells, at, inner, columns)
    })
}
