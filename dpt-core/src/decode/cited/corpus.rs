//! Finds where quotes occur in what the user and the tools supplied.

use std::collections::HashMap;
use std::ops::Range;

use super::folded::Folded;
use super::gram_index::GramIndex;
use super::matching::{match_at, splits_word};
use super::{Conversation, Source};

/// How many occurrences of one spelling of a quote are kept.
const MAX_OCCURRENCES: usize = 65_536;

/// The sources, folded, and the places of the quotes that have been looked for.
pub(super) struct Corpus {
    pub texts: Vec<SourceText>,
    /// The search keys of the texts, one after another.
    keys: GramIndex,
    occurrences: HashMap<String, Vec<Occurrence>>,
}

pub(super) struct SourceText {
    pub source: Source,
    pub folded: Folded,
    key: Folded,
    /// Where its key starts in [`Corpus::keys`].
    key_start: usize,
}

/// A place where a quote stands, and splits no word.
pub(super) struct Occurrence {
    /// The index of the text, and the bytes of its folded form.
    pub text: usize,
    pub span: Range<usize>,
    /// Whether only white space differs.
    is_verbatim: bool,
}

impl Corpus {
    pub fn new(messages: &dyn Conversation) -> Self {
        let (mut texts, mut keys) = (Vec::new(), Vec::new());
        for source in messages.sources() {
            let Some(text) = messages.text(source) else { continue };
            let folded = Folded::of_source(text);
            let (key, key_start) = (Folded::search_key(&folded.text), keys.len());
            keys.extend_from_slice(key.text.as_bytes());
            texts.push(SourceText { source, folded, key, key_start });
        }
        Self { texts, keys: GramIndex::new(keys), occurrences: HashMap::new() }
    }

    /// Where a quote that has been searched for stands. The verbatim places come first, so that
    /// `May` is not placed at an earlier `may`. Within each kind they are in the order of the sources.
    pub fn occurrences(&self, quote: &str) -> &[Occurrence] {
        self.occurrences.get(quote).map_or(&[], Vec::as_slice)
    }

    /// Looks for a quote, by its [`spellings`], unless that has been done.
    pub fn search(&mut self, quote: &str, spellings: &[String], messages: &dyn Conversation) {
        if self.occurrences.contains_key(quote) {
            return;
        }
        let mut found = Vec::new();
        for needle in spellings {
            let key = Folded::search_key(needle).text;
            if !key.is_empty() {
                let candidates = self.keys.find(key.as_bytes()).map(|at| at..at + key.len());
                let matches = candidates.filter_map(|at| self.confirm(at, needle, quote, messages));
                found.extend(matches.take(MAX_OCCURRENCES));
            }
        }
        found.sort_unstable_by_key(|it| (!it.is_verbatim, it.text, it.span.start, it.span.end));
        self.occurrences.insert(quote.to_owned(), found);
    }

    /// The occurrence of `needle`, a spelling of `quote`, if it stands where its key does in `keys`.
    fn confirm(
        &self,
        in_keys: Range<usize>,
        needle: &str,
        quote: &str,
        messages: &dyn Conversation,
    ) -> Option<Occurrence> {
        let text = self.texts.partition_point(|text| text.key_start <= in_keys.start) - 1;
        let SourceText { source, folded, key, key_start } = &self.texts[text];
        let in_key = in_keys.start - key_start..in_keys.end - key_start;
        // It may run on into the key of the next text.
        key.text.get(in_key.clone())?;
        let start = key.unfold(in_key, &folded.text).start;
        if splits_word(&folded.text, start) {
            return None;
        }
        let end = match_at(&folded.text, start, needle)?;
        if splits_word(&folded.text, end) {
            return None;
        }
        let original = messages.text(*source)?;
        let written = &original[folded.unfold(start..end, original)];
        let is_verbatim = written.split_whitespace().eq(quote.split_whitespace());
        Some(Occurrence { text, span: start..end, is_verbatim })
    }
}

/// A quote, folded. One with backslashes may have been copied from JSON with its escapes.
pub(super) fn spellings(quote: &str) -> Vec<String> {
    let mut spellings = vec![Folded::of(quote).text];
    spellings.extend(quote.contains('\\').then(|| Folded::of_escaped(quote).text));
    spellings.dedup();
    spellings
}
