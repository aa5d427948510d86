//! Between shapes and schemars, in both directions.

use schemars::{JsonSchema, Schema, SchemaGenerator};

use super::{ShapeId, Shapes, Typed};

/// The schema of `T` as serde reads it, for the `JsonSchema` impl that the macro supplies.
pub fn json_schema<T: Typed>(_generator: &mut SchemaGenerator) -> Schema {
    unimplemented!()
}

/// The shape of a type that has only a `JsonSchema` impl.
pub fn foreign_shape<T: JsonSchema>(_shapes: &mut Shapes) -> ShapeId {
    unimplemented!()
}
