//! The aligned values of an answer, which generated code takes one by one.
//!
//! They come depth first, in the order of the shape, with all matters of spelling settled: a struct
//! is its fields in order, an enum is a variant's index and then its payload, a newtype is what it
//! holds. A value that did not fit is a hole, and a method that meets one takes it and gives `None`.
#![allow(unused_variables)]

use std::fmt::Display;

use serde_json::Value;

/// A cursor over the aligned values of one answer.
pub struct Values<'a> {
    pending: std::marker::PhantomData<&'a ()>,
}

/// Where a value starts, to blame it later.
#[derive(Debug, Clone, Copy)]
pub struct Position(u32);

impl Values<'_> {
    pub fn position(&self) -> Position {
        unimplemented!()
    }
    /// Goes back to the value that starts `at`, to take it again.
    pub fn rewind(&mut self, at: Position) {
        unimplemented!()
    }
    /// Records a problem with the value that starts `at`.
    pub fn reject(&mut self, at: Position, why: &dyn Display) {
        unimplemented!()
    }
    /// Takes the next value if it is a missing field that has a default.
    pub fn defaulted(&mut self) -> bool {
        unimplemented!()
    }
    /// For `Kind::Option`: takes its marker. `Some(true)` when the value inside follows.
    pub fn option(&mut self) -> Option<bool> {
        unimplemented!()
    }
    pub fn null(&mut self) -> Option<()> {
        unimplemented!()
    }
    pub fn bool(&mut self) -> Option<bool> {
        unimplemented!()
    }
    /// Already within the range of its `Kind::Integer`.
    pub fn integer<T: TryFrom<i128> + TryFrom<u128>>(&mut self) -> Option<T> {
        unimplemented!()
    }
    /// For an `f32`, exactly that `f32`.
    pub fn float(&mut self) -> Option<f64> {
        unimplemented!()
    }
    /// For `Kind::String`, and for a `Kind::Literal` of strings.
    pub fn string(&mut self) -> Option<String> {
        unimplemented!()
    }
    /// Opens a struct or a tuple; every field follows.
    pub fn fields(&mut self) -> Option<()> {
        unimplemented!()
    }
    /// Opens a list or a map and gives its length; the items, or each key and its value, follow.
    pub fn items(&mut self) -> Option<usize> {
        unimplemented!()
    }
    /// Opens an enum and gives the variant's index in its shape; the payload, if any, follows.
    pub fn variant(&mut self) -> Option<usize> {
        unimplemented!()
    }
    /// Takes a whole value of any shape as the JSON that serde expects of it.
    pub fn json(&mut self) -> Option<Value> {
        unimplemented!()
    }
}
