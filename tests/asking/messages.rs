//! Stored histories keep opening.

use dpt::{Message, Role};

#[test]
fn a_version_one_message_opens() {
    let stored = r#"{"version":1,"role":"user","parts":[{"text":"Hello"}]}"#;
    let message: Message = serde_json::from_str(stored).unwrap();
    assert_eq!((message.role(), message.text().as_str()), (Role::User, "Hello"));
    assert_eq!(serde_json::to_string(&message).unwrap(), stored);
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
