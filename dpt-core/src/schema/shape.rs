//! The one description of a type, from which its schemas are written and its answers read.

use std::any::TypeId;
use std::collections::HashMap;
use std::ops::Index;

use serde_json::Value;

use super::Rules;
use super::applicable::{DeclaredRule, first_unenforced};
use super::embedded;
use super::error::SchemaError;
use super::index::Indexes;
use super::shadowed::first_shadowed;

/// A shape's place in its [`Shapes`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ShapeId(pub(crate) u32);

/// The shapes of a type and of all that it holds. Ids stand for pointers, so it may have cycles.
#[derive(Debug, Clone, Default)]
pub struct Shapes {
    pub(crate) nodes: Vec<Shape>,
    pub(super) defined: HashMap<TypeId, ShapeId>,
    /// The types whose own code may refuse a value that fits their shape.
    pub(super) validated: Vec<TypeId>,
    /// Shapes that have an id but no content yet.
    unfinished: Vec<ShapeId>,
    waiting: Vec<Constraint>,
    pub(super) indexes: Indexes,
    /// The shapes of the types that are embedded in imported ones.
    pub(crate) embedded: Vec<(ShapeId, TypeId)>,
    /// The constraints of the fields that have been described so far.
    pub(super) declared_rules: Vec<DeclaredRule>,
    /// Why nothing can be asked for in these shapes.
    pub mistake: Option<SchemaError>,
}

/// Rules for a shape that may be unfinished, and the place for its constrained copy.
#[derive(Debug, Clone)]
struct Constraint {
    source: ShapeId,
    rules: Rules,
    copy: ShapeId,
}

#[derive(Debug, Clone, Default)]
pub struct Shape {
    pub kind: Kind,
    pub rules: Rules,
    /// Set for a user's type. Every cycle passes through a named shape. Two may share a name.
    pub name: Option<String>,
    pub description: Option<String>,
    /// Set for a type such as a date, whose format and description are dpt's own. Journals and
    /// recordings know the type by this name, so it never changes.
    pub standard_type: Option<&'static str>,
    /// It is inside an opaque type, so serde builds its value, blind to dpt's constraints.
    pub built_by_serde: bool,
    /// It stands for an unnamed field with `#[serde(skip_serializing)]`.
    pub skip_serializing: bool,
    /// It is a list or an `Option` with `#[field(drop_invalid)]`.
    pub drop_invalid: bool,
    /// Why no strict dialect can offer all of its values, in words that follow a field's name.
    pub beyond_strict: Option<&'static str>,
}

#[derive(Debug, Clone, Default)]
pub enum Kind {
    /// Any JSON.
    #[default]
    Any,
    Null,
    Bool,
    /// With the range of the Rust type.
    Integer {
        min: i128,
        max: u128,
    },
    /// `single` for an `f32`.
    Float {
        single: bool,
    },
    String,
    /// One of these values: an imported `enum` or `const`, or an ask's choices.
    Literal(Vec<Value>),
    Option(ShapeId),
    /// Travels as the shape inside it. Its own rules are empty.
    Newtype(ShapeId),
    List {
        item: ShapeId,
        unique: bool,
    },
    Tuple(Vec<ShapeId>),
    /// The key is a string, an integer, a `bool` or an enum of plain names, or a newtype of one.
    Map {
        key: ShapeId,
        value: ShapeId,
    },
    Struct(Struct),
    Enum(Enum),
    /// Travels as `{"quote": …, "value": …}`.
    Cited(ShapeId),
}

#[derive(Debug, Clone, Default)]
pub struct Struct {
    /// In declaration order, without skipped ones.
    pub fields: Vec<Field>,
    pub deny_unknown: bool,
}

#[derive(Debug, Clone)]
pub struct Field {
    /// The wire name.
    pub name: String,
    pub aliases: Vec<String>,
    /// With the field's constraints already in it.
    pub shape: ShapeId,
    pub description: Option<String>,
    pub examples: Vec<Value>,
    /// It has a default, which stands in when it is missing, or null where its shape takes no null.
    pub default: bool,
    /// The default is its type's own `Default`, which for an `Option` or a `Value` is null.
    pub default_of_type: bool,
    /// It was read from a JSON Schema, and not declared to the macro.
    pub imported: bool,
    /// Its keys stand among its parent's. It is a struct, a map or an enum, or an `Option` of one.
    pub flatten: bool,
    /// `#[serde(skip_serializing)]`: no event of a stream holds its value.
    pub skip_serializing: bool,
    /// Gives the JSON of its value when the model leaves it out, if that can be known.
    pub default_json: fn() -> Option<Value>,
}

impl Field {
    /// A field with no description, default or other attribute.
    pub(crate) fn new(name: String, shape: ShapeId) -> Self {
        Self {
            name,
            aliases: Vec::new(),
            shape,
            description: None,
            examples: Vec::new(),
            default: false,
            default_of_type: false,
            imported: false,
            flatten: false,
            skip_serializing: false,
            default_json: || None,
        }
    }

    /// The flattened map of an imported object that does not forbid other keys. No schema shows it.
    pub fn keeps_unknown_keys(&self) -> bool {
        self.flatten && self.name.is_empty()
    }
}

#[derive(Debug, Clone)]
pub struct Enum {
    pub tagging: Tagging,
    /// In declaration order, without skipped ones.
    pub variants: Vec<Variant>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tagging {
    External,
    Internal { tag: String },
    Adjacent { tag: String, content: String },
    Untagged,
}

#[derive(Debug, Clone, Default)]
pub struct Variant {
    /// The wire name.
    pub name: String,
    pub aliases: Vec<String>,
    pub description: Option<String>,
    /// A struct, a tuple or the one value inside; `None` for a unit variant.
    pub payload: Option<ShapeId>,
    /// `#[serde(untagged)]` on this variant alone.
    pub untagged: bool,
    /// `#[serde(other)]`: it takes any unknown tag.
    pub other: bool,
}

impl Enum {
    /// Whether the variant at `index` goes by its content alone.
    pub(crate) fn is_untagged(&self, index: usize) -> bool {
        self.tagging == Tagging::Untagged || self.variants[index].untagged
    }
}

impl Shape {
    /// Whether it is a day, in Rust or in an imported schema.
    pub(crate) fn is_date(&self) -> bool {
        self.rules.format.as_deref() == Some("date")
    }

    pub(crate) fn is_decimal(&self) -> bool {
        self.standard_type == Some("decimal")
    }

    /// The elements of a tuple, and none for any other kind.
    pub(crate) fn elements(&self) -> &[ShapeId] {
        match &self.kind {
            Kind::Tuple(elements) => elements,
            _ => &[],
        }
    }
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }
}

impl Shapes {
    /// The shape that `id` travels as, inside any newtypes.
    pub(crate) fn peeled(&self, id: ShapeId) -> ShapeId {
        self.innermost(id, false)
    }

    /// The same inside any `Option`s too.
    pub fn inner(&self, id: ShapeId) -> ShapeId {
        self.innermost(id, true)
    }

    /// The kind of [`Self::inner`].
    pub(crate) fn core(&self, id: ShapeId) -> &Kind {
        &self[self.inner(id)].kind
    }

    /// Whether it stands for an unnamed field that is not serialised, which a description may wrap.
    pub(crate) fn skips_serializing(&self, id: ShapeId) -> bool {
        self[id].skip_serializing
            || matches!(self[id].kind, Kind::Newtype(inner) if self[inner].skip_serializing)
    }

    /// Whether any field at any depth is not serialised.
    pub fn has_unserialized_fields(&self) -> bool {
        self.nodes.iter().any(|shape| match &shape.kind {
            Kind::Struct(of) => of.fields.iter().any(|field| field.skip_serializing),
            _ => shape.skip_serializing,
        })
    }

    /// Whether it is an `Option`, inside any newtypes.
    pub(crate) fn is_optional(&self, id: ShapeId) -> bool {
        matches!(self[self.peeled(id)].kind, Kind::Option(_))
    }

    fn innermost(&self, mut id: ShapeId, through_options: bool) -> ShapeId {
        // A newtype can hold nothing but itself, in a `Box`.
        for _ in 0..self.nodes.len() {
            match self[id].kind {
                Kind::Newtype(inner) => id = inner,
                Kind::Option(inner) if through_options => id = inner,
                _ => break,
            }
        }
        id
    }

    pub fn add(&mut self, shape: impl Into<Shape>) -> ShapeId {
        self.indexes = Indexes::default();
        self.nodes.push(shape.into());
        ShapeId(self.nodes.len() as u32 - 1)
    }

    /// The shape of a named type, described once however often, or recursively, it is met.
    pub(super) fn define(&mut self, of: TypeId, describe: &dyn Fn(&mut Self) -> Shape) -> ShapeId {
        if let Some(&id) = self.defined.get(&of) {
            return id;
        }
        let id = self.reserve();
        self.defined.insert(of, id);
        let shape = describe(self);
        self.finish(id, shape);
        id
    }

    /// Says that a validator or a parser of `T` may refuse a value that fits its shape.
    pub fn note_validated<T: 'static>(&mut self) {
        self.validated.push(TypeId::of::<T>());
    }

    /// A copy of `source` whose innermost value also obeys `rules`.
    pub(crate) fn constrain(&mut self, source: ShapeId, rules: Rules) -> ShapeId {
        let copy = self.reserve();
        self.apply(Constraint { source, rules, copy });
        copy
    }

    fn reserve(&mut self) -> ShapeId {
        let id = self.add(Kind::Any);
        self.unfinished.push(id);
        id
    }

    fn finish(&mut self, id: ShapeId, shape: Shape) {
        let built_by_serde = shape.built_by_serde || self[id].built_by_serde;
        self.nodes[id.0 as usize] = Shape { built_by_serde, ..shape };
        self.unfinished.retain(|&other| other != id);
        while let Some(ready) = self.waiting.iter().position(|waiting| waiting.source == id) {
            let constraint = self.waiting.remove(ready);
            self.apply(constraint);
        }
    }

    fn apply(&mut self, constraint: Constraint) {
        if self.unfinished.contains(&constraint.source) {
            return self.waiting.push(constraint);
        }
        let Constraint { source, rules, copy } = constraint;
        let mut shape = Shape { name: None, ..self[source].clone() };
        match &mut shape.kind {
            Kind::Option(inner) | Kind::Newtype(inner) | Kind::Cited(inner) => {
                *inner = self.constrain(*inner, rules);
            }
            // An imported union, such as "a number or a string". The macro refuses rules on its own.
            Kind::Enum(Enum { tagging: Tagging::Untagged, variants })
                if self.defined.values().all(|&own| own != source) =>
            {
                for payload in variants.iter_mut().filter_map(|variant| variant.payload.as_mut()) {
                    *payload = self.constrain(*payload, rules.clone());
                }
            }
            _ => shape.rules.tighten(&rules),
        }
        self.finish(copy, shape);
    }

    /// Runs `describe`, and gives the finished shapes with their root.
    pub fn of(describe: impl FnOnce(&mut Self) -> ShapeId) -> (Self, ShapeId) {
        let mut shapes = Self::default();
        let root = describe(&mut shapes);
        embedded::mark_built_by_serde(&mut shapes);
        let declared = std::mem::take(&mut shapes.declared_rules);
        shapes.mistake = first_unenforced(&shapes, &declared).or_else(|| first_shadowed(&shapes));
        (shapes, root)
    }
}

impl Index<ShapeId> for Shapes {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.nodes[id.0 as usize]
    }
}
