//! Writes JSON with the kinds of damage that dpt recovers from.

use fastrand::Rng;
use serde_json::Value;

/// Each kind of damage is on or off for a whole text, and then strikes at random.
pub struct Damager {
    rng: Rng,
    kinds: u32,
}

#[derive(Clone, Copy)]
enum Kind {
    TrailingComma,
    MissingComma,
    Comment,
    SingleQuotes,
    CurlyQuotes,
    BareKey,
    Python,
    RawControl,
    KeyStyle,
    QuotedScalar,
    WholeFloat,
    Encoded,
    Reordered,
    ExtraKey,
    RepeatedKey,
    MapAsPairs,
}

/// Keys whose values have to stay as they are: maps, any JSON, and unions.
const VERBATIM: [&str; 3] = ["counts", "extra", "either"];

impl Damager {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self { kinds: rng.u32(..), rng }
    }

    fn strikes(&mut self, kind: Kind) -> bool {
        self.kinds >> kind as u32 & 1 == 1 && self.rng.u8(..3) == 0
    }

    pub fn envelope(&mut self, json: &str) -> String {
        match self.rng.u8(..10) {
            0 => format!(r#"{{"Order": {json}}}"#),
            1 => format!(r#"{{"name": "answer", "arguments": {json}}}"#),
            2 => format!(r#"{{"type": "object", "properties": {json}}}"#),
            3 => format!("[{json}]"),
            _ => json.to_owned(),
        }
    }

    pub fn packaging(&mut self) -> (&'static str, &'static str) {
        let packagings = [
            ("", ""),
            ("\u{feff}", "<|im_end|>"),
            ("```json\n", "\n```"),
            ("Here's what I found [1]:\n\n", "\n\nIt's all from page 2."),
            ("<think>Is it {\"id\": 1}? Or {\"id</think>\n", ""),
            ("Draft: {\"id\": \"none\"}\nFinal: ", " (see {notes})"),
        ];
        self.rng.choice(packagings).unwrap()
    }

    /// `typed` is false inside a value whose spelling is its meaning.
    pub fn write(&mut self, value: &Value, typed: bool) -> String {
        match value {
            Value::Null if self.strikes(Kind::Python) => "None".into(),
            Value::Bool(truth) if self.strikes(Kind::Python) => {
                if *truth { "True" } else { "False" }.into()
            }
            Value::Bool(_) | Value::Number(_) if typed && self.strikes(Kind::QuotedScalar) => {
                format!("\"{value}\"")
            }
            Value::Number(number)
                if typed && !number.is_f64() && self.strikes(Kind::WholeFloat) =>
            {
                format!("{number}.0")
            }
            Value::String(text) => self.string(text),
            Value::Array(items) => {
                let items = items.iter().map(|item| self.write(item, typed)).collect();
                self.join(items, "[", "]")
            }
            Value::Object(members) => self.object(members, typed),
            _ => value.to_string(),
        }
    }

    fn object(&mut self, members: &serde_json::Map<String, Value>, typed: bool) -> String {
        let mut written = Vec::new();
        for (key, value) in members {
            let is_container = value.is_array() || value.is_object();
            let text = match value {
                Value::Object(map)
                    if typed && key == "counts" && self.strikes(Kind::MapAsPairs) =>
                {
                    let pair = |(key, value)| serde_json::json!({"key": key, "value": value});
                    self.write(&map.iter().map(pair).collect(), false)
                }
                _ if typed
                    && is_container
                    && !VERBATIM[1..].contains(&key.as_str())
                    && self.strikes(Kind::Encoded) =>
                {
                    self.string(&value.to_string())
                }
                _ => self.write(value, typed && !VERBATIM.contains(&key.as_str())),
            };
            let member = format!("{}: {text}", self.key(key, typed));
            if self.strikes(Kind::RepeatedKey) && !is_container {
                written.push(member.clone());
            }
            written.push(member);
        }
        if typed && self.strikes(Kind::ExtraKey) {
            written.push(r#""why": {"id": [1]}"#.into());
        }
        if self.strikes(Kind::Reordered) {
            self.rng.shuffle(&mut written);
        }
        self.join(written, "{", "}")
    }

    fn key(&mut self, key: &str, typed: bool) -> String {
        if typed && self.strikes(Kind::KeyStyle) {
            return self.string(&key.to_uppercase().replace('_', "-"));
        }
        if typed && self.strikes(Kind::BareKey) { key.to_owned() } else { self.string(key) }
    }

    fn string(&mut self, text: &str) -> String {
        let (open, close) = if self.strikes(Kind::SingleQuotes) {
            ('\'', '\'')
        } else if self.strikes(Kind::CurlyQuotes) && !text.contains(['“', '”']) {
            ('“', '”')
        } else {
            ('"', '"')
        };
        let is_raw = self.strikes(Kind::RawControl);
        let escaped = text.chars().map(|letter| match letter {
            '\'' if open == '\'' => "\\'".into(),
            '"' if open == '\'' => "\"".into(),
            '\n' | '\t' if is_raw => letter.into(),
            _ => Value::from(letter.to_string())
                .to_string()
                .strip_prefix('"')
                .unwrap()
                .strip_suffix('"')
                .unwrap()
                .to_owned(),
        });
        format!("{open}{}{close}", escaped.collect::<String>())
    }

    fn join(&mut self, parts: Vec<String>, open: &str, close: &str) -> String {
        let mut text = open.to_owned();
        for (index, part) in parts.iter().enumerate() {
            text += part;
            let is_last = index + 1 == parts.len();
            text += match is_last {
                true if self.strikes(Kind::TrailingComma) => ",",
                true => "",
                false if self.strikes(Kind::MissingComma) => "\n",
                false => ", ",
            };
            if self.strikes(Kind::Comment) {
                text +=
                    self.rng.choice([" // it's \"so\" }\n", " /* [a] */ ", " # sure\n"]).unwrap();
            }
        }
        text + close
    }
}
