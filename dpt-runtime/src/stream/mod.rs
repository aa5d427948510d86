//! Shows an answer while the model writes it.
//!
//! [`Ask::stream`] gives an [`AnswerStream`], which can be followed in one of three ways: as a typed
//! [`Partial`] that fills in, as the checked [`Items`] of a list, or as serialisable [`Events`].
//! Each byte is read once. The ask runs only while its stream is polled, and ends when that is
//! dropped.

mod answer;
mod doubt;
mod edit;
mod events;
mod feed;
mod follower;
mod gatherer;
mod items;
mod partial;
mod patch;
mod reader;
mod thinking;

pub use answer::AnswerStream;
pub use events::{Event, Events};
pub use items::{Items, List};
pub use partial::Partial;
pub use patch::{Key, Mirror, Patch};

pub(crate) use edit::Edit;
pub(crate) use partial::{Entries, Grow, Growth, Leaf, Many, Nullable, appears_whole};

/// What the partials that the macro generates are made of.
#[doc(hidden)]
pub mod generated {
    pub use super::edit::{Edit, Step};
    pub use super::partial::{
        Boxed, Cloneable, Field, Flattened, Forward, Grow, Growth, Holds, Lacking, Leaf, Probe,
        Using, show,
    };
}

#[cfg(doc)]
use crate::Ask;
