//! Writes a contract as the JSON Schema that a provider accepts.
//!
//! This module never reads an answer; [`crate::decode`] lifts one back.

use std::sync::Arc;

use crate::model::{Dialect, WireSchema};
use crate::schema::Contract;

/// A contract in one dialect.
#[derive(Debug)]
pub(crate) struct Lowered {
    /// `strict` unless the dialect is [`Dialect::Standard`].
    pub wire: Arc<WireSchema>,
    pub lowering: Lowering,
}

/// The forms that a dialect asked the model to use. Lifting them back is no repair.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Lowering {
    /// A map is `[{"key": …, "value": …}]`. A flattened one is such a list under its field's name.
    pub maps_as_pairs: bool,
    /// A tuple is `{"item_0": …, "item_1": …}`.
    pub tuples_as_objects: bool,
    /// Any JSON is a string that holds it.
    pub any_as_text: bool,
    /// A flattened enum or `Option` is nested under its field's name, as if it were not flattened.
    pub unflattened: bool,
}

/// Why a dialect cannot express a contract, naming the field: "`children` makes `Tree` recursive".
#[derive(Debug, Clone)]
pub(crate) struct Unfit(pub String);

impl Contract {
    /// This contract in a dialect, written once.
    pub fn lowered(&self, _dialect: Dialect) -> Result<&Lowered, &Unfit> {
        unimplemented!()
    }

    /// This contract in [`Dialect::Standard`], which can express any.
    pub fn standard(&self) -> &Lowered {
        unimplemented!()
    }
}

/// Checks the limits that a dialect sums over all the strict schemas of one request.
pub(crate) fn fit_together(
    _dialect: Dialect,
    _format: Option<&Lowered>,
    _tools: &[&Lowered],
) -> Result<(), Unfit> {
    unimplemented!()
}
