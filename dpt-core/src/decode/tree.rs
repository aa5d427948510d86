//! JSON as it was written: a flat list of nodes that point into the text.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use super::number::same_number;
use super::read::{self, SyntaxRepairs};
use crate::schema::JsonType;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    Null,
    True,
    False,
    Number,
    /// A string that is exactly what stands between its one-byte quotes.
    Plain,
    /// A string whose content is in [`Arena::unescaped`].
    Escaped,
    /// Unquoted text that is no JSON, such as a JavaScript key, `NaN` or `85%`.
    Bare,
    Array,
    /// Keys and values alternate.
    Object,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    pub token: Token,
    pub syntax_repairs: SyntaxRepairs,
    pub start: u32,
    pub end: u32,
    /// For an array or an object, how many nodes it holds. For an escaped string, its number.
    pub link: u32,
}

/// What the reader has made of a text. A container is followed by all that it holds.
#[derive(Debug, Default)]
pub(super) struct Arena {
    pub nodes: Vec<Node>,
    pub unescaped: String,
    pub escaped: Vec<Range<u32>>,
}

/// A text with the values that were read from it.
pub(super) struct Tree<'a> {
    text: Cow<'a, str>,
    arena: Arena,
    /// By node, the JSON inside a string, read when first wanted.
    encoded: OnceCell<Vec<OnceCell<Option<Box<Tree<'static>>>>>>,
    /// By node, the standard form of a date or a decimal that was copied as printed.
    standardized: OnceCell<Vec<OnceCell<String>>>,
    /// How many strings this text is inside of.
    encodings: u8,
}

/// Each level of encoding copies its text, so they are few.
const MAX_ENCODINGS: u8 = 4;

impl<'a> Tree<'a> {
    pub fn new(text: &'a str, arena: Arena) -> Self {
        Self {
            text: Cow::Borrowed(text),
            arena,
            encoded: OnceCell::new(),
            standardized: OnceCell::new(),
            encodings: 0,
        }
    }

    pub fn at(&self, index: u32) -> Json<'_> {
        Json { tree: self, index }
    }
}

/// One value of a [`Tree`].
#[derive(Clone, Copy)]
pub(super) struct Json<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl<'t> Json<'t> {
    fn node(self) -> &'t Node {
        &self.tree.arena.nodes[self.index as usize]
    }

    pub fn token(self) -> Token {
        self.node().token
    }

    pub fn syntax_repairs(self) -> SyntaxRepairs {
        self.node().syntax_repairs
    }

    pub fn json_type(self) -> JsonType {
        match self.token() {
            Token::Null => JsonType::Null,
            Token::True | Token::False => JsonType::Bool,
            Token::Number => JsonType::Number,
            Token::Plain | Token::Escaped | Token::Bare => JsonType::Text,
            Token::Array => JsonType::Array,
            Token::Object => JsonType::Object,
        }
    }

    /// The syntax repairs of this value and of every value inside it.
    pub fn all_syntax_repairs(self) -> SyntaxRepairs {
        self.descendants().fold(SyntaxRepairs::NONE, |all, json| all.with(json.syntax_repairs()))
    }

    /// Tells it from every other value of every tree.
    pub fn identity(self) -> usize {
        std::ptr::from_ref(self.node()).addr()
    }

    pub fn is_string(self) -> bool {
        matches!(self.token(), Token::Plain | Token::Escaped)
    }

    pub fn is_container(self) -> bool {
        matches!(self.token(), Token::Array | Token::Object)
    }

    /// How many nodes it is made of.
    pub fn size(self) -> u32 {
        1 + if self.is_container() { self.node().link } else { 0 }
    }

    /// Where it stands in its tree's text.
    pub fn span(self) -> Range<usize> {
        self.node().start as usize..self.node().end as usize
    }

    /// Whether it was read from inside a string, so that its span is not one of the reply.
    pub fn is_encoded(self) -> bool {
        self.tree.encodings > 0
    }

    /// As it was written.
    pub fn source(self) -> &'t str {
        &self.tree.text[self.span()]
    }

    /// The content of a string; anything else as it was written.
    #[inline(always)]
    pub fn text(self) -> &'t str {
        let Node { token, start, end, link, .. } = *self.node();
        match token {
            Token::Plain => &self.tree.text[start as usize + 1..end as usize - 1],
            Token::Escaped => {
                let span = &self.tree.arena.escaped[link as usize];
                &self.tree.arena.unescaped[span.start as usize..span.end as usize]
            }
            _ => &self.tree.text[start as usize..end as usize],
        }
    }

    /// The items of an array. A scalar has none.
    pub fn items(self) -> Items<'t> {
        Items { tree: self.tree, next: self.index + 1, end: self.index + self.size() }
    }

    /// The keys and values of an object. Anything else has none.
    pub fn members(self) -> Members<'t> {
        let size = if self.token() == Token::Object { self.size() } else { 1 };
        Members(Items { tree: self.tree, next: self.index + 1, end: self.index + size })
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.members().find(|(found, _)| found.text() == key).map(|(_, value)| value)
    }

    /// The item of an array that has exactly one.
    pub fn only_item(self) -> Option<Self> {
        let first = self.items().next().filter(|_| self.token() == Token::Array)?;
        (first.size() + 1 == self.size()).then_some(first)
    }

    /// Itself and all that it holds, keys too.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.index + self.size()).map(move |index| Self { index, ..self })
    }

    /// The one JSON value that this string holds.
    pub fn decoded(self) -> Option<Self> {
        let tree = self.tree;
        if !self.is_string() || tree.encodings == MAX_ENCODINGS {
            return None;
        }
        let slots =
            tree.encoded.get_or_init(|| tree.arena.nodes.iter().map(|_| OnceCell::new()).collect());
        let inner = slots[self.index as usize].get_or_init(|| {
            let text = unfenced(self.text());
            let arena = read::whole(text, true).ok()?;
            Some(Box::new(Tree {
                text: Cow::Owned(text.to_owned()),
                arena,
                encoded: OnceCell::new(),
                standardized: OnceCell::new(),
                encodings: tree.encodings + 1,
            }))
        });
        inner.as_deref().map(|tree| tree.at(0))
    }

    /// Keeps the standard form of this value for as long as the tree. No text has two such forms.
    pub fn keep_standardized(self, text: String) -> &'t str {
        let Tree { standardized, arena, .. } = self.tree;
        let slots = standardized.get_or_init(|| vec![OnceCell::new(); arena.nodes.len()]);
        slots[self.index as usize].get_or_init(|| text)
    }

    /// Whether this is a string that starts the way an array or an object does.
    pub fn looks_encoded(self) -> bool {
        self.is_string() && unfenced(self.text()).trim_start().starts_with(['{', '['])
    }

    /// Whether both say the same, however they are quoted and spaced.
    pub fn same(self, other: Self) -> bool {
        self.size() == other.size()
            && self.descendants().zip(other.descendants()).all(|(a, b)| {
                match (a.token(), b.token()) {
                    (Token::Number, Token::Number) => same_number(a.text(), b.text()),
                    (
                        Token::Plain | Token::Escaped | Token::Bare,
                        Token::Plain | Token::Escaped | Token::Bare,
                    ) => a.text() == b.text(),
                    (first, second) => first == second && a.size() == b.size(),
                }
            })
    }
}

/// What is inside a text that is one fence of JSON; any other text as it is.
fn unfenced(text: &str) -> &str {
    let inside = text.strip_prefix("```json").and_then(|rest| rest.trim_end().strip_suffix("```"));
    inside.unwrap_or(text)
}

#[derive(Clone)]
pub(super) struct Items<'t> {
    tree: &'t Tree<'t>,
    next: u32,
    end: u32,
}

impl<'t> Iterator for Items<'t> {
    type Item = Json<'t>;

    fn next(&mut self) -> Option<Json<'t>> {
        (self.next < self.end).then(|| {
            let json = Json { tree: self.tree, index: self.next };
            self.next += json.size();
            json
        })
    }
}

#[derive(Clone)]
pub(super) struct Members<'t>(Items<'t>);

impl<'t> Iterator for Members<'t> {
    type Item = (Json<'t>, Json<'t>);

    fn next(&mut self) -> Option<Self::Item> {
        let key = Json { tree: self.0.tree, index: self.0.next };
        self.0.next += 1;
        Some((key, self.0.next()?))
    }
}
