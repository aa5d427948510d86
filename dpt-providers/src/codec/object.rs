//! Reads a struct from a JSON object, and from nothing else.
//!
//! serde would also fill one from a list, by position, so that `["text", "Oslo"]` passed for the
//! block `{"type": "text", "text": "Oslo"}`.

use serde::Deserializer;
use serde::de::Visitor;

/// Implements `Deserialize` for structs that derive it with `#[serde(remote = "Self")]`.
macro_rules! objects {
    ($($name:ident $(<$a:lifetime>)?),+ $(,)?) => {$(
        impl<'de $(: $a, $a)?> serde::Deserialize<'de> for $name $(<$a>)? {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Self::deserialize($crate::codec::object::ObjectOnly(deserializer))
            }
        }
    )+};
}
pub(crate) use objects;

/// Asks for a map, whatever it is asked for.
pub(crate) struct ObjectOnly<D>(pub D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for ObjectOnly<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_map(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
