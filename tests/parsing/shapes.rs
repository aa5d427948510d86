//! How values are fitted to shapes: unions, flattened fields, keys, numbers and lowered forms.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;

use dpt::{parse, response_schema};
use serde_json::{Value, json};

use crate::problems;
use crate::types::Invoice;

#[test]
fn every_problem_is_reported_with_its_path() {
    let reply = r#"{"id": -1, "issued": "2031-02-30", "paid": "maybe", "curency": "EUR", "items": [
        {"description": "a", "quantity": 1, "unit_price": 1},
        {"description": "b", "quantity": "two", "unit_price": 1, "unit_price": 2}]}"#;
    assert_eq!(
        problems::<Invoice>(reply),
        [
            "at `curency`: unknown key; if it means `currency`, spell it so",
            "at `id`: expected at least 0, found -1",
            "at `issued`: there is no such day",
            "at `postcode`: missing; expected a string",
            "at `paid`: expected true or false, found \"maybe\"",
            "at `items[1].unit_price`: given twice, as 1 and as 2",
            "at `items[1].quantity`: expected an integer, found \"two\"",
        ]
    );
    let map = problems::<BTreeMap<String, (u8, bool)>>(r#"{"data": {"a b": [1, 2]}}"#);
    assert_eq!(map, ["at `[\"a b\"][1]`: expected true or false, found 2"]);
}

#[response_schema]
#[derive(Debug, PartialEq)]
struct Percent(#[field(max = 100)] u32);

#[response_schema]
#[derive(Debug, PartialEq)]
#[serde(untagged)]
enum Union {
    Percent(Percent),
    Count(u32),
    Address(Ipv4Addr),
    Host(String),
    Point { x: i16 },
    Sized { x: i32, size: u8 },
}

#[test]
fn the_variant_that_needs_the_least_change_is_picked() {
    let read = |value: Value| parse::<Union>(&json!({"data": value}).to_string()).ok();
    assert_eq!(read(json!(100)), Some(Union::Percent(Percent(100))));
    assert_eq!(read(json!(101)), Some(Union::Count(101)));
    assert_eq!(read(json!("10.0.0.1")), Some(Union::Address([10, 0, 0, 1].into())));
    assert_eq!(read(json!("100")), Some(Union::Host("100".into())));
    assert_eq!(read(json!({"x": 1})), Some(Union::Point { x: 1 }));
    assert_eq!(read(json!({"x": 1, "size": "2"})), Some(Union::Sized { x: 1, size: 2 }));
    assert_eq!(read(json!({"x": 1, "why": 2})), Some(Union::Point { x: 1 }));
    assert_eq!(read(json!({"x": 1, "size": 300})), None);
    assert_eq!(read(json!(-1)), None);
}

#[response_schema]
#[derive(Debug, PartialEq)]
enum Grade {
    #[serde(rename = "A")]
    Top,
    #[serde(rename = "1-2")]
    Few,
    Named(u8),
    #[serde(untagged)]
    Score(f64),
}

#[response_schema]
#[derive(Debug, PartialEq)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    One(Option<u8>),
    #[serde(other)]
    Other,
}

#[test]
fn a_name_matches_in_another_style_but_not_with_another_meaning() {
    assert_eq!(parse::<Grade>("\"a\"").unwrap(), Grade::Top);
    assert_eq!(parse::<Grade>("\"1 2\"").unwrap(), Grade::Few);
    assert_eq!(parse::<Grade>("\"12\"").ok(), Some(Grade::Score(12.0)));
    assert_eq!(parse::<Grade>(r#"{"named": 3}"#).unwrap(), Grade::Named(3));
    assert_eq!(parse::<Grade>("2.5").unwrap(), Grade::Score(2.5));
    for wrong in
        ["\"A-\"", "\"A+\"", "\"Named\"", r#"{"Named": 300}"#, r#"{"Named": 1, "A": null}"#]
    {
        assert!(parse::<Grade>(wrong).is_err(), "{wrong}");
    }
    assert_eq!(parse::<Adjacent>(r#"{"c": 1, "t": "one"}"#).unwrap(), Adjacent::One(Some(1)));
    assert_eq!(parse::<Adjacent>(r#"{"t": "Two", "c": [1]}"#).unwrap(), Adjacent::Other);
    assert!(parse::<Adjacent>(r#"{"t": 2}"#).is_err());
}

#[response_schema]
#[derive(Debug, PartialEq)]
struct Record {
    #[serde(flatten)]
    rest: BTreeMap<String, u8>,
    #[serde(flatten)]
    place: Option<Place>,
    #[serde(alias = "heading")]
    title: String,
}

#[response_schema]
#[derive(Debug, PartialEq)]
struct Place {
    city: String,
    zip: u32,
}

#[test]
fn flattened_parts_share_the_keys() {
    let record = parse::<Record>(r#"{"a": 1, "City": "Ely", "heading": "t", "zip": "7"}"#).unwrap();
    assert_eq!(record.rest, [("a".into(), 1)].into());
    assert_eq!(record.place, Some(Place { city: "Ely".into(), zip: 7 }));
    assert_eq!(
        parse::<Record>(r#"{"title": "t", "city": null, "zip": null}"#).unwrap().place,
        None
    );
    assert_eq!(
        problems::<Record>(r#"{"title": "t", "city": "Ely"}"#),
        ["at `zip`: missing; expected an integer"]
    );
    assert_eq!(problems::<Record>(r#"{"title": "t", "heading": "u"}"#).len(), 1);

    let lowered =
        r#"{"rest": [{"key": "a", "value": 1}], "place": {"city": "Ely", "zip": 7}, "title": "t"}"#;
    assert_eq!(parse::<Record>(lowered).unwrap(), record);
}

#[test]
fn keys_and_set_items_are_compared_as_values() {
    assert_eq!(
        parse::<BTreeMap<i8, u8>>(r#"{"-1": 1, "2": 2}"#).unwrap(),
        [(-1, 1), (2, 2)].into()
    );
    assert_eq!(
        parse::<BTreeMap<bool, u8>>(r#"[{"key": true, "value": 1}]"#).unwrap(),
        [(true, 1)].into()
    );
    assert_eq!(
        problems::<BTreeMap<u8, u8>>(r#"{"1": 1, "01": 2}"#),
        ["at `01`: given twice, as 1 and as 2"]
    );
    assert_eq!(problems::<BTreeMap<u8, u8>>(r#"{"300": 1}"#).len(), 1);
    assert_eq!(parse::<BTreeSet<u8>>(r#"[2, "2", 1, 2.0]"#).unwrap(), [1, 2].into());
    assert_eq!(parse::<(u8, bool)>(r#"{"item_1": true, "item_0": 1}"#).unwrap(), (1, true));
}

#[response_schema]
#[derive(Debug, PartialEq)]
struct Tenth(#[field(max = 0.7, multiple_of = 0.1)] f32);

#[test]
fn numbers_are_exact() {
    assert_eq!(parse::<u128>(&u128::MAX.to_string()).unwrap(), u128::MAX);
    assert_eq!(parse::<i128>(&i128::MIN.to_string()).unwrap(), i128::MIN);
    assert!(parse::<u128>("340282366920938463463374607431768211456").is_err());
    assert_eq!(problems::<f32>("1e39"), ["1e39 is too large for a 32-bit float"]);
    // Rounding to an `f64` first would give 1.0.
    assert_eq!(parse::<f32>("1.00000005960464477539062501").unwrap(), 1.000_000_1);
    assert!(parse::<f64>("-0").unwrap().is_sign_negative());
    assert_eq!(parse::<Tenth>("0.3").unwrap(), Tenth(0.3));
    assert_eq!(parse::<Tenth>("0.7").unwrap(), Tenth(0.7));
    assert_eq!(problems::<Tenth>("0.25"), ["expected a multiple of 0.1, found 0.25"]);
}

#[test]
fn a_flat_list_is_no_list_of_lists() {
    for reply in [r#"{"data": [1, 2]}"#, "[1, 2]", r#"{"data": 1}"#] {
        assert!(parse::<Vec<Vec<u8>>>(reply).is_err(), "{reply}");
    }
    assert_eq!(parse::<Vec<(u8, Vec<u8>)>>(r#"{"data": [[1, 2]]}"#).unwrap(), [(1, vec![2])]);
}

#[test]
fn a_problem_names_what_was_sent() {
    assert_eq!(
        problems::<std::collections::BTreeMap<u8, u8>>(r#"{"data": {"x": 1}}"#),
        [r#"invalid key: expected an integer, found "x""#]
    );
    assert_eq!(
        problems::<crate::types::Answer>("[1]"),
        ["expected an object, found a list of 1 item"]
    );
    assert_eq!(problems::<f32>(r#"{"data": 1e-60}"#), ["1e-60 is too close to zero to be held"]);
    assert!(problems::<(u16, u16, u16)>("[1,250, 2]")[0].starts_with("`1,250` may be one number"));
}
