//! Finds a text in a long one without reading all of that, by the rarest of its four-byte runs.
//!
//! In `abcdabce`, the run (or *gram*) `abcd` is at 0, `bcda` at 1, and so on. For `dabce`, the grams
//! `dabc` and `abce` are looked up, and only the places of the rarer are compared with the needle.

use memchr::memmem::Finder;

const GRAM: usize = 4;

/// A text, and the places of its grams.
pub(super) struct GramIndex {
    text: Vec<u8>,
    /// Grouped by the bucket of their gram, and in order within each. Empty past 4 GiB.
    places: Vec<u32>,
    /// Where each bucket starts in `places`, and where the last ends.
    starts: Vec<u32>,
}

impl GramIndex {
    pub fn new(text: Vec<u8>) -> Self {
        const MAX_BUCKETS: usize = 1 << 18;
        let indexed = if u32::try_from(text.len()).is_ok() { text.as_slice() } else { &[] };
        let buckets = (indexed.len() / 4).clamp(1, MAX_BUCKETS);
        // A counting sort. Filling each bucket from its end leaves its start behind.
        let mut starts = vec![0; buckets + 1];
        for gram in indexed.windows(GRAM) {
            starts[bucket(gram, buckets)] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut places = vec![0; total as usize];
        for (place, gram) in indexed.windows(GRAM).enumerate().rev() {
            let start = &mut starts[bucket(gram, buckets)];
            *start -= 1;
            places[*start as usize] = place as u32;
        }
        Self { text, places, starts }
    }

    /// Every offset at which `needle` stands, in order. They may overlap.
    pub fn find<'a>(&'a self, needle: &'a [u8]) -> Box<dyn Iterator<Item = usize> + 'a> {
        let grams = needle.windows(GRAM).map(|gram| self.places_like(gram)).enumerate();
        match grams.min_by_key(|(_, places)| places.len()).filter(|_| !self.places.is_empty()) {
            Some((offset, places)) => Box::new(places.iter().filter_map(move |&place| {
                let start = (place as usize).checked_sub(offset)?;
                self.text[start..].starts_with(needle).then_some(start)
            })),
            // A needle that is shorter than a gram has to be scanned for.
            None => {
                let finder = Finder::new(needle);
                let first = finder.find(&self.text);
                Box::new(std::iter::successors(first, move |last| {
                    Some(last + 1 + finder.find(self.text.get(last + 1..)?)?)
                }))
            }
        }
    }

    /// The places of `gram`, and of the other grams in its bucket.
    fn places_like(&self, gram: &[u8]) -> &[u32] {
        let bucket = bucket(gram, self.starts.len() - 1);
        &self.places[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}

/// Fibonacci hashing, scaled to the number of buckets.
fn bucket(gram: &[u8], buckets: usize) -> usize {
    let gram = gram.first_chunk().map_or(0, |bytes| u32::from_le_bytes(*bytes));
    ((u64::from(gram.wrapping_mul(0x9E37_79B1)) * buckets as u64) >> 32) as usize
}

#[cfg(test)]
mod tests {
    use super::GramIndex;

    #[test]
    fn it_finds_what_a_comparison_at_every_offset_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut letters = |lengths| -> Vec<u8> {
            let length = random.usize(lengths);
            std::iter::repeat_with(|| random.u8(b'a'..=b'c')).take(length).collect()
        };
        for _ in 0..300 {
            let text = letters(0..200);
            let index = GramIndex::new(text.clone());
            for _ in 0..20 {
                let needle = letters(1..8);
                let expected = (0..text.len()).filter(|&at| text[at..].starts_with(&needle));
                assert_eq!(Vec::from_iter(index.find(&needle)), Vec::from_iter(expected));
            }
        }
    }
}
