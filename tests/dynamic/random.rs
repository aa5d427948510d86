//! Seeded random schemas and values, with the `jsonschema` crate as the judge.

use dpt::ErrorKind;
use dpt::model::Dialect;
use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::writable::as_answer;

/// None is a misspelling of another.
const KEYS: [&str; 4] = ["alpha", "alpha_code", "count", "owner"];

const TYPES: [&str; 7] = ["object", "array", "string", "integer", "number", "boolean", "null"];

fn scalar(rng: &mut Rng) -> Value {
    let samples = json!([null, null, true, 0, 7, -2.5, "", "x", "X", "7", "true", "null", "[1]"]);
    rng.choice(samples.as_array().unwrap()).unwrap().clone()
}

fn schema(rng: &mut Rng, depth: usize) -> Value {
    let mut made = Map::new();
    for _ in 0..rng.usize(1..4) {
        let choice = rng.usize(..if depth == 0 { 8 } else { 22 });
        let [first, second] = [(); 2].map(|()| rng.choice(KEYS).unwrap());
        let mut inner = || match rng.u8(..10) {
            0 => rng.bool().into(),
            _ => schema(rng, depth - 1),
        };
        let (keyword, value) = match choice {
            0 | 1 => ("type", json!(rng.choice(TYPES))),
            2 => ("type", json!([rng.choice(&TYPES[..3]), rng.choice(&TYPES[3..])])),
            3 => ("enum", json!([scalar(rng), "y"])),
            4 => ("required", json!([first])),
            5 => (rng.choice(["minItems", "maxItems", "minLength", "minimum"]).unwrap(), json!(1)),
            6 => ("dependentRequired", json!({first: [second]})),
            7 => ("$ref", json!("#/$defs/shared")),
            8..=11 => ("properties", json!({first: inner(), second: inner()})),
            12 => ("patternProperties", json!({"^a": inner()})),
            13 => ("dependentSchemas", json!({first: inner()})),
            14 => {
                made.insert("if".into(), inner());
                ("then", inner())
            }
            15..=17 => {
                (["items", "additionalProperties", "unevaluatedProperties"][choice - 15], inner())
            }
            _ => {
                (["anyOf", "oneOf", "allOf", "prefixItems"][choice - 18], json!([inner(), inner()]))
            }
        };
        made.insert(keyword.into(), value);
    }
    made.into()
}

fn any_value(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..if depth == 0 { 1 } else { 4 }) {
        0 => scalar(rng),
        1 => (0..rng.u8(..4)).map(|_| any_value(rng, depth - 1)).collect(),
        _ => {
            let member = |_| (rng.choice(KEYS).unwrap(), any_value(rng, depth - 1));
            let members: Vec<_> = (0..3).map(member).collect();
            members.into_iter().skip(rng.usize(..4)).collect()
        }
    }
}

/// A value that is likely to satisfy a real schema.
fn likely_value(rng: &mut Rng, root: &Value, schema: &Value, depth: usize) -> Value {
    let mut pick = |keyword| rng.choice(schema.get(keyword)?.as_array()?);
    let target = schema["$ref"].as_str().and_then(|reference| root.pointer(&reference[1..]));
    if let Some(value) = pick("enum").or(schema.get("const")) {
        return value.clone();
    }
    let kind = pick("type").unwrap_or(&schema["type"]);
    if let Some(inner) = target.or_else(|| pick("anyOf")).or_else(|| pick("oneOf")) {
        return likely_value(rng, root, inner, depth);
    }
    match kind.as_str() {
        _ if depth > 6 => Value::Null,
        Some("object") => {
            let mut members = Map::new();
            for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
                let required = schema["required"].as_array();
                if required.is_some_and(|names| names.contains(&json!(name))) || rng.bool() {
                    members.insert(name.clone(), likely_value(rng, root, inner, depth + 1));
                }
            }
            members.into()
        }
        Some("array") => {
            (0..rng.u8(..3)).map(|_| likely_value(rng, root, &schema["items"], depth + 1)).collect()
        }
        Some("string") => json!(rng.choice(["plain", "7", "null", "{}"])),
        Some("integer" | "number") => json!(rng.u8(..9)),
        Some("boolean") => rng.bool().into(),
        Some("null") => Value::Null,
        _ => any_value(rng, 1),
    }
}

fn cases(seeds: std::ops::Range<u64>) -> impl Iterator<Item = (Value, Vec<(Value, bool)>)> {
    seeds.map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let shared = json!({"type": [rng.choice(&TYPES[..6]), "null"]});
        let properties = json!({"it": schema(rng, 2), "id": {"type": "integer"}});
        let schema =
            json!({"properties": properties, "required": ["id"], "$defs": {"shared": shared}});
        let validator = jsonschema::validator_for(&schema).unwrap();
        let values = (0..8).map(|_| json!({"id": 1, "it": any_value(rng, 2)}));
        (schema, values.map(|value| (value.clone(), validator.is_valid(&value))).collect())
    })
}

fn has_none_of_the_keys(error: &dpt::Error) -> bool {
    error.problems().iter().any(|problem| problem.message.contains("none of the expected keys"))
}

#[tokio::test]
async fn a_valid_answer_is_unchanged_and_no_invalid_value_comes_back() {
    let (mut unchanged, mut keyless, mut failures) = (0, 0, Vec::new());
    for (schema, values) in cases(0..500) {
        for (value, is_valid) in values {
            match crate::judge(&schema, &value.to_string()).await {
                Ok(found) if is_valid && found == value => unchanged += 1,
                Ok(found) if !is_valid && jsonschema::is_valid(&schema, &found) => {}
                Err(error) if !is_valid && error.kind() == ErrorKind::Invalid => {}
                Err(error) if has_none_of_the_keys(&error) => keyless += 1,
                other => failures.push(format!("{value} under {schema}: {other:?}")),
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    println!("{unchanged} unchanged, and {keyless} refused for having none of the keys");
    assert!(unchanged > 1000 && keyless < unchanged / 5);
}

#[tokio::test]
async fn a_valid_value_that_a_strict_dialect_can_say_arrives_as_itself() {
    let (mut arrived, mut failures) = (0, Vec::new());
    for (schema, values) in cases(500..800) {
        for (value, _) in values.into_iter().filter(|(_, is_valid)| *is_valid) {
            for dialect in [Dialect::OpenAi, Dialect::Anthropic, Dialect::Gemini] {
                match as_answer(&schema, &value, dialect).await {
                    None => {}
                    Some(Ok(found)) if found == value => arrived += 1,
                    Some(Err(why)) if why.contains("none of the expected keys") => {}
                    other => {
                        failures.push(format!("{value} under {schema} in {dialect:?}: {other:?}"))
                    }
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    println!("{arrived} arrived");
    assert!(arrived > 500);
}

#[tokio::test]
#[ignore = "needs ../shared"]
async fn a_valid_value_of_a_recorded_schema_arrives_on_every_dialect() {
    let lines = std::fs::read_to_string(crate::support::shared("recorded/schemas.jsonl")).unwrap();
    let (mut arrived, mut failures) = (0, Vec::new());
    for (seed, line) in lines.lines().enumerate() {
        let schema = serde_json::from_str::<Value>(line).unwrap()["schema"].take();
        let options = jsonschema::options().should_validate_formats(true);
        let Ok(validator) = options.build(&schema) else { continue };
        // Some records are of schemas that no one can use, such as a circle of references.
        if crate::judge(&schema, "{}").await.is_err_and(|error| error.kind() == ErrorKind::Config) {
            continue;
        }
        let rng = &mut Rng::with_seed(seed as u64);
        for _ in 0..3 {
            let value = likely_value(rng, &schema, &schema, 0);
            if validator.is_valid(&value) {
                arrived += 1;
                failures.extend(crate::writable::arrives(&schema, &value).await.err());
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    println!("{arrived} arrived");
    assert!(arrived > 400);
}
