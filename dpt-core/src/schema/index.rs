//! Lookup tables for shapes, so that matching a key or a value never walks a whole schema.
//!
//! Each is built when an answer first needs it, and kept with the [`Shapes`].

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use serde_json::Value;

use super::names::{Match, NameIndex, Names};
use super::shape::{Kind, ShapeId, Shapes, Struct, Tagging};

/// The types of JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum JsonType {
    Null,
    Bool,
    Number,
    Text,
    Array,
    Object,
}

/// The tables of all shapes. A clone has none, since shapes are cloned to be changed.
#[derive(Debug, Default)]
pub(super) struct Indexes {
    by_shape: OnceLock<Vec<ShapeTables>>,
    type_names: OnceLock<HashSet<String>>,
}

impl Clone for Indexes {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Debug, Default)]
struct ShapeTables {
    parts: OnceLock<Box<PartIndex>>,
    top_level: OnceLock<TopLevel>,
    keys: OnceLock<Box<KeyIndex>>,
}

/// The positions of one struct's fields, one enum's variants or one literal's values.
#[derive(Debug, Default)]
pub(crate) struct PartIndex {
    /// The fields that are not flattened, the variants that are not untagged, or the strings.
    pub names: NameIndex,
    /// The flattened fields, the untagged variants, or the values that are no string or number.
    pub unnamed: Vec<usize>,
    /// The variant for unknown tags.
    pub other: Option<usize>,
    /// In ascending order.
    numbers: Vec<(f64, usize)>,
}

/// What a value can be at its top, inside any newtypes, `Option`s and untagged enums.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct TopLevel {
    /// A bit for each [`JsonType`].
    types: u8,
    any: bool,
    pub map: bool,
    pub tuple: bool,
    /// Any string, and not only certain names.
    pub free_text: bool,
}

/// Every key that an object of one shape can have, through its flattened fields and its variants.
#[derive(Debug)]
pub(crate) struct KeyIndex {
    pub all: Vec<DeclaredKey>,
    names: NameIndex,
    /// A map, perhaps a flattened one, takes all other keys.
    pub takes_others: bool,
}

#[derive(Debug)]
pub(crate) struct DeclaredKey {
    pub name: String,
    pub aliases: Vec<String>,
    /// The shapes of its value: several where variants share the key, and none for a tag.
    pub values: Vec<ShapeId>,
    /// It is the name of a flattened field, and so a key only where a dialect nests that field.
    pub flattened: bool,
}

impl Shapes {
    fn tables(&self, id: ShapeId) -> &ShapeTables {
        let empty = || self.nodes.iter().map(|_| ShapeTables::default()).collect();
        &self.indexes.by_shape.get_or_init(empty)[id.0 as usize]
    }

    pub(crate) fn parts(&self, id: ShapeId) -> &PartIndex {
        self.tables(id).parts.get_or_init(|| Box::new(PartIndex::new(&self[id].kind)))
    }

    pub(crate) fn top_level(&self, id: ShapeId) -> TopLevel {
        *self.tables(id).top_level.get_or_init(|| TopLevel::new(&self.forms(id)))
    }

    pub(crate) fn keys(&self, id: ShapeId) -> &KeyIndex {
        self.tables(id).keys.get_or_init(|| Box::new(KeyIndex::new(&self.kinds_at_top(id, true))))
    }

    /// Whether a value of this shape can be JSON of that type, with no coercion or lifting.
    pub(crate) fn takes(&self, id: ShapeId, json_type: JsonType) -> bool {
        let top = self.top_level(id);
        top.any || top.types & 1 << json_type as u8 != 0
    }

    /// Whether it can be a map or any JSON, whose keys say nothing about its type.
    pub(crate) fn is_open(&self, id: ShapeId) -> bool {
        let top = self.top_level(id);
        top.any || top.map
    }

    /// The field of `of`, the struct `id`, that a key names. Keys mostly come in order, so the field at
    /// `likely` is looked at first.
    #[inline]
    pub(crate) fn field_named(
        &self,
        id: ShapeId,
        of: &Struct,
        key: &str,
        likely: usize,
    ) -> Option<Match> {
        match of.fields.get(likely) {
            Some(field) if field.name == key && !field.flatten => Some(Match::Exact(likely)),
            _ => self.parts(id).names.find(key),
        }
    }

    /// The variant of the enum `id` that a tag names. Untagged variants have no name.
    pub(crate) fn variant_named(&self, id: ShapeId, tag: &str) -> Option<Match> {
        self.parts(id).names.find(tag)
    }

    /// Whether any of the shapes is a type with this name.
    pub(crate) fn is_type_name(&self, name: &str) -> bool {
        let names = || self.nodes.iter().filter_map(|shape| shape.name.clone()).collect();
        self.indexes.type_names.get_or_init(names).contains(name)
    }
}

impl PartIndex {
    fn new(kind: &Kind) -> Self {
        let (mut index, mut named) = (Self::default(), Vec::new());
        match kind {
            Kind::Struct(of) => {
                for (at, field) in of.fields.iter().enumerate() {
                    match field.flatten {
                        true => index.unnamed.push(at),
                        false => named.push((at, field.into())),
                    }
                }
            }
            Kind::Enum(of) => {
                for (at, variant) in of.variants.iter().enumerate() {
                    match of.is_untagged(at) {
                        true => index.unnamed.push(at),
                        false => named.push((at, variant.into())),
                    }
                }
                index.other = of.variants.iter().position(|variant| variant.other);
            }
            Kind::Literal(values) => {
                for (at, value) in values.iter().enumerate() {
                    match (value.as_str(), value.as_f64()) {
                        (Some(text), _) => named.push((at, Names::only(text))),
                        (_, Some(number)) => index.numbers.push((number, at)),
                        _ => index.unnamed.push(at),
                    }
                }
                index.numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
            _ => {}
        }
        Self { names: NameIndex::new(named.into_iter()), ..index }
    }

    /// The numbers that are this one when they are rounded to an `f64`.
    pub fn numbers_like(&self, wanted: f64) -> impl Iterator<Item = usize> {
        let rest = &self.numbers[self.numbers.partition_point(|&(number, _)| number < wanted)..];
        rest.iter().take_while(move |&&(number, _)| number == wanted).map(|&(_, at)| at)
    }
}

impl TopLevel {
    fn new(kinds: &[&Kind]) -> Self {
        let mut types = 0;
        let mut add = |json_type: JsonType| types |= 1 << json_type as u8;
        for kind in kinds {
            match kind {
                Kind::Any | Kind::Newtype(_) => {}
                Kind::Null | Kind::Option(_) => add(JsonType::Null),
                Kind::Bool => add(JsonType::Bool),
                Kind::Integer { .. } | Kind::Float { .. } => add(JsonType::Number),
                Kind::String => add(JsonType::Text),
                Kind::List { .. } | Kind::Tuple(_) => add(JsonType::Array),
                Kind::Map { .. } | Kind::Struct(_) | Kind::Cited(_) => add(JsonType::Object),
                Kind::Literal(values) => values.iter().map(json_type).for_each(&mut add),
                Kind::Enum(of) => {
                    for (at, variant) in of.variants.iter().enumerate() {
                        match (of.is_untagged(at), variant.payload) {
                            (true, Some(_)) => {}
                            (true, None) => add(JsonType::Null),
                            (false, None) if of.tagging == Tagging::External => add(JsonType::Text),
                            (false, _) => add(JsonType::Object),
                        }
                    }
                }
            }
        }
        Self {
            types,
            any: kinds.iter().any(|kind| matches!(kind, Kind::Any)),
            map: kinds.iter().any(|kind| matches!(kind, Kind::Map { .. })),
            free_text: kinds.iter().any(|kind| matches!(kind, Kind::String | Kind::Any)),
            tuple: kinds.iter().any(|kind| matches!(kind, Kind::Tuple(_))),
        }
    }
}

fn json_type(value: &Value) -> JsonType {
    match value {
        Value::Null => JsonType::Null,
        Value::Bool(_) => JsonType::Bool,
        Value::Number(_) => JsonType::Number,
        Value::String(_) => JsonType::Text,
        Value::Array(_) => JsonType::Array,
        Value::Object(_) => JsonType::Object,
    }
}

impl KeyIndex {
    fn new<'s>(kinds: &[&'s Kind]) -> Self {
        let (mut keys, mut positions) = (Vec::new(), HashMap::new());
        let mut add = |Names { name, aliases }: Names<'s>, value: Option<ShapeId>, flattened| {
            let at = *positions.entry((name, aliases, flattened)).or_insert_with(|| {
                let (name, aliases) = (name.to_owned(), aliases.to_vec());
                keys.push(DeclaredKey { name, aliases, values: Vec::new(), flattened });
                keys.len() - 1
            });
            keys[at].values.extend(value);
        };
        for kind in kinds {
            match kind {
                Kind::Struct(of) => {
                    for field in of.fields.iter().filter(|field| !field.keeps_unknown_keys()) {
                        add(field.into(), Some(field.shape), field.flatten);
                    }
                }
                Kind::Cited(inner) => {
                    add(Names::only("quote"), None, false);
                    add(Names::only("value"), Some(*inner), false);
                }
                Kind::Enum(of) => {
                    for variant in of.variants.iter().filter(|variant| !variant.untagged) {
                        match &of.tagging {
                            Tagging::Untagged => {}
                            Tagging::External => add(variant.into(), variant.payload, false),
                            Tagging::Internal { tag } => add(Names::only(tag), None, false),
                            Tagging::Adjacent { tag, content } => {
                                add(Names::only(tag), None, false);
                                add(Names::only(content), variant.payload, false);
                            }
                        }
                    }
                }
                _ => {}
            }
        }
        Self {
            names: NameIndex::new(keys.iter().map(DeclaredKey::names).enumerate()),
            takes_others: kinds.iter().any(|kind| matches!(kind, Kind::Any | Kind::Map { .. })),
            all: keys,
        }
    }

    /// The first key that is exactly `found`.
    pub fn exact(&self, found: &str) -> Option<&DeclaredKey> {
        self.names.exact(found).map(|at| &self.all[at])
    }

    /// The keys that are `found` in some style.
    pub fn alike(&self, found: &str) -> impl Iterator<Item = &DeclaredKey> + use<'_> {
        self.names.alike(found).map(|at| &self.all[at])
    }
}

impl DeclaredKey {
    pub fn names(&self) -> Names<'_> {
        Names { name: &self.name, aliases: &self.aliases }
    }
}
