//! The reader's place in a value, which it keeps from one delta to the next.

use std::mem::take;

use super::lexer::Start;
use super::routes::KeyRoutes;
use crate::decode::{DecodeOptions, Prepared};
use crate::schema::ShapeId;
use crate::stream::edit::{ENTRY, Edit, EditTarget, Effect, Location, Name, Op, Step, WholeValue};

#[derive(Default)]
pub(super) struct Cursor {
    /// Edits have been sent to the target since the last retraction.
    pub shown: bool,
    /// The JSON that is being read is an answer.
    pub answering: bool,
    /// The last answer was read to its end.
    pub complete: bool,
    /// The JSON that is being read began its line.
    pub at_margin: bool,
    /// It is the first in its response, and starts the text or a fence.
    pub is_set_apart: bool,
    pub frames: Vec<Frame>,
    pub routes: KeyRoutes,
    pub path: Vec<Step>,
    /// What the value after the last key is for.
    pub next: ValueUse,
    /// The last key, or the wire name that it stands for.
    pub name: String,
    /// The key of the last map entry, and its shape.
    pub entry: (String, Option<ShapeId>),
    pub inside: Inside,
    /// Whether the value that started last is hidden. See [`Edit::is_hidden`].
    pub is_hidden: bool,
    /// The text so far of the value that is taken whole, if it is wanted.
    pub kept: String,
    /// Spares each `Cited` item a pass over the whole conversation.
    prepared: Prepared,
}

/// An array or object that is open.
pub(super) struct Frame {
    pub content: Content,
    pub path_length: usize,
    /// [`Location::depth`] of the value that it is.
    pub depth: usize,
    pub is_hidden: bool,
    pub first_route: usize,
    /// Members that wait for a key that says what they are.
    pub held: Vec<(String, String)>,
}

/// What an open array or object holds.
#[derive(Clone, Copy)]
pub(super) enum Content {
    /// An object, whose keys the frame's routes take.
    Members,
    Items {
        item: ShapeId,
        count: usize,
        room: usize,
    },
    Tuple {
        shape: ShapeId,
        count: usize,
    },
    /// A map written as a list of `{"key": …, "value": …}`.
    Pairs {
        key: ShapeId,
        value: ShapeId,
    },
    /// The outermost bracket, until something in it shows that it is the answer.
    Candidate(Start),
    /// The outermost bracket of something else.
    Ignored,
}

/// Where the next value goes, and its shape.
#[derive(Clone, Copy)]
pub(super) struct ValueSite {
    pub shape: ShapeId,
    pub depth: usize,
    /// A key is in [`Cursor::name`].
    pub name: Name<()>,
    pub is_hidden: bool,
}

/// What a value is read for.
#[derive(Clone, Copy, Default)]
pub(super) enum ValueUse {
    #[default]
    Nothing,
    Value(ValueSite),
    /// It is what the route at this index waited for: a tag, or the key of a pair.
    Discriminant(usize),
    /// It is kept until the key that says what it is has come.
    Hold,
    /// It is the quote of the `Cited` route at this index.
    Quote(usize),
    /// It may show that the candidate is a schema.
    SchemaType,
}

/// What kind of value the reader is in the middle of.
#[derive(Clone, Copy, Default)]
pub(super) enum Inside {
    #[default]
    Structure,
    /// A string that grows, with room for so many characters if it is clamped.
    Text(Option<usize>),
    /// A value that is taken whole or not at all, with so many values open in it.
    Unopened(ValueUse, usize),
}

impl Cursor {
    /// Gets ready for a bracket in the prose.
    pub fn begin(&mut self, at_margin: bool, is_set_apart: bool) {
        self.frames.clear();
        self.routes.truncate(0);
        self.path.clear();
        (self.next, self.inside) = Default::default();
        (self.at_margin, self.is_set_apart) = (at_margin, is_set_apart);
    }

    pub fn retract(&mut self, target: &mut dyn EditTarget) {
        self.complete = false;
        if take(&mut self.shown) {
            target.retract();
        }
    }

    pub fn push(&mut self, content: Content, depth: usize) {
        let (path_length, first_route) = (self.path.len(), self.routes.len());
        self.frames.push(Frame {
            content,
            path_length,
            depth,
            is_hidden: self.is_hidden,
            first_route,
            held: Vec::new(),
        });
    }

    pub fn is_unopened(&self) -> bool {
        matches!(self.inside, Inside::Unopened(..))
    }

    /// Notes that a first item has started inside the list that is taken whole.
    pub fn enter_first_item(&mut self) {
        if let Inside::Unopened(_, open) = &mut self.inside {
            *open += 1;
        }
    }

    pub fn whole<'a>(
        &'a self,
        text: &'a str,
        shape: ShapeId,
        options: &'a DecodeOptions<'a>,
    ) -> WholeValue<'a> {
        let (inner, prepared) = (options.contract.shapes.inner(shape), &self.prepared);
        WholeValue {
            text,
            is_key: false,
            declared: shape,
            inner,
            is_none: false,
            options,
            prepared,
        }
    }

    pub fn send(
        &self,
        op: Op<'_>,
        site: ValueSite,
        options: &DecodeOptions<'_>,
        target: &mut dyn EditTarget,
    ) -> Effect {
        let name = match site.name {
            Name::Root => Name::Root,
            Name::Key(()) => Name::Key(self.name.as_str()),
            Name::Index(index) => Name::Index(index),
            Name::Flattened => Name::Flattened,
        };
        let mut edit = Edit::new(op);
        (edit.location, edit.is_hidden) = (Location { depth: site.depth, name }, site.is_hidden);
        if let (Some(&ENTRY), (key, Some(shape))) = (self.path.last(), &self.entry) {
            edit.key = Some(WholeValue { is_key: true, ..self.whole(key, *shape, options) });
        }
        target.edit(&self.path, &mut edit);
        edit.effect
    }

    pub fn is_keeping(&self) -> bool {
        matches!(self.inside, Inside::Unopened(value_use, _) if !matches!(value_use, ValueUse::Nothing))
    }
}
