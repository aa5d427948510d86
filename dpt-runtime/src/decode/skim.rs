//! The short cut for a reply in strict JSON: writes the tape straight from the text.
//!
//! It decides nothing. It takes only values that are exactly what their shapes ask for, and leaves
//! each of the others to the reader and the aligner. At the first fault it gives up.

use std::ops::Range;

use super::align::Aligner;
use super::find::Subject;
use super::number::Whole;
use super::read::{self, MAX_BYTES, MAX_DEPTH, number_length, plain_end, space_end};
use super::survey::Sort;
use super::tape::Cell;
use super::tree::{Arena, Tree};
use crate::schema::{Enum, Kind, Rules, ShapeId, Shapes, Struct, Tagging};

/// A tape that lacks the values that were put off.
pub(super) struct Skimmed<'t> {
    pub cells: Vec<Cell<'t>>,
    pub deferred: Vec<Deferred>,
    pub span: Range<usize>,
}

/// A value for the aligner, and how many skimmed cells come before it.
pub(super) struct Deferred {
    after: usize,
    node: u32,
    shape: ShapeId,
}

impl<'t> Skimmed<'t> {
    /// Writes the whole tape. `tree` holds the deferred values.
    pub fn complete(&self, tree: &'t Tree<'t>, aligner: &mut Aligner<'t>) {
        aligner.cells.reserve(self.cells.len() + tree.size() * 2 / 3);
        let mut copied = 0;
        for &Deferred { after, node, shape } in &self.deferred {
            aligner.cells.extend_from_slice(&self.cells[copied..after]);
            aligner.value(tree.at(node), shape);
            copied = after;
        }
        aligner.cells.extend_from_slice(&self.cells[copied..]);
    }
}

/// `None` unless the text is one object, in strict JSON, with the keys that were asked for.
pub(super) fn skim<'t>(text: &'t str, subject: Subject<'t>) -> Option<(Skimmed<'t>, Arena)> {
    let start = space_end(text.as_bytes(), 0);
    if !text[start..].starts_with('{') || text.len() > MAX_BYTES {
        return None;
    }
    let mut skimmer = Skimmer {
        text,
        shapes: subject.shapes,
        cells: Vec::with_capacity(text.len() / 12 + 4),
        deferred: Vec::new(),
        arena: Arena::default(),
        spare: text.len(),
    };
    let first = skimmer.after(b'{', start)?;
    let end = if subject.wrapped {
        let (_, at) = skimmer.key(first).filter(|(key, _)| key == b"data")?;
        // An object that the type has no use for may be a further envelope.
        if text[at..].starts_with('{') && !subject.shapes.takes(subject.root, Sort::Object) {
            return None;
        }
        let end = skimmer.value(at, subject.root, 1)?;
        skimmer.closer(b'}', end)?
    } else if let Kind::Struct(of) = &subject.shapes[subject.root].kind {
        skimmer.fields(Some(skimmer.key(first)?), first, of, 1)?
    } else {
        return None;
    };
    let Skimmer { cells, deferred, arena, .. } = skimmer;
    let is_all = space_end(text.as_bytes(), end) == text.len();
    is_all.then_some((Skimmed { cells, deferred, span: start..end }, arena))
}

/// Each method takes the offset to read from, and gives the one after what it took.
struct Skimmer<'t> {
    text: &'t str,
    shapes: &'t Shapes,
    cells: Vec<Cell<'t>>,
    deferred: Vec<Deferred>,
    arena: Arena,
    /// How many more bytes may be read a second time.
    spare: usize,
}

/// A key, and where its value starts.
type Key<'t> = (&'t [u8], usize);

impl<'t> Skimmer<'t> {
    #[inline(always)]
    fn value(&mut self, at: usize, id: ShapeId, depth: usize) -> Option<usize> {
        let shape = &self.shapes[id];
        let taken = match shape.kind {
            Kind::String => self.string(at, &shape.rules),
            Kind::Integer { min, max } => self.integer(at, min, max, &shape.rules),
            Kind::Float { single } => self.float(at, single, &shape.rules),
            Kind::Bool => (self.word(at, b"true", Cell::Bool(true)))
                .or_else(|| self.word(at, b"false", Cell::Bool(false))),
            _ => return self.compound(at, id, depth),
        };
        taken.or_else(|| self.defer(at, id, depth))
    }

    fn compound(&mut self, at: usize, id: ShapeId, depth: usize) -> Option<usize> {
        let (shapes, cells, deferred) = (self.shapes, self.cells.len(), self.deferred.len());
        let holds_itself = |inner| matches!(shapes.core(inner), Kind::Option(_) | Kind::Newtype(_));
        let taken = match shapes[id].kind {
            _ if depth == MAX_DEPTH => None,
            Kind::Option(_) if self.is_null(at) => return self.word(at, b"null", Cell::None),
            Kind::Option(inner) | Kind::Newtype(inner) if !holds_itself(inner) => {
                self.cells.extend(matches!(shapes[id].kind, Kind::Option(_)).then_some(Cell::Some));
                return self.value(at, inner, depth);
            }
            Kind::Struct(ref of) => self
                .after(b'{', at)
                .and_then(|first| self.fields(self.key(first), first, of, depth + 1)),
            Kind::List { item, unique: false } => self.list(at, item, &shapes[id].rules, depth + 1),
            Kind::Enum(ref of) => self.variant(at, of, depth + 1),
            _ => None,
        };
        taken.or_else(|| {
            let is_begun = self.cells.len() > cells + 1 || self.deferred.len() > deferred;
            self.cells.truncate(cells);
            self.deferred.truncate(deferred);
            let end = self.defer(at, id, depth)?;
            self.spare = self
                .spare
                .checked_sub(if is_begun { end - at } else { 0 })
                .or_else(|| self.give_up())?;
            Some(end)
        })
    }

    #[inline(never)]
    fn defer(&mut self, at: usize, shape: ShapeId, depth: usize) -> Option<usize> {
        let node = self.arena.nodes.len() as u32;
        self.deferred.push(Deferred { after: self.cells.len(), node, shape });
        read::nested_value_at(self.text, at, depth, &mut self.arena).ok().or_else(|| self.give_up())
    }

    /// Makes every later step fail at once, so that no enclosing value is read again.
    fn give_up(&mut self) -> Option<usize> {
        self.text = "";
        None
    }

    /// Takes the fields in their order. `next` is the key at `at`, if one is there.
    #[inline(always)]
    fn fields(
        &mut self,
        mut next: Option<Key<'t>>,
        mut at: usize,
        of: &'t Struct,
        depth: usize,
    ) -> Option<usize> {
        self.cells.push(Cell::Fields(of));
        for field in &of.fields {
            match next {
                _ if field.flatten => return None,
                Some((key, value)) if key == field.name.as_bytes() => {
                    at = if field.default
                        && self.is_null(value)
                        && !self.shapes.is_optional(field.shape)
                    {
                        self.word(value, b"null", Cell::Defaulted)?
                    } else {
                        self.value(value, field.shape, depth)?
                    };
                    next = self.next_key(at);
                }
                _ if field.default => self.cells.push(Cell::Defaulted),
                _ if self.shapes.is_optional(field.shape) => self.cells.push(Cell::Absent),
                _ => return None,
            }
        }
        self.closer(b'}', at)
    }

    fn list(&mut self, at: usize, item: ShapeId, rules: &Rules, depth: usize) -> Option<usize> {
        let (head, mut count) = (self.cells.len(), 0);
        let mut at = self.after(b'[', at)?;
        self.cells.push(Cell::List(0));
        let mut next = self.closer(b']', at).is_none().then_some(at);
        while let Some(start) = next {
            at = self.value(start, item, depth)?;
            count += 1;
            next = self.after(b',', at);
        }
        self.cells[head] = Cell::List(count as u32);
        self.closer(b']', at).filter(|_| rules.admit_length(count))
    }

    /// Takes a plain name, or an object that starts with its tag.
    fn variant(&mut self, at: usize, of: &'t Enum, depth: usize) -> Option<usize> {
        let at = match &of.tagging {
            Tagging::External => at,
            Tagging::Internal { tag } => {
                self.key(self.after(b'{', at)?).filter(|(key, _)| *key == tag.as_bytes())?.1
            }
            Tagging::Adjacent { .. } | Tagging::Untagged => return None,
        };
        let (name, end) = self.plain(at)?;
        let index = of.variants.iter().position(|variant| variant.name.as_bytes() == name)?;
        let variant = Some(&of.variants[index]).filter(|variant| !variant.untagged)?;
        self.cells.push(Cell::Variant(of, index as u32));
        match (&of.tagging, variant.payload.map(|payload| &self.shapes[payload].kind)) {
            (Tagging::External, None) => Some(end),
            (Tagging::Internal { .. }, None) => self.closer(b'}', end),
            (Tagging::Internal { .. }, Some(Kind::Struct(payload))) => {
                self.fields(self.next_key(end), end, payload, depth)
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn string(&mut self, at: usize, rules: &Rules) -> Option<usize> {
        let (_, end) = self.plain(at)?;
        let text = self.text.get(at + 1..end - 1).filter(|text| rules.plainly_admit_text(text))?;
        self.cells.push(Cell::Text(text));
        Some(end)
    }

    #[inline(always)]
    fn number(&self, at: usize) -> Option<&'t str> {
        let rest = self.text.get(at..)?;
        rest.get(..number_length(rest.as_bytes()))
    }

    #[inline(always)]
    fn integer(&mut self, at: usize, min: i128, max: u128, rules: &Rules) -> Option<usize> {
        let text = self.number(at)?;
        let value =
            Whole::parse_short(text).filter(|it| rules.plainly_admit_integer(*it, min, max))?;
        self.cells.push(Cell::Integer(value));
        Some(at + text.len())
    }

    fn float(&mut self, at: usize, single: bool, rules: &Rules) -> Option<usize> {
        let text = self.number(at)?;
        let (cell, _) =
            Cell::float(text, single).filter(|(_, it)| rules.plainly_admit_float(*it))?;
        self.cells.push(cell);
        Some(at + text.len())
    }

    #[inline(always)]
    fn word<const N: usize>(&mut self, at: usize, word: &[u8; N], cell: Cell<'t>) -> Option<usize> {
        (self.text.as_bytes().get(at..)?.first_chunk() == Some(word)).then(|| {
            self.cells.push(cell);
            at + N
        })
    }

    #[inline(always)]
    fn is_null(&self, at: usize) -> bool {
        self.text.as_bytes().get(at) == Some(&b'n')
    }

    /// A string with no escapes.
    #[inline(always)]
    fn plain(&self, at: usize) -> Option<(&'t [u8], usize)> {
        let bytes = self.text.as_bytes();
        let stop = (bytes.get(at) == Some(&b'"')).then(|| plain_end(bytes, at + 1))?;
        (bytes.get(stop) == Some(&b'"')).then(|| (&bytes[at + 1..stop], stop + 1))
    }

    #[inline(always)]
    fn key(&self, at: usize) -> Option<Key<'t>> {
        let (key, end) = self.plain(at)?;
        Some((key, self.after(b':', end)?))
    }

    #[inline(always)]
    fn next_key(&self, at: usize) -> Option<Key<'t>> {
        self.key(self.after(b',', at)?)
    }

    /// Takes a mark with the white space on both sides of it.
    #[inline(always)]
    fn after(&self, mark: u8, at: usize) -> Option<usize> {
        Some(space_end(self.text.as_bytes(), self.closer(mark, at)?))
    }

    /// Takes a mark with the white space before it.
    #[inline(always)]
    fn closer(&self, mark: u8, at: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        if bytes.get(at) == Some(&mark) {
            return Some(at + 1);
        }
        let at = space_end(bytes, at);
        (bytes.get(at) == Some(&mark)).then_some(at + 1)
    }
}
