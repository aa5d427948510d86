//! Turns positions on the tape into paths in wire names, in one pass and only when there are notes.

use std::collections::HashSet;

use serde_json::Value;

use super::Problem;
use super::tape::{Cell, Note};
use crate::path::{push_index, push_key, push_path};
use crate::schema::{Field, Tagging};

/// A longer path loses its middle, so that a note's size does not depend on the reply.
const MAX_PATH_BYTES: usize = 240;

/// A value whose parts are being walked.
struct OpenValue<'t> {
    head: Cell<'t>,
    /// How many of its parts have begun.
    begun: usize,
    parts: usize,
    /// For a map, the latest key.
    key: Cell<'t>,
}

/// Gives each note's path and message, in the order of the tape and without repeats.
pub(super) fn locate(cells: &[Cell<'_>], mut notes: Vec<Note<'_>>) -> Vec<Problem> {
    if notes.is_empty() {
        return Vec::new();
    }
    notes.sort_by_key(|note| note.at);
    let mut located: Vec<Problem> = Vec::with_capacity(notes.len());
    let mut walker = PathWalker::new(cells);
    for note in notes {
        let mut path = walker.path_of(note.at as usize);
        if let Some(key) = note.key {
            push_key(&mut path, key);
        }
        push_path(&mut path, &note.inside);
        let entry = Problem { path, message: note.message };
        // An `Option` and what it holds are two values with one path, and note the same syntax repairs.
        if !located.iter().rev().take(8).any(|earlier| *earlier == entry) {
            located.push(entry);
        }
    }
    located
}

/// Moves forward over a tape, keeping the path of the latest cell.
pub(super) struct PathWalker<'a, 't> {
    cells: &'a [Cell<'t>],
    next: usize,
    open: Vec<OpenValue<'t>>,
    /// The path as far as it is known, and where each of its steps ends.
    path: String,
    ends: Vec<usize>,
}

impl<'a, 't> PathWalker<'a, 't> {
    pub fn new(cells: &'a [Cell<'t>]) -> Self {
        Self { cells, next: 0, open: Vec::new(), path: String::new(), ends: Vec::new() }
    }

    /// Positions have to come in order.
    pub fn path_of(&mut self, at: usize) -> String {
        while self.next <= at && self.step().is_some() {}
        self.path.truncate(self.ends.last().copied().unwrap_or(0));
        for open in self.open[self.ends.len()..].iter().filter(|open| open.begun > 0) {
            push_step(&mut self.path, open);
            self.ends.push(self.path.len());
        }
        let path = &self.path;
        if path.len() <= MAX_PATH_BYTES {
            return path.clone();
        }
        let [head, tail] = [MAX_PATH_BYTES / 2, path.len() - MAX_PATH_BYTES / 2]
            .map(|at| path.floor_char_boundary(at));
        format!("{}…{}", &path[..head], &path[tail..])
    }

    /// The innermost field on the path of the latest cell.
    pub fn field(&self) -> Option<&'t Field> {
        self.open.iter().rev().find_map(|open| match open.head {
            Cell::Fields(of) => of.fields.get(open.begun.checked_sub(1)?),
            _ => None,
        })
    }

    /// Moves on to the next cell, and gives it.
    fn step(&mut self) -> Option<Cell<'t>> {
        let cell = *self.cells.get(self.next)?;
        self.next += 1;
        while self.open.pop_if(|open| open.begun == open.parts).is_some() {}
        if let Some(open) = self.open.last_mut() {
            if open.begun % 2 == 0 {
                open.key = cell;
            }
            open.begun += 1;
        }
        self.ends.truncate(self.open.len().saturating_sub(1));
        if let parts @ 1.. = cell.parts() {
            self.open.push(OpenValue { head: cell, begun: 0, parts, key: cell });
        }
        Some(cell)
    }
}

/// The names of the optional and defaulted fields that were not given.
pub(super) fn left_out_fields<'t>(cells: &[Cell<'t>]) -> HashSet<&'t str> {
    let (mut walker, mut names) = (PathWalker::new(cells), HashSet::new());
    while let Some(cell) = walker.step() {
        if let (
            Cell::Absent | Cell::Defaulted,
            Some(&OpenValue { head: Cell::Fields(of), begun, .. }),
        ) = (cell, walker.open.last())
        {
            names.insert(of.fields[begun - 1].name.as_str());
        }
    }
    names
}

fn push_step(path: &mut String, open: &OpenValue<'_>) {
    let index = open.begun - 1;
    match open.head {
        Cell::Fields(of) if !of.fields[index].flatten => {
            push_key(path, &of.fields[index].name);
        }
        Cell::List(_) | Cell::Tuple(_) => push_index(path, index),
        Cell::Map(_) => match open.key {
            Cell::Text(key) => push_key(path, key),
            key => key_text(key).iter().for_each(|key| push_key(path, key)),
        },
        Cell::Cited => push_key(path, ["quote", "value"][index]),
        Cell::Variant(of, index) if !of.variants[index as usize].untagged => match &of.tagging {
            Tagging::External => push_key(path, &of.variants[index as usize].name),
            Tagging::Adjacent { content, .. } => push_key(path, content),
            Tagging::Internal { .. } | Tagging::Untagged => {}
        },
        _ => {}
    }
}

/// A map's key as JSON spells it.
pub(super) fn key_text(key: Cell<'_>) -> Option<String> {
    Some(match key {
        Cell::Text(text) => text.to_owned(),
        Cell::Literal(Value::String(text)) => text.clone(),
        Cell::Literal(other) => other.to_string(),
        Cell::Integer(number) => number.to_string(),
        Cell::Bool(truth) => truth.to_string(),
        Cell::Variant(of, index) => of.variants[index as usize].name.clone(),
        _ => return None,
    })
}
