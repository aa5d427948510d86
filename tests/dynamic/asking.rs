//! `ask_dynamic` goes through the same dialects, repairs and re-asks as a typed ask.

use dpt::testing::Scripted;
use dpt::{Agent, ErrorKind};
use serde_json::{Value, json};

use crate::judge;
use crate::support::{KEY, Reply, Server, Wire};

fn person() -> Value {
    json!({
        "title": "A person",
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "In full."},
            "age": {"type": "integer", "minimum": 0},
            "email": {"type": "string", "format": "email"},
            "height": {"type": "number"},
            "scores": {"type": "object", "additionalProperties": {"type": "integer"}},
        },
        "required": ["name", "age"],
        "dependentRequired": {"height": ["email"]},
    })
}

#[tokio::test]
async fn a_strict_dialect_is_lifted_back_and_an_absent_property_stays_absent() {
    let answer =
        r#"{"name":"Ann","age":3,"email":null,"height":null,"scores":[{"key":"a","value":1}]}"#;
    let server = Server::start([Wire::Responses.text(answer)]).await;
    let agent = Agent::builder(Wire::Responses.model()).api_key(KEY);
    let agent = agent.base_url(Wire::Responses.base_url(&server)).build().unwrap();

    let value = agent.ask_dynamic(person(), "Go.").await.unwrap();
    assert_eq!(value, json!({"name": "Ann", "age": 3, "scores": {"a": 1}}));
    let format = &server.requests()[0].json()["text"]["format"];
    assert_eq!((&format["name"], &format["strict"]), (&json!("A_person"), &json!(true)));
    assert_eq!(format["schema"]["required"], json!(["name", "age", "email", "height", "scores"]));
    assert_eq!(
        format["schema"]["properties"]["name"],
        json!({"type": "string", "description": "In full."})
    );
}

#[tokio::test]
async fn an_answer_is_repaired() {
    let value = judge(&person(), "Sure:\n```json\n{Name: 'Ann', \"age\": \"3\",}\n```").await;
    assert_eq!(value.unwrap(), json!({"name": "Ann", "age": 3}));
}

#[tokio::test]
async fn what_the_schema_allows_comes_back_as_it_was_written() {
    let answer = json!({"name": "Ann", "age": 3, "email": "a@b.example", "height": 2, "pets": [{"cat": "[1]"}]});
    assert_eq!(judge(&person(), &answer.to_string()).await.unwrap(), answer);
}

#[tokio::test]
async fn what_only_the_validator_sees_is_asked_again() {
    let model = Scripted::new()
        .json(json!({"name": "Ann", "age": 3, "height": 1.5}))
        .json(json!({"name": "Ann", "age": 3, "email": "nobody"}))
        .json(json!({"name": "Ann", "age": 3}));
    let reply = Agent::new(model).unwrap().ask_dynamic(person(), "Go.").reply().await.unwrap();
    assert_eq!((reply.attempts().len(), reply.output), (3, json!({"name": "Ann", "age": 3})));
}

#[tokio::test]
async fn a_problem_has_its_path() {
    let schema = json!({"properties": {"rows": {"items": {"properties": {"n": {"type": "integer", "not": {"const": 2}}}}}}});
    let error = judge(&schema, r#"{"rows": [{"n": 1}, {"n": 2}]}"#).await.unwrap_err();
    assert_eq!(
        (error.kind(), error.problems()[0].path.as_str()),
        (ErrorKind::Invalid, "rows[1].n")
    );
}

#[tokio::test]
async fn a_schema_can_be_given_as_text() {
    let agent = Agent::new(Scripted::new().text(r#"{"data": [1, 2]}"#)).unwrap();
    let schema = "\u{feff}{\"type\": \"array\",\r\n \"items\": {\"type\": \"integer\"}}";
    assert_eq!(agent.ask_dynamic(schema, "Go.").await.unwrap(), json!([1, 2]));
}

#[tokio::test]
async fn schemas_that_take_turns_are_never_mixed_up() {
    for most in (0..40).chain((0..40).rev()) {
        let schema = json!({"type": "integer", "not": {"minimum": most + 1}});
        assert_eq!(judge(&schema, &json!({"data": most}).to_string()).await.unwrap(), most);
        assert!(judge(&schema, &json!({"data": most + 1}).to_string()).await.is_err());
    }
}

#[tokio::test]
async fn a_bad_schema_is_a_config_error_and_nothing_is_fetched() {
    let server = Server::with(|_| Reply::json(json!({"type": "string"}))).await;
    let remote = format!("{}/schema.json", server.url());
    let deep = (0..200).fold(json!({}), |inner, _| json!({"items": inner}));
    let either = json!({"anyOf": [{"required": ["a"]}, {"required": ["b"]}]});
    let cases = [
        (json!({"type": "text"}), "unknown type"),
        (json!({"type": "string", "minLength": "three"}), "not valid JSON Schema"),
        (json!({"type": "string", "pattern": "("}), "not valid JSON Schema"),
        (json!({"properties": {"a": 3}}), "where a schema belongs"),
        (json!("{oops"), "not JSON"),
        (json!({"$ref": "#/$defs/Missing"}), "#/$defs/Missing"),
        (json!({"$ref": remote}), "which is not in it"),
        (json!({"type": "string", "not": {"$ref": remote}}), "not valid JSON Schema"),
        (json!({"$ref": "#"}), "back to itself"),
        (
            json!({"anyOf": [{"oneOf": [{"$ref": "#"}, {"type": "null"}]}, {"type": "string"}]}),
            "back to itself",
        ),
        (deep, "levels deep"),
        (json!({"allOf": vec![either; 30]}), "more than 50000 parts"),
    ];
    for (schema, words) in cases {
        let error = judge(&schema, "{}").await.expect_err(words);
        assert_eq!(error.kind(), ErrorKind::Config, "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
    assert!(server.requests().is_empty());
}
