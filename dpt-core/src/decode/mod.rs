//! Text to value: find the answer, read it, align it to its shape, and build the type.
//!
//! For `struct Review { stars: u8 }` and the reply `Sure! {'Stars': "4",}`:
//!
//! 1. `find` picks `{'Stars': "4",}` out of the prose.
//! 2. `read` makes a `tree` of it, and notes the single quotes and the trailing comma.
//! 3. `align` fits the tree to the shape, and writes the `tape`: `Fields, Integer(4)`.
//! 4. The type's generated code takes those from [`Values`], runs its validators, and gives
//!    `Review { stars: 4 }`.
//!
//! Then `locate` gives each repair or problem its path, such as `stars`.

mod align;
mod as_written;
mod blame;
mod blocks;
mod cited;
mod cues;
mod decoder;
mod digit_groups;
mod find;
mod keys;
mod locate;
mod number;
mod partial_retry;
#[cfg(feature = "documents")]
pub mod parts;
mod printed;
mod read;
mod reasoning;
mod remainder;
mod revision;
mod rewrite;
mod serialized;
mod tape;
pub mod thinking;
mod tree;
mod unchecked;
mod values;
mod wording;

pub(crate) use align::tuple_position;
pub use blame::blame;
pub use cited::Prepared;
pub use cited::{Cited, Conversation, NoConversation, PlacedQuote, Quotable, QuotePlace, Source};
pub(crate) use digit_groups::may_be_one_number;
pub(crate) use find::sets_answer_apart;
pub use partial_retry::PartialRetry;
pub(crate) use read::{Escape, read_escape, starts_with_comment};
pub use revision::Revision;
pub use rewrite::rewrite;
pub(crate) use serialized::serialized_part;
pub use serialized::{comparable, serialized, unquoted};
pub use thinking::split_thinking;
pub(crate) use unchecked::unchecked_scalar;
pub use values::{FromValues, Values};

use self::decoder::Decoder;
use crate::contract::Contract;
use crate::dialect::Lowering;
use crate::schema::ShapeId;

/// Something wrong with an answer. Shown as "at `lines[2].quantity`: expected an integer, found "two"".
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// Where, in wire names, such as `lines[2].quantity`. Empty for the answer as a whole.
    pub path: String,
    /// What is wrong with the value.
    pub message: String,
}

impl Problem {
    /// A problem with the value at `path`, which is in wire names and empty for the whole answer.
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), message: message.into() }
    }

    #[doc(hidden)]
    pub fn whole(message: impl Into<String>) -> Self {
        Self { path: String::new(), message: message.into() }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write_at(f, &self.path, &self.message)
    }
}

impl std::fmt::Display for Repair {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write_at(f, &self.path, &self.message)
    }
}

fn write_at(f: &mut std::fmt::Formatter<'_>, path: &str, message: &str) -> std::fmt::Result {
    if !path.is_empty() {
        write!(f, "at `{path}`: ")?;
    }
    f.write_str(message)
}

/// A change that dpt made to an answer: a repair or a clamp.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Repair {
    /// Where, in wire names. Empty for the answer as a whole.
    pub path: String,
    /// What was changed.
    pub message: String,
}

/// How to read an answer.
#[derive(Clone, Copy)]
pub struct DecodeOptions<'a> {
    pub contract: &'a Contract,
    pub lowering: Lowering,
    pub repair: bool,
    /// The conversation, whose user texts and tool results are what `Cited` quotes must occur in.
    pub sources: &'a dyn Conversation,
    /// Reasoning to append to a top-level `reasoning` field, when the user opted in.
    pub reasoning: Option<&'a str>,
}

pub struct Decoded<T> {
    pub value: T,
    pub repairs: Vec<Repair>,
    /// The text block that held the answer; `None` when the blocks had to be joined.
    pub block: Option<usize>,
    pub valid_blocks: usize,
}

pub struct Rejection {
    /// The text ends inside the answer.
    pub cut_off: bool,
    /// Never empty.
    pub problems: Vec<Problem>,
    /// Set when the answer is large and its faults are pinned to a few paths.
    pub partial_retry: Option<Box<PartialRetry>>,
    /// The answer without its invalid parts, if `drop_invalid` covers them all.
    pub remainder: Option<Revision>,
}

impl Rejection {
    pub fn of(problems: Vec<Problem>) -> Self {
        Self { cut_off: false, problems, partial_retry: None, remainder: None }
    }

    /// For the rejection of a [`Revision`], which had lost `earlier` already.
    pub fn after(mut self, earlier: &[Problem]) -> Self {
        self.partial_retry.iter_mut().for_each(|partial_retry| partial_retry.after(earlier));
        self.remainder.iter_mut().for_each(|remainder| remainder.after(earlier));
        self
    }

    /// For one fault of the answer as a whole.
    pub fn whole(message: impl Into<String>) -> Self {
        Self::of(vec![Problem::whole(message)])
    }

    /// For a type that gave no value and no reason, which only a hand-written `Typed` can do.
    fn unexplained() -> Self {
        Self::whole("the value does not fit its type")
    }
}

/// Reads the text blocks of one response.
pub fn decode<T: FromValues>(
    blocks: &[&str],
    options: DecodeOptions<'_>,
) -> Result<Decoded<T>, Rejection> {
    let (value, Decoded { repairs, block, valid_blocks, .. }) =
        with_decoder(options, &Prepared::default(), |decoder| decoder.blocks(blocks))?;
    Ok(Decoded { value, repairs, block, valid_blocks })
}

/// Reads the arguments of one tool call. Models send nothing, or `null`, for "no arguments".
pub fn decode_arguments<T: FromValues>(
    text: &str,
    options: DecodeOptions<'_>,
) -> Result<T, Rejection> {
    let text = if matches!(text.trim(), "" | "null") { "{}" } else { text };
    decode(&[text], options).map(|decoded| decoded.value)
}

/// Reads one value of any shape of the contract. Paths start at that value.
pub(crate) fn decode_part<T: FromValues>(
    json: &str,
    shape: ShapeId,
    options: DecodeOptions<'_>,
    prepared: &Prepared,
) -> Result<T, Vec<Problem>> {
    let built = with_decoder(options, prepared, |decoder| decoder.part(json, shape));
    built.map(|(value, ())| value).map_err(|rejection| rejection.problems)
}

/// The only generic step: gives the last value that `run` built without a problem.
fn with_decoder<T: FromValues, R>(
    options: DecodeOptions<'_>,
    prepared: &Prepared,
    run: impl FnOnce(&mut Decoder<'_>) -> Result<R, Rejection>,
) -> Result<(T, R), Rejection> {
    let mut last = None;
    let mut build = |values: &mut Values<'_>, keep: bool| {
        let built = T::from_values(values).filter(|_| keep && values.rejected.is_empty());
        built.map(|value| last = Some(value)).is_some()
    };
    let outcome = run(&mut Decoder::new(options, prepared, &mut build))?;
    Ok((last.ok_or_else(Rejection::unexplained)?, outcome))
}
