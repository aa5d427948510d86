//! Stored histories keep opening.

use dpt::{Message, Role};
use serde_json::Value;

/// The file is never written again: a release that cannot read it needs a migration.
#[test]
fn a_version_one_history_opens_whole() {
    let stored: Value = serde_json::from_str(include_str!("version_1.json")).unwrap();
    let history: Vec<Message> = serde_json::from_value(stored.clone()).unwrap();
    assert_eq!((history[0].role(), history[0].text().as_str()), (Role::User, "Where is this?"));
    assert_eq!(history[1].tool_calls().next().unwrap().name, "lookup");
    assert_eq!(serde_json::to_value(history).unwrap(), stored);
}

#[test]
fn a_newer_message_is_refused_with_the_fix() {
    let error =
        serde_json::from_str::<Message>(r#"{"version":2,"role":"user","parts":[]}"#).unwrap_err();
    assert!(
        error.to_string().contains("format version 2 and this dpt reads 1; upgrade dpt"),
        "{error}"
    );
}
