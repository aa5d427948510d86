//! Looks through the parts of a shape that leave no trace in JSON.

use crate::schema::{Kind, Shape, ShapeId, Shapes};

/// The shapes that a value of this one travels as, outermost first.
fn layers(shapes: &Shapes, id: ShapeId) -> impl Iterator<Item = ShapeId> {
    let inside = |&id: &ShapeId| match shapes[id].kind {
        Kind::Option(inside) | Kind::Newtype(inside) => Some(inside),
        _ => None,
    };
    // A newtype can hold nothing but an `Option` of itself.
    std::iter::successors(Some(id), inside).take(shapes.nodes.len())
}

/// A shape without the `Option`s and newtypes around it.
pub(super) fn inner(shapes: &Shapes, id: ShapeId) -> ShapeId {
    layers(shapes, id).last().unwrap_or(id)
}

pub(super) fn is_optional(shapes: &Shapes, id: ShapeId) -> bool {
    layers(shapes, id).any(|id| matches!(shapes[id].kind, Kind::Option(_)))
}

pub(super) fn elements(shape: &Shape) -> &[ShapeId] {
    match &shape.kind {
        Kind::Tuple(elements) => elements,
        _ => &[],
    }
}
