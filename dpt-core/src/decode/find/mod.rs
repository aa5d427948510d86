//! Finds the answer among fences, prose, reasoning, drafts and envelopes.
//!
//! ```text
//! <think>{"n": 0}</think> Draft: {"n": 1} [2] Final: {"result": {"n": 3}}
//! ```
//!
//! 1. [`scan`] skips the think-tags, and reads three candidates: `{"n": 1}`, `[2]` and `{"result": …}`.
//! 2. [`envelope`] takes `{"n": 3}` out of the last.
//! 3. [`rank`] ranks each on its own. Both objects have the type's keys, and `[2]` is a citation.
//! 4. [`choose`] compares the objects. They differ, but [`correction`] finds that "Final:" marks a
//!    correction, so the answer is `{"n": 3}`. With "and Bob:" in its place, the reply is refused.

mod broken;
mod choose;
mod correction;
mod envelope;
mod prose;
mod rank;
mod scan;
mod unpackaged;
mod vocabulary;

use std::ops::Range;

pub(super) use self::broken::may_have_closed_early;
pub(super) use self::envelope::Unwrapped;
pub(crate) use self::prose::sets_answer_apart;
use self::rank::Ranker;
use self::scan::Scan;
pub(super) use self::vocabulary::reports_error;
use super::Rejection;
use super::align::Aligner;
use super::read::{self, SyntaxError, SyntaxErrorKind};
use super::tree::{Json, Token, Tree};
use crate::contract::Contract;
use crate::dialect::Lowering;
use crate::schema::{JsonType, Kind, ShapeId, Shapes};

/// The shape of the answer that is looked for, with its name and whether it is under `data`.
#[derive(Clone, Copy)]
pub(super) struct AnswerShape<'t> {
    pub shapes: &'t Shapes,
    pub root: ShapeId,
    pub name: &'t str,
    pub wrapped: bool,
    pub lowering: Lowering,
}

impl<'t> AnswerShape<'t> {
    pub fn new(contract: &'t Contract, lowering: Lowering) -> Self {
        let Contract { shapes, root, name, wrapped, .. } = contract;
        Self { shapes, root: *root, name, wrapped: *wrapped, lowering }
    }

    /// Whether [`Self::item`] declares this key, in any style.
    fn declares(self, key: &str) -> bool {
        self.shapes.declares(self.item(), key, self.lowering)
    }

    /// How many of an object's keys it declares.
    fn own_keys(self, json: Json<'_>) -> usize {
        self.shapes.own_keys(self.item(), json, self.lowering)
    }

    /// For a list, the shape of its items; else the root.
    fn item(self) -> ShapeId {
        match self.shapes.core(self.root) {
            Kind::List { item, .. } => *item,
            _ => self.root,
        }
    }

    /// Whether a value is an object with the schema's own keys, or a list of such.
    pub fn is_attempt(self, json: Json<'_>) -> bool {
        let has_own_keys = |json: Json<'_>| {
            json.members()
                .any(|(key, _)| self.wrapped && key.text() == "data" || self.declares(key.text()))
        };
        if json.token() == Token::Array {
            json.items().any(has_own_keys)
        } else {
            has_own_keys(json)
        }
    }

    /// Whether a value of this shape can be any string, and not only a name.
    fn takes_any_text(self, shape: ShapeId) -> bool {
        self.shapes.top_level(shape).free_text
    }

    /// Whether this is exactly the name of a field that is a list or an object.
    fn holds_container(self, key: &str) -> bool {
        self.shapes.declared_keys(self.item(), key, self.lowering).any(|declared| {
            let takes =
                |json_type| declared.values.iter().any(|&it| self.shapes.takes(it, json_type));
            declared.names().has(key) && (takes(JsonType::Array) || takes(JsonType::Object))
        })
    }
}

/// How plainly a text was trying to answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Grade {
    /// It displaces no other answer.
    Weak,
    /// It retracts every earlier one.
    Attempt,
}

/// Why a text has no answer.
pub(super) enum NoAnswer {
    Nothing,
    Several,
    Retracted,
    Qualified,
    Example,
    Broken(SyntaxError),
}

impl NoAnswer {
    pub fn reject(&self, text: &str) -> Rejection {
        let message = match self {
            Self::Nothing => "the reply holds no JSON answer".to_owned(),
            Self::Several => {
                "the reply holds several different answers; give exactly one".to_owned()
            }
            Self::Retracted => {
                "the reply takes its answer back; give only the right one".to_owned()
            }
            Self::Qualified => {
                "the words after the JSON may change its numbers; give only the JSON, with every number in full".to_owned()
            }
            Self::Example => "the reply calls its JSON an example; give only the answer itself".to_owned(),
            Self::Broken(error) => error.describe(text),
        };
        let cut_off =
            matches!(self, Self::Broken(SyntaxError { kind: SyntaxErrorKind::CutOff, .. }));
        Rejection { cut_off, ..Rejection::whole(message) }
    }
}

/// The answer in a text, or why there is none.
pub(super) struct Found<'t> {
    pub answer: Result<Unwrapped<'t>, NoAnswer>,
    /// Where it stands in the text, with its envelopes.
    pub span: Range<usize>,
    pub grade: Grade,
}

impl Found<'_> {
    fn none(reason: NoAnswer, span: Range<usize>) -> Self {
        let grade = if matches!(reason, NoAnswer::Nothing) { Grade::Weak } else { Grade::Attempt };
        Self { answer: Err(reason), span, grade }
    }
}

/// A text with the JSON that it holds.
pub(super) struct Document<'a> {
    text: &'a str,
    tree: Tree<'a>,
    /// `None` when the text is one value in strict JSON.
    scan: Option<Scan>,
    /// A node for the whole text, if that is a bare name or one object on each line.
    unpackaged: Option<u32>,
}

impl<'a> Document<'a> {
    pub fn read(text: &'a str) -> Self {
        let mut unpackaged = None;
        let (arena, scan) = match read::whole(text, false) {
            Ok(arena) => (arena, None),
            Err(error) if error.kind == SyntaxErrorKind::TooLong => {
                (Default::default(), Some(Scan { fatal: Some(error), ..Scan::default() }))
            }
            Err(_) => {
                let (mut arena, mut scan) = scan::scan(text);
                unpackaged = unpackaged::add_node(text, &mut scan, &mut arena);
                (arena, Some(scan))
            }
        };
        Self { text, tree: Tree::new(text, arena), scan, unpackaged }
    }

    /// Where the last reasoning ends.
    pub fn thought_end(&self) -> usize {
        self.scan.as_ref().map_or(0, |scan| scan.thought_end)
    }

    pub fn find<'t>(&'t self, wanted: AnswerShape<'t>, aligner: &mut Aligner<'t>) -> Found<'t> {
        let mut ranker = Ranker { text: self.text, tree: &self.tree, wanted, aligner };
        match &self.scan {
            None => ranker.sole(self.tree.at(0)),
            Some(Scan { fatal: Some(error), .. }) => {
                let at = error.at as usize;
                Found::none(NoAnswer::Broken(*error), at..at)
            }
            Some(Scan { candidates, .. }) => {
                let whole = self.unpackaged.and_then(|node| ranker.unpackaged(node, candidates));
                whole.unwrap_or_else(|| ranker.choose(candidates))
            }
        }
    }
}
