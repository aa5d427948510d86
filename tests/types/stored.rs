//! The supplied `Deserialize` and `JsonSchema`, which serve the user's own data.

use dpt::response_schema;
use serde_json::{from_value, json};

#[response_schema]
#[derive(Debug, PartialEq, dpt::serde::Serialize)]
#[serde(rename_all = "UPPERCASE", deny_unknown_fields)]
struct Tree<T> {
    #[field(max = 5, clamp)]
    stars: u8,
    label: Option<T>,
    #[serde(default)]
    children: Vec<Self>,
}

#[test]
fn stored_data_is_read_as_serde_would_and_never_clamped() {
    let leaf = Tree { stars: 1, label: None, children: Vec::new() };
    let tree = Tree { stars: 9, label: Some('a'), children: vec![leaf] };
    assert_eq!(from_value::<Tree<char>>(json!(tree)).unwrap(), tree);
    assert_eq!(from_value::<Tree<char>>(json!({"STARS": 1})).unwrap(), tree.children[0]);

    let error = |json| from_value::<Tree<char>>(json).unwrap_err().to_string();
    assert_eq!(error(json!(true)), "invalid type: boolean `true`, expected struct Tree");
    assert!(error(json!({"STARS": 1, "X": 1})).starts_with("unknown field `X`"));
}

#[test]
fn a_derived_deserialize_is_left_alone() {
    #[response_schema]
    #[derive(serde::Deserialize)]
    struct Own {
        id: u8,
    }
    assert_eq!(from_value::<Own>(json!({"id": 1})).unwrap().id, 1);
    assert_eq!(crate::read::<Own>(json!({"id": 2})).id, 2);
}

#[test]
fn the_supplied_json_schema_has_the_constraints() {
    let schema = dpt::schemars::schema_for!(Tree<bool>).to_value();
    assert_eq!(schema["title"], "Tree");
    assert_eq!(schema["properties"]["STARS"]["maximum"], 5);
}
