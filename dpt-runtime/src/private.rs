//! What generated code names. Nothing here is public API.

pub use crate::decode::Values;

pub use crate::dialect::native::*;
pub use crate::model::Dialect;

pub use crate::function::*;
pub use crate::schema::ResponseSchema;

pub use crate::schema::{
    Bound, Enum, Field, Kind, Options, Rules, Shape, ShapeId, Shapes, Struct, Tagging, Variant,
};

pub use crate::schema::{foreign_shape, json_schema};

pub use crate::schema::build::{self, Unreadable};
pub use crate::schema::{FieldSpec, Form, Layout, MapKey, RuleSpec, VariantSpec, example};

pub use crate::stream::generated::{self as partial, Grow};

// The trait and the derive.
pub use {crate::schema::Typed, dpt_macros::Typed};

pub use schemars::{JsonSchema, Schema, SchemaGenerator};
pub use serde::{self, Deserialize, Deserializer, de::DeserializeOwned};
pub use std::default::Default;
pub use std::option::Option::{self, None, Some};
pub use std::primitive::{bool, f64, i128, str, usize};
pub use std::result::Result::Ok;
pub use std::string::String;

pub type Name = std::borrow::Cow<'static, str>;
