//! Each way to write a JSON Schema takes its valid values unchanged and refuses the others.

use dpt::testing::Scripted;
use dpt::{Agent, Mode};
use serde_json::{Value, json};

use crate::judge;
use crate::support::{KEY, Wire};

/// A schema, values that satisfy it, and values that do not.
fn cases() -> Vec<Value> {
    let draft_7 = "http://json-schema.org/draft-07/schema#";
    let pet = |kind: &str, field: &str| {
        json!({"type": "object", "required": ["kind", field],
               "properties": {"kind": {"const": kind}, field: {"type": "integer"}}})
    };
    vec![
        json!([{"type": ["string", "integer", "null"], "minimum": 2}, ["a", 2, null], [1, [2, 3]]]),
        json!([{"type": "string", "nullable": true}, ["a", null], [[1, 2]]]),
        json!([{"enum": ["a", 1, true, null, [1]]}, ["a", 1, true, null, [1]], ["b", 2]]),
        json!([{"oneOf": [{"const": "a", "description": "First."}, {"const": "b"}]}, ["a", "b"], ["c"]]),
        json!([{"allOf": [{"type": "number", "minimum": 1}, {"type": "integer", "maximum": 3}]}, [1, 3], [0, 4, 1.5]]),
        json!([{"type": "string", "pattern": "^(?!x)[a-z]+$"}, ["abc"], ["xyz"]]),
        json!([{"type": "array", "items": {"type": "integer"}, "uniqueItems": true, "contains": {"const": 1}}, [[1, 2]], [[2]]]),
        json!([{"prefixItems": [{"type": "string"}, {"type": "integer"}], "items": false}, [["a", 1]], [["a", "b"], ["a", 1, 2]]]),
        json!([{"prefixItems": [{"type": "string"}], "items": {"type": "integer"}}, [["a"], ["a", 1, 2]], [["a", "b"]]]),
        json!([{"$schema": draft_7, "items": [{"$ref": "#/definitions/a%20b~1c"}], "definitions": {"a b/c": {"type": "boolean"}}}, [[true]], [[7]]]),
        json!([{"items": {"$ref": "#leaf"}, "$defs": {"x": {"$anchor": "leaf", "type": "boolean"}}}, [[true]], [[7]]]),
        json!([{"patternProperties": {"^x-": {"type": "integer"}}, "additionalProperties": false}, [{"x-a": 1}, {}], [{"x-a": "b"}, {"y": 1}]]),
        json!([{"propertyNames": {"enum": ["a", "b"]}, "additionalProperties": {"type": "integer"}, "minProperties": 1}, [{"a": 1}], [{"c": 1}, {}]]),
        json!([{"oneOf": [pet("cat", "lives"), pet("dog", "tricks")]}, [{"kind": "dog", "tricks": 1, "toy": "ball"}], [{"kind": "dog", "lives": 1}]]),
        json!([{"properties": {"a": {"type": "integer"}}, "additionalProperties": {"type": "boolean"}}, [{"a": 1, "b": true}], [{"a": 1, "b": [1, 2]}]]),
        json!([{"properties": {"a": {"type": "integer"}, "b": {"type": "integer"}}, "anyOf": [{"required": ["a"]}, {"required": ["b"]}]}, [{"a": 1}, {"b": 1}, {"a": 1, "b": 2}], [{}]]),
        json!([{"allOf": [pet("cat", "lives"), {"properties": {"name": {"type": ["string", "null"]}}}]}, [{"kind": "cat", "lives": 9}, {"kind": "cat", "lives": 9, "name": null}], [{"kind": "cat"}]]),
        json!([{"$ref": "#/$defs/Node", "$defs": {"Node": {"oneOf": [pet("leaf", "size"),
                  {"required": ["kind", "of"], "properties": {"kind": {"const": "group"}, "of": {"items": {"$ref": "#/$defs/Node"}}}}]}}},
               [{"kind": "group", "of": [{"kind": "leaf", "size": 1}, {"kind": "group", "of": []}]}], [{"kind": "group", "of": [{"kind": "leaf"}]}]]),
        json!([{"$ref": "#/$defs/Pet", "$defs": {"Pet": {"required": ["name"], "anyOf": [{"$ref": "#/$defs/Cat"}, pet("dog", "tricks")]},
                  "Cat": {"allOf": [{"$ref": "#/$defs/Pet"}, pet("cat", "lives")]}}},
               [{"kind": "cat", "lives": 9, "name": "Tom"}], [{"kind": "cat", "lives": 9}]]),
        json!([true, [1, {"a": [null]}], []]),
        json!([false, [], [1]]),
    ]
}

#[tokio::test]
async fn valid_values_pass_unchanged_and_others_fail() {
    let mut failures = Vec::new();
    for case in cases() {
        let mut schema = json!({"required": ["it"], "properties": {}});
        match &case[0] {
            Value::Object(_) if case[0].to_string().contains("$ref") => schema = case[0].clone(),
            inner => schema["properties"]["it"] = inner.clone(),
        }
        let is_root = schema.get("required").is_none();
        for (values, is_valid) in [(&case[1], true), (&case[2], false)] {
            for value in values.as_array().unwrap() {
                let (answer, meant) = match is_root {
                    true => (json!({"data": value}), value.clone()),
                    false => (json!({"it": value}), json!({"it": value})),
                };
                match judge(&schema, &answer.to_string()).await {
                    Ok(found) if is_valid && found == meant => {}
                    Err(error) if !is_valid && error.kind() == dpt::ErrorKind::Invalid => {}
                    other => failures.push(format!("{value} under {}: {other:?}", case[0])),
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[tokio::test]
async fn a_tool_runs_only_on_arguments_that_satisfy_its_whole_schema() {
    let email = json!([{"type": "string", "format": "email"}, ["a@b.example"], ["nobody"]]);
    for case in cases().iter().chain([&email]).filter(|case| !case.to_string().contains("$ref")) {
        let schema = json!({"required": ["it"], "properties": {"it": case[0]}});
        let echo = |arguments| async { Ok::<_, String>(arguments) };
        let tool = dpt::DynamicTool::from_schema("echo", "", &schema, echo).unwrap();
        for (values, is_valid) in [(&case[1], true), (&case[2], false)] {
            for value in values.as_array().unwrap() {
                let model = Scripted::new().tool_call("echo", json!({"it": value})).text("Done.");
                let agent = Agent::builder(model.clone()).tools([tool.clone()]).build().unwrap();
                agent.run("Go.").await.unwrap();
                let request = model.requests().pop().unwrap();
                let [dpt::Part::ToolResult(result)] = request.messages[2].parts() else { panic!() };
                assert_eq!(result.is_error, !is_valid, "{value} under {}", case[0]);
            }
        }
    }
}

/// The schemas of opaque fields and MCP tools have no validator behind them, so what decode lets
/// through must not be in what is sent.
#[test]
#[cfg(feature = "contracts")]
fn no_keyword_is_sent_that_goes_unenforced() {
    use dpt::schemars::{JsonSchema, Schema, SchemaGenerator};

    #[derive(serde::Deserialize)]
    struct Case<const N: usize>(Value);

    impl<const N: usize> JsonSchema for Case<N> {
        fn schema_name() -> std::borrow::Cow<'static, str> {
            "Case".into()
        }

        fn json_schema(_: &mut SchemaGenerator) -> Schema {
            cases()[N][0].clone().try_into().unwrap()
        }
    }

    #[dpt::response_schema]
    struct Holder<const N: usize> {
        #[field(opaque)]
        it: Case<N>,
    }

    fn let_through<const N: usize>() -> usize {
        let (case, sent) = (&cases()[N], dpt::schema::<Holder<N>>());
        let invalid = case[2].as_array().unwrap().iter();
        let read = |it: &Value| dpt::parse::<Holder<N>>(&json!({"it": it}).to_string()).ok();
        let passed: Vec<_> =
            invalid.filter_map(read).map(|held| json!({"it": held.it.0})).collect();
        for value in &passed {
            assert!(jsonschema::is_valid(&sent, value), "{value} breaks {sent}");
        }
        passed.len()
    }
    macro_rules! total {
        ($($index:literal)*) => { 0 $(+ let_through::<$index>())* };
    }
    assert_eq!(cases().len(), 21, "list a new case below, unless it has a `$ref`");
    assert!(total!(0 1 2 3 4 5 6 7 8 11 12 13 14 15 16 19 20) > 0);
}

fn lower_everywhere(schema: &Value) -> dpt::Result<()> {
    for wire in Wire::ALL {
        let agent = Agent::builder(wire.model()).api_key(KEY).build()?;
        for mode in [Mode::Auto, Mode::Prompted] {
            agent.ask_dynamic(schema, "Go.").mode(mode).preview()?;
        }
    }
    Ok(())
}

#[test]
fn every_case_can_be_asked_of_every_provider() {
    for case in cases() {
        lower_everywhere(&case[0]).unwrap_or_else(|error| panic!("{}: {error}", case[0]));
    }
}

/// Written out, each level would double the one below.
#[test]
fn shared_definitions_stay_shared() {
    let level = |n: usize| json!({"$ref": format!("#/$defs/{n}")});
    let twice =
        |n: usize| (n.to_string(), json!({"properties": {"a": level(n + 1), "b": level(n + 1)}}));
    let mut definitions: serde_json::Map<_, _> = (0..40).map(twice).collect();
    definitions.insert("40".into(), json!({"type": "string"}));
    let agent = Agent::builder(Wire::Gemini.model()).api_key(KEY).build().unwrap();
    let ask = agent.ask_dynamic(json!({"$ref": "#/$defs/0", "$defs": definitions}), "Go.");
    assert!(ask.preview().unwrap().body.len() < 20_000);
}

fn random_schema(rng: &mut fastrand::Rng, depth: usize) -> Value {
    let mut schema = json!({});
    for _ in 0..rng.usize(1..4) {
        let choice = rng.usize(..if depth == 0 { 5 } else { 14 });
        let mut inner = || random_schema(rng, depth - 1);
        let (keyword, value) = match choice {
            0 => ("type", json!(rng.choice(["object", "array", "string", "integer", "null"]))),
            1 => ("$ref", json!(rng.choice(["#", "#/$defs/a", "#/$defs/b"]))),
            2 => ("const", json!(rng.choice(["x", "y"]))),
            3 => ("required", json!([rng.choice(["p", "q"])])),
            4 => ("minItems", json!(rng.u8(..3))),
            5..=7 => ("properties", json!({"p": inner(), "q": inner()})),
            8 => ("items", inner()),
            9 => ("additionalProperties", inner()),
            _ => {
                (["anyOf", "oneOf", "allOf", "prefixItems"][choice - 10], json!([inner(), inner()]))
            }
        };
        schema[keyword] = value;
    }
    schema
}

#[test]
fn a_tangle_of_references_is_lowered_or_refused() {
    let mut lowered = 0;
    for seed in 0..300 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut schema = random_schema(rng, 2);
        schema["$defs"] = json!({"a": random_schema(rng, 2), "b": random_schema(rng, 1)});
        match lower_everywhere(&schema) {
            Ok(()) => lowered += 1,
            Err(error) => {
                assert!(error.to_string().contains("the schema of `Answer`"), "{schema}: {error}")
            }
        }
    }
    assert!(lowered > 100, "{lowered}");
}

#[test]
#[ignore = "needs ../shared"]
fn every_recorded_json_schema_can_be_asked_of_every_provider() {
    let lines = std::fs::read_to_string(crate::support::shared("recorded/schemas.jsonl")).unwrap();
    let records = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    // Gemini's older fields hold OpenAPI schemas, with types in capitals.
    let records = records
        .filter(|record| record["verdict"] == "accepted" && record["schema"]["type"] != "OBJECT");
    let lowered = records.map(|record| {
        lower_everywhere(&record["schema"]).map_err(|error| (error, record)).unwrap()
    });
    assert!(lowered.count() > 170);
}
