//! The type that stands for a value while it is being written.

mod containers;
mod leaves;
mod probe;
mod snapshot;

use std::fmt;
use std::marker::PhantomData;

pub(crate) use leaves::appears_whole;
pub use probe::{Cloneable, Lacking, Probe, default_json};
pub use snapshot::Snapshot;

use super::edit::{Edit, Op, Step};

/// What a type becomes in each position in a partial.
///
/// Markers implement this, with bounds on other markers only: a bound on a partial would be
/// circular for a recursive type.
pub trait PartialOf: 'static {
    /// At the root.
    type Partial: Grow;
    /// As a field.
    type Field: Grow + Default;
    /// In a list, or as a map's key or value.
    type Item: Grow;
    /// As a `#[serde(flatten)]` field.
    type Flattened: Grow + Default;
    /// The marker of a `Box` of the type. The box stays where recursion may need it.
    type Boxed: PartialOf;
    /// A type that is `Unpin` just when all that appears whole in the partial is `Clone`.
    ///
    /// An auto trait is the only bound that the compiler follows round a recursive type.
    type Leaves;
}

/// A string, or a value that appears whole. `L` is its [`PartialOf::Leaves`].
pub struct Leaf<T, L = ()>(PhantomData<(T, L)>);
/// A list of items that grow as `G`.
pub struct Many<G>(PhantomData<G>);
/// A map.
pub struct Entries<K, V>(PhantomData<(K, V)>);
/// An `Option`.
pub struct Nullable<G>(PhantomData<G>);
/// A `Box` of a struct, a tuple or a tagged enum.
pub struct Boxed<G>(PhantomData<G>);

macro_rules! partial_of {
    ($([$($bounds:tt)*] $marker:ty: $partial:ty, $field:ty, $item:ty, $flattened:ty, $boxed:ty, $leaves:ty;)*) => {$(
        impl<$($bounds)*> PartialOf for $marker {
            type Partial = $partial;
            type Field = $field;
            type Item = $item;
            type Flattened = $flattened;
            type Boxed = $boxed;
            type Leaves = $leaves;
        }
    )*};
}
use partial_of;

partial_of! {
    [T: Grow, L: 'static] Leaf<T, L>: T, Option<T>, T, Option<T>, Self, L;
    [G: PartialOf] Many<G>:
        Vec<G::Item>, Self::Partial, Self::Partial, Self::Partial, Self, G::Leaves;
    [K: PartialOf, V: PartialOf] Entries<K, V>:
        Vec<(K::Item, V::Item)>, Self::Partial, Self::Partial, Self::Partial, Self,
        (K::Leaves, V::Leaves);
    [G: PartialOf] Nullable<G>:
        G::Partial, G::Field, G::Field, G::Field, Nullable<G::Boxed>, G::Leaves;
    [G: PartialOf] Boxed<G>:
        Box<G::Partial>, Option<Self::Partial>, Self::Partial, Box<G::Flattened>, Self, G::Leaves;
}

/// Gives a newtype the partial of what it holds, which may be a less visible type.
pub trait Forward {
    /// The marker of that partial.
    type PartialOf: PartialOf;
}

/// An alias of `T` that also names `P`, so that `P` counts as used.
pub type Using<T, P> = <P as Second<T>>::Type;

#[doc(hidden)]
pub trait Second<T> {
    type Type;
}

impl<P, T> Second<T> for P {
    type Type = T;
}

/// A part of a partial.
pub trait Grow: Sized + 'static {
    /// The value that `edit` starts, if it starts one.
    fn start(edit: &mut Edit<'_>) -> Option<Self>;

    /// Applies `edit` at `path` below this value.
    fn edit(&mut self, _path: &[Step], _edit: &mut Edit<'_>) {}

    /// For a pair: the map entry that `edit` starts.
    fn start_entry(_edit: &mut Edit<'_>) -> Option<Self> {
        None
    }

    /// For a pair: applies `edit` to the map entry's value.
    fn edit_entry(&mut self, _path: &[Step], _edit: &mut Edit<'_>) {}

    /// For an enum of plain names: the name on the wire.
    fn wire_name(&self) -> Option<&'static str> {
        None
    }

    /// What it holds, for `Serialize`.
    fn snapshot(&self) -> Snapshot {
        Snapshot::Absent
    }

    /// `Debug`, with `..` for a value that lacks it.
    fn show(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result;

    /// `Clone`, which is called only where [`PartialOf::Leaves`] is `Unpin`.
    fn copy(&self) -> Self;
}

/// The partial with nothing in it, for the types that have one.
pub fn empty<P: Grow>() -> Option<P> {
    P::start(&mut Edit::new(Op::Empty))
}

/// What can be formatted in a partial: a part of it, or the slot of an `opaque` field.
pub trait Show {
    /// As `Debug::fmt`.
    fn write(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result;
}

impl<P: Grow> Show for P {
    fn write(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.show(formatter)
    }
}

impl Show for Option<&dyn fmt::Debug> {
    fn write(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

/// `Debug` by way of [`Show`].
struct Shown<'a>(&'a dyn Show);

impl fmt::Debug for Shown<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write(formatter)
    }
}

/// Writes a struct or a variant as the `Debug` derive does. A tuple's fields have no `names`.
pub fn show(
    formatter: &mut fmt::Formatter<'_>,
    name: &str,
    names: &[&str],
    fields: &[&dyn Show],
) -> fmt::Result {
    if names.is_empty() {
        let mut tuple = formatter.debug_tuple(name);
        return fields.iter().fold(&mut tuple, |tuple, &field| tuple.field(&Shown(field))).finish();
    }
    let mut record = formatter.debug_struct(name);
    names
        .iter()
        .zip(fields)
        .fold(&mut record, |all, (name, &field)| all.field(name, &Shown(field)))
        .finish()
}
