//! Which field or variant a name means.

use std::sync::OnceLock;

use super::shape::{Field, Variant};

/// A wire name with its aliases.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    pub name: &'a str,
    pub aliases: &'a [String],
}

impl<'a> Names<'a> {
    pub fn only(name: &'a str) -> Self {
        Self { name, aliases: &[] }
    }

    pub fn all(self) -> impl Iterator<Item = &'a str> {
        std::iter::once(self.name).chain(self.aliases.iter().map(String::as_str))
    }

    pub fn has(self, found: &str) -> bool {
        self.name == found || self.aliases.iter().any(|alias| alias == found)
    }

    /// How `found` matches these names, which are at `index`.
    pub fn matches(self, found: &str, index: usize) -> Option<Match> {
        if self.has(found) {
            return Some(Match::Exact(index));
        }
        self.has_restyled(found).then_some(Match::Restyled(index))
    }

    pub fn has_restyled(self, found: &str) -> bool {
        self.all().any(|name| same_but_for_style(name, found))
    }
}

impl<'a> From<&'a Field> for Names<'a> {
    fn from(field: &'a Field) -> Self {
        Self { name: &field.name, aliases: &field.aliases }
    }
}

impl<'a> From<&'a Variant> for Names<'a> {
    fn from(variant: &'a Variant) -> Self {
        Self { name: &variant.name, aliases: &variant.aliases }
    }
}

/// How a name was matched, with the index of what it matched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Match {
    Exact(usize),
    /// In another case or with other separators, and like no other name.
    Restyled(usize),
}

impl Match {
    pub fn index(self) -> usize {
        let (Self::Exact(index) | Self::Restyled(index)) = self;
        index
    }
}

/// Numbered names, sorted so that finding one takes a binary search.
#[derive(Debug, Default)]
pub(crate) struct NameIndex {
    exact: SortedNames,
    /// The same by their [`letters`]. Most answers never need it.
    by_letters: OnceLock<SortedNames>,
}

impl NameIndex {
    pub fn new<'a>(names: impl Iterator<Item = (usize, Names<'a>)>) -> Self {
        let all =
            names.flat_map(|(index, names)| names.all().map(move |name| (name.into(), index)));
        Self { exact: SortedNames::new(all.collect()), by_letters: OnceLock::new() }
    }

    /// The first number of exactly this name.
    pub fn exact(&self, found: &str) -> Option<usize> {
        self.exact.get(found).next()
    }

    /// The numbers of all names that are `found` in some style, in order.
    pub fn alike(&self, found: &str) -> impl Iterator<Item = usize> + use<'_> {
        let is_plausible =
            self.exact.0.last().is_some_and(|(longest, _)| is_of_like_size(longest, found));
        let alike = is_plausible.then(|| {
            let by_letters = self.by_letters.get_or_init(|| {
                let names = self.exact.0.iter();
                SortedNames::new(names.map(|(name, at)| (letters(name).collect(), *at)).collect())
            });
            by_letters.get(letters(found).collect::<String>())
        });
        alike.into_iter().flatten()
    }

    /// The name that is exactly `found`, or else the only one that is so in another style.
    pub fn find(&self, found: &str) -> Option<Match> {
        self.exact(found).map(Match::Exact).or_else(|| {
            let mut alike = self.alike(found);
            alike.next().filter(|_| alike.next().is_none()).map(Match::Restyled)
        })
    }
}

/// Sorted by length first, so that most comparisons read no text.
#[derive(Debug, Default)]
struct SortedNames(Vec<(String, usize)>);

impl SortedNames {
    fn new(mut names: Vec<(String, usize)>) -> Self {
        names.sort_unstable_by(|a, b| (a.0.len(), a).cmp(&(b.0.len(), b)));
        names.dedup();
        Self(names)
    }

    /// The numbers of this name, in order.
    fn get<W: AsRef<str>>(&self, wanted: W) -> impl Iterator<Item = usize> + use<'_, W> {
        let order = (wanted.as_ref().len(), wanted.as_ref());
        let rest = &self.0[self.0.partition_point(|(name, _)| (name.len(), &**name) < order)..];
        rest.iter().take_while(move |(name, _)| name == wanted.as_ref()).map(|&(_, index)| index)
    }
}

/// Whether two names differ only in letter case and in the separators between their words.
pub(crate) fn same_but_for_style(name: &str, found: &str) -> bool {
    let differ = |(ours, theirs): (u8, u8)| !ours.eq_ignore_ascii_case(&theirs);
    let are_letters =
        |(ours, theirs): &(u8, u8)| ours.is_ascii_alphabetic() && theirs.is_ascii_alphabetic();
    // Most names differ within their first word.
    !name.bytes().zip(found.bytes()).take_while(are_letters).any(differ)
        && is_of_like_size(name, found)
        && letters(name).eq(letters(found))
}

/// Keeps the cost of a comparison independent of the reply.
fn is_of_like_size(name: &str, found: &str) -> bool {
    found.len() <= 2 * name.len() + 16
}

/// A name in lower case and without separators: `Unit_Price` gives `unitprice`.
///
/// A dash at either end, or a separator between digits, carries meaning: `A-`, `-1`, `1-2`.
pub(crate) fn letters(name: &str) -> impl Iterator<Item = char> {
    let name = name.trim();
    let is_digit = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_digit);
    name.char_indices().filter_map(move |(at, letter)| {
        let (before, after) = (name.as_bytes()[..at].last(), name.as_bytes().get(at + 1));
        match letter {
            // Some models escape underscores, as in Markdown.
            '\\' if after == Some(&b'_') => None,
            '_' | '-' | ' ' => {
                let is_sign = letter == '-' && (before.is_none() || after.is_none());
                (is_sign || is_digit(before) && is_digit(after)).then_some('-')
            }
            _ if letter.is_ascii() => Some(letter.to_ascii_lowercase()),
            _ => letter.to_lowercase().next(),
        }
    })
}
