//! What one part said, kept until all the parts have answered.

use serde_json::Value;

use super::check::check;
use super::shapes::{PartSchema, members, merged_kind};
use crate::decode::cited::{Prepared, Sources};
use crate::decode::decoder::Decoder;
use crate::decode::locate::key_text;
use crate::decode::tape::{Cell, end_of};
use crate::decode::{
    DecodeOptions, Decoded, NoConversation, PlacedQuote, Rejection, Source, Values,
};
use crate::schema::{Kind, ShapeId, Shapes};

/// The answer about one part of a document.
#[derive(Debug)]
pub struct PartAnswer(pub(super) Node);

/// A value, opened as far as it is merged piece by piece.
#[derive(Debug, Clone, Default)]
pub(super) enum Node {
    #[default]
    Absent,
    Whole(Leaf),
    List {
        items: Vec<Leaf>,
        is_set: bool,
    },
    Map(Vec<(String, Node)>),
    /// The fields of a struct or a tuple.
    Fields(Vec<Node>),
    /// Its index, and its payload.
    Variant(usize, Box<Node>),
}

/// An item of a list, or a value that is settled whole.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Leaf {
    pub json: Value,
    /// Each `Cited` in it, as JSON and with the place of its quote.
    pub quotes: Vec<(Value, PlacedQuote)>,
}

/// Whether [`Node::json`] writes the items of lists, or only how many there are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lists {
    Written,
    Counted,
}

impl PartAnswer {
    /// Reads the text blocks of a response. `options` has the contract of `schema`.
    ///
    /// # Errors
    /// What is wrong with the answer.
    pub fn read(
        blocks: &[&str],
        options: DecodeOptions<'_>,
        schema: &PartSchema,
    ) -> Result<Decoded<Self>, Rejection> {
        decode_with(blocks, options, |values| {
            check(schema, values);
            Node::take(values, &schema.whole.shapes, schema.whole.root).map(Self)
        })
    }

    /// The answer of an ask for plain text.
    pub fn text(text: String) -> Self {
        Self(Node::Whole(Leaf { json: text.into(), quotes: Vec::new() }))
    }

    /// Moves the quotes that were found in the text `part` to `document`, where it starts at `offset`.
    pub fn move_quotes(&mut self, part: Source, document: Source, offset: usize) {
        self.0.for_each_leaf(&mut |leaf| {
            let places = leaf.quotes.iter_mut().filter_map(|(_, quote)| quote.place.as_mut());
            for place in places.filter(|place| place.source == part) {
                place.source = document;
                place.span = place.span.start + offset..place.span.end + offset;
            }
        });
    }

    /// The answer as JSON, to show to a model. `None` if the part had nothing to say.
    pub fn in_full(&self, schema: &PartSchema) -> Option<Value> {
        self.shown(schema, Lists::Written)
    }

    /// [`Self::in_full`], with the length of each joined list in place of its items.
    pub fn in_brief(&self, schema: &PartSchema) -> Option<Value> {
        self.shown(schema, Lists::Counted)
    }

    fn shown(&self, schema: &PartSchema, lists: Lists) -> Option<Value> {
        let whole = &schema.whole;
        self.0.json(&whole.shapes, whole.root, lists).filter(|_| !self.0.is_blank())
    }
}

/// Decodes an answer whose value `take` makes, in place of a type.
pub(super) fn decode_with<T>(
    blocks: &[&str],
    options: DecodeOptions<'_>,
    mut take: impl FnMut(&mut Values<'_>) -> Option<T>,
) -> Result<Decoded<T>, Rejection> {
    let mut last = None;
    let mut build = |values: &mut Values<'_>, is_sound: bool| {
        let taken = take(values).filter(|_| is_sound && values.rejected.is_empty());
        taken.map(|value| last = Some(value)).is_some()
    };
    let decoded = Decoder::new(options, &Prepared::default(), &mut build).blocks(blocks)?;
    Ok(decoded.with(last.ok_or_else(Rejection::unexplained)?))
}

/// The cell that the next value starts with, inside any `Option`s. It is left to be taken.
pub(super) fn head<'a>(values: &mut Values<'a>) -> Option<Cell<'a>> {
    loop {
        match *values.cells.get(values.position().0 as usize)? {
            Cell::Some => _ = values.option(),
            cell => return Some(cell),
        }
    }
}

impl Leaf {
    pub fn take(values: &mut Values<'_>) -> Option<Self> {
        let (cells, start) = (values.cells, values.position().0 as usize);
        let json = values.json()?;
        let quotes = (start..end_of(cells, start)).filter_map(|at| {
            let [Cell::Cited, Cell::Text(quote), ..] = cells[at..] else { return None };
            let place = values.quotes.found.get(&(at + 1)).cloned();
            let cited = Values::new(&cells[at..], values.sources).json()?;
            Some((cited, PlacedQuote { quote: quote.to_owned(), place }))
        });
        Some(Self { json, quotes: quotes.collect() })
    }
}

impl Node {
    fn take(values: &mut Values<'_>, shapes: &Shapes, id: ShapeId) -> Option<Self> {
        Some(match (merged_kind(shapes, id), head(values)?) {
            (_, Cell::None | Cell::Absent) => values.option().map(|_| Self::Absent)?,
            (Some(&Kind::List { unique, .. }), Cell::List(_)) => {
                let items = (0..values.items()?).map(|_| Leaf::take(values));
                Self::List { items: items.collect::<Option<_>>()?, is_set: unique }
            }
            (Some(&Kind::Map { value, .. }), Cell::Map(_)) => {
                let entries = (0..values.items()?).map(|_| {
                    let key = key_text(head(values)?);
                    values.json();
                    key.zip(Self::take(values, shapes, value))
                });
                Self::Map(entries.collect::<Option<_>>()?)
            }
            (Some(kind), Cell::Fields(_) | Cell::Tuple(_)) => {
                values.fields()?;
                let fields = members(kind).into_iter().map(|it| Self::take(values, shapes, it));
                Self::Fields(fields.collect::<Option<_>>()?)
            }
            (Some(Kind::Enum(of)), Cell::Variant(..)) => {
                let index = values.variant()?;
                let payload = of.variants[index].payload;
                let payload =
                    payload.map_or(Some(Self::Absent), |it| Self::take(values, shapes, it));
                Self::Variant(index, Box::new(payload?))
            }
            _ => Self::Whole(Leaf::take(values)?),
        })
    }

    /// The JSON of a value of the shape `id`. `None` if it is left out.
    pub fn json(&self, shapes: &Shapes, id: ShapeId, lists: Lists) -> Option<Value> {
        let (head, members) = match (self, shapes.core(id)) {
            (Self::Whole(leaf), _) => return Some(leaf.json.clone()),
            (Self::List { items, .. }, _) if lists == Lists::Counted => {
                return Some(format!("({} items)", items.len()).into());
            }
            (Self::List { items, .. }, _) => {
                return Some(items.iter().map(|item| item.json.clone()).collect());
            }
            (Self::Map(entries), &Kind::Map { value, .. }) => {
                let json = |node: &Self| node.json(shapes, value, lists).unwrap_or_default();
                return Some(entries.iter().map(|(key, node)| (key, json(node))).collect());
            }
            (Self::Fields(fields), kind) => {
                let head = match kind {
                    Kind::Struct(of) => Cell::Fields(of),
                    _ => Cell::Tuple(fields.len() as u32),
                };
                (head, Vec::from_iter(fields.iter().zip(members(kind))))
            }
            (Self::Variant(index, payload), Kind::Enum(of)) => {
                let payload = of.variants[*index].payload.map(|shape| (&**payload, shape));
                (Cell::Variant(of, *index as u32), Vec::from_iter(payload))
            }
            _ => return None,
        };
        // `Values` knows where flattened fields and tags go.
        let members =
            Vec::from_iter(members.iter().map(|(node, id)| node.json(shapes, *id, lists)));
        let cells = members.iter().map(|json| json.as_ref().map_or(Cell::Absent, Cell::Literal));
        let tape = Vec::from_iter(std::iter::once(head).chain(cells));
        Values::new(&tape, &Sources::new(&NoConversation, &Prepared::default())).json()
    }

    /// Whether it holds no value and no item.
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Absent => true,
            Self::Whole(_) | Self::Variant(..) => false,
            Self::List { items, .. } => items.is_empty(),
            Self::Map(entries) => entries.is_empty(),
            Self::Fields(fields) => fields.iter().all(Self::is_blank),
        }
    }

    pub fn for_each_leaf(&mut self, visit: &mut impl FnMut(&mut Leaf)) {
        match self {
            Self::Absent => {}
            Self::Whole(leaf) => visit(leaf),
            Self::List { items, .. } => items.iter_mut().for_each(visit),
            Self::Map(entries) => entries.iter_mut().for_each(|(_, it)| it.for_each_leaf(visit)),
            Self::Fields(fields) => fields.iter_mut().for_each(|it| it.for_each_leaf(visit)),
            Self::Variant(_, payload) => payload.for_each_leaf(visit),
        }
    }

    pub fn items(&self) -> &[Leaf] {
        if let Self::List { items, .. } = self { items } else { &[] }
    }

    pub fn entries(&self) -> &[(String, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    pub fn entry(&self, key: &str) -> &Self {
        self.entries().iter().find(|entry| entry.0 == key).map_or(&Self::Absent, |entry| &entry.1)
    }

    pub fn field(&self, index: usize) -> &Self {
        if let Self::Fields(fields) = self { &fields[index] } else { &Self::Absent }
    }

    /// The payload, if this is that variant.
    pub fn payload(&self, variant: usize) -> Option<&Self> {
        let Self::Variant(index, payload) = self else { return None };
        (*index == variant).then_some(payload)
    }
}
