use std::cell::Cell;
use std::collections::BTreeMap;

use dpt::response_schema;
use serde_json::json;

use crate::{faults, read};

#[test]
fn wire_names_follow_serde() {
    /// A person.
    ///
    /// Alive or not.
    #[response_schema]
    #[derive(Debug, PartialEq)]
    #[serde(rename_all = "camelCase")]
    struct Person {
        /// As on the passport.
        full_name: String,
        #[serde(rename(deserialize = "years", serialize = "other"), alias = "old")]
        age: u8,
        r#type: bool,
    }
    let schema = dpt::schema::<Person>();
    assert_eq!(schema["description"], "A person.\n\nAlive or not.");
    assert_eq!(schema["required"], json!(["fullName", "years", "type"]));
    assert_eq!(schema["properties"]["fullName"]["description"], "As on the passport.");

    let ada = Person { full_name: "Ada".into(), age: 36, r#type: true };
    assert_eq!(read::<Person>(json!({"fullName": "Ada", "years": 36, "type": true})), ada);
    assert_eq!(read::<Person>(json!({"fullName": "Ada", "old": 36, "type": true})), ada);
    assert_eq!(
        faults::<Person>(json!({"fullName": [], "years": 300, "type": true})),
        ["fullName", "years"]
    );
}

#[test]
fn defaults_come_from_the_field_or_else_the_container() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    #[serde(default = "standard")]
    struct Order {
        quantity: u32,
        #[serde(default)]
        gift: bool,
        #[serde(default = "usd")]
        currency: String,
        #[serde(skip)]
        visits: Cell<u8>,
    }
    fn standard() -> Order {
        Order { quantity: 1, gift: true, currency: "EUR".into(), visits: Cell::new(7) }
    }
    fn usd() -> String {
        "USD".into()
    }
    assert!(dpt::schema::<Order>()["properties"].get("visits").is_none());
    assert_eq!(
        read::<Order>(json!({"currency": "GBP", "visits": 9})),
        Order { quantity: 1, gift: false, currency: "GBP".into(), visits: Cell::new(7) }
    );
    assert_eq!(read::<Order>(json!({"quantity": 2})).currency, "USD");
}

#[test]
fn flattened_keys_stand_among_their_parents() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Position {
        #[field(max = 90)]
        latitude: f64,
    }
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Place {
        name: String,
        #[serde(flatten)]
        position: Option<Position>,
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }
    let place = read::<Place>(json!({"name": "Oslo", "latitude": 59.9, "floors": 3}));
    assert_eq!(place.position, Some(Position { latitude: 59.9 }));
    assert_eq!(place.rest, [("floors".into(), 3)].into());
    assert_eq!(read::<Place>(json!({"name": "Oslo"})).position, None);
    assert_eq!(faults::<Place>(json!({"name": "Oslo", "latitude": 91})), ["latitude"]);
}

#[test]
fn unknown_fields_can_be_denied() {
    #[response_schema]
    #[derive(Debug)]
    #[serde(deny_unknown_fields)]
    struct Closed {
        id: u8,
    }
    assert_eq!(read::<Closed>(json!({"id": 1})).id, 1);
    assert_eq!(faults::<Closed>(json!({"id": 1, "colour": "red"})).len(), 1);
}

#[test]
fn structs_without_names_travel_in_the_wrapper() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Pair(u8, #[serde(skip)] bool, String);
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Nothing;
    #[response_schema(embed = false)]
    #[derive(Debug, PartialEq)]
    #[serde(transparent)]
    struct Label {
        text: String,
    }
    assert_eq!(read::<Pair>(json!({"data": [1, "a"]})), Pair(1, false, "a".into()));
    assert_eq!(read::<Nothing>(json!({"data": null})), Nothing);
    assert_eq!(dpt::schema::<Label>()["type"], "string");
    assert_eq!(read::<Label>(json!("a")), Label { text: "a".into() });
}

#[test]
fn each_instance_of_a_generic_type_has_its_own_schema() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Page<T, const N: usize> {
        #[field(max_len = N)]
        items: Vec<T>,
        next: Option<Box<Self>>,
    }
    assert_eq!(dpt::schema::<Page<u8, 1>>()["properties"]["items"]["maxItems"], 1);
    assert_eq!(dpt::schema::<Page<bool, 2>>()["properties"]["items"]["items"]["type"], "boolean");

    let answer = json!({"items": [1], "next": {"items": [2, 3]}});
    assert_eq!(read::<Page<u8, 2>>(answer.clone()).next.unwrap().items, [2, 3]);
    assert_eq!(faults::<Page<u8, 1>>(answer), ["next.items"]);
}

#[test]
fn configured_out_fields_and_attributes_are_absent() {
    #[response_schema]
    #[derive(Debug)]
    struct Build {
        #[cfg(any())]
        absent: Missing,
        #[cfg_attr(test, serde(rename = "number"), field(max = 9))]
        id: u8,
    }
    assert_eq!(dpt::schema::<Build>()["required"], json!(["number"]));
    assert_eq!(read::<Build>(json!({"number": 9})).id, 9);
    assert_eq!(faults::<Build>(json!({"number": 10})), ["number"]);
}
