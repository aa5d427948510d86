//! What the wires' response types need beyond serde's derives.

use std::borrow::Cow;
use std::ops::Deref;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

/// The error says what is wrong. It is not serde's message, which can quote a whole string.
pub(super) type Parsed<T> = Result<T, &'static str>;

pub(super) const NO_OBJECT: &str = "a JSON object was expected";
const WRONG_FIELD: &str = "a field has the wrong type, or comes twice";

/// Reads a JSON object.
pub(super) fn object<'a, T: Deserialize<'a>>(json: &'a str) -> Parsed<T> {
    if !json.trim_ascii_start().starts_with('{') {
        return Err(NO_OBJECT);
    }
    serde_json::from_str(json).map_err(|error| match error.is_data() {
        true => WRONG_FIELD,
        false => "it is not valid JSON",
    })
}

/// An event or an item whose `type` says which of its other fields it has.
///
/// It is one struct and not a `#[serde(tag)]` enum, which would copy the input to a tree first and
/// could not hold a `RawValue`.
pub(super) trait Tagged: Default {
    /// Its default stands for every type that dpt does not know.
    type Type: DeserializeOwned + Default + PartialEq;
}

/// Reads a [`Tagged`] object. One of an unknown type may give a known key any value.
pub(super) fn tagged<'a, T: Tagged + Deserialize<'a>>(json: &'a str) -> Parsed<T> {
    #[derive(Deserialize)]
    struct Tag<Type> {
        r#type: Option<Type>,
    }

    object(json).or_else(|why| {
        let tag: Tag<T::Type> = object(json)?;
        let is_unknown = tag.r#type.is_some_and(|it| it == T::Type::default());
        if is_unknown { Ok(T::default()) } else { Err(why) }
    })
}

/// The string in a field that objects of unknown types may give any value. `null` is the empty string.
pub(super) fn string(field: Value) -> Parsed<String> {
    match field {
        Value::String(text) => Ok(text),
        Value::Null => Ok(String::new()),
        _ => Err(WRONG_FIELD),
    }
}

/// `text` as JSON, if it is one whole object.
pub(super) fn as_object(text: &str) -> Option<&RawValue> {
    object(text).ok()
}

/// A call's arguments as they go back. Servers reject those that are cut off or no object.
pub(super) fn object_or_empty(arguments: &str) -> &RawValue {
    as_object(arguments).or_else(|| as_object("{}")).unwrap_or(RawValue::NULL)
}

/// A string that is borrowed unless it has escapes. `null` is the empty string.
#[derive(Default)]
pub(super) struct Text<'a>(pub Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // serde borrows for a bare `Cow` field only, and not inside an `Option`.
        #[derive(Deserialize)]
        #[serde(transparent)]
        struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

        let text = Option::<Borrowed<'de>>::deserialize(deserializer)?;
        Ok(Self(text.map(|text| text.0).unwrap_or_default()))
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Text<'_> {
    pub fn into_string(self) -> String {
        self.0.into_owned()
    }

    /// The text, unless it is empty.
    pub fn into_option(self) -> Option<String> {
        (!self.is_empty()).then(|| self.into_string())
    }

    /// Adds it to `whole`. A first piece that was unescaped is moved, not copied.
    pub fn append_to(self, whole: &mut String) {
        match self.0 {
            Cow::Owned(piece) if whole.is_empty() => *whole = piece,
            piece => whole.push_str(&piece),
        }
    }
}

/// A field beside the answer, such as `usage` or citations. In a shape that dpt does not know it has its
/// default, and the answer is still read.
#[derive(Default)]
pub(super) struct Lenient<T>(pub T);

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Option::<&RawValue>::deserialize(deserializer)?;
        Ok(Self(json.and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default()))
    }
}
