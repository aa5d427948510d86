//! What the reader tells whoever follows an answer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;

use crate::decode::{DecodeOptions, FromValues, Prepared, Problem, decode_part, unchecked_scalar};
use crate::schema::ShapeId;

/// Follows an ask: as a partial, as items or as events.
pub trait EditTarget {
    /// The value changes at `path`.
    fn edit(&mut self, path: &[Step], edit: &mut Edit<'_>);

    /// All edits so far no longer hold.
    fn retract(&mut self);

    /// Something about how the answer is written.
    fn mark(&mut self, _mark: Mark) {}

    /// A request starts afresh. The response before it may have been `cut_off` inside the answer.
    fn ask_again(&mut self, _cut_off: bool) {}

    /// The text that is itself the answer grows.
    fn plain_text(&mut self, _text: &str) {}

    fn text(&mut self, _text: &str) {}

    fn reasoning(&mut self, _text: &str) {}
}

/// How the answer is written, where that bears on what its values mean.
#[derive(Clone, Copy)]
pub enum Mark {
    /// An answer starts. One that is not set apart from prose may be a draft or an example.
    Answer { is_set_apart: bool },
    /// It is a list of numbers with no object around it.
    BareNumbers,
    /// Another value starts. A word is a number, a literal or other unquoted text.
    Value { separator: Separator, is_word: bool },
    /// A list or an object ends, or the JSON breaks off.
    End,
}

/// What stands between two items of a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    /// A comma and nothing else.
    Comma,
    /// White space, and a comma unless a quote or a bracket follows.
    Spaced,
    /// Anything else, such as a comment or two commas.
    Irregular,
}

/// One step down into a partial: the index of a field or a variant, or one of the two below.
pub type Step = u32;

/// The last item of a list.
pub(super) const ITEM: Step = Step::MAX;

/// The value of the last entry of a map.
pub(super) const ENTRY: Step = Step::MAX - 1;

/// One change to a value, and what came of it.
pub struct Edit<'a> {
    pub op: Op<'a>,
    pub(super) location: Location<'a>,
    /// The key of the map entry that is being read.
    pub(super) key: Option<WholeValue<'a>>,
    /// The value is, or is inside, a field with `#[serde(skip_serializing)]`.
    pub(super) is_hidden: bool,
    pub effect: Effect,
}

#[derive(Clone, Copy, Default)]
pub struct Effect {
    pub changed: bool,
    /// Answers an [`Op::Start`] or [`Op::CitedObject`]: send this value as one [`Op::Whole`] instead.
    pub wants_whole: bool,
}

#[derive(Clone, Copy)]
pub enum Op<'a> {
    /// Asks for the value with nothing in it.
    Empty,
    Start(Opening),
    /// The string that started last grows.
    Append(&'a str),
    Whole(WholeValue<'a>),
    /// The enum that started is this variant.
    Variant(usize),
    /// An object that is in the JSON but not in the partial: the one around a `Cited` value.
    CitedObject,
    /// A string that is in the JSON but not in the partial: a tag or a quote.
    Label(&'a str),
}

/// What a value is in the JSON of its type, whichever form the model was asked to write.
#[derive(Clone, Copy)]
pub enum Opening {
    String,
    /// With so many empty places, for a tuple whose elements may come in any order.
    Array(usize),
    Object,
}

/// Where a value stands in the JSON of the answer's type.
#[derive(Clone, Copy)]
pub(super) struct Location<'a> {
    /// How many arrays and objects hold it.
    pub depth: usize,
    pub name: Name<&'a str>,
}

#[derive(Clone, Copy)]
pub enum Name<S> {
    Root,
    Key(S),
    Index(usize),
    /// Its members stand among those of the object that is open at its depth.
    Flattened,
}

/// The text of a value that has ended.
#[derive(Clone, Copy)]
pub struct WholeValue<'a> {
    /// JSON, or the bare text of a key.
    pub text: &'a str,
    pub is_key: bool,
    pub declared: ShapeId,
    /// `declared` without the `Option`s and newtypes around it.
    pub inner: ShapeId,
    /// It is the `null` of an `Option`.
    pub is_none: bool,
    pub options: &'a DecodeOptions<'a>,
    pub prepared: &'a Prepared,
}

impl WholeValue<'_> {
    pub fn unchecked_scalar<T: FromValues>(&self) -> Option<T> {
        unchecked_scalar(self.text, &self.options.contract.shapes[self.inner], self.prepared)
    }

    pub fn decode<T: FromValues>(&self, shape: ShapeId) -> Result<T, Vec<Problem>> {
        let key = self.is_key.then(|| quoted(self.text));
        let json = key.as_deref().unwrap_or(self.text);
        // The ask meets the same panic when it decodes the whole answer, and reports it.
        catch_unwind(AssertUnwindSafe(|| decode_part(json, shape, *self.options, self.prepared)))
            .unwrap_or_else(|_| Err(vec![Problem::whole("a validator panicked")]))
    }
}

/// `text` as a JSON string.
pub(super) fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

impl<'a> Edit<'a> {
    pub fn new(op: Op<'a>) -> Self {
        let location = Location { depth: 0, name: Name::Root };
        Self { op, location, key: None, is_hidden: false, effect: Effect::default() }
    }

    /// Whether a struct, a tuple or a list starts.
    pub fn opens(&self) -> bool {
        matches!(self.op, Op::Empty | Op::Start(Opening::Array(_) | Opening::Object))
    }

    /// The variant that an enum has turned out to be.
    pub fn variant(&self) -> Option<usize> {
        match self.op {
            Op::Variant(index) => Some(index),
            _ => None,
        }
    }

    /// The value of a type that appears only when it is whole.
    pub fn whole<T: FromValues>(&mut self) -> Option<T> {
        self.effect.wants_whole |= matches!(self.op, Op::Start(_));
        match self.op {
            Op::Whole(whole) if !whole.is_none => whole.decode(whole.inner).ok(),
            _ => None,
        }
    }

    /// Fills the slot of an `opaque` field.
    pub fn opaque<T>(
        &mut self,
        slot: &mut Option<T>,
        path: &[Step],
        read: impl FnOnce(&Value) -> serde_json::Result<Option<T>>,
    ) {
        if path.is_empty() {
            *slot = self.whole().and_then(|json| read(&json).ok()?);
            self.effect.changed |= slot.is_some();
        }
    }

    /// Like [`Self::whole`], but a plainly written number or `bool` need not meet its constraints.
    pub(super) fn scalar<T: FromValues>(&mut self) -> Option<T> {
        let Op::Whole(whole) = self.op else { return self.whole() };
        whole.unchecked_scalar().or_else(|| self.whole())
    }

    /// Whether this gives a value its start, where others change one that is there.
    pub(super) fn creates(&self) -> bool {
        !matches!(self.op, Op::Append(_))
    }

    pub(super) fn is_none(&self) -> bool {
        matches!(self.op, Op::Empty | Op::Whole(WholeValue { is_none: true, .. }))
    }
}
