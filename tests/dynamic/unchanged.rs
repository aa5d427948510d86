//! An answer that its schema accepts comes back as it was written.

use dpt::ErrorKind;
use serde_json::{Value, json};

use crate::judge;
use crate::writable::arrives;

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

fn holding(it: Value) -> Value {
    json!({"type": "object", "properties": {"it": it}})
}

#[tokio::test]
async fn nulls_keys_and_items_that_the_schema_allows_are_kept() {
    let cases = [
        (holding(json!({})), json!({"it": null})),
        (holding(json!({"minLength": 2})), json!({"it": 7})),
        (
            holding(json!({"oneOf": [{"type": ["boolean", "null"]}, {"type": "string"}]})),
            json!({"it": null}),
        ),
        (holding(json!({"prefixItems": [{"type": "integer"}]})), json!({"it": [1, "2"]})),
        (holding(json!({"prefixItems": [{}, {}], "items": false})), json!({"it": [1]})),
        (holding(json!({"items": [{"type": "string"}]})), json!({"it": ["a", 2]})),
        (
            holding(json!({"const": {"type": "string", "nullable": true}})),
            json!({"it": {"type": "string", "nullable": true}}),
        ),
        (
            json!({"properties": {"id": {}, "phone": {"type": "string"}}}),
            json!({"id": 1, "phone_type": "cell"}),
        ),
        (
            json!({"properties": {"id": {}}, "patternProperties": {"^x": {"type": "integer"}}}),
            json!({"id": 1, "y": "1"}),
        ),
    ];
    for (schema, answer) in cases {
        assert_eq!(judge(&schema, &answer.to_string()).await.unwrap(), answer, "{schema}");
        let fenced = format!("Here it is:\n```json\n{answer:#}\n```");
        assert_eq!(judge(&schema, &fenced).await.unwrap(), answer, "{schema}");
    }
}

#[tokio::test]
async fn a_misspelt_listed_key_is_not_taken_for_another_key() {
    let schema = json!({"properties": {"id": {"type": "integer"}, "email": {"type": "string"}}});
    let restyled = judge(&schema, r#"{"id": 1, "Email": "a"}"#).await.unwrap();
    assert_eq!(restyled, json!({"id": 1, "email": "a"}));
    let refused = [
        r#"{"id": 1, "emial": "a"}"#,
        r#"{"error": "no such user"}"#,
        r#"{"answer": {"id": 1}, "note": "guessed"}"#,
        r#"{"id": 1, "id": 2}"#,
    ];
    for answer in refused {
        assert_eq!(
            judge(&schema, answer).await.unwrap_err().kind(),
            ErrorKind::Invalid,
            "{answer}"
        );
    }
}

#[tokio::test]
async fn a_tool_call_in_text_is_not_taken_for_an_answer_with_its_name() {
    let schema = json!({"properties": {"name": {"type": "string"}}, "required": ["name"]});
    let call = r#"{"name": "Answer", "arguments": {"name": "Ann"}}"#;
    assert_eq!(judge(&schema, call).await.unwrap_err().kind(), ErrorKind::Invalid);
    let own = json!({"name": "resize", "parameters": {"width": 3}});
    assert_eq!(judge(&schema, &own.to_string()).await.unwrap(), own);
}

/// Each answer also needs a repair, so that it is read by the imported shapes.
#[tokio::test]
async fn keywords_mean_what_their_draft_says() {
    let older = |mut schema: Value| {
        schema["$schema"] = DRAFT_7.into();
        schema["definitions"] = json!({"n": {"type": "integer"}});
        schema
    };
    let nested = json!({"$id": "parts/a.json", "items": {"$ref": "#/$defs/n"}, "$defs": {"n": {"type": "integer"}}});
    let mut with_ids = holding(nested);
    with_ids["$id"] = "https://example.com/root.json".into();
    with_ids["$defs"] = json!({"n": {"type": "boolean"}});
    let mut relative =
        holding(json!({"$id": "https://example.com/a/b", "items": {"$ref": "../c/n"}}));
    relative["$defs"] = json!({
        "x": {"$id": "https://example.com/a/n", "type": "boolean"},
        "y": {"$id": "https://example.com/c/n", "type": "integer"},
    });
    let cases = [
        older(holding(json!({"items": {"type": "integer"}, "additionalItems": false}))),
        older(holding(json!({"items": {"$ref": "#/definitions/n", "maximum": 0}}))),
        older(holding(json!({"items": {"type": "integer"}, "prefixItems": [false]}))),
        with_ids,
        relative,
    ];
    for schema in cases {
        let found = judge(&schema, r#"{"It": [1, "2"]}"#).await;
        assert_eq!(found.unwrap(), json!({"it": [1, 2]}), "{schema}");
    }
}

#[tokio::test]
async fn a_format_is_checked_under_every_draft() {
    let drafts = ["http://json-schema.org/draft-04/schema#", DRAFT_7];
    let formats = [("uuid", "2eb8aa08-aa98-11ea-b4aa-73b441d16380"), ("duration", "P1D")];
    for (draft, (format, valid)) in drafts.iter().flat_map(|it| formats.map(|each| (it, each))) {
        let mut schema = holding(json!({"type": "string", "format": format}));
        schema["$schema"] = json!(draft);
        assert!(judge(&schema, &json!({"it": valid}).to_string()).await.is_ok());
        assert!(judge(&schema, r#"{"it": "soon"}"#).await.is_err(), "{format} in {draft}");
    }
}

#[tokio::test]
async fn choices_still_narrow_an_answer_that_the_schema_accepts() {
    let agent = dpt::Agent::new(dpt::testing::Scripted::new().text(r#"{"it": "c"}"#)).unwrap();
    let ask =
        agent.ask_dynamic(holding(json!({"type": "string"})), "Go.").choices("it", ["a", "b"]);
    assert_eq!(ask.retries(0).await.unwrap_err().kind(), ErrorKind::Invalid);
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn every_collected_fault_has_a_right_outcome() {
    let (mut checked, mut failures) = (0, Vec::new());
    for file in std::fs::read_dir(crate::support::shared("faults/schemas")).unwrap() {
        let path = file.unwrap().path();
        let Ok(case) = serde_json::from_slice::<Value>(&std::fs::read(&path).unwrap()) else {
            continue;
        };
        checked += 1;
        for value in case["writable"].as_array().into_iter().flatten() {
            failures.extend(arrives(&case["schema"], value).await.err());
        }
        let Some(reply) = case["reply"].as_str() else { continue };
        let outcome = match judge(&case["schema"], reply).await {
            Ok(value) => json!({"value": value}),
            Err(error) => json!({"error": format!("{:?}", error.kind())}),
        };
        if !case["right"].as_array().unwrap().contains(&outcome) {
            failures.push(format!("{}: {outcome}", path.display()));
        }
    }
    assert!(checked > 0 && failures.is_empty(), "{}", failures.join("\n"));
}
