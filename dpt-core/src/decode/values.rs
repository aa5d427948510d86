//! The aligned values of an answer, which generated code takes one by one.
//!
//! They come depth first, in the order of the shape, with all matters of spelling settled: a struct
//! is its fields in order, an enum is a variant's index and then its payload, a newtype is what it
//! holds. A value that did not fit is a hole, and a method that meets one takes it and gives `None`.

use std::fmt::Display;

use serde_json::{Map, Number, Value};

use super::cited::{Quotes, Sources};
use super::locate::key_text;
use super::tape::{Cell, Note, end_of};
use crate::excerpt::clip;
use crate::schema::{Enum, Struct, Tagging};

/// What an answer can be decoded into. Every [`Typed`](crate::typed::Typed) type is one.
pub trait FromValues: Sized {
    /// Takes the next value. It gives `None` only when a problem has been recorded.
    fn from_values(values: &mut Values<'_>) -> Option<Self>;
}

/// A cursor over the aligned values of one answer.
pub struct Values<'a> {
    pub(super) cells: &'a [Cell<'a>],
    next: usize,
    pub(super) sources: &'a Sources<'a>,
    pub(super) rejected: Vec<Note<'static>>,
    pub(super) quotes: Quotes,
    /// Whether [`Self::json`] writes where the quotes were found.
    shows_quote_places: bool,
}

/// Where a value starts, to blame it later.
#[derive(Debug, Clone, Copy)]
pub struct Position(pub(super) u32);

/// Takes the next cell if it matches one of the patterns, and else skips its whole value.
macro_rules! take {
    ($values:ident, $($pattern:pat => $result:expr),+ $(,)?) => {
        match $values.cells.get($values.next) {
            $(Some(&$pattern) => {
                $values.next += 1;
                $result
            })+
            _ => {
                $values.skip();
                None
            }
        }
    };
}

impl<'a> Values<'a> {
    pub(super) fn new(cells: &'a [Cell<'a>], sources: &'a Sources<'a>) -> Self {
        Self {
            cells,
            next: 0,
            sources,
            rejected: Vec::new(),
            quotes: Quotes::default(),
            shows_quote_places: false,
        }
    }

    #[cold]
    fn skip(&mut self) {
        self.next = end_of(self.cells, self.next);
    }

    /// Where the next value starts.
    pub fn position(&self) -> Position {
        Position(self.next as u32)
    }

    /// Goes back to the value that starts `at`, to take it again.
    pub fn rewind(&mut self, at: Position) {
        self.next = at.0 as usize;
    }

    /// Records a problem with the value that starts `at`.
    pub fn reject(&mut self, at: Position, why: &dyn Display) {
        const MAX_CHARACTERS: usize = 500;
        // A validator may quote the whole value.
        let message = clip(&why.to_string(), MAX_CHARACTERS).into_owned();
        self.rejected.push(Note::new(at.0, None, message));
    }

    /// [`Self::reject`] for a value that is not of its type at all.
    pub(crate) fn reject_unreadable(&mut self, at: Position, why: &dyn Display) {
        self.reject(at, why);
        if let Some(note) = self.rejected.last_mut() {
            note.unreadable = true;
        }
    }

    /// Records a problem at a path within the value that starts `at`.
    pub fn reject_inside(&mut self, at: Position, problem: super::Problem) {
        self.reject(at, &problem.message);
        if let Some(note) = self.rejected.last_mut() {
            note.inside = problem.path;
        }
    }

    /// Takes the next value if it is a missing field that has a default.
    pub fn defaulted(&mut self) -> bool {
        let defaulted = matches!(self.cells.get(self.next), Some(Cell::Defaulted));
        self.next += usize::from(defaulted);
        defaulted
    }

    /// For `Kind::Option`: takes its marker. `Some(true)` when the value inside follows.
    #[inline]
    pub fn option(&mut self) -> Option<bool> {
        take!(self, Cell::Some => Some(true), Cell::None => Some(false), Cell::Absent => Some(false))
    }

    /// For `Kind::Null`.
    pub fn null(&mut self) -> Option<()> {
        take!(self, Cell::Null => Some(()))
    }

    /// For `Kind::Bool`.
    #[inline]
    pub fn bool(&mut self) -> Option<bool> {
        take!(self, Cell::Bool(value) => Some(value))
    }

    /// Already within the range of its `Kind::Integer`.
    pub fn integer<T: TryFrom<i128> + TryFrom<u128>>(&mut self) -> Option<T> {
        take!(self, Cell::Integer(value) => value.to())
    }

    /// For an `f32`, exactly that `f32`.
    #[inline]
    pub fn float(&mut self) -> Option<f64> {
        take!(self,
            Cell::Float(value) => Some(value),
            Cell::Single(value) => Some(value.into()),
            Cell::Integer(value) => Some(value.to_f64()),
        )
    }

    /// For `Kind::String`, and for a `Kind::Literal` of strings.
    #[inline]
    pub fn string(&mut self) -> Option<String> {
        take!(self,
            Cell::Text(text) => Some(text.to_owned()),
            Cell::Literal(value) => value.as_str().map(str::to_owned),
        )
    }

    /// Opens a struct or a tuple; every field follows.
    #[inline]
    pub fn fields(&mut self) -> Option<()> {
        take!(self, Cell::Fields(_) => Some(()), Cell::Tuple(_) => Some(()), Cell::Cited => Some(()))
    }

    /// Opens a list or a map and gives its length; the items, or each key and its value, follow.
    pub fn items(&mut self) -> Option<usize> {
        take!(self, Cell::List(count) => Some(count as usize), Cell::Map(count) => Some(count as usize))
    }

    /// Opens an enum and gives the variant's index in its shape; the payload, if any, follows.
    pub fn variant(&mut self) -> Option<usize> {
        take!(self, Cell::Variant(_, index) => Some(index as usize))
    }

    /// [`Self::json`] for a `Deserialize` to read: a `Cited` also says where its quote was found.
    pub(crate) fn json_with_quote_places(&mut self) -> Option<Value> {
        self.shows_quote_places = true;
        let json = self.json();
        self.shows_quote_places = false;
        json
    }

    /// Takes a whole value of any shape as the JSON that serde expects of it.
    pub fn json(&mut self) -> Option<Value> {
        let start = self.next;
        let json = self.take_json();
        if json.is_none() {
            self.next = end_of(self.cells, start);
        }
        json
    }

    fn take_json(&mut self) -> Option<Value> {
        let at = self.position();
        let cell = *self.cells.get(self.next)?;
        self.next += 1;
        Some(match cell {
            Cell::Hole => return None,
            Cell::Defaulted | Cell::Absent | Cell::None | Cell::Null => Value::Null,
            Cell::Some => self.take_json()?,
            Cell::Bool(value) => value.into(),
            Cell::Integer(value) => {
                let number = value.to().and_then(Number::from_i128);
                if number.is_none() {
                    self.reject(at, &format_args!("{value} does not fit in 64 bits"));
                }
                number?.into()
            }
            Cell::Float(value) => value.into(),
            // Widening would turn 0.1 into 0.10000000149.
            Cell::Single(value) => value.to_string().parse::<f64>().ok()?.into(),
            Cell::Text(text) => text.into(),
            Cell::Literal(value) => value.clone(),
            Cell::Tuple(count) | Cell::List(count) => {
                let mut items = Vec::with_capacity(count as usize);
                for _ in 0..count {
                    items.push(self.take_json()?);
                }
                items.into()
            }
            Cell::Map(count) => {
                let mut members = Map::new();
                for _ in 0..count {
                    let key = key_text(*self.cells.get(self.next)?)?;
                    self.next += 1;
                    if members.insert(key, self.take_json()?).is_some() {
                        self.reject(at, &"a key is given twice");
                        return None;
                    }
                }
                members.into()
            }
            Cell::Fields(of) => self.take_fields(of)?.into(),
            Cell::Variant(of, index) => self.take_variant(of, index as usize)?,
            Cell::Cited => self.take_cited()?,
        })
    }

    fn take_cited(&mut self) -> Option<Value> {
        let found = self.quotes.found.get(&self.next).cloned();
        let mut cited = object([("quote", self.take_json()?), ("value", self.take_json()?)]);
        if let Some(place) = found.filter(|_| self.shows_quote_places) {
            cited["verified"] = place.verified.into();
            cited["source"] = serde_json::to_value(place.source).ok()?;
            cited["page"] = self.page_of(&place).into();
            cited["span"] = serde_json::to_value(place.span).ok()?;
        }
        Some(cited)
    }

    fn take_fields(&mut self, of: &Struct) -> Option<Map<String, Value>> {
        let mut members = Map::new();
        for field in &of.fields {
            let left_out =
                matches!(self.cells.get(self.next), Some(Cell::Defaulted | Cell::Absent));
            match self.take_json()? {
                _ if left_out => {}
                Value::Object(inner) if field.flatten => members.extend(inner),
                Value::String(variant) if field.flatten => _ = members.insert(variant, Value::Null),
                _ if field.flatten => {}
                value => _ = members.insert(field.name.clone(), value),
            }
        }
        Some(members)
    }

    fn take_variant(&mut self, of: &Enum, index: usize) -> Option<Value> {
        let variant = &of.variants[index];
        let name = Value::from(variant.name.as_str());
        let payload = match variant.payload {
            Some(_) => Some(self.take_json()?),
            None => None,
        };
        let tagging = if variant.untagged { &Tagging::Untagged } else { &of.tagging };
        Some(match (tagging, payload) {
            (Tagging::Untagged, payload) => payload.unwrap_or_default(),
            (Tagging::External, None) => name,
            (Tagging::External, Some(payload)) => object([(variant.name.as_str(), payload)]),
            (Tagging::Internal { tag }, Some(Value::Object(mut members))) => {
                members.insert(tag.clone(), name);
                members.into()
            }
            (Tagging::Adjacent { tag, content }, Some(payload)) => {
                object([(tag.as_str(), name), (content.as_str(), payload)])
            }
            (Tagging::Internal { tag } | Tagging::Adjacent { tag, .. }, _) => {
                object([(tag.as_str(), name)])
            }
        })
    }
}

fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    let mut object = Map::new();
    for (key, value) in members {
        object.insert(key.to_owned(), value);
    }
    object.into()
}
