//! `dpt::parse` alone, on clean replies, ones that need repair and ones built to be slow.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::Result;
use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{KB, MB};
use crate::case::{Call, Case, Table, Who};
use crate::data::{self, Catalog, Person, json};

#[dpt::response_schema]
#[derive(PartialEq, Serialize, Deserialize)]
struct Holder<T> {
    value: T,
}

#[dpt::response_schema]
#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Step {
    Wait(u32),
    Move { x: i32, y: i32 },
    Say(String),
    Stop,
}

/// Clean JSON of about 200 KB. The floor is serde_json on the same text.
pub fn shapes() -> Table {
    fn catalog() -> Catalog {
        data::catalog(200 * KB)
    }
    fn many(count: usize, make: impl Fn(&mut Rng) -> Value) -> Vec<Value> {
        let mut random = Rng::with_seed(1);
        (0..count).map(|_| make(&mut random)).collect()
    }
    fn held<T: Parsed>(value: impl Serialize) -> Result<Case> {
        clean::<Holder<T>>(json(&json!({"value": value})))
    }

    let mut table = Table::new("Parsing other shapes, 200 KB");
    table.add("pretty-printed", |_| clean::<Catalog>(serde_json::to_string_pretty(&catalog())?));
    table.add("keys out of order", |_| {
        let mut sorted = json!(catalog());
        sorted.sort_all_objects();
        clean::<Catalog>(json(&sorted))
    });
    table.add("optional fields left out", |_| {
        clean::<Catalog>(json(&catalog()).replace(r#""discount":null,"#, ""))
    });
    table.add("short strings with `\\u` escapes", |_| {
        clean::<Catalog>(json(&catalog()).replace('ü', r"\u00fc"))
    });
    table.add("one string with escapes", |_| held::<String>(data::prose(200 * KB)));
    table.add("floats of full precision", |_| {
        held::<Vec<f64>>(many(10_000, |random| (random.f64() - 0.5).into()))
    });
    table.add("one map", |_| {
        let mut random = Rng::with_seed(1);
        let entries = (0..10_000).map(|count| format!(r#""sku-{}":{count}"#, random.u32(..)));
        let entries = entries.collect::<Vec<_>>().join(",");
        clean::<Holder<BTreeMap<String, u32>>>(format!(r#"{{"value":{{{entries}}}}}"#))
    });
    table.add("any JSON", |_| held::<Value>(catalog()));
    table.add("tuples", |_| {
        held::<Vec<(u16, bool)>>(many(16_000, |random| json!([random.u16(..), random.bool()])))
    });
    table.add("enums with data", |_| {
        held::<Vec<Step>>(many(12_000, |random| match random.u8(..4) {
            0 => json!(Step::Wait(random.u32(..600))),
            1 => json!(Step::Move { x: random.i32(-99..99), y: random.i32(-99..99) }),
            2 => json!(Step::Say("mind the gap".into())),
            _ => json!(Step::Stop),
        }))
    });
    table
}

trait Parsed: dpt::Typed + DeserializeOwned + PartialEq + Send {}

impl<T: dpt::Typed + DeserializeOwned + PartialEq + Send> Parsed for T {}

fn clean<T: Parsed>(text: String) -> Result<Case> {
    let (value, copy) = (Rc::new(serde_json::from_str::<T>(&text)?), text.clone());
    let floor = Call::sync(&value, move || Ok(serde_json::from_str(&copy)?));
    Ok(Case::new(Call::sync(&value, move || Ok(dpt::parse::<T>(&text)?))).with(Who::Floor, floor))
}

type Damage = fn(&Catalog) -> String;

/// The floor is serde_json on the undamaged text.
pub fn repair() -> Table {
    let damages: [(&str, Damage); 4] = [
        ("clean", |value| json(value)),
        ("in a fence, with prose", |value| {
            format!("Here is the list:\n```json\n{}\n```\nTell me if you need more.", json(value))
        }),
        ("single quotes, trailing commas", |value| {
            json(value).replace('"', "'").replace('}', ",}")
        }),
        ("booleans as strings, keys in camel case", |value| {
            let text = json(value).replace(":true", ":\"true\"").replace(":false", ":\"false\"");
            text.replace("unit_price", "unitPrice")
        }),
    ];
    let mut table = Table::new("Parsing and repair");
    for (name, damage) in damages {
        table.add(format!("{name}, 4 KB"), move |_| Ok(repaired(damage, 4 * KB)));
        table.add(format!("{name}, 2 MB"), move |_| {
            Ok(repaired(damage, 2 * MB).beside(&repaired(damage, 200 * KB)))
        });
    }
    table
}

fn repaired(damage: Damage, bytes: usize) -> Case {
    let value = Rc::new(data::catalog(bytes));
    let (clean, damaged) = (json(&*value), damage(&value));
    let floor = Call::sync(&value, move || Ok(serde_json::from_str(&clean)?));
    Case::new(Call::sync(&value, move || Ok(dpt::parse::<Catalog>(&damaged)?)))
        .with(Who::Floor, floor)
}

pub fn hostile() -> Table {
    let mut table = Table::new("Hostile replies, 1 MB");
    for unit in [
        "{",
        "[",
        "\"",
        "{\"",
        "{\"a\": 1} ",
        "{\"name\": \"x\"} ",
        "{'a: ",
        "```json\n",
        "<think>",
        "{/*",
    ] {
        table.add(format!("`` {} `` repeated", unit.trim()), move |_| -> Result<Case> {
            Ok(refused(unit, MB).beside(&refused(unit, 100 * KB)))
        });
    }
    table
}

fn refused(unit: &str, bytes: usize) -> Case {
    let text = unit.repeat(bytes / unit.len());
    Case::new(Call::sync(&Rc::new(true), move || Ok(dpt::parse::<Person>(&text).is_err())))
}
