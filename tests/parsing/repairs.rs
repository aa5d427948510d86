//! Every change is listed with its path, and repairs can be turned off.

use std::collections::BTreeMap;

use dpt::model::Dialect;
use dpt::testing::Scripted;
use dpt::{Reply, response_schema};
use serde_json::{Value, json};

use crate::types::Profile;
use crate::{agent, ask_once, native, problems};

#[response_schema]
#[derive(Debug, PartialEq)]
struct Review {
    #[field(max = 5, clamp)]
    stars: u8,
    top_tags: Vec<String>,
}

fn listed<T>(reply: &Reply<T>) -> Vec<String> {
    reply.repairs().iter().map(|repair| format!("{}: {}", repair.path, repair.message)).collect()
}

#[tokio::test]
async fn every_repair_and_clamp_is_listed() {
    let text = "Sure: {\"Review\": {'stars': \"9\", \"topTags\": [\"a\", 7,], \"why\": [1 2]}}";
    let reply = ask_once::<Review>(Scripted::new().text(text)).await.unwrap();
    assert_eq!(reply.output, Review { stars: 5, top_tags: vec!["a".into(), "7".into()] });
    assert_eq!(
        listed(&reply),
        [
            ": took the answer out of the text around it",
            ": took the answer out of an object that only wrapped it",
            ": read single or curly quotes as double quotes",
            "top_tags: read the key \"topTags\" as `top_tags`",
            "why: ignored an unknown key",
            ": supplied a missing comma",
            "stars: read \"9\" as an integer",
            "stars: clamped \"9\" to 5",
            "top_tags: dropped a trailing comma",
            "top_tags[1]: read 7 as a string",
        ]
    );
    let clean = Scripted::new().text(" {\"top_tags\": [], \"stars\": 1}\n");
    assert_eq!(listed(&ask_once::<Review>(clean).await.unwrap()), [""; 0]);
}

#[tokio::test]
async fn a_repair_of_an_optional_value_is_listed_once() {
    let reply = ask_once::<Profile>(Scripted::new().text(r#"{"name": 'Ann'}"#)).await.unwrap();
    assert_eq!(listed(&reply), ["name: read single or curly quotes as double quotes"]);
}

#[tokio::test]
async fn with_repairs_off_only_what_fits_the_schema_is_taken_or_clamped() {
    let ask = async |text: &str| {
        agent(&Scripted::new().text(text))
            .ask::<Review>("Go.")
            .repair(false)
            .retries(0)
            .reply()
            .await
    };
    let clamped = ask(r#"{"stars": 9, "top_tags": []}"#).await.unwrap();
    assert_eq!(listed(&clamped), ["stars: clamped 9 to 5"]);
    let whole = ask(r#"{"stars": 1.0, "top_tags": []}"#).await.unwrap();
    assert_eq!(listed(&whole), ["stars: read 1.0 as an integer"]);
    for text in [
        "```json\n{\"stars\": 1, \"top_tags\": []}\n```",
        r#"{"stars": 1, "top_tags": [],}"#,
        r#"{"stars": "1", "top_tags": []}"#,
        r#"{"Stars": 1, "top_tags": []}"#,
        r#"{"stars": 1, "top_tags": "a"}"#,
        r#"{"stars": 1, "stars": 1, "top_tags": []}"#,
        r#"{"stars": 1, "top_tags": [], "why": NaN}"#,
        r#"{"result": {"stars": 1, "top_tags": []}}"#,
    ] {
        assert!(dpt::parse::<Review>(text).is_ok() && ask(text).await.is_err(), "{text}");
    }
}

#[response_schema(repair = false)]
#[derive(Debug)]
struct Exact(u8);

#[test]
fn a_type_can_turn_repairs_off() {
    assert_eq!(dpt::parse::<Exact>(r#"{"data": 1}"#).unwrap().0, 1);
    assert_eq!(
        problems::<Exact>("1"),
        ["not in the form that was asked for (took a value that was not under `data`)"]
    );
}

#[response_schema]
#[derive(Debug, PartialEq)]
struct Lowered {
    counts: BTreeMap<String, u8>,
    pair: (u8, bool),
    any: Value,
}

#[tokio::test]
async fn a_lowered_form_is_a_repair_only_when_it_was_not_asked_for() {
    let answer = json!({
        "counts": [{"key": "a", "value": 1}],
        "pair": {"item_0": 1, "item_1": true},
        "any": "[1]",
    });
    let ask = async |dialect| ask_once::<Lowered>(native(dialect).json(&answer)).await.unwrap();
    let asked = ask(Dialect::OpenAi).await;
    assert_eq!(
        asked.output,
        Lowered { counts: [("a".into(), 1)].into(), pair: (1, true), any: json!([1]) }
    );
    assert_eq!(listed(&asked), [""; 0]);

    let unasked = ask(Dialect::Standard).await;
    assert_eq!(unasked.output.any, "[1]");
    assert_eq!(
        listed(&unasked),
        ["counts: read a list of pairs as a map", "pair: read numbered keys as a tuple"]
    );
}

#[tokio::test]
async fn a_repeated_key_never_slips_through_clean_json() {
    let ask = async |dialect, counts: &str, any: &str| {
        let text = format!(r#"{{"pair": [1, true], "counts": {counts}, "any": {any}}}"#);
        ask_once::<Lowered>(native(dialect).text(text)).await.map(|reply| listed(&reply))
    };
    for (value, is_same) in [(1, true), (2, false)] {
        let object = format!(r#"{{"a": 1, "a": {value}}}"#);
        let pairs = json!([{"key": "a", "value": 1}, {"key": "a", "value": value}]).to_string();
        for (found, field) in [
            (ask(Dialect::Standard, &object, "1").await, "counts"),
            (ask(Dialect::Standard, "{}", &object).await, "any"),
            (ask(Dialect::OpenAi, &pairs, "\"1\"").await, "counts"),
        ] {
            let dropped = format!("{field}.a: dropped a repeat of the key and its value");
            assert_eq!(found.ok(), is_same.then(|| vec![dropped]));
        }
    }
    assert!(dpt::parse::<Review>(r#"{"top_tags": [], "stars": 1, "top_tags": ["a"]}"#).is_err());
}
