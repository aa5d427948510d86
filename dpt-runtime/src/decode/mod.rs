//! Text to value: find the answer, read it, align it to its shape, and build the type.

mod align;
pub(crate) mod names;
mod number;
mod part;
mod path;
mod read;
mod survey;
mod tape;
pub(crate) mod thinking;
mod tree;
mod values;

pub(crate) use part::decode_part;
pub(crate) use thinking::split_thinking;
pub use values::Values;

use crate::Message;
use crate::dialect::Lowering;
use crate::schema::{Contract, Typed};

/// Something wrong with an answer. Shown as "at `lines[2].quantity`: expected an integer, found "two"".
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// Where, in wire names, such as `lines[2].quantity`. Empty for the answer as a whole.
    pub path: String,
    /// What.
    pub message: String,
}

impl Problem {
    pub(crate) fn whole(message: impl Into<String>) -> Self {
        Self { path: String::new(), message: message.into() }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if !self.path.is_empty() {
            write!(f, "at `{}`: ", self.path)?;
        }
        f.write_str(&self.message)
    }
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
pub(crate) struct Reading<'a> {
    pub contract: &'a Contract,
    pub lowering: Lowering,
    pub repair: bool,
    /// The conversation, whose user texts and tool results are what `Cited` quotes must occur in.
    pub sources: &'a [Message],
    /// Reasoning to append to a top-level `reasoning` field, when the user opted in.
    pub reasoning: Option<&'a str>,
}

pub(crate) struct Decoded<T> {
    pub value: T,
    pub repairs: Vec<Repair>,
    /// The text block that held the answer; `None` when the blocks had to be joined.
    pub block: Option<usize>,
    pub valid_blocks: usize,
}

pub(crate) struct Rejection {
    /// The text ends inside the answer.
    pub cut_off: bool,
    /// Never empty.
    pub problems: Vec<Problem>,
    /// Set when the answer is large and its faults are pinned to a few paths.
    pub patch: Option<Patch>,
}

/// A way to mend a rejected answer by asking for only the values that were wrong.
pub(crate) struct Patch {
    /// A small object with one field for each of those values, described by its path.
    pub contract: std::sync::Arc<Contract>,
}

impl Patch {
    /// The rejected answer with the new values in it, as JSON to decode again the way it first was.
    ///
    /// `lowering` is that of the patch's own schema.
    pub fn merge(&self, _blocks: &[&str], _lowering: Lowering) -> Result<String, Rejection> {
        unimplemented!()
    }
}

/// Reads the text blocks of one response, or the arguments of one tool call.
pub(crate) fn decode<T: Typed>(
    blocks: &[&str],
    reading: Reading<'_>,
) -> Result<Decoded<T>, Rejection> {
    let text = blocks.concat();
    let text = if text.trim().is_empty() { "{}" } else { &text };
    let arena = read::whole(text, false).or_else(|_| read::whole(text, reading.repair)).map_err(
        |fault| Rejection {
            cut_off: fault.why == read::Why::CutOff,
            problems: vec![Problem::whole(fault.describe(text))],
            patch: None,
        },
    )?;
    let tree = tree::Tree::new(text, arena);
    let json = tree.at(0);
    let json = json.get("data").filter(|_| reading.contract.wrapped).unwrap_or(json);
    let mut aligner =
        align::Aligner::new(&reading.contract.shapes, reading.lowering, reading.repair);
    aligner.value(json, reading.contract.root);
    let mut values = Values::new(&aligner.cells);
    let value = T::build(&mut values);
    aligner.problems.extend(values.rejected);
    match value.filter(|_| aligner.problems.is_empty()) {
        Some(value) => {
            let repairs = path::locate(&aligner.cells, aligner.repairs, "", |path, message| {
                Repair { path, message }
            });
            Ok(Decoded { value, repairs, block: Some(0), valid_blocks: 1 })
        }
        None => {
            let problems = path::locate(&aligner.cells, aligner.problems, "", |path, message| {
                Problem { path, message }
            });
            Err(Rejection { cut_off: false, problems, patch: None })
        }
    }
}
