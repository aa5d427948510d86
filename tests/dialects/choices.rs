//! `.choices` narrows a string field on one ask.

use dpt::testing::Scripted;
use dpt::{Agent, ErrorKind, response_schema};
use serde_json::json;

use crate::providers::OPENAI;

#[response_schema]
#[derive(Debug, PartialEq)]
struct Party {
    name: String,
}

#[response_schema]
#[derive(Debug)]
#[serde(rename_all = "camelCase")]
struct Order {
    buyer: Party,
    seller: Party,
    lines: Vec<Party>,
    cost_centre: Option<String>,
    count: u8,
}

#[test]
fn only_the_named_field_is_narrowed_and_only_on_that_ask() {
    let agent = OPENAI.agent();
    let fields = |ask: dpt::Ask<Order>| {
        OPENAI.sent(&ask.preview().unwrap().json()).remove(0).schema["properties"].take()
    };
    let ask =
        agent.ask("Go.").choices("buyer.name", ["Ann", "Bo", "Ann"]).choices("costCentre", ["R&D"]);
    let narrowed = fields(ask.choices("lines[].name", ["Bolt"]));
    assert_eq!(narrowed["buyer"]["properties"]["name"]["enum"], json!(["Ann", "Bo"]));
    assert_eq!(narrowed["lines"]["items"]["properties"]["name"]["enum"], json!(["Bolt"]));
    assert_eq!(
        narrowed["costCentre"]["anyOf"],
        json!([{"type": "string", "enum": ["R&D"]}, {"type": "null"}])
    );
    assert_eq!(narrowed["seller"]["properties"]["name"], json!({"type": "string"}));
    assert!(!fields(agent.ask("Go.")).to_string().contains("enum"));
}

#[tokio::test]
async fn a_value_outside_the_choices_is_asked_again() {
    let model = Scripted::new().json(json!({"name": "Cy"})).json(json!({"name": "Bo"}));
    let agent = Agent::new(model).unwrap();
    let reply = agent.ask::<Party>("Who?").choices("name", ["Ann", "Bo"]).reply().await.unwrap();
    assert_eq!((reply.output.name.as_str(), reply.attempts().len()), ("Bo", 2));
}

#[tokio::test]
async fn a_mistake_is_a_config_error_before_any_request() {
    let cases: [(&str, &[&str], &str); 5] = [
        ("cost_centre", &["a"], "no such field"),
        ("buyer.age", &["a"], "no such field"),
        ("count", &["a"], "not a string"),
        ("buyer", &["a"], "not a string"),
        ("buyer.name", &[], "the list is empty"),
    ];
    let agent = Agent::new(Scripted::new()).unwrap();
    for (path, values, words) in cases {
        let error =
            agent.ask::<Order>("Go.").choices(path, values.iter().copied()).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains(words) && error.to_string().contains(path), "{error}");
    }
}
