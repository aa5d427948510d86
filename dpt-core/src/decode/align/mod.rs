//! Fits what was read to a shape, with lossless changes only, and writes the tape: a flat list of
//! [`Cell`]s in the order of the shape.
//!
//! For `struct Line { quantity: u8, note: Option<String>, tags: Vec<String> }` and the JSON
//! `{"Tags": "red", "quantity": "two"}`:
//!
//! 1. [`members`] matches the keys to the fields. `Tags` is `tags` in another style, which is a repair.
//! 2. [`object`] takes the fields in order. `"two"` is no integer, so [`scalar`] declines it and it
//!    becomes a hole with a problem. `note` is absent. [`collection`] puts `"red"` in a list, which
//!    is a second repair.
//! 3. The tape is `Fields, Hole, Absent, List(1), Text("red")`.
//!
//! Every method that takes a value writes exactly one, a hole if need be, and goes on after a
//! problem so that all are found. A trial aligns a value only to see how well it fits, as for the
//! variants of an [`untagged`] enum, and takes back what it wrote.

mod any;
mod collection;
mod grouping;
mod members;
mod near_miss;
mod object;
mod rules;
mod scalar;
mod seen;
mod tagged;
mod untagged;

use std::collections::{HashMap, HashSet};
use std::fmt::Arguments;

pub(super) use self::collection::is_pairs;
pub(crate) use self::collection::tuple_position;
use self::members::{KeyMatch, Member};
use self::untagged::ChosenVariant;
pub(super) use self::untagged::VariantKey;
use super::cited::{Conversation, NoConversation};
use super::read::{MAX_DEPTH, SyntaxRepairs};
use super::tape::{Cell, Note};
use super::tree::{Json, Token};
use super::wording::{Expected, Mismatch};
use crate::dialect::Lowering;
use crate::schema::{Kind, Names, ShapeId, Shapes};

/// Options, newtypes and coercions add steps to a level of nesting, and encoded JSON adds levels.
const MAX_STEPS: usize = 5 * MAX_DEPTH;

/// How well a value fitted its shape. Less is better, in the order of the fields.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit {
    problems: u32,
    /// Unknown keys.
    dropped: u32,
    repairs: u32,
}

impl Fit {
    /// The fit of a value with one problem.
    const NONE: Self = Self { problems: 1, dropped: 0, repairs: 0 };

    /// Whether it has no problem, and needed no more changes than `other`.
    pub fn is_as_good_as(self, other: Self) -> bool {
        self.problems == 0 && self.dropped <= other.dropped && self.repairs <= other.repairs
    }

    pub fn ignores_keys(self) -> bool {
        self.dropped > 0
    }

    fn but_for_unknown_keys(self) -> Self {
        Self { dropped: 0, repairs: self.repairs.saturating_sub(self.dropped), ..self }
    }

    fn add(&mut self, other: Self) {
        self.problems = self.problems.saturating_add(other.problems);
        self.dropped = self.dropped.saturating_add(other.dropped);
        self.repairs = self.repairs.saturating_add(other.repairs);
    }
}

/// What a value on the tape was made from.
#[derive(Clone, Copy)]
pub(super) struct ValueOrigin<'t> {
    pub at: u32,
    pub shape: ShapeId,
    /// The value; for a missing field, the object that lacks it.
    pub json: Json<'t>,
    pub missing: Option<&'t str>,
}

/// Writes the tape of one answer, and notes its problems and repairs.
pub(super) struct Aligner<'t> {
    pub shapes: &'t Shapes,
    lowering: Lowering,
    pub repair: bool,
    pub sources: &'t dyn Conversation,
    /// The dates that `sources` print, once a bad date has made it worth looking.
    dates_on_offer: Option<Vec<&'t str>>,
    pub cells: Vec<Cell<'t>>,
    pub problems: Vec<Note<'t>>,
    pub repairs: Vec<Note<'t>>,
    /// The syntax repairs that are already listed in `repairs`.
    pub listed: SyntaxRepairs,
    /// Kept only for a partial retry, which needs to know where each value stands in the text.
    pub origins: Option<Vec<ValueOrigin<'t>>>,
    /// The untagged variants that were picked from several, and those not to pick again.
    pub choices: Vec<ChosenVariant>,
    pub banned: HashSet<VariantKey>,
    /// The members of the objects being aligned, innermost last.
    members: Vec<Member<'t>>,
    /// The fields that those members name.
    matches: Vec<KeyMatch>,
    /// The optional and defaulted fields of those objects that no key gave.
    absent: Vec<(Names<'t>, ShapeId)>,
    /// The unknown keys that were ignored, each with the place of its object and its value.
    ignored: Vec<(u32, &'t str, Json<'t>)>,
    pub fit: Fit,
    /// A key looked like a misspelling of a declared one, or an object had none of its declared keys.
    pub has_suspect_key: bool,
    /// How many trials are under way. A trial counts its notes and keeps none.
    trials: u32,
    /// The trial predicts which variant serde picks, so `#[field]` constraints are not checked.
    as_serde: bool,
    /// The fits that trials have found, by value, shape, and whether as a list item and as serde reads.
    tried: HashMap<(usize, ShapeId, [bool; 2]), Fit>,
    /// How deep the aligner has recursed.
    steps: usize,
    /// The identity of the innermost list item that is being aligned.
    in_list: usize,
}

impl<'t> Aligner<'t> {
    pub fn new(shapes: &'t Shapes, lowering: Lowering, repair: bool) -> Self {
        Self {
            shapes,
            lowering,
            repair,
            sources: &NoConversation,
            dates_on_offer: None,
            cells: Vec::new(),
            problems: Vec::new(),
            repairs: Vec::new(),
            listed: SyntaxRepairs::NONE,
            origins: None,
            choices: Vec::new(),
            banned: HashSet::new(),
            members: Vec::new(),
            matches: Vec::new(),
            absent: Vec::new(),
            ignored: Vec::new(),
            fit: Fit::default(),
            has_suspect_key: false,
            trials: 0,
            as_serde: false,
            tried: HashMap::new(),
            steps: 0,
            in_list: 0,
        }
    }

    /// Makes the room that aligning `json` is likely to need.
    pub fn reserve_for(&mut self, json: Json<'t>) {
        const USUAL_OPEN_MEMBERS: usize = 32;
        let nodes = json.size() as usize;
        self.cells.reserve(nodes * 2 / 3 + 4);
        self.members.reserve(USUAL_OPEN_MEMBERS.min(nodes / 2));
        self.matches.reserve(USUAL_OPEN_MEMBERS.min(nodes / 2));
    }

    pub fn value(&mut self, json: Json<'t>, id: ShapeId) {
        if self.trials > 0 {
            return self.tried_value(json, id);
        }
        let at = self.here();
        if let Some(origins) = &mut self.origins {
            origins.push(ValueOrigin { at, shape: id, json, missing: None });
        }
        if json.syntax_repairs() != SyntaxRepairs::NONE {
            self.list_syntax_repairs(at, json.syntax_repairs());
        }
        self.dispatch(json, id);
    }

    #[inline(always)]
    fn dispatch(&mut self, json: Json<'t>, id: ShapeId) {
        let shape = &self.shapes[id];
        let fitted = match shape.kind {
            Kind::String => self.is_text(json) && self.standardized_text(json, shape),
            Kind::Integer { min, max } => self.integer(json, min, max, &shape.rules),
            Kind::Float { single } => self.float(json, single, &shape.rules),
            Kind::Bool => self.bool(json),
            Kind::Option(_) if json.token() == Token::Null => self.put(Cell::None),
            _ => self.compound(json, id),
        };
        if !fitted {
            self.coerce_structure(json, id);
        }
    }

    /// Gives `false`, having written nothing, when the value is of another type.
    #[inline(never)]
    fn compound(&mut self, json: Json<'t>, id: ShapeId) -> bool {
        if !self.step_in() {
            return true;
        }
        let shape = &self.shapes[id];
        let fitted = match &shape.kind {
            Kind::Struct(_) | Kind::Cited(_) => self.object(json, id),
            Kind::Enum(of) => self.enumeration(json, id, of),
            Kind::List { item, unique } => self.list(json, *item, *unique, &shape.rules),
            Kind::Tuple(items) => self.tuple(json, items),
            Kind::Map { key, value } => self.map(json, *key, *value, &shape.rules),
            Kind::Literal(values) => self.literal(json, id, values),
            Kind::Any => self.any(json, &shape.rules),
            Kind::Null => json.token() == Token::Null && self.put(Cell::Null),
            Kind::Option(inner) | Kind::Newtype(inner) => {
                if matches!(shape.kind, Kind::Option(_)) {
                    self.put(Cell::Some);
                }
                self.value(json, *inner);
                true
            }
            Kind::String | Kind::Integer { .. } | Kind::Float { .. } | Kind::Bool => false,
        };
        self.steps -= 1;
        fitted
    }

    /// Counts one more step down, or writes a hole and gives `false` if there are too many.
    fn step_in(&mut self) -> bool {
        if self.steps == MAX_STEPS {
            self.hole(format_args!("the answer nests more than {MAX_DEPTH} levels deep"));
            return false;
        }
        self.steps += 1;
        true
    }

    /// For a value of the wrong type: looks inside a string or a list of one, or makes a list.
    #[cold]
    fn coerce_structure(&mut self, json: Json<'t>, id: ShapeId) {
        let (at, shapes) = (self.here(), self.shapes);
        if self.repair {
            let kind = &shapes[id].kind;
            let is_scalar = matches!(
                kind,
                Kind::String | Kind::Integer { .. } | Kind::Float { .. } | Kind::Bool | Kind::Null
            );
            if !is_scalar
                && json.looks_encoded()
                && let Some(inner) = json.decoded()
            {
                self.note_repair(at, format_args!("read the JSON inside a string"));
                return self.value(inner, id);
            }
            if let Kind::List { item, unique } = *kind {
                if self.wrap_in_list(json, item, unique, &shapes[id].rules) {
                    return;
                }
            } else if let Some(item) = json.only_item().filter(|item| item.token() != Token::Array)
                // A list of lists is not flattened.
                && self.in_list != json.identity()
                && (item.is_container() || self.fits(item, id))
            {
                self.note_repair(at, format_args!("took the only item of a list"));
                return self.value(item, id);
            }
        }
        let mismatch = self.mismatch(json, id, Expected(shapes, id));
        self.hole(format_args!("{mismatch}"));
    }

    /// Finding the nearest names reads all of them, so only the first problems of an answer do.
    fn mismatch<E>(&self, found: Json<'t>, id: ShapeId, expected: E) -> Mismatch<'t, E> {
        const MAX_WITH_NEAREST: usize = 20;
        let kind = (self.problems.len() < MAX_WITH_NEAREST).then(|| self.shapes.core(id));
        Mismatch { found, expected, kind }
    }

    fn here(&self) -> u32 {
        self.cells.len() as u32
    }

    /// Always `true`: the value was of the right type.
    fn put(&mut self, cell: Cell<'t>) -> bool {
        self.cells.push(cell);
        true
    }

    #[cold]
    fn hole(&mut self, why: Arguments<'_>) -> bool {
        self.note_problem(self.here(), None, why);
        self.put(Cell::Hole)
    }

    #[cold]
    pub fn note_problem(&mut self, at: u32, key: Option<&'t str>, why: Arguments<'_>) {
        self.fit.add(Fit::NONE);
        if self.trials == 0 {
            self.problems.push(Note::new(at, key, why.to_string()));
        }
    }

    /// Notes a change that is made even when repairs are off.
    #[cold]
    pub fn note_change(&mut self, at: u32, key: Option<&'t str>, what: Arguments<'_>) {
        self.fit.add(Fit { repairs: 1, ..Fit::default() });
        if self.trials == 0 {
            self.repairs.push(Note::new(at, key, what.to_string()));
        }
    }

    /// Notes a repair, which is a problem when repairs are off.
    #[cold]
    pub fn note_repair(&mut self, at: u32, what: Arguments<'_>) {
        if self.repair {
            self.note_change(at, None, what);
        } else {
            self.note_problem(
                at,
                None,
                format_args!("not in the form that was asked for ({what})"),
            );
        }
    }

    pub fn list_syntax_repairs(&mut self, at: u32, syntax_repairs: SyntaxRepairs) {
        self.listed = self.listed.with(syntax_repairs);
        for repair in syntax_repairs.repairs() {
            self.note_repair(at, format_args!("{repair}"));
        }
    }
}
