//! `Foreign<T>` asks for a type that has only `JsonSchema` and `Deserialize`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use dpt::schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use dpt::testing::Scripted;
use dpt::{Agent, Foreign};
use serde::Deserialize;

#[derive(Debug, PartialEq, Deserialize)]
struct Contact {
    email: String,
    share: f32,
    #[serde(default)]
    visits: u8,
}

impl JsonSchema for Contact {
    fn schema_name() -> Cow<'static, str> {
        "Contact".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "properties": {
                "email": {"type": "string", "format": "email"},
                "share": {"type": "number", "format": "float", "maximum": 0.1},
                "visits": {"type": "integer", "format": "uint8"},
            },
            "required": ["email", "share"],
        })
    }
}

#[tokio::test]
async fn the_whole_schema_and_the_types_own_parser_are_both_enforced() {
    let model = Scripted::new()
        .text(r#"{"email": "nobody", "share": 0}"#)
        .text(r#"{"email": "a@b.example", "share": -1e39}"#)
        .text(r#"{"email": "a@b.example", "share": 0, "visits": 300}"#)
        .text("```json\n{email: 'a@b.example', share: 0.1}\n```");
    let agent = Agent::new(model).unwrap();
    let reply = agent.ask::<Foreign<Contact>>("Go.").retries(3).reply().await.unwrap();
    assert_eq!(reply.output, Contact { email: "a@b.example".into(), share: 0.1, visits: 0 });
    assert_eq!(reply.attempts().len(), 4);
}

#[test]
fn a_problem_has_its_path() {
    let error =
        dpt::parse::<Foreign<Vec<Contact>>>(r#"[{"email": "nobody", "share": 0}]"#).unwrap_err();
    assert!(error.problems()[0].path.ends_with("[0].email"), "{error}");
}

#[test]
fn types_that_schemars_describes_can_be_parsed() {
    type Nested = BTreeMap<u8, Result<(Duration, Option<bool>), String>>;
    let text = r#"{"data": {"1": {"Ok": [{"secs": 2, "nanos": 0}, null]}, "2": {"Err": "no"}}}"#;
    let expected = [(1, Ok((Duration::from_secs(2), None))), (2, Err("no".into()))];
    assert_eq!(dpt::parse::<Foreign<Nested>>(text).unwrap(), Nested::from(expected));
    assert_eq!(dpt::schema::<Foreign<Contact>>()["properties"]["email"]["format"], "email");
}

#[test]
fn an_annotated_type_inside_keeps_its_validator_and_its_clamp() {
    #[dpt::response_schema]
    #[derive(Debug)]
    struct Even {
        #[field(max = 8, clamp, validate = |n: &u8| if n & 1 == 0 { Ok(()) } else { Err("is odd") })]
        n: u8,
    }
    assert_eq!(dpt::parse::<Foreign<Even>>(r#"{"n": 9}"#).unwrap().n, 8);
    assert_eq!(dpt::schema::<Foreign<Even>>()["required"], serde_json::json!(["n"]));
    let error = dpt::parse::<Foreign<Vec<Even>>>(r#"[{"n": 2}, {"n": 3}]"#).unwrap_err();
    assert!(error.to_string().ends_with("[1].n`: is odd"), "{error}");
}
