//! `dpt::parse` alone, on replies that need repair and on ones built to be slow.

use std::rc::Rc;

use anyhow::Result;

use super::{KB, MB};
use crate::case::{Call, Case, Table, Who};
use crate::data::{self, Catalog, Person, json};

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
