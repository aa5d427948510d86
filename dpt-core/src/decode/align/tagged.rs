//! Enums whose variants go by name.

use super::Aligner;
use super::members::OpenObject;
use super::object::Later;
use crate::decode::tape::Cell;
use crate::decode::tree::{Json, Token};
use crate::decode::wording::variant_names;
use crate::schema::{Enum, Match, Names, ShapeId, Tagging};

impl<'t> Aligner<'t> {
    pub(super) fn enumeration(&mut self, json: Json<'t>, id: ShapeId, of: &'t Enum) -> bool {
        let has_untagged = self.has_untagged(id);
        if has_untagged && !self.names_variant(json, id, of, true) {
            let by_name = self.names_variant(json, id, of, false);
            if !by_name || self.fits_untagged(json, id, of) {
                return self.untagged(json, id, of);
            }
        }
        if json.token() == Token::Object {
            return self.object(json, id);
        }
        // A variant may have a name such as `[1]`.
        let holds_json =
            json.looks_encoded() && self.shapes.variant_named(id, json.text()).is_none();
        if json.is_container() || json.token() == Token::Null || holds_json {
            return false;
        }
        let Some(index) = self.variant(json, id, of, self.here(), None) else { return false };
        let name = &of.variants[index].name;
        if of.variants[index].payload.is_some() {
            return self
                .hole(format_args!("expected {name:?} with its content, found only {json}"));
        }
        if of.tagging != Tagging::External {
            self.note_repair(self.here(), format_args!("read {json} as the variant with that tag"));
        }
        self.put(Cell::Variant(of, index as u32))
    }

    /// The variant that a tag names, or else the one for unknown tags.
    fn variant(
        &mut self,
        tag: Json<'t>,
        id: ShapeId,
        of: &Enum,
        at: u32,
        key: Option<&'t str>,
    ) -> Option<usize> {
        match self.shapes.variant_named(id, tag.text()) {
            Some(Match::Exact(index)) if tag.is_string() => Some(index),
            Some(found) if self.repair && tag.token() != Token::Null => {
                let name = &of.variants[found.index()].name;
                self.note_change(at, key, format_args!("read {tag} as {name:?}"));
                Some(found.index())
            }
            Some(_) => None,
            None => self.shapes.parts(id).other.filter(|_| tag.is_string()),
        }
    }

    pub(super) fn enum_from_members(
        &mut self,
        object: &mut OpenObject<'t>,
        id: ShapeId,
        of: &'t Enum,
        later: Later<'_>,
    ) {
        if self.has_untagged(id) && !self.names_variant(object.json, id, of, false) {
            return self.untagged_from_members(object, id, of, later);
        }
        let (Tagging::Internal { tag } | Tagging::Adjacent { tag, .. }) = &of.tagging else {
            return self.external_from_members(object, id, of);
        };
        let found = self.take_key(object, Names::only(tag));
        let Some(index) = found.and_then(|found| self.variant(found, id, of, object.at, Some(tag)))
        else {
            let (at, key, names) = (self.here(), Some(tag.as_str()), variant_names(of));
            match found {
                Some(found) => {
                    self.note_problem(at, key, format_args!("{}", self.mismatch(found, id, names)))
                }
                None => self.note_problem(at, key, format_args!("missing; expected {names}")),
            }
            object.wanted = false;
            self.put(Cell::Hole);
            return;
        };
        self.put(Cell::Variant(of, index as u32));
        let Some(payload) = of.variants[index].payload else { return };
        match &of.tagging {
            Tagging::Adjacent { content, .. } => {
                match self.take_key(object, Names::only(content)) {
                    Some(value) => self.value(value, payload),
                    None if self.absent(object.json, content, payload) => {
                        self.absent.push((Names::only(content), payload));
                    }
                    None => {}
                }
            }
            _ => self.value_from_members(object, payload, later),
        }
    }

    fn external_from_members(&mut self, object: &mut OpenObject<'t>, id: ShapeId, of: &'t Enum) {
        let mut named: Vec<_> = (self.free_members(object))
            .filter_map(|member| self.shapes.variant_named(id, member.key.text()).map(Match::index))
            .collect();
        named.dedup();
        let value = match named[..] {
            [index] => self.take_key(object, (&of.variants[index]).into()),
            _ => None,
        };
        let Some(value) = value else {
            let (names, found) =
                (variant_names(of), if named.len() > 1 { "several" } else { "none" });
            self.hole(format_args!("expected {names} as a key, found {found}"));
            return;
        };
        let (variant, head) = (&of.variants[named[0]], Cell::Variant(of, named[0] as u32));
        if let Some(payload) = variant.payload {
            self.put(head);
            self.value(value, payload);
        } else if value.token() == Token::Null || value.is_container() && value.size() == 1 {
            self.put(head);
        } else {
            self.hole(format_args!("expected {:?} with no content, found {value}", variant.name));
        }
    }

    fn has_untagged(&self, id: ShapeId) -> bool {
        !self.shapes.parts(id).unnamed.is_empty()
    }

    /// Whether the value carries the tag of a named variant.
    fn names_variant(&self, json: Json<'_>, id: ShapeId, of: &Enum, exactly: bool) -> bool {
        let variant = |tag: Json<'_>| {
            let found = self.shapes.variant_named(id, tag.text());
            found.filter(|found| !exactly || matches!(found, Match::Exact(_))).map(Match::index)
        };
        match &of.tagging {
            Tagging::Untagged => false,
            Tagging::External if json.is_string() => {
                variant(json).is_some_and(|index| of.variants[index].payload.is_none())
            }
            Tagging::External => json.members().any(|(key, _)| variant(key).is_some()),
            Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => {
                json.members().any(|member| {
                    Names::only(tag).has_restyled(member.0.text()) && variant(member.1).is_some()
                })
            }
        }
    }
}
