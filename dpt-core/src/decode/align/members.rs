//! Gives each member of an object to the field, the tag or the flattened part that its key names.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;

use super::near_miss::{Likeness, NearMisses};
use super::{Aligner, Fit};
use crate::decode::find::reports_error;
use crate::decode::locate::left_out_fields;
use crate::decode::read::starts_with_ellipsis;
use crate::decode::tree::{Json, Token};
use crate::decode::wording::Quoted;
use crate::schema::{Match, Names, ShapeId};

/// A key and its value.
#[derive(Clone, Copy)]
pub(super) struct Member<'t> {
    pub key: Json<'t>,
    pub value: Json<'t>,
    pub owner: Owner<'t>,
}

/// What has taken a member.
#[derive(Clone, Copy)]
pub(super) enum Owner<'t> {
    Nobody,
    /// The field or the tag with this wire name.
    Named(&'t str),
    /// A flattened map, or a field that an earlier member already gave its value.
    Other,
    /// No field wants it, but the object keeps unknown keys.
    Kept,
}

/// A member whose key names a field. Sorted, those of one field are adjacent, exact ones first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct KeyMatch {
    pub field: usize,
    is_restyled: bool,
    member: usize,
}

impl Member<'_> {
    pub fn is_free(&self) -> bool {
        matches!(self.owner, Owner::Nobody)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.owner, Owner::Nobody | Owner::Kept)
    }
}

/// An object whose members are being taken by its fields.
#[derive(Clone)]
pub(super) struct OpenObject<'t> {
    pub json: Json<'t>,
    /// The shape of the whole object.
    pub shape: ShapeId,
    /// Where it starts on the tape.
    pub at: u32,
    /// Its part of [`Aligner::members`].
    pub range: Range<usize>,
    pub deny_unknown: bool,
    /// Whether any field looked for a key.
    pub wanted: bool,
    /// Where its part of [`Aligner::absent`] starts.
    pub absent: usize,
}

impl<'t> Aligner<'t> {
    pub(super) fn open_object(&mut self, json: Json<'t>, shape: ShapeId) -> OpenObject<'t> {
        let start = self.members.len();
        self.members.extend(json.members().map(|(key, value)| Member {
            key,
            value,
            owner: Owner::Nobody,
        }));
        let (at, range) = (self.here(), start..self.members.len());
        OpenObject {
            json,
            shape,
            at,
            range,
            deny_unknown: false,
            wanted: false,
            absent: self.absent.len(),
        }
    }

    pub(super) fn free_members(
        &self,
        object: &OpenObject<'t>,
    ) -> impl Iterator<Item = &Member<'t>> {
        self.members[object.range.clone()].iter().filter(|member| member.is_free())
    }

    /// Adds to [`Aligner::matches`] the free members for which `find` gives a field.
    pub(super) fn match_keys(
        &mut self,
        object: &OpenObject<'t>,
        mut find: impl FnMut(&'t str) -> Option<Match>,
    ) -> Range<usize> {
        let (start, mut is_in_order, mut next) = (self.matches.len(), true, 0);
        for (member, given) in object.range.clone().zip(&self.members[object.range.clone()]) {
            if given.is_free()
                && let Some(found) = find(given.key.text())
            {
                let (field, is_restyled) = (found.index(), matches!(found, Match::Restyled(_)));
                (is_in_order, next) = (is_in_order && field >= next, field + 1);
                self.matches.push(KeyMatch { field, is_restyled, member });
            }
        }
        if !is_in_order {
            self.matches[start..].sort_unstable();
        }
        start..self.matches.len()
    }

    /// Takes the value for a name: by an exact key, or else by one in another style.
    pub(super) fn take_key(
        &mut self,
        object: &mut OpenObject<'t>,
        names: Names<'t>,
    ) -> Option<Json<'t>> {
        let matches = self.match_keys(object, |key| names.matches(key, 0));
        let value = self.take_matched(object, names.name, matches.clone());
        self.matches.truncate(matches.start);
        value
    }

    /// Takes the value for the field `name` from its `matches`.
    #[inline(always)]
    pub(super) fn take_matched(
        &mut self,
        object: &mut OpenObject<'t>,
        name: &'t str,
        matches: Range<usize>,
    ) -> Option<Json<'t>> {
        object.wanted = true;
        if let [KeyMatch { is_restyled: false, member, .. }] = self.matches[matches.clone()]
            && let given = &mut self.members[member]
            && given.is_free()
        {
            given.owner = Owner::Named(name);
            return Some(given.value);
        }
        self.take_among(object, name, matches)
    }

    /// For a field that is given twice, in another style, or not at all.
    #[cold]
    fn take_among(
        &mut self,
        object: &OpenObject<'t>,
        name: &'t str,
        matches: Range<usize>,
    ) -> Option<Json<'t>> {
        let mut first: Option<(Json<'t>, bool)> = None;
        for at in matches {
            let KeyMatch { is_restyled, member, .. } = self.matches[at];
            let given = &self.members[member];
            let (key, value) = (given.key, given.value);
            if !given.is_free() || is_restyled && self.may_mean_another(object, key.text(), name) {
                continue;
            }
            match first {
                None => {
                    self.members[member].owner = Owner::Named(name);
                    first = Some((value, is_restyled));
                    if is_restyled {
                        self.restyled_key(object.at, key.text(), name);
                    }
                }
                Some((first, was_restyled)) if was_restyled == is_restyled => {
                    self.members[member].owner = Owner::Other;
                    self.repeated_key(object.at, Some(name), first, value);
                }
                // Beside the exact key, one in another style may belong to a flattened map.
                Some(_) => break,
            }
        }
        first.map(|(value, _)| value)
    }

    /// Whether `key` is also another of the object's keys than `name`, in some style.
    fn may_mean_another(&self, object: &OpenObject<'t>, key: &str, name: &str) -> bool {
        self.shapes.declared_keys(object.shape, key, self.lowering).any(|other| other.name != name)
    }

    fn restyled_key(&mut self, at: u32, key: &str, name: &'t str) {
        self.has_suspect_key |= self.trials == 0;
        let found = Quoted(key);
        if self.repair {
            self.note_change(at, Some(name), format_args!("read the key {found} as `{name}`"));
        } else {
            self.note_problem(at, Some(name), format_args!("the key is misspelt as {found}"));
        }
    }

    /// Deals with the members that nothing took.
    pub(super) fn close_object(&mut self, object: &OpenObject<'t>) {
        if self.members[object.range.clone()].iter().any(Member::is_unknown) {
            self.report_unknown_keys(object);
        }
        self.members.truncate(object.range.start);
        self.absent.truncate(object.absent);
    }

    #[cold]
    fn report_unknown_keys(&mut self, object: &OpenObject<'t>) {
        let (free, taken): (Vec<Member<'t>>, Vec<_>) =
            self.members[object.range.clone()].iter().copied().partition(Member::is_unknown);
        let says_nothing = taken.iter().all(|member| member.value.token() == Token::Null);
        if object.wanted && (taken.is_empty() || says_nothing && reports_error(object.json)) {
            self.has_suspect_key |= self.trials == 0;
            let first = Quoted(free[0].key.text());
            let why = format_args!("the object gives none of the expected keys, but has {first}");
            self.note_problem(object.at, None, why);
        }
        let (shapes, absent) = (self.shapes, self.absent[object.absent..].to_vec());
        let near_misses = NearMisses::new(absent.iter().map(|(names, _)| *names));
        let given = LazyCell::new(|| {
            let named = taken.iter().filter_map(|member| match member.owner {
                Owner::Named(name) => Some((name, member.value)),
                _ => None,
            });
            named.collect::<HashMap<_, _>>()
        });
        for Member { key, value, owner } in free {
            let (name, is_kept) = (key.text(), matches!(owner, Owner::Kept));
            let repeated = (shapes.declared_keys(object.shape, name, self.lowering))
                .find_map(|declared| given.get_key_value(declared.name.as_str()));
            let may_be_meant = |field: usize, likeness| {
                let (names, shape) = absent[field];
                let says_something =
                    value.token() != Token::Null || shapes.is_unit_variant(shape, names.name);
                let could_hold = value.is_string() || shapes.takes(shape, value.json_type());
                // Where other keys are passed on, `phone_type` is one of them and not a misspelt `phone`.
                let is_passed_on = is_kept && !shapes[object.shape].built_by_serde;
                says_something && (likeness != Likeness::Reworded || could_hold && !is_passed_on)
            };
            if let Some((field, first)) = repeated.filter(|_| !is_kept) {
                self.repeated_key(object.at, Some(field), *first, value);
            } else if let Some(field) = near_misses.find(name, may_be_meant) {
                self.has_suspect_key |= self.trials == 0;
                let meant = absent[field].0.name;
                let why = format_args!("unknown key; if it means `{meant}`, spell it so");
                self.note_problem(object.at, Some(name), why);
            } else if is_kept {
                self.fit.add(Fit { dropped: 1, ..Fit::default() });
            } else if object.deny_unknown {
                self.note_problem(object.at, Some(name), format_args!("unknown key"));
            } else {
                self.drop_key(object.at, name, value);
            }
        }
    }

    /// Deals with what else an object holds beside the `data` that was taken from it.
    pub(in crate::decode) fn beside_data(&mut self, wrapper: Json<'t>) {
        let mut data = None;
        for (key, value) in wrapper.members() {
            match (key.text(), data) {
                (name, _) if !name.eq_ignore_ascii_case("data") => self.drop_key(0, name, value),
                (_, Some(first)) => self.repeated_key(0, Some("data"), first, value),
                (name, None) => {
                    data = Some(value);
                    if name != "data" {
                        self.note_repair(
                            0,
                            format_args!("read the key {} as `data`", Quoted(name)),
                        );
                    }
                }
            }
        }
    }

    fn drop_key(&mut self, at: u32, key: &'t str, value: Json<'t>) {
        if starts_with_ellipsis(key) {
            return self.note_problem(
                at,
                Some(key),
                format_args!("a placeholder; write all values out"),
            );
        }
        self.fit.add(Fit { dropped: 1, ..Fit::default() });
        self.note_change(at, Some(key), format_args!("ignored an unknown key"));
        if self.trials == 0 {
            self.ignored.push((at, key, value));
        }
    }

    /// For a finished tape: an ignored key, or one directly in its value, may be a field that was
    /// left out at another level.
    pub(in crate::decode) fn refuse_misplaced_keys(&mut self) {
        if self.ignored.is_empty() {
            return;
        }
        let left_out = left_out_fields(&self.cells);
        for (at, key, value) in std::mem::take(&mut self.ignored) {
            let inside = value.members().map(|(key, value)| (key.text(), value));
            let mut given = std::iter::once((key, value)).chain(inside);
            if let Some((name, _)) =
                given.find(|(name, value)| value.token() != Token::Null && left_out.contains(name))
            {
                let why =
                    format_args!("unknown key; if it gives `{name}`, put that where it belongs");
                self.note_problem(at, Some(key), why);
            }
        }
    }
}
