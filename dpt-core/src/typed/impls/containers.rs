//! Options, pointers, lists, sets, maps and tuples.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use crate::decode::Values;
use crate::schema::{Form, Kind, Options, Rules, Shape, ShapeId, Shapes};
use crate::stream::{Entries, Many, Nullable, PartialOf};
use crate::typed::{MapKey, Typed, build};

macro_rules! container {
    ([$($generics:tt)*] $ty:ty as $partial_of:ty, $form:expr, $shape:expr, |$values:ident| $build:expr $(, $options:expr)?) => {
        impl<$($generics)*> Typed for $ty {
            type PartialOf = $partial_of;

            const FORM: Form = $form;
            $(const OPTIONS: Options = $options;)?

            fn shape(shapes: &mut Shapes) -> ShapeId {
                $shape(shapes)
            }

            fn build($values: &mut Values<'_>) -> Option<Self> {
                $build
            }
        }
    };
}

container!([T: Typed] Option<T> as Nullable<T::PartialOf>, T::FORM, option_shape::<T>, |values| {
    if values.option()? { T::build(values).map(Some) } else { Some(None) }
});
container!([T: Typed] Box<T> as <T::PartialOf as PartialOf>::Boxed, T::FORM, T::shape, |values| build::from::<T, _>(values), pointer_options::<T>());
container!([T: Typed] Arc<T> as <T::PartialOf as PartialOf>::Boxed, T::FORM, T::shape, |values| build::from::<T, _>(values), pointer_options::<T>());

container!([T: Typed] Vec<T> as Many<T::PartialOf>, Form::List, list_shape::<T, false>, |values| {
    let len = values.items()?;
    let mut items = Self::with_capacity(len);
    for _ in 0..len {
        if let Some(item) = T::build(values) {
            items.push(item);
        }
    }
    (items.len() == len).then_some(items)
});
container!([T: Typed] VecDeque<T> as Many<T::PartialOf>, Form::List, list_shape::<T, false>, |values| {
    build::from::<Vec<T>, _>(values)
});
container!([T: Typed] Box<[T]> as Many<T::PartialOf>, Form::List, list_shape::<T, false>, |values| {
    build::from::<Vec<T>, _>(values)
});
container!([T: Typed] Arc<[T]> as Many<T::PartialOf>, Form::List, list_shape::<T, false>, |values| {
    build::from::<Vec<T>, _>(values)
});
container!([T: Typed, const N: usize] [T; N] as Many<T::PartialOf>, Form::Other, array_shape::<T, N>, |values| {
    build::convert(values, Vec::<T>::build, |items| {
        Self::try_from(items).map_err(|items| format!("expected {N} items, found {}", items.len()))
    })
});

container!([T: Typed + Ord] BTreeSet<T> as Many<T::PartialOf>, Form::List, list_shape::<T, true>, |values| {
    set(values, Self::insert)
});
container!(
    [T: Typed + Eq + Hash, S: BuildHasher + Default + 'static] HashSet<T, S> as Many<T::PartialOf>,
    Form::List,
    list_shape::<T, true>,
    |values| set(values, Self::insert)
);
container!([K: MapKey + Ord, V: Typed] BTreeMap<K, V> as Entries<K::PartialOf, V::PartialOf>, Form::Map, map_shape::<K, V>, |values| {
    map(values, |map: &mut Self, key, value| map.insert(key, value).is_none())
});
container!(
    [K: MapKey + Eq + Hash, V: Typed, S: BuildHasher + Default + 'static] HashMap<K, V, S> as Entries<K::PartialOf, V::PartialOf>,
    Form::Map,
    map_shape::<K, V>,
    |values| map(values, |map: &mut Self, key, value| map.insert(key, value).is_none())
);

#[cfg(feature = "indexmap")]
container!(
    [T: Typed + Eq + Hash, S: BuildHasher + Default + 'static] indexmap::IndexSet<T, S> as Many<T::PartialOf>,
    Form::List,
    list_shape::<T, true>,
    |values| set(values, Self::insert)
);
#[cfg(feature = "indexmap")]
container!(
    [K: MapKey + Eq + Hash, V: Typed, S: BuildHasher + Default + 'static] indexmap::IndexMap<K, V, S> as Entries<K::PartialOf, V::PartialOf>,
    Form::Map,
    map_shape::<K, V>,
    |values| map(values, |map: &mut Self, key, value| map.insert(key, value).is_none())
);

const fn pointer_options<T: Typed>() -> Options {
    Options { root: T::OPTIONS.root, ..Options::DEFAULT }
}

fn option_shape<T: Typed>(shapes: &mut Shapes) -> ShapeId {
    let inner = T::shape(shapes);
    shapes.add(Kind::Option(inner))
}

fn list_shape<T: Typed, const UNIQUE: bool>(shapes: &mut Shapes) -> ShapeId {
    let item = T::shape(shapes);
    shapes.add(Kind::List { item, unique: UNIQUE })
}

fn array_shape<T: Typed, const N: usize>(shapes: &mut Shapes) -> ShapeId {
    let item = T::shape(shapes);
    let rules = Rules { min_len: Some(N), max_len: Some(N), ..Rules::default() };
    shapes.add(Shape { rules, ..Kind::List { item, unique: false }.into() })
}

pub(super) fn map_shape<K: Typed, V: Typed>(shapes: &mut Shapes) -> ShapeId {
    let kind = Kind::Map { key: K::shape(shapes), value: V::shape(shapes) };
    shapes.add(kind)
}

fn set<C: Default, T: Typed>(values: &mut Values<'_>, insert: fn(&mut C, T) -> bool) -> Option<C> {
    distinct(values, "repeats an earlier item", |set, values| Some(insert(set, T::build(values)?)))
}

pub(super) fn map<C: Default, K: Typed, V: Typed>(
    values: &mut Values<'_>,
    insert: fn(&mut C, K, V) -> bool,
) -> Option<C> {
    distinct(values, "repeats an earlier key", |map, values| {
        let (key, value) = (K::build(values), V::build(values));
        Some(insert(map, key?, value?))
    })
}

/// Fills a collection in which texts that differ may still build equal keys. `add` says whether
/// the entry was new.
fn distinct<C: Default>(
    values: &mut Values<'_>,
    repeat: &str,
    add: impl Fn(&mut C, &mut Values<'_>) -> Option<bool>,
) -> Option<C> {
    let mut collection = C::default();
    let mut whole = true;
    for _ in 0..values.items()? {
        let at = values.position();
        let added = add(&mut collection, values);
        if added == Some(false) {
            values.reject(at, &repeat);
        }
        whole &= added == Some(true);
    }
    whole.then_some(collection)
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        tuples!(@one $first $($rest)*);
        tuples!($($rest)*);
    };
    (@one $($item:ident)+) => {
        #[diagnostic::do_not_recommend]
        impl<$($item: Typed),+> Typed for ($($item,)+) {
            type PartialOf = ($($item::PartialOf,)+);

            const FORM: Form = Form::Other;

            fn shape(shapes: &mut Shapes) -> ShapeId {
                let items = vec![$($item::shape(shapes)),+];
                shapes.add(Kind::Tuple(items))
            }

            #[allow(non_snake_case)]
            fn build(values: &mut Values<'_>) -> Option<Self> {
                values.fields()?;
                $(let $item = $item::build(values);)+
                Some(($($item?,)+))
            }
        }
    };
}

tuples!(A B C D E F G H I J K L);
