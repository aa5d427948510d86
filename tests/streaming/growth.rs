//! For any value, form and split, partials and patches only grow, and end at the value.

use std::collections::BTreeMap;

use dpt::model::Dialect;
use dpt::stream::Mirror;
use dpt::testing::Scripted;
use dpt::{AnswerStream, Event, Partial, Profile, response_schema};
use fastrand::Rng;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::agent;

#[response_schema]
#[derive(Debug, PartialEq, Serialize)]
struct Node {
    text: String,
    number: i64,
    ratio: Option<f64>,
    level: Level,
    either: Either,
    pair: (String, bool),
    map: BTreeMap<String, Vec<String>>,
    external: Vec<External>,
    adjacent: Adjacent,
    any: Value,
    #[serde(flatten)]
    internal: Internal,
}

#[response_schema]
#[derive(Debug, PartialEq, Serialize)]
enum Level {
    Low,
    Lower,
}

#[response_schema]
#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
enum Either {
    Number(u32),
    Words(Vec<String>),
}

#[response_schema]
#[derive(Debug, PartialEq, Serialize)]
enum External {
    Unit,
    Named { name: String },
}

#[response_schema]
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    Unit,
    Word(String),
}

#[response_schema]
#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "kind")]
enum Internal {
    Leaf { note: String },
    Branch { children: Vec<Node> },
}

fn text(rng: &mut Rng) -> String {
    let alphabet =
        ['a', 'Z', ' ', '"', '\'', '\\', '/', '\n', '\u{1}', '{', ']', ',', 'ö', '東', '😀'];
    (0..rng.usize(..6)).map(|_| rng.choice(alphabet).unwrap()).collect()
}

fn several<T, C: FromIterator<T>>(rng: &mut Rng, mut make: impl FnMut(&mut Rng) -> T) -> C {
    (0..rng.usize(..3)).map(|_| make(rng)).collect()
}

fn node(rng: &mut Rng, depth: usize) -> Node {
    Node {
        text: text(rng),
        number: rng.i64(..) >> rng.u32(..64),
        ratio: rng.bool().then(|| rng.f64() * 1e20),
        level: if rng.bool() { Level::Low } else { Level::Lower },
        either: if rng.bool() {
            Either::Number(rng.u32(..))
        } else {
            Either::Words(several(rng, text))
        },
        pair: (text(rng), rng.bool()),
        map: several(rng, |rng| (text(rng), several(rng, text))),
        external: several(rng, |rng| match rng.bool() {
            true => External::Unit,
            false => External::Named { name: text(rng) },
        }),
        adjacent: if rng.bool() { Adjacent::Unit } else { Adjacent::Word(text(rng)) },
        any: json!([text(rng), {text(rng): rng.u8(..)}, null]),
        internal: match depth {
            0 => Internal::Leaf { note: text(rng) },
            _ => Internal::Branch { children: several(rng, |rng| node(rng, depth - 1)) },
        },
    }
}

/// The JSON of a node in the forms that OpenAI's strict schemas ask for.
fn lowered(mut node: Value) -> Value {
    let members = node.as_object_mut().unwrap();
    let mut internal: Map<_, _> =
        ["kind", "note", "children"].iter().filter_map(|key| members.remove_entry(*key)).collect();
    for child in internal.get_mut("children").and_then(Value::as_array_mut).into_iter().flatten() {
        *child = lowered(child.take());
    }
    let pairs = node["map"].as_object().unwrap().iter();
    node["map"] = pairs.map(|(key, value)| json!({"key": key, "value": value})).collect();
    node["pair"] = json!({"item_0": node["pair"][0], "item_1": node["pair"][1]});
    node["any"] = node["any"].to_string().into();
    node["internal"] = internal.into();
    node
}

/// Writes JSON with its keys in any order, so that tags come late, and with random escapes and gaps.
fn written(value: &Value, rng: &mut Rng) -> String {
    let gap = rng.choice(["", "", " ", "\r\n\t"]).unwrap();
    let json = match value {
        Value::String(text) if rng.bool() => {
            let escapes = text
                .encode_utf16()
                .fold(String::new(), |all, unit| all + &format!("\\u{unit:04x}"));
            format!("\"{escapes}\"")
        }
        Value::Array(items) => {
            format!(
                "[{}]",
                items.iter().map(|item| written(item, rng)).collect::<Vec<_>>().join(",")
            )
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members
                .iter()
                .map(|(key, value)| written(&json!(key), rng) + ":" + &written(value, rng))
                .collect();
            rng.shuffle(&mut members);
            format!("{{{}}}", members.join(","))
        }
        other => other.to_string(),
    };
    format!("{gap}{json}{gap}")
}

fn case(seed: u64) -> (Node, impl Fn() -> AnswerStream<Node>) {
    let rng = &mut Rng::with_seed(seed);
    let (node, mut profile) = (node(rng, 2), Profile::default());
    let mut json = json!(node);
    if rng.bool() {
        (json, profile.dialect) = (lowered(json), Dialect::OpenAi);
    }
    let (text, longest) = (written(&json, rng), rng.choice([1, 4, 60]).unwrap());
    let (mut characters, mut pieces) = (text.chars().peekable(), Vec::new());
    while characters.peek().is_some() {
        pieces.push(characters.by_ref().take(rng.usize(1..=longest)).collect::<String>());
    }
    (node, move || {
        let model = Scripted::new().with_profile(profile.clone()).stream(pieces.clone());
        agent(model).ask("Go.").stream()
    })
}

/// A partial as the JSON of a node, with `null` for what has not come.
fn json_of(node: &Partial<Node>) -> Value {
    let external = node.external.iter().map(|each| match each {
        Partial::<External>::Unit => json!("Unit"),
        Partial::<External>::Named { name } => json!({"Named": {"name": name}}),
    });
    let mut json = json!({
        "text": node.text, "number": node.number, "ratio": node.ratio, "level": node.level,
        "either": node.either, "pair": node.pair, "any": node.any,
        "map": node.map.iter().cloned().collect::<BTreeMap<_, _>>(),
        "external": external.collect::<Value>(),
        "adjacent": node.adjacent.as_ref().map(|adjacent| match adjacent {
            Partial::<Adjacent>::Unit => json!({"t": "Unit"}),
            Partial::<Adjacent>::Word(word) => json!({"t": "Word", "c": word}),
        }),
    });
    match &node.internal {
        Some(Partial::<Internal>::Leaf { note }) => {
            (json["kind"], json["note"]) = (json!("Leaf"), json!(note))
        }
        Some(Partial::<Internal>::Branch { children }) => {
            (json["kind"], json["children"]) =
                (json!("Branch"), children.iter().map(json_of).collect());
        }
        None => {}
    }
    json
}

/// Whether `after` holds all of `before`.
fn grows(before: &Value, after: &Value) -> bool {
    match (before, after) {
        (Value::Null, _) => true,
        (Value::String(before), Value::String(after)) => after.starts_with(before),
        (Value::Array(before), Value::Array(after)) => {
            before.len() <= after.len() && before.iter().zip(after).all(|(a, b)| grows(a, b))
        }
        (Value::Object(before), Value::Object(after)) => {
            before.iter().all(|(key, a)| after.get(key).is_some_and(|b| grows(a, b)))
        }
        _ => before == after,
    }
}

#[tokio::test]
async fn partials_only_grow_and_end_at_the_value() {
    for seed in 0..200 {
        let (node, stream) = case(seed);
        let (mut stream, mut before) = (stream(), Value::Null);
        while let Some(partial) = stream.next_partial().await.unwrap() {
            let now = json_of(partial);
            assert!(grows(&before, &now) && before != now, "seed {seed}:\n{before}\n{now}");
            before = now;
        }
        assert_eq!((before, stream.resets()), (json!(node), 0), "seed {seed}");
        assert_eq!(stream.finish().await.unwrap().output, node, "seed {seed}");
    }
}

#[tokio::test]
async fn patches_only_grow_and_end_at_the_value() {
    for seed in 200..400 {
        let (node, stream) = case(seed);
        let (mut events, mut mirror, want) = (stream().events(), Mirror::default(), json!(node));
        while let Some(event) = events.next().await {
            match event.unwrap() {
                Event::Patch(patch) => mirror.apply(patch),
                Event::Reset => panic!("seed {seed} reset"),
                Event::Done { answer, .. } => assert_eq!(answer, want, "seed {seed}"),
                _ => continue,
            }
            assert!(grows(mirror.value(), &want), "seed {seed}:\n{}\n{want}", mirror.value());
        }
        assert_eq!(*mirror.value(), want, "seed {seed}");
    }
}

#[tokio::test]
async fn a_damaged_answer_ends_as_it_does_unstreamed() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let mut text: Vec<_> = written(&json!(node(rng, 1)), rng).chars().collect();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..text.len());
            text[at] = rng.choice("{}[]\"'\\,:/# u1é<\n".chars().collect::<Vec<_>>()).unwrap();
        }
        let pieces: Vec<String> = text.chunks(rng.usize(1..9)).map(String::from_iter).collect();
        let ask = || agent(Scripted::new().stream(pieces.clone())).ask::<Node>("Go.").retries(0);

        let mut stream = ask().stream();
        while let Ok(Some(_)) = stream.next_partial().await {}
        let streamed = stream.finish().await.map(|reply| reply.output);
        let summary = |outcome: dpt::Result<Node>| outcome.map_err(|error| error.to_string());
        assert_eq!(summary(streamed), summary(ask().await), "seed {seed}");
    }
}
