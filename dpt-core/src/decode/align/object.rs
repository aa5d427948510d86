//! Structs, and whatever is flattened into them.

use super::any::NO_RULES;
use super::collection::is_pairs;
use super::members::{OpenObject, Owner};
use super::{Aligner, ValueOrigin};
use crate::decode::tape::Cell;
use crate::decode::tree::{Json, Token};
use crate::decode::wording::Expected;
use crate::schema::{Field, JsonType, Kind, Names, Rules, ShapeId, Struct};

/// The fields that have yet to take their keys, which a flattened map must leave alone: those of
/// the struct `shape` after the one at `after`, and those of the structs that it is flattened into.
#[derive(Clone, Copy)]
pub(super) struct LaterFields<'a> {
    shape: ShapeId,
    after: usize,
    outer: Later<'a>,
}

pub(super) type Later<'a> = Option<&'a LaterFields<'a>>;

impl<'t> Aligner<'t> {
    /// Aligns an object whose keys may come in any order and spelling.
    pub(super) fn object(&mut self, json: Json<'t>, id: ShapeId) -> bool {
        if json.token() != Token::Object {
            return false;
        }
        let mut object = self.open_object(json, id);
        self.value_from_members(&mut object, id, None);
        self.close_object(&object);
        true
    }

    /// Writes a value whose keys stand among those of an open object.
    pub(super) fn value_from_members(
        &mut self,
        object: &mut OpenObject<'t>,
        id: ShapeId,
        later: Later<'_>,
    ) {
        if !self.step_in() {
            return;
        }
        let shape = &self.shapes[id];
        match &shape.kind {
            Kind::Struct(of) => self.struct_from_members(object, id, of, later),
            Kind::Enum(of) => self.enum_from_members(object, id, of, later),
            Kind::Newtype(inner) => self.value_from_members(object, *inner, later),
            Kind::Option(inner) => self.option_from_members(object, *inner, later),
            Kind::Map { key, value } => self.map_from_members(
                object,
                Some((*key, *value)),
                &shape.rules,
                later,
                Owner::Other,
            ),
            Kind::Any => self.map_from_members(object, None, &shape.rules, later, Owner::Other),
            Kind::Cited(inner) => self.cited_from_members(object, *inner),
            Kind::Null => _ = self.put(Cell::Null),
            _ => {
                _ = self
                    .hole(format_args!("expected {}, found an object", Expected(self.shapes, id)))
            }
        }
        self.steps -= 1;
    }

    #[inline(never)]
    fn struct_from_members(
        &mut self,
        object: &mut OpenObject<'t>,
        id: ShapeId,
        of: &'t Struct,
        outer: Later<'_>,
    ) {
        self.put(Cell::Fields(of));
        object.deny_unknown |= of.deny_unknown;
        let (shapes, mut likely) = (self.shapes, 0);
        let matches = self.match_keys(object, |key| {
            shapes.field_named(id, of, key, likely).inspect(|found| likely = found.index() + 1)
        });
        let mut next = matches.start;
        for (index, field) in of.fields.iter().enumerate() {
            let start = next;
            while next < matches.end && self.matches[next].field == index {
                next += 1;
            }
            if field.flatten {
                let later = Some(&LaterFields { shape: id, after: index, outer });
                if field.keeps_unknown_keys() {
                    self.map_from_members(object, None, NO_RULES, later, Owner::Kept);
                } else {
                    self.flattened_field(object, field, later);
                }
            } else if let Some(value) = self.take_matched(object, &field.name, start..next) {
                self.given_field(value, field);
            } else if self.absent_field(object.json, field) {
                self.absent.push((field.into(), field.shape));
            }
        }
        self.matches.truncate(matches.start);
    }

    fn given_field(&mut self, value: Json<'t>, field: &Field) {
        let null_is_a_value = || match self.lowering.null_is_default {
            true => self.shapes.is_optional(field.shape),
            false => self.shapes.takes(field.shape, JsonType::Null),
        };
        if field.default && value.token() == Token::Null && !null_is_a_value() {
            self.put(Cell::Defaulted);
        } else {
            self.value(value, field.shape);
        }
    }

    /// Gives whether the field may be left out.
    #[inline(never)]
    fn absent_field(&mut self, parent: Json<'t>, field: &'t Field) -> bool {
        if field.default {
            return self.put(Cell::Defaulted);
        }
        match self.shapes.core(field.shape) {
            _ if !self.lowering.empty_may_be_missing || self.shapes.is_optional(field.shape) => {}
            Kind::List { .. } => return self.empty(field.shape, Cell::List(0), "item"),
            Kind::Map { .. } => return self.empty(field.shape, Cell::Map(0), "key"),
            _ => {}
        }
        self.absent(parent, &field.name, field.shape)
    }

    fn empty(&mut self, id: ShapeId, cell: Cell<'t>, of: &str) -> bool {
        let rules = &self.shapes[self.shapes.peeled(id)].rules;
        let allowed = self.check_length(self.here(), 0, of, rules);
        self.put(if allowed { cell } else { Cell::Hole })
    }

    /// Writes the value of a key that is not there, and gives whether that is allowed.
    pub(super) fn absent(&mut self, parent: Json<'t>, key: &'t str, shape: ShapeId) -> bool {
        if self.shapes.is_optional(shape) {
            return self.put(Cell::Absent);
        }
        let at = self.here();
        if let Some(origins) = self.origins.as_mut().filter(|_| self.trials == 0) {
            origins.push(ValueOrigin { at, shape, json: parent, missing: Some(key) });
        }
        self.hole(format_args!("missing; expected {}", Expected(self.shapes, shape)));
        false
    }

    /// A dialect that cannot flatten a field nests it under its name.
    #[cold]
    fn flattened_field(&mut self, object: &mut OpenObject<'t>, field: &'t Field, later: Later<'_>) {
        let shapes = self.shapes;
        let is_map = matches!(shapes[shapes.peeled(field.shape)].kind, Kind::Map { .. });
        let asked = shapes.stays_nested(field.shape, self.lowering);
        let is_nested = self.free_members(object).any(|member| {
            member.key.text() == field.name
                && if is_map {
                    is_pairs(member.value) && (asked || member.value.size() > 1)
                } else {
                    asked
                        || !shapes.declares(object.shape, &field.name, self.lowering)
                            && shapes.own_keys(field.shape, member.value, self.lowering) > 0
                }
        });
        match is_nested.then(|| self.take_key(object, Names::only(&field.name))).flatten() {
            Some(value) => {
                if !asked {
                    let what =
                        format_args!("took the keys inside `{}` as its parent's", field.name);
                    self.note_repair(object.at, what);
                }
                self.given_field(value, field);
            }
            None => self.value_from_members(object, field.shape, later),
        }
    }

    /// It is there when any of its keys is. Then it has to be valid.
    fn option_from_members(
        &mut self,
        object: &mut OpenObject<'t>,
        inner: ShapeId,
        later: Later<'_>,
    ) {
        let shapes = self.shapes;
        let is_open = shapes.is_open(inner);
        let owns = |key| {
            is_open && !self.is_for_later(key, later) || shapes.declares(inner, key, self.lowering)
        };
        let own: Vec<_> = (object.range.clone())
            .filter(|&index| self.members[index].is_free() && owns(self.members[index].key.text()))
            .collect();
        let all_null = own.iter().map(|&index| &self.members[index]).all(|member| {
            member.value.token() == Token::Null && !shapes.is_unit_variant(inner, member.key.text())
        });
        if !own.is_empty()
            && (!all_null || self.try_from_members(object, inner, later).problems == 0)
        {
            self.put(Cell::Some);
            return self.value_from_members(object, inner, later);
        }
        own.into_iter().for_each(|index| self.members[index].owner = Owner::Other);
        self.absent.extend(shapes.all_keys(inner));
        object.wanted = true;
        self.put(Cell::Absent);
    }

    fn is_for_later(&self, key: &str, later: Later<'_>) -> bool {
        std::iter::successors(later, |later| later.outer).any(
            |&LaterFields { shape, after, .. }| {
                let Kind::Struct(of) = &self.shapes[shape].kind else { return false };
                let parts = self.shapes.parts(shape);
                let mut flattened =
                    parts.unnamed.iter().filter(|&&at| at > after).map(|&at| &of.fields[at]);
                parts.names.alike(key).any(|at| at > after)
                    || flattened.any(|field| {
                        field.name == key || self.shapes.declares(field.shape, key, self.lowering)
                    })
            },
        )
    }

    fn map_from_members(
        &mut self,
        object: &OpenObject<'t>,
        of: Option<(ShapeId, ShapeId)>,
        rules: &Rules,
        later: Later<'_>,
        owner: Owner<'t>,
    ) {
        let mut entries = Vec::new();
        for index in object.range.clone() {
            let member = self.members[index];
            if member.is_free() && !self.is_for_later(member.key.text(), later) {
                self.members[index].owner = owner;
                entries.push((member.key, member.value));
            }
        }
        self.entries(entries.into_iter(), of.map(|(key, _)| key), rules, |this, value| match of {
            Some((_, shape)) => this.value(value, shape),
            None => _ = this.untyped(value, NO_RULES),
        });
    }

    fn cited_from_members(&mut self, object: &mut OpenObject<'t>, inner: ShapeId) {
        self.put(Cell::Cited);
        let quote = self.take_key(object, Names::only("quote"));
        if !quote.is_some_and(|quote| self.string(quote, NO_RULES)) {
            self.hole(format_args!("expected a verbatim quote from the source, as a string"));
        }
        match self.take_key(object, Names::only("value")) {
            Some(value) => self.value(value, inner),
            None => _ = self.absent(object.json, "value", inner),
        }
    }
}
