//! Gives each member of an object to the route that takes its key.

use std::borrow::Cow;
use std::mem::take;

use super::cursor::{Content, ValueSite, ValueUse};
use super::routes::{KeyRoute, has_key, is_tagged};
use super::values::Walk;
use crate::decode::tuple_position;
use crate::schema::{Enum, Kind, Match, Names, ShapeId, Tagging};
use crate::stream::edit::{ENTRY, Name, Op, Step, quoted};

impl<'a> Walk<'a> {
    /// Settles what the value after the key in `cursor.name` is for.
    pub fn member(&mut self) {
        let Some(frame) = self.cursor.frames.last() else { return };
        match frame.content {
            Content::Members => {}
            Content::Candidate(_) => return self.first_member(),
            _ => return,
        }
        let routes = frame.first_route..self.cursor.routes.len();
        let named = routes.clone().find_map(|index| self.named(index));
        self.cursor.next = named.unwrap_or_else(|| self.unnamed(routes));
    }

    /// The purpose of the key, if the route at `index` knows it by name.
    fn named(&mut self, index: usize) -> Option<ValueUse> {
        let (key, shapes) = (self.cursor.name.as_str(), self.shapes);
        let route = self.cursor.routes.list[index].route;
        Some(match route {
            KeyRoute::Fields { shape, likely } => match self.field_named(shape, likely)? {
                Match::Exact(position) => return self.field(index, shape, position),
                Match::Restyled(_) => return None,
            },
            KeyRoute::Elements(shape) => {
                let position = tuple_position(key)?;
                let element = *shapes[shape].elements().get(position)?;
                self.value(index, &[position as Step], element, Name::Index(position))
            }
            KeyRoute::Variants(shape) => {
                let choice = self.choice(shape)?;
                let position = shapes.variant_named(shape, key)?.index();
                let variant = &choice.variants[position];
                self.choose(index, shape, position);
                self.cursor.name.clone_from(&variant.name);
                self.value(index, &[position as Step], variant.payload?, Name::Key(()))
            }
            KeyRoute::Tag(shape) if tag_of(self.choice(shape)?) == Some(key) => {
                ValueUse::Discriminant(index)
            }
            KeyRoute::Content { choice, payload } => match &self.choice(choice)?.tagging {
                Tagging::Adjacent { content, .. } if content == key => {
                    self.last_value(index, &[], payload)
                }
                _ => return None,
            },
            KeyRoute::Cited(_) if key == "quote" => ValueUse::Quote(index),
            KeyRoute::Cited(value) if key == "value" && self.cursor.routes.see(index, 0) => {
                self.value(index, &[], value, Name::Key(()))
            }
            KeyRoute::PairKey { .. } if key == "key" => ValueUse::Discriminant(index),
            KeyRoute::PairValue(value) if key == "value" => {
                self.cursor.name.clone_from(&self.cursor.entry.0);
                self.last_value(index, &[ENTRY], value)
            }
            _ => return None,
        })
    }

    /// The field that the key names, which may be a flattened one that the dialect nests.
    fn field_named(&self, shape: ShapeId, likely: usize) -> Option<Match> {
        let Kind::Struct(record) = &self.shapes[shape].kind else { return None };
        let key = self.cursor.name.as_str();
        self.shapes.field_named(shape, record, key, likely).or_else(|| {
            let flattened = self.shapes.parts(shape).unnamed.iter();
            let mut nested = flattened.filter(|&&at| has_key(self.options, &record.fields[at]));
            nested.find_map(|&at| Names::from(&record.fields[at]).matches(key, at))
        })
    }

    fn field(&mut self, index: usize, shape: ShapeId, position: usize) -> Option<ValueUse> {
        let Kind::Struct(record) = &self.shapes[shape].kind else { return None };
        if !self.cursor.routes.see(index, position) {
            return Some(ValueUse::Nothing);
        }
        self.cursor.routes.list[index].route = KeyRoute::Fields { shape, likely: position + 1 };
        let field = &record.fields[position];
        if !field.aliases.is_empty() {
            self.cursor.name.clone_from(&field.name);
        }
        let name = if field.flatten { Name::Flattened } else { Name::Key(()) };
        let site = self.site(index, &[position as Step], field.shape, name);
        Some(ValueUse::Value(ValueSite {
            is_hidden: site.is_hidden || field.skip_serializing,
            ..site
        }))
    }

    /// The purpose of a key that no route knows by name.
    fn unnamed(&mut self, routes: std::ops::Range<usize>) -> ValueUse {
        let mut entries = None;
        for index in routes.clone() {
            match self.cursor.routes.list[index].route {
                KeyRoute::Tag(_) | KeyRoute::PairKey { .. } | KeyRoute::Rest(_) => {
                    return ValueUse::Hold;
                }
                KeyRoute::Entries { key, value } => entries = Some((index, key, value)),
                _ => {}
            }
        }
        let Some((index, key, value)) = entries else {
            return routes.into_iter().find_map(|index| self.restyled(index)).unwrap_or_default();
        };
        self.cursor.entry.0.clone_from(&self.cursor.name);
        self.cursor.entry.1 = key;
        self.value(index, &[ENTRY], value, Name::Key(()))
    }

    /// The purpose of a key that is a field's name in another case or with other separators.
    fn restyled(&mut self, index: usize) -> Option<ValueUse> {
        let KeyRoute::Fields { shape, .. } = self.cursor.routes.list[index].route else {
            return None;
        };
        let Kind::Struct(record) = &self.shapes[shape].kind else { return None };
        let position = self.field_named(shape, 0)?.index();
        self.cursor.name.clone_from(&record.fields[position].name);
        self.field(index, shape, position)
    }

    /// Points the path `steps` below the route at `index`, and gives the place of a value there.
    fn site(&mut self, index: usize, steps: &[Step], shape: ShapeId, name: Name<()>) -> ValueSite {
        let cursor = &mut *self.cursor;
        let (length, depth) = cursor.frames.last().map_or((0, 0), |at| (at.path_length, at.depth));
        cursor.path.truncate(length);
        cursor.path.extend(cursor.routes.list[index].prefix.iter().chain(steps));
        let is_hidden = cursor.routes.list[index].is_hidden || self.shapes.skips_serializing(shape);
        ValueSite {
            shape,
            depth: depth + usize::from(!matches!(name, Name::Flattened)),
            name,
            is_hidden,
        }
    }

    fn value(&mut self, index: usize, steps: &[Step], shape: ShapeId, name: Name<()>) -> ValueUse {
        ValueUse::Value(self.site(index, steps, shape, name))
    }

    /// The one value that the route at `index` takes.
    fn last_value(&mut self, index: usize, steps: &[Step], shape: ShapeId) -> ValueUse {
        self.cursor.routes.list[index].route = KeyRoute::Used;
        self.value(index, steps, shape, Name::Key(()))
    }

    fn choice(&self, shape: ShapeId) -> Option<&'a Enum> {
        match &self.shapes[shape].kind {
            Kind::Enum(choice) => Some(choice),
            _ => None,
        }
    }

    fn choose(&mut self, index: usize, shape: ShapeId, variant: usize) {
        self.cursor.routes.list[index].route = KeyRoute::Used;
        let site = self.site(index, &[], shape, Name::Flattened);
        self.send(Op::Variant(variant), site);
    }

    /// Takes `json` as the plain name of a variant, if it is one and the target has a use for that.
    pub fn unit_variant(&mut self, json: &str, site: ValueSite) -> bool {
        let (shapes, shape) = (self.shapes, self.shapes.inner(site.shape));
        let Some(choice) = self.choice(shape) else { return false };
        let variant = (shapes.variant_named(shape, &unquoted(json)).map(Match::index))
            .filter(|&index| choice.variants[index].payload.is_none() && is_tagged(shapes, shape));
        variant.is_some_and(|index| self.send(Op::Variant(index), site).changed)
    }

    /// Takes a member that is no value of its own.
    pub fn take_member(&mut self, value_use: ValueUse, json: &str) {
        let Some(frame) = self.cursor.frames.last_mut() else { return };
        match value_use {
            ValueUse::Hold => frame.held.push((take(&mut self.cursor.name), json.to_owned())),
            ValueUse::Quote(index) => self.label(index, &unquoted(json)),
            ValueUse::SchemaType if json == "\"object\"" => frame.content = Content::Ignored,
            ValueUse::Discriminant(index) => {
                let held = take(&mut frame.held);
                self.settle(index, &unquoted(json));
                for (key, json) in held {
                    self.cursor.name = key;
                    self.member();
                    self.replay(json);
                }
            }
            _ => {}
        }
    }

    fn settle(&mut self, index: usize, text: &str) -> Option<()> {
        let open = &mut self.cursor.routes.list[index];
        match std::mem::replace(&mut open.route, KeyRoute::Used) {
            KeyRoute::PairKey { key, value } => {
                open.route = KeyRoute::PairValue(value);
                self.cursor.entry = (text.to_owned(), Some(key));
            }
            KeyRoute::Tag(shape) => {
                let choice = self.choice(shape)?;
                let position = (self.shapes.variant_named(shape, text).map(Match::index))
                    .or(self.shapes.parts(shape).other)?;
                let variant = &choice.variants[position];
                self.choose(index, shape, position);
                self.label(index, &variant.name);

                let (payload, routes) = (variant.payload?, &mut self.cursor.routes);
                let prefix = [&routes.list[index].prefix[..], &[position as Step]].concat();
                let is_hidden = routes.list[index].is_hidden;
                match choice.tagging {
                    Tagging::Internal { .. } => {
                        routes.add(self.options, payload, &prefix, is_hidden)
                    }
                    _ => routes.push(
                        KeyRoute::Content { choice: shape, payload },
                        &prefix,
                        is_hidden,
                    ),
                }
            }
            _ => {}
        }
        Some(())
    }

    fn label(&mut self, index: usize, text: &str) {
        let depth = self.cursor.frames.last().map_or(0, |frame| frame.depth) + 1;
        let is_hidden = self.cursor.routes.list[index].is_hidden;
        let site =
            ValueSite { shape: self.options.contract.root, depth, name: Name::Key(()), is_hidden };
        self.send(Op::Label(text), site);
    }

    /// Gives the members that are still held to a flattened untagged enum.
    pub fn close_members(&mut self) {
        let Some(frame) = self.cursor.frames.last().filter(|frame| !frame.held.is_empty()) else {
            return;
        };
        let members: Vec<_> =
            frame.held.iter().map(|(key, json)| format!("{}:{json}", quoted(key))).collect();
        let object = format!("{{{}}}", members.join(","));
        for index in frame.first_route..self.cursor.routes.len() {
            if let KeyRoute::Rest(shape) = self.cursor.routes.list[index].route {
                let site = self.site(index, &[], shape, Name::Flattened);
                self.whole(site, &object);
            }
        }
    }
}

fn tag_of(choice: &Enum) -> Option<&str> {
    match &choice.tagging {
        Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => Some(tag),
        Tagging::External | Tagging::Untagged => None,
    }
}

/// The text of a string, or a word as it is.
fn unquoted(json: &str) -> Cow<'_, str> {
    if json.contains('\\')
        && let Ok(text) = serde_json::from_str(json)
    {
        return Cow::Owned(text);
    }
    let inside = |quote| json.strip_prefix(quote)?.strip_suffix(quote);
    Cow::Borrowed(inside('"').or_else(|| inside('\'')).unwrap_or(json))
}
