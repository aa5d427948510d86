//! Writes a random answer to a schema as a model would, together with the JSON that it means.
//!
//! Numbers and lengths stay within what every constraint in the zoo allows.

use fastrand::Rng;
use serde_json::{Map, Value, json};

pub struct Answer {
    pub written: Value,
    /// As serde would write the same value.
    pub meant: Value,
}

impl From<Value> for Answer {
    fn from(value: Value) -> Self {
        Self { written: value.clone(), meant: value }
    }
}

pub fn answer(schema: &Value, rng: &mut Rng) -> Answer {
    let mut answer = Author { root: schema, rng }.write(schema, 0);
    if schema["required"] == json!(["data"]) || schema["properties"].get("data").is_some() {
        answer.meant = answer.meant["data"].take();
    }
    answer
}

struct Author<'a> {
    root: &'a Value,
    rng: &'a mut Rng,
}

fn says(schema: &Value, words: &str) -> bool {
    schema["description"].as_str().is_some_and(|description| description.contains(words))
}

impl Author<'_> {
    fn pick<'v>(&mut self, values: &'v [Value]) -> &'v Value {
        &values[self.rng.usize(..values.len())]
    }

    /// `depth` counts references, and a recursive answer winds up when it is high.
    fn write(&mut self, schema: &Value, depth: usize) -> Answer {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.write(self.root.pointer(&reference[1..]).unwrap(), depth + 1);
        }
        if let Some(branches) = schema["anyOf"].as_array() {
            let ending = branches
                .iter()
                .find(|branch| depth > 3 && !branch.to_string().contains("$ref\":\"#"));
            let mut branch = ending.unwrap_or_else(|| self.pick(branches)).clone();
            // What is said in words about a nullable value stands beside its `anyOf`.
            if branch.get("description").is_none() {
                branch["description"] = schema["description"].clone();
            }
            return self.write(&branch, depth);
        }
        if let Some(values) = schema["enum"].as_array() {
            return self.pick(values).clone().into();
        }
        let kind = match schema["type"].as_array() {
            Some(kinds) if kinds.len() == 2 => self.pick(kinds),
            _ => &schema["type"],
        };
        match kind.as_str() {
            Some("null") => Value::Null.into(),
            Some("boolean") => json!(self.rng.bool()).into(),
            Some("integer") => json!(self.rng.u8(1..=5)).into(),
            Some("number") => json!(f64::from(self.rng.u8(1..=15)) / 2.0).into(),
            Some("string") if says(schema, "JSON text") => {
                let meant = self.any();
                Answer { written: meant.to_string().into(), meant }
            }
            Some("string") => self.string(schema).into(),
            Some("array") => self.array(schema, depth),
            Some("object") => self.object(schema, depth),
            _ => self.any().into(),
        }
    }

    fn any(&mut self) -> Value {
        let samples =
            [json!({"a": [1, null]}), json!([true]), json!("12"), json!("[x"), json!(2.5)];
        self.pick(&samples).clone()
    }

    fn string(&mut self, schema: &Value) -> Value {
        let all = schema.to_string();
        if all.contains("ipv4") {
            format!("10.0.0.{}", self.rng.u8(..)).into()
        } else if all.contains("[0-9]+$") && !all.contains("A-Z") {
            self.rng.u8(..).to_string().into()
        } else if schema.get("pattern").is_some() || says(schema, "regular expression") {
            format!("AB-{}", self.rng.u8(..)).into()
        } else if schema["maxLength"] == 1 || says(schema, "At most 1 character") {
            "é".into()
        } else {
            let samples =
                json!(["plain", "two words", "\"quoted\"\n", "東京 🦀", "{\"x\": 1}", "a\\b"]);
            self.pick(samples.as_array().unwrap()).clone()
        }
    }

    fn count(&mut self, schema: &Value, depth: usize) -> usize {
        let least = (1..=3).find(|least| {
            schema["minItems"] == *least
                || schema["minProperties"] == *least
                || says(schema, &format!("At least {least} "))
        });
        least.unwrap_or_else(|| if depth > 3 { 0 } else { self.rng.usize(0..=2) })
    }

    fn array(&mut self, schema: &Value, depth: usize) -> Answer {
        let is_pairs = schema["items"]["required"] == json!(["key", "value"]);
        let mut items: Vec<Answer> = Vec::new();
        if let Some(members) = schema["prefixItems"].as_array() {
            items.extend(members.iter().map(|member| self.write(member, depth)));
        } else {
            let count = self.count(schema, depth);
            let identity = |item: &Answer| {
                if is_pairs { item.meant["key"].clone() } else { item.meant.clone() }
            };
            let may_repeat = !is_pairs && schema["uniqueItems"] != true && !says(schema, "twice");
            while items.len() < count {
                let item = self.write(&schema["items"], depth);
                if may_repeat || items.iter().all(|other| identity(other) != identity(&item)) {
                    items.push(item);
                }
            }
        }
        let (written, meant): (Vec<_>, Vec<_>) =
            items.into_iter().map(|item| (item.written, item.meant)).unzip();
        let entry = |pair: &Value| (key_text(&pair["key"]), pair["value"].clone());
        let meant = if is_pairs { meant.iter().map(entry).collect() } else { meant.into() };
        Answer { written: written.into(), meant }
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Answer {
        let (mut written, mut meant) = (Map::new(), Map::new());
        // The fields of a flattened `Option` come all together or not at all.
        let omit = depth > 3 || self.rng.bool();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            if omit && !schema["required"].as_array().unwrap().contains(&name.as_str().into()) {
                if says(property, "Each key appears once")
                    || property["type"] == "object" && name == "entries"
                {
                    meant.insert(name.clone(), json!({}));
                } else if property["type"] == "array" {
                    meant.insert(name.clone(), json!([]));
                }
                continue;
            }
            let answer = self.write(property, depth);
            match answer.meant {
                Value::Object(entries) if name.starts_with("flat") => meant.extend(entries),
                Value::Null if name.starts_with("flat") || says(property, "for the default") => {}
                value => drop(meant.insert(name.clone(), value)),
            }
            written.insert(name.clone(), answer.written);
        }
        for flattened in schema["allOf"].as_array().into_iter().flatten() {
            let answer = self.write(flattened, depth);
            written.extend(answer.written.as_object().cloned().unwrap());
            meant.extend(answer.meant.as_object().cloned().unwrap());
        }
        if schema["additionalProperties"].is_object() {
            for _ in 0..self.count(schema, depth) {
                let key = match schema.get("propertyNames") {
                    Some(names) if names.get("pattern").is_none() => self.write(names, 0).written,
                    names => self.string(names.unwrap_or(&Value::Null)),
                };
                let answer = self.write(&schema["additionalProperties"], depth);
                written.insert(key_text(&key), answer.written);
                meant.insert(key_text(&key), answer.meant);
            }
        }
        let is_tuple = meant.contains_key("item_0");
        let meant = if is_tuple { meant.into_values().collect() } else { meant.into() };
        Answer { written: written.into(), meant }
    }
}

fn key_text(key: &Value) -> String {
    key.as_str().map_or_else(|| key.to_string(), str::to_owned)
}
