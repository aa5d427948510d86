//! Reads an answer while it is being written, and turns each piece into edits of a partial value.

mod collector;
mod edit;
mod number_ambiguity;
mod partial;
mod patch;
mod reader;
mod thinking;

pub use collector::{ItemCollector, ListError};
pub use edit::{Edit, EditTarget, Op, Step};
pub(crate) use partial::{Entries, Many, Nullable, appears_whole};
pub use partial::{Grow, Leaf, PartialOf, Snapshot, empty};
pub use patch::{Key, Mirror, Patch};
pub use reader::Reader;
pub use thinking::{Piece, ReasoningSplitter};

/// What the partials that the macro generates are made of.
pub mod generated {
    pub use super::edit::{Edit, Step};
    pub use super::partial::{
        Boxed, Cloneable, Forward, Grow, Lacking, Leaf, PartialOf, Probe, Snapshot, Using,
        default_json, show,
    };
}
