//! The short cut for a reply in strict JSON: writes the tape straight from the text.
//!
//! It decides nothing. It takes only values that are exactly what their shapes ask for, and leaves
//! each of the others to the reader and the aligner. At the first fault it gives up.

mod decimal;
mod keys;
mod marks;

use std::ops::Range;

use self::decimal::short_decimal;
pub(crate) use self::keys::Keys;
use self::keys::Table;
use self::marks::{after, closer};

use crate::decode::align::Aligner;

use crate::decode::number::{Whole, underflows};
use crate::decode::read::{self, MAX_BYTES, MAX_DEPTH, number_length, plain_end, space_end};
use crate::decode::survey::Sort;
use crate::decode::tape::Cell;
use crate::decode::tree::{Arena, Tree};
use crate::schema::{Contract, Enum, Kind, Rules, ShapeId, Shapes, Struct, Tagging};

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
    is_item: bool,
}

impl<'t> Skimmed<'t> {
    /// Writes the whole tape. `tree` holds the deferred values.
    pub fn complete(&self, tree: &'t Tree<'t>, aligner: &mut Aligner<'t>) {
        aligner.cells.reserve(self.cells.len() + tree.size() * 2 / 3);
        let mut copied = 0;
        for &Deferred { after, node, shape, is_item } in &self.deferred {
            aligner.cells.extend_from_slice(&self.cells[copied..after]);
            if is_item {
                aligner.item(tree.at(node), shape);
            } else {
                aligner.value(tree.at(node), shape);
            }
            copied = after;
        }
        aligner.cells.extend_from_slice(&self.cells[copied..]);
        aligner.refuse_misplaced_keys();
    }
}

/// `None` unless the text is one object, in strict JSON, with the keys that were asked for.
pub(super) fn skim<'t>(text: &'t str, contract: &'t Contract) -> Option<(Skimmed<'t>, Arena)> {
    let start = space_end(text.as_bytes(), 0);
    if !text[start..].starts_with('{') || text.len() > MAX_BYTES {
        return None;
    }
    let mut skimmer = Skimmer {
        text,
        shapes: &contract.shapes,
        keys: contract.keys.of(&contract.shapes),
        cells: Vec::with_capacity(text.len() / 12 + 4),
        deferred: Vec::new(),
        arena: Arena::default(),
        spare: text.len(),
        latest_item: 0,
    };
    let first = after(text.as_bytes(), b'{', start)?;
    let end = if contract.wrapped {
        let at = skimmer.key(first, "data")?;
        // An object that the type has no use for may be a further envelope.
        if text[at..].starts_with('{') && !contract.shapes.takes(contract.root, Sort::Object) {
            return None;
        }
        let end = skimmer.value(at, contract.root, 1)?;
        closer(text.as_bytes(), b'}', end)?
    } else if let Kind::Struct(of) = &contract.shapes[contract.root].kind {
        let end = skimmer.fields(Some(first), first, contract.root, of, 1)?;
        // An empty object is too weak an answer to displace another.
        Some(end).filter(|&end| end > first + 1)?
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
    keys: Table<'t>,
    cells: Vec<Cell<'t>>,
    deferred: Vec<Deferred>,
    arena: Arena,
    /// How many more bytes may be read a second time.
    spare: usize,
    /// Where the latest list item starts.
    latest_item: usize,
}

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
            Kind::Struct(ref of) => after(self.text.as_bytes(), b'{', at)
                .and_then(|first| self.fields(Some(first), first, id, of, depth + 1)),
            Kind::List { item, unique: false } => self.list(at, item, &shapes[id].rules, depth + 1),
            Kind::Enum(ref of) => self.variant(at, id, of, depth + 1),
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
        let is_item = at == self.latest_item;
        self.deferred.push(Deferred { after: self.cells.len(), node, shape, is_item });
        read::nested_value_at(self.text, at, depth, &mut self.arena).ok().or_else(|| self.give_up())
    }

    /// Makes every later step fail at once, so that no enclosing value is read again.
    fn give_up(&mut self) -> Option<usize> {
        self.text = "";
        None
    }

    /// Takes the fields in their order, from `at` on. `next` is where a key may stand.
    fn fields(
        &mut self,
        mut next: Option<usize>,
        mut at: usize,
        id: ShapeId,
        of: &'t Struct,
        depth: usize,
    ) -> Option<usize> {
        let bytes = self.text.as_bytes();
        self.cells.push(Cell::Fields(of));
        for (field, key) in of.fields.iter().zip(self.keys.names(id)) {
            let is_optional = || self.shapes.is_optional(field.shape);
            match next.and_then(|next| key.take(bytes, next)) {
                _ if field.flatten => return None,
                Some(end) => {
                    let value = after(bytes, b':', end)?;
                    at = if field.default && self.is_null(value) && !is_optional() {
                        self.word(value, b"null", Cell::Defaulted)?
                    } else {
                        self.value(value, field.shape, depth)?
                    };
                    next = after(bytes, b',', at);
                }
                None if field.default => self.cells.push(Cell::Defaulted),
                None if is_optional() => self.cells.push(Cell::Absent),
                None => return None,
            }
        }
        closer(bytes, b'}', at)
    }

    fn list(&mut self, at: usize, item: ShapeId, rules: &Rules, depth: usize) -> Option<usize> {
        let (head, mut count, mut tight) = (self.cells.len(), 0, 0);
        let (open, first) = (at, after(self.text.as_bytes(), b'[', at)?);
        let mut at = first;
        self.cells.push(Cell::List(0));
        let mut next = closer(self.text.as_bytes(), b']', at).is_none().then_some(at);
        while let Some(start) = next {
            self.latest_item = start;
            tight += usize::from(start == at + 1);
            at = self.value(start, item, depth)?;
            count += 1;
            next = after(self.text.as_bytes(), b',', at);
        }
        self.cells[head] = Cell::List(count as u32);
        // Where only some commas have space after them, the others may group digits.
        let is_even =
            tight == 0 || tight + 1 == count && !self.text.get(open..first)?.contains('\n');
        closer(self.text.as_bytes(), b']', at).filter(|_| is_even && rules.admit_length(count))
    }

    /// Takes a plain name, or an object that starts with its tag.
    fn variant(&mut self, at: usize, id: ShapeId, of: &'t Enum, depth: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let at = match &of.tagging {
            Tagging::External => at,
            Tagging::Internal { tag } => self.key(after(bytes, b'{', at)?, tag)?,
            Tagging::Adjacent { .. } | Tagging::Untagged => return None,
        };
        let mut names = self.keys.names(id).iter().enumerate();
        let (index, end) = names.find_map(|(index, name)| Some((index, name.take(bytes, at)?)))?;
        let variant = Some(&of.variants[index]).filter(|variant| !variant.untagged)?;
        self.cells.push(Cell::Variant(of, index as u32));
        match (&of.tagging, variant.payload.map(|id| (id, &self.shapes[id].kind))) {
            (Tagging::External, None) => Some(end),
            (Tagging::Internal { .. }, None) => closer(bytes, b'}', end),
            (Tagging::Internal { .. }, Some((id, Kind::Struct(payload)))) => {
                self.fields(after(bytes, b',', end), end, id, payload, depth)
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn string(&mut self, at: usize, rules: &Rules) -> Option<usize> {
        let text = self.plain(at)?;
        rules.plainly_admit_text(text).then(|| self.put(Cell::Text(text), at + text.len() + 2))
    }

    #[inline(always)]
    fn integer(&mut self, at: usize, min: i128, max: u128, rules: &Rules) -> Option<usize> {
        let (value, length) = Whole::starting(self.text.as_bytes().get(at..)?)?;
        let is_plain = rules.plainly_admit_integer(value, min, max);
        is_plain.then(|| self.put(Cell::Integer(value), at + length))
    }

    fn float(&mut self, at: usize, single: bool, rules: &Rules) -> Option<usize> {
        let rest = self.text.as_bytes().get(at..)?;
        let ((cell, value), length) = match short_decimal(rest).filter(|_| !single) {
            Some((value, length)) => ((Cell::Float(value), value), length),
            None => {
                let text = self.text.get(at..at + number_length(rest))?;
                (
                    Cell::float(text, single).filter(|&(_, value)| !underflows(text, value))?,
                    text.len(),
                )
            }
        };
        rules.plainly_admit_float(value).then(|| self.put(cell, at + length))
    }

    #[inline(always)]
    fn put(&mut self, cell: Cell<'t>, end: usize) -> usize {
        self.cells.push(cell);
        end
    }

    #[inline(always)]
    fn word<const N: usize>(&mut self, at: usize, word: &[u8; N], cell: Cell<'t>) -> Option<usize> {
        (self.text.as_bytes().get(at..)?.first_chunk() == Some(word))
            .then(|| self.put(cell, at + N))
    }

    #[inline(always)]
    fn is_null(&self, at: usize) -> bool {
        self.text.as_bytes().get(at) == Some(&b'n')
    }

    /// The content of a string that has no escapes.
    #[inline(always)]
    fn plain(&self, at: usize) -> Option<&'t str> {
        let bytes = self.text.as_bytes();
        if bytes.get(at) != Some(&b'"') {
            return None;
        }
        let stop = plain_end(bytes, at + 1);
        self.text.get(at + 1..stop).filter(|_| bytes.get(stop) == Some(&b'"'))
    }

    /// Takes a key that is no field's, and its colon.
    fn key(&self, at: usize, name: &str) -> Option<usize> {
        let key = self.plain(at).filter(|key| *key == name)?;
        after(self.text.as_bytes(), b':', at + key.len() + 2)
    }
}
