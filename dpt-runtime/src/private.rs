//! What generated code names. Nothing here is public API.

pub use crate::decode::Values;

pub use crate::function::{Failure, Needs, Outcome};

pub use crate::schema::{
    Bound, Enum, Field, Kind, Options, Rules, Shape, ShapeId, Shapes, Struct, Tagging, Variant,
};

pub use crate::schema::{foreign_shape, json_schema};
