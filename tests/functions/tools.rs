use std::collections::BTreeMap;

use dpt::{ErrorKind, Tool, tool};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{call, calling};

/// Adds two integers.
#[tool]
fn add(a: i64, #[field(max = 9, clamp)] b: i64) -> i64 {
    a + b
}

#[tool(name = "say-hello", description = "Greets.")]
async fn greet(name: String) -> impl Serialize {
    format!("Hello, \"{name}\"")
}

#[tool]
fn ping() {}

#[tokio::test]
async fn parameters_are_always_an_object() {
    let (agent, model) = calling::<ping>(json!({}));
    agent.tool::<greet>().tool::<add>().build().unwrap().run("Go.").await.unwrap();

    let tools = model.requests()[0].tools.clone();
    let required = |at: usize| {
        serde_json::from_str::<Value>(tools[at].schema.get()).unwrap()["required"].clone()
    };
    assert_eq!([required(1), required(2)], [json!(["name"]), json!(["a", "b"])]);
    assert!(tools[0].schema.get().contains(r#""type":"object""#));
    assert_eq!((&*tools[1].name, tools[1].description.as_deref()), ("say-hello", Some("Greets.")));
    assert_eq!(add::DESCRIPTION, Some("Adds two integers."));
}

#[tokio::test]
async fn arguments_are_decoded_like_answers() {
    assert_eq!(call::<add>(json!({"a": "4", "b": 100})).await.content, "13");
    assert!(call::<add>(json!({"a": 4})).await.is_error);
    assert_eq!(add(4, 100), 104);
}

#[tokio::test]
async fn a_string_is_shown_as_it_is_and_the_rest_as_json() {
    #[tool]
    fn pair(_unused: bool) -> (u8, &'static str) {
        (1, "a")
    }
    assert_eq!(call::<greet>(json!({"name": "Ada"})).await.content, r#"Hello, "Ada""#);
    assert_eq!(call::<pair>(json!({"unused": true})).await.content, r#"[1,"a"]"#);
}

#[tokio::test]
async fn a_result_that_json_cannot_hold_ends_the_ask() {
    #[tool]
    fn grid() -> BTreeMap<(u8, u8), u8> {
        [((0, 0), 1)].into()
    }
    let error = calling::<grid>(json!({})).0.build().unwrap().run("Go.").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Tool);
    assert_eq!(
        error.to_string(),
        "the result of `grid` cannot be written as JSON: key must be a string"
    );
}

#[tokio::test]
async fn text_and_lists_can_be_borrowed() {
    #[tool]
    async fn label(#[field(min_len = 1)] name: &str, sizes: &[u8], unit: Option<&str>) -> String {
        format!("{name} {sizes:?} {}", unit.unwrap_or("cm"))
    }
    #[tool]
    fn trim(text: &str) -> &str {
        text.trim()
    }
    assert_eq!(call::<label>(json!({"name": "Oak", "sizes": [1]})).await.content, "Oak [1] cm");
    assert!(call::<label>(json!({"name": "", "sizes": [], "unit": "m"})).await.is_error);
    assert_eq!(call::<trim>(json!({"text": " a "})).await.content, "a");
}
