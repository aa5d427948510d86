//! A response's counts, such as its tokens. They may have any type, and the answer is still read.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A count or an index, written `12` or `12.0`. Anything else, such as `null` or `-1`, is none.
#[derive(Default, Clone, Copy)]
pub(super) struct Count(pub Option<u64>);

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

/// The visitor starts as none, and stays so for all but a whole number.
impl<'de> Visitor<'de> for Count {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any JSON")
    }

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

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| self)
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }
}
