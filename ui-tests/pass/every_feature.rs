//! Public items that use each part of the generated code.

use std::collections::BTreeMap;
use std::num::ParseIntError;

use llm::{Context, dependency, response_schema, tool};

const HIGHEST: u8 = 5;

fn not_empty(text: &str) -> Result<(), &'static str> {
    if text.is_empty() { Err("is empty") } else { Ok(()) }
}

/// A rating.
#[response_schema(crate = llm)]
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, llm::serde::Serialize)]
pub struct Stars(#[field(min = 1, max = HIGHEST, clamp, examples = [3])] pub u8);

/// A review.
#[response_schema(crate = llm, native(openai, anthropic), prompted = "Like {\"a\": 1}, by {schema}")]
#[derive(Debug, Default)]
#[serde(default)]
pub struct Review {
    /// What it is about.
    #[field(max_len = 80, pattern = "^.{1,80}$", validate = not_empty)]
    pub r#type: String,
    #[field(gt = 0, lt = 1_000_000, multiple_of = 5)]
    views: Option<u32>,
    #[field(opaque)]
    watched: std::time::Duration,
    #[serde(skip)]
    seen: bool,
    #[cfg(any())]
    absent: Missing,
    private: Private,
}

#[response_schema(crate = llm)]
#[derive(Debug, Default)]
struct Private;

/// Nothing reads its fields, which are there for the model to write.
#[response_schema(crate = llm)]
#[derive(Debug)]
pub struct Thought {
    reasoning: String,
    step: Step,
}

#[response_schema(crate = llm)]
#[derive(Debug)]
enum Step {
    Look { at: String },
    Count(u8),
}

/// An event.
#[response_schema(crate = llm)]
#[derive(Debug)]
#[serde(tag = "type", content = "with")]
pub enum Event<T> {
    /// Nothing.
    Idle,
    /// One thing.
    r#Posted(T),
    /// Two.
    Voted(Stars, BTreeMap<Stars, T>),
    /// Many.
    Batch {
        /// The parts.
        #[field(min_len = 1)]
        parts: Vec<Self>,
    },
    #[cfg(any())]
    Absent(Missing),
}

/// Reads a rating.
///
/// # Errors
/// If it is no number.
#[response_schema(crate = llm)]
pub fn rating(reply: &str) -> Result<u8, ParseIntError> {
    reply.trim().parse()
}

/// The attempt.
#[dependency(crate = llm)]
#[must_use]
pub fn attempt(#[context] context: &Context) -> u32 {
    context.attempt()
}

async fn later() -> Result<u32, String> {
    std::future::ready(Ok(1)).await
}

/// Sums a review up.
#[tool(crate = llm)]
pub async fn r#try(
    review: Review,
    /// How often.
    #[field(max = 3)]
    r#loop: u32,
    #[depends(attempt)] attempt: u32,
    #[depends(later)] later: u32,
    #[variable] user: String,
    #[inject] stars: &Stars,
) -> String {
    let Review { views, watched, seen, private, .. } = std::future::ready(review).await;
    format!(
        "{views:?} {watched:?} {seen} {private:?} {} {user} {stars:?}",
        r#loop + attempt + later
    )
}

/// Lends what it was lent.
#[tool(crate = llm)]
#[must_use]
pub fn title<'a>(#[inject] review: &'a Review, #[context] _context: &Context) -> &'a str {
    &review.r#type
}

/// Does nothing.
#[tool(crate = llm)]
pub fn rest() {}
