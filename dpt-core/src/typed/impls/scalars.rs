//! Numbers, strings and other values that hold no types.

use std::borrow::Cow;
use std::num::NonZero;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::decode::Values;
use crate::schema::{Form, Kind, Options, Rules, Shape, ShapeId, Shapes};
use crate::stream::{Entries, Leaf};
use crate::typed::{Typed, build};

macro_rules! scalar {
    (@first $first:ty $(, $other:ty)?) => { $first };
    ($ty:ty $(as $partial:ty)?, $form:expr, $shape:expr, |$values:ident| $build:expr $(, $options:expr)?) => {
        #[diagnostic::do_not_recommend]
        impl $crate::typed::Typed for $ty {
            type PartialOf = $crate::stream::Leaf<scalar!(@first $($partial,)? Self)>;

            const FORM: $crate::schema::Form = $form;
            $(const OPTIONS: Options = $options;)?

            fn shape(shapes: &mut $crate::schema::Shapes) -> $crate::schema::ShapeId {
                shapes.add($shape)
            }

            #[inline]
            fn build($values: &mut $crate::decode::Values<'_>) -> Option<Self> {
                $build
            }
        }

        #[diagnostic::do_not_recommend]
        impl $crate::dialect::native::Outlined for $ty {
            const OUTLINE: &'static $crate::dialect::native::Outline =
                &$crate::dialect::native::Outline::of_scalar(stringify!($ty), $form);
        }

        #[diagnostic::do_not_recommend]
        impl<N> $crate::dialect::native::Defined<$crate::dialect::native::OneMore<N>> for $ty {
            const DEFINITIONS: &'static $crate::dialect::native::Definitions =
                $crate::dialect::native::Definitions::NONE;
        }
    };
}
pub(super) use scalar;

macro_rules! map_keys {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl $crate::typed::MapKey for $ty {}
    )*};
}
pub(super) use map_keys;

macro_rules! integers {
    ($($ty:ty),*) => {$(
        scalar!(
            $ty,
            integer_form(<$ty>::MIN as i128, <$ty>::MAX as u128),
            Kind::Integer { min: <$ty>::MIN as i128, max: <$ty>::MAX as u128 },
            |values| values.integer()
        );
        scalar!(
            NonZero<$ty>,
            integer_form(Self::MIN.get() as i128, <$ty>::MAX as u128),
            non_zero(Self::MIN.get() as i128, <$ty>::MAX as u128),
            |values| build::convert(values, <$ty>::build, |n| Self::new(n).ok_or("must not be 0"))
        );
        map_keys!($ty, NonZero<$ty>);
    )*};
}

integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

const fn integer_form(min: i128, max: u128) -> Form {
    Form::Integer { min, max: if max > i128::MAX as u128 { i128::MAX } else { max as i128 } }
}

fn non_zero(min: i128, max: u128) -> Shape {
    Shape {
        description: (min < 0).then(|| "Not 0.".to_owned()),
        standard_type: Some("non-zero"),
        ..Kind::Integer { min, max }.into()
    }
}

scalar!(f64, Form::Float { max: f64::MAX }, Kind::Float { single: false }, |values| values.float());
scalar!(f32, Form::Float { max: f32::MAX as f64 }, Kind::Float { single: true }, |values| {
    values.float().map(|float| float as f32)
});
scalar!(bool, Form::Other, Kind::Bool, |values| values.bool());
scalar!((), Form::Other, Kind::Null, |values| values.null());
scalar!(Value, Form::Union, Kind::Any, |values| values.json());
scalar!(Box<str> as String, Form::Text, Kind::String, |values| values.string().map(Self::from));
scalar!(Arc<str> as String, Form::Text, Kind::String, |values| values.string().map(Self::from));
scalar!(Cow<'static, str> as String, Form::Text, Kind::String, |values| values.string().map(Self::from));
scalar!(
    String,
    Form::Text,
    Kind::String,
    |values| values.string(),
    Options { plain_text: true, ..Options::NOT_A_STRUCT }
);
scalar!(
    char,
    Form::Parsed,
    Shape {
        rules: Rules { min_len: Some(1), max_len: Some(1), ..Rules::default() },
        ..Kind::String.into()
    },
    |values| build::convert(values, String::build, |text| text.parse())
);
map_keys!(bool, char, String, Box<str>, Arc<str>, Cow<'static, str>);

#[diagnostic::do_not_recommend]
impl Typed for Map<String, Value> {
    type PartialOf = Entries<Leaf<String>, Leaf<Value>>;

    const FORM: Form = Form::Map;

    fn shape(shapes: &mut Shapes) -> ShapeId {
        super::containers::map_shape::<String, Value>(shapes)
    }

    fn build(values: &mut Values<'_>) -> Option<Self> {
        super::containers::map(values, |map: &mut Self, key, value| {
            map.insert(key, value).is_none()
        })
    }
}
