//! Narrows a string field to values that are known only at run time.

use std::collections::HashSet;

use serde_json::Value;

use super::{Kind, ShapeId, Shapes};

/// Why a path names no string.
pub(super) enum Miss {
    NoSuchField,
    NotAString,
}

/// A copy of the shape `root` in which the string at `path` is one of `values`.
///
/// Only the shapes on the path are copied, so other uses of the same types stay as they are.
pub(super) fn narrow(
    shapes: &mut Shapes,
    root: ShapeId,
    path: &str,
    values: &[String],
) -> Result<ShapeId, Miss> {
    let mut seen = HashSet::new();
    let values = values.iter().filter(|&value| seen.insert(value));
    let values = values.map(|value| value.as_str().into()).collect();
    Narrowing { shapes, values, visiting: Vec::new() }.copy(root, path)
}

struct Narrowing<'a> {
    shapes: &'a mut Shapes,
    values: Vec<Value>,
    /// Stops a recursive type that uses up none of the path.
    visiting: Vec<(ShapeId, usize)>,
}

impl Narrowing<'_> {
    fn copy(&mut self, id: ShapeId, path: &str) -> Result<ShapeId, Miss> {
        let path = path.trim_start_matches("[]");
        let path = path.strip_prefix('.').unwrap_or(path);
        let miss = if path.is_empty() { Miss::NotAString } else { Miss::NoSuchField };
        if self.visiting.contains(&(id, path.len())) {
            return Err(miss);
        }
        let mut shape = self.shapes[id].clone();
        let inside: Vec<(&mut ShapeId, &str)> = match &mut shape.kind {
            Kind::String if path.is_empty() => {
                shape.kind = Kind::Literal(self.values.clone());
                return Ok(self.shapes.add(shape));
            }
            Kind::Option(inner)
            | Kind::Newtype(inner)
            | Kind::Cited(inner)
            | Kind::List { item: inner, .. }
            | Kind::Map { value: inner, .. } => vec![(inner, path)],
            Kind::Struct(of) if !path.is_empty() => (of.fields.iter_mut())
                .filter_map(|field| {
                    let rest = if field.flatten { path } else { after(&field.name, path)? };
                    Some((&mut field.shape, rest))
                })
                .collect(),
            Kind::Enum(of) if !path.is_empty() => (of.variants.iter_mut())
                .filter_map(|variant| {
                    Some((variant.payload.as_mut()?, after(&variant.name, path).unwrap_or(path)))
                })
                .collect(),
            _ => Vec::new(),
        };

        self.visiting.push((id, path.len()));
        let mut outcome = Err(miss);
        for (inner, rest) in inside {
            match self.copy(*inner, rest) {
                Ok(copy) => (*inner, outcome) = (copy, Ok(())),
                Err(Miss::NotAString) if outcome.is_err() => outcome = Err(Miss::NotAString),
                Err(_) => {}
            }
        }
        self.visiting.pop();
        outcome.map(|()| self.shapes.add(shape))
    }
}

/// The rest of a path whose first step is `name`.
fn after<'a>(name: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
