//! The answers of a vote: which of them wins, and how far the others agree with it.
//!
//! An answer is the set of its leaves, each with its path. Two answers agree by the leaves that they
//! share, over the leaves that either has. With these three:
//!
//! | Answer | Agrees with the others by | |
//! |---|---|---|
//! | `{"city": "Oslo", "people": 1}` | 1/3 + 0 | |
//! | `{"city": "Oslo", "people": 2}` | 1/3 + 1/3 | wins |
//! | `{"city": "Bern", "people": 2}` | 0 + 1/3 | |
//!
//! By this measure, an answer that more than half of the votes give always wins.

use dpt_core::path::{push_index, push_key};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The outcome of a vote. A journal stores it, so the names of its fields are a format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Votes {
    /// The valid answers, in the order in which they came.
    answers: Vec<Value>,
    /// A position in `answers`.
    winner: usize,
    /// How many votes there were, with those that failed.
    total: u32,
}

impl Votes {
    /// Picks the winner among `answers`. Of two that agree equally well, the earlier wins.
    pub fn count(answers: Vec<Value>, total: u32) -> Self {
        let sizes: Vec<_> = answers.iter().map(|answer| shared_leaves(answer, answer)).collect();
        let mut scores = vec![0.0; answers.len()];
        for (one, other) in (0..answers.len()).flat_map(|one| (0..one).map(move |it| (one, it))) {
            let shared = shared_leaves(&answers[one], &answers[other]);
            let similarity = shared as f64 / (sizes[one] + sizes[other] - shared) as f64;
            scores[one] += similarity;
            scores[other] += similarity;
        }
        let mut best = (0, 0.0);
        for (position, score) in scores.into_iter().enumerate() {
            // Equal sums of other fractions can differ in their last digits.
            if score > best.1 + 1e-9 {
                best = (position, score);
            }
        }
        Self { winner: best.0, answers, total }
    }

    pub fn winner(&self) -> usize {
        self.winner
    }

    /// The share of the votes that have the winner's value at `path`, if it has one there.
    pub fn agreement(&self, path: &str) -> Option<f64> {
        let chosen = value_at(self.answers.get(self.winner)?, "", path)?;
        let same = self.answers.iter().filter(|it| value_at(it, "", path) == Some(chosen));
        Some(same.count() as f64 / f64::from(self.total))
    }
}

/// How many values with nothing inside them, which an empty list is too, both have at one path.
fn shared_leaves(one: &Value, other: &Value) -> usize {
    match (one, other) {
        (Value::Array(one), Value::Array(other)) if !one.is_empty() => {
            one.iter().zip(other).map(|(one, other)| shared_leaves(one, other)).sum()
        }
        (Value::Object(one), Value::Object(other)) if !one.is_empty() => {
            // Answers of one type have their keys in one order, so most need no search.
            let mut in_order = other.iter();
            let mut other_value = |key| match in_order.next() {
                Some((next, value)) if next == key => Some(value),
                _ => other.get(key),
            };
            one.iter().filter_map(|(key, one)| Some(shared_leaves(one, other_value(key)?))).sum()
        }
        _ => usize::from(one == other),
    }
}

/// The value at `wanted`, looked for in the `value` at `path`.
fn value_at<'a>(value: &'a Value, path: &str, wanted: &str) -> Option<&'a Value> {
    if path == wanted {
        return Some(value);
    }
    children(value, path)
        .filter(|(path, _)| wanted.starts_with(path))
        .find_map(|(path, child)| value_at(child, &path, wanted))
}

/// The items or members of the `value` at `path`, with their own paths.
fn children<'a>(value: &'a Value, path: &str) -> impl Iterator<Item = (String, &'a Value)> {
    let items = value.as_array().into_iter().flatten().enumerate().map(move |(index, item)| {
        let mut path = path.to_owned();
        push_index(&mut path, index);
        (path, item)
    });
    let members = value.as_object().into_iter().flatten().map(move |(key, member)| {
        let mut path = path.to_owned();
        push_key(&mut path, key);
        (path, member)
    });
    items.chain(members)
}
