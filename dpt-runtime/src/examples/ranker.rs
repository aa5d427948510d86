//! Ranks texts by how alike they are to a prompt: BM25 over runs of three characters.
//!
//! `Top up` has the terms `" to"`, `"top"`, `"op "`, `" up"` and `"up "`. So `topped` and a misspelt
//! word still match in part, in any language, with no stemmer or dictionary.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rank_bm25::{Builder, Index, Params};
use unicode_segmentation::UnicodeSegmentation;

/// A longer prompt is ranked by its rarest terms, which tell the most and take the least time.
const MAX_QUERY_TERMS: usize = 64;

pub(super) struct Ranker {
    /// `None` if no text has a word.
    index: Option<Index>,
    texts: usize,
}

impl Ranker {
    pub fn new<'a>(texts: impl ExactSizeIterator<Item = &'a str>) -> Self {
        Self { texts: texts.len(), index: index(texts).ok() }
    }

    /// The position of every text, the nearest first. Equals keep their order.
    pub fn rank(&self, prompt: &str) -> impl Iterator<Item = usize> + use<> {
        let mut scores = self.index.as_ref().map(|index| scores(index, prompt)).unwrap_or_default();
        scores.resize(self.texts, 0.0);
        // No score is negative, so their bits are in the same order as they are.
        let keys = scores.into_iter().map(f64::to_bits).zip((0..self.texts).map(Reverse));
        let mut heap: BinaryHeap<_> = keys.collect();
        std::iter::from_fn(move || heap.pop().map(|(_, Reverse(position))| position))
    }
}

fn index<'a>(texts: impl ExactSizeIterator<Item = &'a str>) -> Result<Index, rank_bm25::Error> {
    let (mut builder, count) = (Builder::new(Params::okapi()), texts.len());
    for text in texts {
        let mut pushed = Ok(());
        for_each_term(text, |term| pushed = pushed.and_then(|()| builder.push_token(term)));
        pushed.and_then(|()| builder.end_document())?;
    }
    // Okapi gives no weight to a term that half of the texts have, which among two is every term.
    // Padding the index with empty texts keeps every term below half.
    (0..=count).try_for_each(|_| builder.end_document())?;
    builder.build()
}

fn scores(index: &Index, prompt: &str) -> Vec<f64> {
    let mut terms = Vec::new();
    for_each_term(prompt, |term| terms.extend(index.term_id(term)));
    terms.sort_unstable();
    terms.dedup();
    terms.sort_by(|&a, &b| index.term_idf(b).total_cmp(&index.term_idf(a)));

    let mut scores = vec![0.0; index.corpus_size()];
    for term in terms.into_iter().take(MAX_QUERY_TERMS) {
        index.add_term(Some(term), &mut scores);
    }
    scores
}

fn for_each_term(text: &str, mut visit: impl FnMut(&str)) {
    let text = text.to_lowercase();
    let (mut padded, mut previous) = (String::new(), None);
    for (start, word) in text.unicode_word_indices() {
        padded.clear();
        padded.extend([" ", word, " "]);
        let bounds = || padded.char_indices().map(|(at, _)| at).chain([padded.len()]);
        bounds().zip(bounds().skip(3)).for_each(|(from, to)| visit(&padded[from..to]));

        // In Chinese, Japanese and Thai each character counts as a word, so pairs stand for real words.
        let end = start + word.len();
        if let Some(before) = previous.replace(start..end).filter(|before| before.end == start) {
            visit(&text[before.start..end]);
        }
    }
}
