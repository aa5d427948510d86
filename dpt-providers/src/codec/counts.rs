//! A response's counts, such as its tokens. They may have any shape, and the answer is still read.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A count or an index, written `12` or `12.0`. Anything else, such as `null` or `-1`, is none.
#[derive(Default, Clone, Copy)]
pub(super) struct Count(pub Option<u64>);

/// An object of [`Count`]s, such as `usage`. Anything but an object is none, as is one with a key twice.
#[derive(Default)]
pub(super) struct Counts<T>(pub Option<T>);

impl Count {
    pub fn or_zero(self) -> u64 {
        self.0.unwrap_or(0)
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(None))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Counts<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(None))
    }
}

/// The methods of a visitor that starts as none, and stays so for a list and for these scalars.
macro_rules! pass_over {
    ($($visit:ident($($scalar:ty)?)),+) => {
        type Value = Self;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("any JSON")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
            IgnoredAny.visit_seq(items).map(|_| self)
        }

        $(fn $visit<E>(self $(, _: $scalar)?) -> Result<Self, E> {
            Ok(self)
        })+
    };
}

impl<'de> Visitor<'de> for Count {
    pass_over!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_str(&str));

    fn visit_u64<E>(self, count: u64) -> Result<Self, E> {
        Ok(Self(Some(count)))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self(Some(number as u64).filter(|count| *count as f64 == number)))
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<Self, A::Error> {
        // With serde_json's feature `arbitrary_precision`, a number such as `12.0` comes as a map.
        match Value::deserialize(MapAccessDeserializer::new(members))?.as_f64() {
            Some(number) => self.visit_f64(number),
            None => Ok(self),
        }
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Counts<T> {
    pass_over! {
        visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        if let Ok(counts) = T::deserialize(MapAccessDeserializer::new(&mut members)) {
            return Ok(Self(Some(counts)));
        }
        // serde stopped after the repeated key. After a fault of syntax, this fails too.
        members.next_value::<IgnoredAny>()?;
        IgnoredAny.visit_map(members).map(|_| self)
    }
}
