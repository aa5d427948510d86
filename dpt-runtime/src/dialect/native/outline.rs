//! What the compiler can know of a type's shape.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::sync::Arc;

use crate::schema::Form;

type Inner = &'static Outline;

pub enum Outline {
    /// It adds nothing that providers count, or nothing that can be known: it is `opaque`.
    Leaf,
    /// Any JSON.
    Any,
    Option(Inner),
    List(Inner),
    /// A list of a fixed length.
    Array(Inner),
    Map(Inner, Inner),
    Tuple(&'static [Inner]),
    Struct(&'static [Member]),
    Enum(Tag, &'static [Case]),
    /// A user's type: its identity, its name and what it travels as.
    Named(u64, &'static str, Inner),
}

pub struct Member(pub &'static str, pub Inner, pub Role);

#[derive(Clone, Copy)]
pub enum Role {
    Plain,
    /// It has a `min_len`.
    NonEmpty,
    Defaulted,
    Flattened,
}

/// A variant: its name, its payload, and whether it alone is untagged.
pub struct Case(pub &'static str, pub Option<Inner>, pub bool);

#[derive(Clone, Copy)]
pub enum Tag {
    External,
    Internal(&'static str),
    Adjacent(&'static str, &'static str),
    Untagged,
}

/// A constant cannot refer to itself, so a recursive type is unrolled until the fuel `N` runs out.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no schema, so `native` cannot check it",
    label = "this type holds one with no schema"
)]
pub trait Outlined<N> {
    const OUTLINE: &'static Outline;
}

pub struct Spent;

pub struct Next<N>(PhantomData<N>);

type Four<N> = Next<Next<Next<Next<N>>>>;
type Sixteen<N> = Four<Four<Four<Four<N>>>>;

/// Enough to pass any limit on depth, and well within the compiler's recursion limit.
pub type Fuel = Sixteen<Sixteen<Sixteen<Spent>>>;

/// Enough to tell the arguments of a generic type apart.
pub type SomeFuel = Four<Spent>;

#[diagnostic::do_not_recommend]
impl<T> Outlined<Spent> for T {
    const OUTLINE: &'static Outline = &Outline::Leaf;
}

macro_rules! outlined {
    ($([$($inner:ident)* $(; $($other:tt)*)?] $ty:ty => $outline:expr,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<N, $($inner: Outlined<N>,)* $($($other)*)?> Outlined<Next<N>> for $ty {
            const OUTLINE: &'static Outline = $outline;
        }
    )*};
}

outlined! {
    [T] Box<T> => T::OUTLINE,
    [T] Arc<T> => T::OUTLINE,
    [T] Option<T> => &Outline::Option(T::OUTLINE),
    [T] crate::Cited<T> => &Outline::Struct(&[
        Member("quote", &Outline::Leaf, Role::Plain),
        Member("value", T::OUTLINE, Role::Plain),
    ]),
    [T] Vec<T> => &Outline::List(T::OUTLINE),
    [T] VecDeque<T> => &Outline::List(T::OUTLINE),
    [T] Box<[T]> => &Outline::List(T::OUTLINE),
    [T] Arc<[T]> => &Outline::List(T::OUTLINE),
    [T] BTreeSet<T> => &Outline::List(T::OUTLINE),
    [T; S] HashSet<T, S> => &Outline::List(T::OUTLINE),
    [T; const LEN: usize] [T; LEN] => &Outline::Array(T::OUTLINE),
    [K V] BTreeMap<K, V> => &Outline::Map(K::OUTLINE, V::OUTLINE),
    [K V; S] HashMap<K, V, S> => &Outline::Map(K::OUTLINE, V::OUTLINE),
    [] serde_json::Map<String, serde_json::Value> => &Outline::Map(&Outline::Leaf, &Outline::Any),
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        outlined! {
            [$first $($rest)*] ($first, $($rest,)*)
                => &Outline::Tuple(&[$first::OUTLINE, $($rest::OUTLINE),*]),
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);

impl Outline {
    /// The outline of a type that holds no others.
    pub(crate) const fn of_scalar(form: Form) -> &'static Self {
        if matches!(form, Form::Union) { &Self::Any } else { &Self::Leaf }
    }

    /// What it travels as, inside its name and any newtypes.
    pub(super) const fn peeled(&'static self) -> &'static Self {
        let mut outline = self;
        while let Self::Named(_, _, inner) = outline {
            outline = inner;
        }
        outline
    }
}

/// A number that stands for the type defined at `site`, with these generic arguments.
pub const fn identify(site: &str, mut arguments: &[Inner]) -> u64 {
    // FNV-1a.
    const fn mix(hash: u64, value: u64) -> u64 {
        (hash ^ value).wrapping_mul(0x0100_0000_01b3)
    }
    let mut hash = 0xcbf2_9ce4_8422_2325;
    let mut bytes = site.as_bytes();
    while let [byte, rest @ ..] = bytes {
        (hash, bytes) = (mix(hash, *byte as u64), rest);
    }
    while let [argument, rest @ ..] = arguments {
        let identity = match **argument {
            Outline::Named(identity, ..) => identity,
            Outline::Option(inner) => identify("option", &[inner]),
            Outline::List(item) | Outline::Array(item) => identify("list", &[item]),
            Outline::Map(key, value) => identify("map", &[key, value]),
            Outline::Tuple(items) => identify("tuple", items),
            _ => 0,
        };
        (hash, arguments) = (mix(hash, identity), rest);
    }
    hash
}
