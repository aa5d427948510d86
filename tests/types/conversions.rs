//! Types and fields that are built from something other than their own fields.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use dpt::response_schema;
use dpt::schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::json;

use crate::{faults, problems, read};

#[response_schema]
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
struct Email(String);

impl TryFrom<String> for Email {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.contains('@').then(|| Self(text.to_lowercase())).ok_or("has no @")
    }
}

#[test]
fn a_failed_conversion_is_blamed_on_its_value() {
    assert_eq!(read::<Email>(json!({"data": "A@B.C"})), Email("a@b.c".into()));
    let found = problems::<Vec<Email>>(json!({"data": ["a@b.c", "nobody"]}));
    assert!(matches!(&found[..], [only] if only.ends_with("[1]: has no @")), "{found:?}");
}

#[test]
fn texts_that_build_equal_keys_lose_nothing_silently() {
    let in_set = problems::<BTreeSet<Email>>(json!({"data": ["a@b.c", "A@B.C"]}));
    assert!(in_set[0].ends_with("[1]: repeats an earlier item"), "{in_set:?}");
    let in_map = problems::<BTreeMap<Email, u8>>(json!({"data": {"a@b.c": 1, "A@B.C": 2}}));
    assert!(in_map[0].ends_with("repeats an earlier key"), "{in_map:?}");
}

fn hex<'de, D: Deserializer<'de>>(text: D) -> Result<u32, D::Error> {
    u32::from_str_radix(&String::deserialize(text)?, 16).map_err(D::Error::custom)
}

#[test]
fn a_field_can_have_its_own_reader_or_an_opaque_type() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Light {
        #[serde(deserialize_with = "hex")]
        #[schemars(with = "String")]
        #[field(max_len = 6)]
        colour: u32,
        #[field(opaque)]
        fade: Option<Duration>,
    }
    assert_eq!(
        dpt::schema::<Light>()["properties"]["colour"],
        json!({"type": "string", "maxLength": 6})
    );
    assert_eq!(
        read::<Light>(json!({"colour": "ff", "fade": {"secs": 2, "nanos": 0}})),
        Light { colour: 255, fade: Some(Duration::from_secs(2)) }
    );
    assert_eq!(
        faults::<Light>(json!({"colour": "red", "fade": {"secs": -1, "nanos": 0}})),
        ["colour", "fade.secs"]
    );
}

#[test]
fn an_own_deserialize_is_used_and_the_fields_are_still_checked() {
    #[response_schema(deserialize = false)]
    #[derive(Debug, PartialEq)]
    struct Shout(#[field(validate = not_empty)] String);

    fn not_empty(text: &str) -> Result<(), &'static str> {
        if text.is_empty() { Err("is empty") } else { Ok(()) }
    }
    impl<'de> Deserialize<'de> for Shout {
        fn deserialize<D: Deserializer<'de>>(text: D) -> Result<Self, D::Error> {
            String::deserialize(text).map(|text| Self(text.to_uppercase()))
        }
    }
    assert_eq!(read::<(Shout, u8)>(json!({"data": ["hey", 1]})), (Shout("HEY".into()), 1));
    assert!(problems::<Shout>(json!({"data": ""}))[0].ends_with("is empty"));
}

#[test]
fn an_own_json_schema_is_sent_and_enforced() {
    #[response_schema(json_schema = false, embed = false)]
    #[derive(Debug, PartialEq)]
    struct Even(u8);

    impl JsonSchema for Even {
        fn schema_name() -> Cow<'static, str> {
            "Even".into()
        }

        fn json_schema(_: &mut SchemaGenerator) -> Schema {
            json_schema!({"type": "integer", "multipleOf": 2})
        }
    }
    assert_eq!(dpt::schema::<Even>()["multipleOf"], 2);
    assert_eq!(read::<Even>(json!(4)), Even(4));
    assert_eq!(faults::<Even>(json!(3)).len(), 1);
}

#[test]
fn a_constraint_on_an_opaque_union_binds_each_alternative_that_it_can() {
    #[derive(Debug, PartialEq, Deserialize, schemars::JsonSchema)]
    #[serde(untagged)]
    enum Size {
        Exact(u8),
        Many(Vec<u8>),
    }
    #[response_schema]
    #[derive(Debug)]
    struct Shoe {
        #[field(opaque, max = 50, max_len = 2)]
        size: Option<Size>,
    }
    assert_eq!(read::<Shoe>(json!({"size": 50})).size, Some(Size::Exact(50)));
    assert_eq!(read::<Shoe>(json!({"size": [1, 2]})).size, Some(Size::Many(vec![1, 2])));
    assert_eq!(faults::<Shoe>(json!({"size": [1, 2, 3]})), ["size"]);
    assert_eq!(faults::<Shoe>(json!({"size": 51})), ["size"]);
}
