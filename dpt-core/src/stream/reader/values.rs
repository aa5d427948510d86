//! Follows the tokens of one JSON value through its shape.

use std::mem::take;

use super::cursor::{Content, Cursor, Inside, ValueSite, ValueUse};
use super::lexer::{Lexer, Start, Token};
use super::routes::{KeyRoute, has_members};
use crate::decode::{DecodeOptions, starts_with_comment};
use crate::schema::{Kind, Shapes};
use crate::stream::edit::{
    Edit, EditTarget, Effect, ITEM, Mark, Name, Op, Opening, Step, WholeValue,
};

const REPLAYED_PIECE_BYTES: usize = 4096;

/// A [`Cursor`] with all that it needs to read one piece of text.
pub(super) struct Walk<'a> {
    pub cursor: &'a mut Cursor,
    pub options: &'a DecodeOptions<'a>,
    pub shapes: &'a Shapes,
    pub target: &'a mut dyn EditTarget,
}

impl<'a> Walk<'a> {
    pub fn new(
        cursor: &'a mut Cursor,
        options: &'a DecodeOptions<'a>,
        target: &'a mut dyn EditTarget,
    ) -> Self {
        Self { cursor, options, shapes: &options.contract.shapes, target }
    }

    /// Reads until the text or the JSON ends. `false` when it is no JSON.
    pub fn run(&mut self, lexer: &mut Lexer, text: &str, at: &mut usize) -> bool {
        let mut keep_from = *at;
        while let Some(token) = lexer.next(text, at) {
            match (token, &mut self.cursor.inside) {
                (Token::Text(piece), Inside::Text(_)) => self.append(piece),
                (Token::Escaped(character), Inside::Text(_)) => {
                    self.append(character.encode_utf8(&mut [0; 4]));
                }
                (Token::Text(_) | Token::Escaped(_), _) | (Token::Key, Inside::Unopened(..)) => {}
                (Token::Key, _) => {
                    std::mem::swap(&mut self.cursor.name, &mut lexer.key);
                    self.member();
                    keep_from = *at;
                }
                (Token::Start(_), Inside::Unopened(_, open)) => *open += 1,
                (Token::Start(start), _) => {
                    self.cursor.kept.clear();
                    keep_from = *at - 1;
                    self.mark(Mark::Value {
                        separator: lexer.separator(start),
                        is_word: start == Start::Word,
                    });
                    self.start(start);
                }
                (Token::End, Inside::Unopened(_, open @ 2..)) => *open -= 1,
                (Token::End, inside) => {
                    match take(inside) {
                        Inside::Structure => self.close(),
                        Inside::Text(_) | Inside::Unopened(ValueUse::Nothing, _) => {}
                        Inside::Unopened(value_use, _) => {
                            self.passed(value_use, &text[keep_from..*at])
                        }
                    }
                    if lexer.is_done() {
                        return true;
                    }
                }
                (Token::Invalid, _) => return false,
            }
        }
        if self.cursor.is_keeping() {
            self.cursor.kept.push_str(&text[keep_from..]);
        }
        true
    }

    /// Reads a whole value as the one that is due.
    ///
    /// A late tag inside it holds its members again. So that nesting does not multiply the memory,
    /// the text is let go of piece by piece.
    pub fn replay(&mut self, mut json: String) {
        // Only what follows a word ends it.
        json.push('\n');
        let mut pieces = Vec::new();
        while let Some(cut) = json.len().checked_sub(REPLAYED_PIECE_BYTES) {
            pieces.push(json.split_off(json.floor_char_boundary(cut)));
        }
        json.shrink_to_fit();
        let mut lexer = Lexer::default();
        for piece in std::iter::once(json).chain(pieces.into_iter().rev()) {
            if !self.run(&mut lexer, &piece, &mut 0) {
                return;
            }
        }
    }

    fn append(&mut self, mut piece: &str) {
        if let Inside::Text(Some(room)) = &mut self.cursor.inside {
            piece = piece.char_indices().nth(*room).map_or(piece, |(end, _)| &piece[..end]);
            *room -= piece.chars().count();
            if piece.is_empty() {
                return;
            }
        }
        let mut edit = Edit { is_hidden: self.cursor.is_hidden, ..Edit::new(Op::Append(piece)) };
        self.target.edit(&self.cursor.path, &mut edit);
    }

    pub fn start(&mut self, start: Start) {
        let cursor = &mut *self.cursor;
        let Some(frame) = cursor.frames.last_mut() else {
            return match take(&mut cursor.next) {
                ValueUse::Nothing => cursor.push(Content::Candidate(start), 0),
                value_use => self.start_for(value_use, start),
            };
        };
        let (depth, is_hidden) = (frame.depth + 1, frame.is_hidden);
        let element = match &mut frame.content {
            Content::Items { item, count, room } => {
                *count += 1;
                (count <= room).then_some((*item, ITEM, *count - 1))
            }
            Content::Tuple { shape, count } => {
                *count += 1;
                let index = *count - 1;
                self.shapes[*shape]
                    .elements()
                    .get(index)
                    .map(|&shape| (shape, index as Step, index))
            }
            &mut Content::Pairs { key, value } if start == Start::Object => {
                cursor.path.truncate(frame.path_length);
                cursor.is_hidden = is_hidden;
                cursor.push(Content::Members, depth - 1);
                return cursor.routes.push(KeyRoute::PairKey { key, value }, &[], is_hidden);
            }
            Content::Candidate(Start::Array) => return self.first_item(start),
            _ => None,
        };
        let mut value_use = take(&mut cursor.next);
        if let Some((shape, step, index)) = element {
            cursor.path.truncate(frame.path_length);
            cursor.path.push(step);
            let is_hidden = is_hidden || self.shapes.skips_serializing(shape);
            value_use =
                ValueUse::Value(ValueSite { shape, depth, name: Name::Index(index), is_hidden });
        }
        self.start_for(value_use, start);
    }

    pub fn start_for(&mut self, value_use: ValueUse, start: Start) {
        if !matches!(value_use, ValueUse::Value(site) if self.open(site, start)) {
            self.cursor.inside = Inside::Unopened(value_use, 1);
        }
    }

    /// Goes into a value, unless it has to be taken whole.
    fn open(&mut self, site: ValueSite, start: Start) -> bool {
        if start == Start::Word {
            return false;
        }
        self.cursor.is_hidden = site.is_hidden;
        let id = self.shapes.inner(site.shape);
        let shape = &self.shapes[id];
        let room = shape.rules.clamped_length();
        let items = |item| Content::Items { item, count: 0, room: room.unwrap_or(usize::MAX) };
        let (opening, content) = match (&shape.kind, start) {
            (Kind::Any, _) if self.options.lowering.any_as_text => return false,
            // Its text is known only once it has its standard form.
            _ if self.options.lowering.as_printed && (shape.is_date() || shape.is_decimal()) => {
                return false;
            }
            (Kind::String | Kind::Any, Start::String) => {
                let opens = !self.send(Op::Start(Opening::String), site).wants_whole;
                self.cursor.inside = Inside::Text(room);
                return opens;
            }
            (&Kind::List { item, .. }, Start::Array) => (Opening::Array(0), items(item)),
            (Kind::Any, Start::Array) => (Opening::Array(0), items(id)),
            (Kind::Tuple(_), Start::Array) => {
                (Opening::Array(0), Content::Tuple { shape: id, count: 0 })
            }
            (Kind::Tuple(all), Start::Object) => (Opening::Array(all.len()), Content::Members),
            (&Kind::Map { key, value }, Start::Array) => {
                (Opening::Object, Content::Pairs { key, value })
            }
            (_, Start::Object) if has_members(self.shapes, id) => {
                (Opening::Object, Content::Members)
            }
            _ => return false,
        };
        let op =
            if matches!(shape.kind, Kind::Cited(_)) { Op::CitedObject } else { Op::Start(opening) };
        if self.send(op, site).wants_whole {
            return false;
        }
        self.cursor.push(content, site.depth);
        if start == Start::Object {
            self.cursor.routes.add(self.options, id, &[], site.is_hidden);
        }
        true
    }

    fn close(&mut self) {
        self.mark(Mark::End);
        self.close_members();
        if let Some(frame) = self.cursor.frames.pop() {
            self.cursor.routes.truncate(frame.first_route);
        }
    }

    fn passed(&mut self, value_use: ValueUse, last_piece: &str) {
        let mut kept = take(&mut self.cursor.kept);
        kept.push_str(last_piece);
        match value_use {
            ValueUse::Value(site) => self.whole(site, without_comment(&kept).trim_ascii_end()),
            _ => self.take_member(value_use, kept.trim_ascii_end()),
        }
        self.cursor.kept = kept;
    }

    pub fn whole(&mut self, site: ValueSite, text: &str) {
        let is_none = text == "null" && self.shapes.is_optional(site.shape);
        if !is_none && self.unit_variant(text, site) {
            return;
        }
        let whole = WholeValue { is_none, ..self.cursor.whole(text, site.shape, self.options) };
        self.cursor.send(Op::Whole(whole), site, self.options, self.target);
    }

    pub fn mark(&mut self, mark: Mark) {
        if self.cursor.answering {
            self.target.mark(mark);
        }
    }

    pub fn send(&mut self, op: Op<'_>, site: ValueSite) -> Effect {
        self.cursor.send(op, site, self.options, self.target)
    }
}

/// A word runs on to the next comma or line break, and so takes in a comment that follows it.
fn without_comment(value: &str) -> &str {
    match value.split_once(' ') {
        Some((word, rest))
            if !word.starts_with(['"', '\'', '{', '['])
                && starts_with_comment(rest.trim_start()) =>
        {
            word
        }
        _ => value,
    }
}
