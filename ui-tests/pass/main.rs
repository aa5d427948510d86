//! Code that must compile with no warning. It is a test target of its own, so that clippy reads it
//! under the lints below.

#![deny(
    warnings,
    missing_docs,
    missing_debug_implementations,
    unused_qualifications,
    clippy::pedantic
)]
#![forbid(unsafe_code)]

// The runtime goes by another name, and the usual names lead nowhere.
extern crate dpt as llm;
extern crate self as dpt;
extern crate self as serde;
extern crate self as serde_json;

pub mod every_feature;
pub mod from_a_macro;
pub mod shadowed_prelude;
