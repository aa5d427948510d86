//! What each provider documents that it accepts. It shares no code with the library's dialects.

use serde_json::{Map, Value};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Rules {
    OpenAi,
    Claude,
    OlderClaude,
    Gemini,
    Fireworks,
}

const EVERYWHERE: &str = "type properties required additionalProperties items enum anyOf $defs $ref title description format";
const OPENAI: &str = "$schema const pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems minLength maxLength";
const CLAUDE: &str = "$schema const allOf definitions default pattern minItems";
const GEMINI: &str = "$schema $id $anchor default pattern oneOf prefixItems minItems maxItems minimum maximum propertyOrdering";
const FIREWORKS: &str = "allOf oneOf definitions default prefixItems";
const FORMATS: &str = "date-time time date duration email hostname ipv4 ipv6 uuid";

fn among(words: &str, word: &str) -> bool {
    words.split(' ').any(|each| each == word)
}

/// Every reason why the provider would refuse `schema` as a strict one.
pub fn faults(rules: Rules, schema: &Value) -> Vec<String> {
    let mut check = Check { rules, root: schema, faults: Vec::new(), optionals: 0, unions: 0 };
    check.node(schema);
    let strict_root = matches!(rules, Rules::OpenAi | Rules::Claude | Rules::OlderClaude);
    check.demand(!strict_root || schema["type"] == "object", "the root is no object");
    match rules {
        Rules::OpenAi => check.demand(depth(schema) <= 10, "too deep"),
        Rules::OlderClaude => {
            check.demand(check.optionals < 24 && check.unions < 16, "too complex")
        }
        _ => {}
    }
    if rules != Rules::OpenAi && rules != Rules::Fireworks {
        let everything = std::iter::once(schema).chain(definitions(schema));
        let cyclic = everything.into_iter().any(|start| check.loops(start, &mut Vec::new()));
        check.demand(!cyclic, "recursive");
    }
    check.faults
}

fn definitions(schema: &Value) -> impl Iterator<Item = &Value> {
    ["$defs", "definitions"]
        .into_iter()
        .filter_map(|key| schema[key].as_object())
        .flat_map(Map::values)
}

fn subschemas(schema: &Value) -> Vec<(Option<&String>, &Value)> {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let lists = ["anyOf", "oneOf", "allOf", "prefixItems"].map(|key| schema[key].as_array());
    let single =
        [schema.get("items"), schema.get("additionalProperties").filter(|s| s.is_object())];
    let others = lists.into_iter().flatten().flatten().chain(single.into_iter().flatten());
    properties.map(|(name, inner)| (Some(name), inner)).chain(others.map(|s| (None, s))).collect()
}

fn requires(schema: &Value, name: &str) -> bool {
    schema["required"].as_array().is_some_and(|names| names.iter().any(|each| each == name))
}

fn depth(schema: &Value) -> usize {
    let inner = subschemas(schema).into_iter().map(|(_, inner)| depth(inner)).max().unwrap_or(0);
    let own = inner + usize::from(schema["type"] == "object");
    definitions(schema).map(depth).fold(own, usize::max)
}

struct Check<'a> {
    rules: Rules,
    root: &'a Value,
    faults: Vec<String>,
    optionals: usize,
    unions: usize,
}

impl<'a> Check<'a> {
    fn demand(&mut self, holds: bool, fault: &str) {
        if !holds {
            self.faults.push(fault.to_owned());
        }
    }

    fn target(&self, schema: &Value) -> Option<&'a Value> {
        self.root.pointer(schema["$ref"].as_str()?.strip_prefix('#')?)
    }

    fn node(&mut self, schema: &Value) {
        let Some(keywords) = schema.as_object() else {
            return self.demand(false, "a boolean schema");
        };
        let is_claude = matches!(self.rules, Rules::Claude | Rules::OlderClaude);
        for keyword in keywords.keys() {
            let known = match self.rules {
                Rules::OpenAi => among(OPENAI, keyword),
                Rules::Claude | Rules::OlderClaude => among(CLAUDE, keyword),
                Rules::Gemini => among(GEMINI, keyword),
                Rules::Fireworks => among(FIREWORKS, keyword) || among(OPENAI, keyword),
            };
            self.demand(known || among(EVERYWHERE, keyword), &format!("the keyword {keyword}"));
            if keywords.contains_key("$ref") && !std::ptr::eq(schema, self.root) {
                let allowed = keyword.starts_with('$') || is_claude && keyword == "description";
                self.demand(allowed, &format!("{keyword} beside $ref"));
            }
        }
        self.demand(
            !keywords.contains_key("$ref") || self.target(schema).is_some(),
            "a dangling $ref",
        );

        if is_claude || self.rules == Rules::OpenAi {
            self.closed_dialect(schema, is_claude);
        }
        for (name, inner) in subschemas(schema) {
            if let Some(name) = name {
                self.optionals += usize::from(!requires(schema, name));
                self.unions += usize::from(inner["type"].is_array() || inner["anyOf"].is_array());
                self.demand(
                    self.rules != Rules::OpenAi || requires(schema, name),
                    "an optional property",
                );
            }
            self.node(inner);
        }
        definitions(schema).for_each(|definition| self.node(definition));
    }

    fn closed_dialect(&mut self, schema: &Value, is_claude: bool) {
        let has = |keyword| schema.get(keyword).is_some();
        let is = |kind: &str| schema["type"].to_string().contains(kind);
        let typed = ["type", "anyOf", "allOf", "$ref", "enum", "const"].into_iter().any(has);
        self.demand(typed, "no type");
        self.demand(!is("object") || schema["additionalProperties"] == false, "an open object");
        self.demand(!is("array") || has("items"), "an array without items");
        if let Some(format) = schema["format"].as_str() {
            let also = if is_claude { "uri" } else { "uint8 int64 double" };
            self.demand(
                among(FORMATS, format) || among(also, format),
                &format!("the format {format}"),
            );
        }
        let pattern = schema["pattern"].as_str().unwrap_or_default();
        self.demand(!pattern.replace("(?:", "(").contains("(?"), "flags or lookaround");
        if is_claude {
            self.demand(!pattern.contains(r"\b"), "a word boundary");
            self.demand(schema["minItems"].as_u64() <= Some(1), "minItems above 1");
            self.demand(!has("anyOf") || !has("type") && !has("properties"), "anyOf beside type");
            let mut values = schema["enum"].as_array().into_iter().flatten();
            self.demand(
                values.all(|value| !value.is_object() && !value.is_array()),
                "a complex enum",
            );
        }
    }

    /// Gemini lets a cycle pass through a property that is not required.
    fn loops(&self, schema: &'a Value, path: &mut Vec<&'a Value>) -> bool {
        if path.iter().any(|earlier| std::ptr::eq(*earlier, schema)) {
            return true;
        }
        path.push(schema);
        let binds = |name: Option<&String>| {
            self.rules != Rules::Gemini || name.is_none_or(|name| requires(schema, name))
        };
        let inner = subschemas(schema).into_iter().filter(|(name, _)| binds(*name));
        let loops = inner
            .map(|(_, inner)| inner)
            .chain(self.target(schema))
            .any(|next| self.loops(next, path));
        path.pop();
        loops
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_check_agrees_with_every_recorded_verdict() {
    let lines = std::fs::read_to_string(crate::support::shared("recorded/schemas.jsonl")).unwrap();
    let (mut accepted, mut rejected) = (0, 0);
    for line in lines.lines() {
        let record: Value = serde_json::from_str(line).unwrap();
        let strict = record["strict"] == true;
        let rules = match (record["provider"].as_str().unwrap(), record["field"].as_str().unwrap())
        {
            ("anthropic", field) if strict || field != "input_schema" => Rules::OlderClaude,
            ("openai" | "azure", _) if strict => Rules::OpenAi,
            (
                "gemini" | "vertex",
                "generationConfig.responseJsonSchema" | "parameters_json_schema",
            ) => Rules::Gemini,
            ("fireworks", _) => Rules::Fireworks,
            _ => continue,
        };
        let faults = faults(rules, &record["schema"]);
        assert_eq!(faults.is_empty(), record["verdict"] == "accepted", "{faults:?} in {line}");
        *(if faults.is_empty() { &mut accepted } else { &mut rejected }) += 1;
    }
    println!("{accepted} accepted and {rejected} rejected schemas");
    assert!(accepted > 50 && rejected > 5);
}
