//! Takes one text through all the stages, with no knowledge of the type but a function to build it.

use std::collections::HashSet;
use std::ops::Range;

use super::align::{Aligner, VariantKey};
use super::as_written;
use super::cited::{Prepared, Sources};
use super::find::{
    AnswerShape, Document, Found, Grade, NoAnswer, Unwrapped, may_have_closed_early,
};
use super::locate::locate;
use super::read::{self, SyntaxRepairs};
use super::remainder::remainder;
use super::tape::{Cell, Note};
use super::tree::{Json, Tree};
use super::{DecodeOptions, PartialRetry, Problem, Rejection, Repair, Values, reasoning};
use crate::schema::ShapeId;

/// How often untagged enums may move on to other variants after their types refused a value.
const MAX_RETRIES: usize = 8;

/// Builds the type, keeps it if told to and if it is valid, and gives whether it did.
type Build<'a> = &'a mut dyn FnMut(&mut Values<'_>, bool) -> bool;

pub(super) struct Decoder<'a> {
    options: DecodeOptions<'a>,
    sources: Sources<'a>,
    build: Build<'a>,
}

/// What became of one text.
pub(super) struct TextOutcome {
    pub result: Result<Vec<Repair>, Rejection>,
    pub grade: Grade,
    /// Whether the answer was read to its end, valid or not.
    pub whole: bool,
    pub span: Range<usize>,
    pub thought_end: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(options: DecodeOptions<'a>, prepared: &'a Prepared, build: Build<'a>) -> Self {
        Self { options, sources: Sources::new(options.sources, prepared), build }
    }

    fn aligner<'t>(&self) -> Aligner<'t>
    where
        'a: 't,
    {
        let DecodeOptions { contract, lowering, repair, sources, .. } = self.options;
        let mut aligner = Aligner::new(&contract.shapes, lowering, repair);
        aligner.sources = sources;
        aligner
    }

    fn wanted(&self) -> AnswerShape<'a> {
        AnswerShape::new(self.options.contract, self.options.lowering)
    }

    pub fn text(&mut self, text: &str) -> TextOutcome {
        let document = Document::read(text);
        let mut found = document.find(self.wanted(), &mut self.aligner());
        let result = match &mut found.answer {
            Ok(unwrapped) => {
                let is_among_text =
                    found.span.len() < text.trim_matches([' ', '\n', '\r', '\t']).len();
                self.answer(unwrapped, is_among_text, (text, &found.span))
            }
            Err(reason) => Err(reason.reject(text)),
        };
        let Found { answer, span, grade } = found;
        TextOutcome {
            result,
            grade,
            whole: answer.is_ok(),
            span,
            thought_end: document.thought_end(),
        }
    }

    /// For a tape that was built: merges the reasoning into it, and lists its repairs.
    fn finish(&mut self, cells: &[Cell<'_>], repairs: Vec<Note<'_>>) -> Vec<Repair> {
        let DecodeOptions { contract, reasoning, .. } = self.options;
        if let Some(merge) = reasoning.and_then(|it| reasoning::merge(&contract.shapes, cells, it))
        {
            // If a validator refuses it, the value without the reasoning stands.
            _ = self.build_from(&merge.applied_to(cells), true);
        }
        locate(cells, repairs)
            .into_iter()
            .map(|Problem { path, message }| Repair { path, message })
            .collect()
    }

    pub fn part(&mut self, text: &str, shape: ShapeId) -> Result<(), Rejection> {
        self.sources.is_streamed_item = true;
        let arena = read::whole(text, true);
        let tree = Tree::new(text, arena.map_err(|fault| NoAnswer::Broken(fault).reject(text))?);
        let json = tree.at(0);
        let align = |aligner: &mut _| align_all(aligner, json, shape, json.all_syntax_repairs());
        self.align_and_build(&align).map(drop).map_err(rejection)
    }

    fn answer<'t>(
        &mut self,
        unwrapped: &mut Unwrapped<'t>,
        is_among_text: bool,
        (text, span): (&str, &Range<usize>),
    ) -> Result<Vec<Repair>, Rejection>
    where
        'a: 't,
    {
        if let Some(flaw) = unwrapped.flaw {
            return Err(Rejection::whole(flaw.describe()));
        }
        let root = as_written::shape_for(unwrapped, self.options, &self.sources)?;
        let align = |aligner: &mut Aligner<'t>| {
            if is_among_text {
                aligner.note_repair(0, format_args!("took the answer out of the text around it"));
            }
            unwrapped
                .repairs
                .iter()
                .for_each(|repair| aligner.note_repair(0, format_args!("{repair}")));
            if let Some(wrapper) = unwrapped.wrapper {
                aligner.beside_data(wrapper);
            }
            align_all(aligner, unwrapped.json, root, unwrapped.syntax_repairs);
            // The keys that were ignored may belong inside what was closed before them.
            if aligner.fit.ignores_keys() && may_have_closed_early(text, span.clone()) {
                let why = "a closing bracket too many leaves it unclear where some keys belong";
                aligner.note_problem(0, None, format_args!("{why}"));
            }
        };
        match self.align_and_build(&align) {
            Ok(Aligner { cells, repairs, .. }) => Ok(self.finish(&cells, repairs)),
            Err(aligner) => {
                let (contract, problems) = (self.options.contract, &aligner.problems);
                let may_retry =
                    PartialRetry::is_worth_trying(span.len(), problems, self.options.lowering);
                let may_drop = contract.shapes.nodes.iter().any(|shape| shape.drop_invalid);
                if !may_retry && !may_drop {
                    return Err(rejection(aligner));
                }
                let mut traced = self.aligner();
                traced.origins = Some(Vec::new());
                align(&mut traced);
                let remainder = remainder(unwrapped.json, contract.wrapped, &traced, problems);
                let mut partial_retry = may_retry
                    .then(|| PartialRetry::new(self.options, text, span.clone(), &traced, problems))
                    .flatten();
                partial_retry
                    .iter_mut()
                    .for_each(|partial_retry| partial_retry.remainder.clone_from(&remainder));
                Err(Rejection {
                    partial_retry: partial_retry.map(Box::new),
                    remainder,
                    ..rejection(aligner)
                })
            }
        }
    }

    /// Aligns and builds. Gives the aligner of the value that was kept, or the one with the problems.
    #[expect(clippy::result_large_err, reason = "both sides are the same type")]
    fn align_and_build<'t>(
        &mut self,
        align: &dyn Fn(&mut Aligner<'t>),
    ) -> Result<Aligner<'t>, Aligner<'t>>
    where
        'a: 't,
    {
        let mut first = self.aligner();
        align(&mut first);
        let built = self.build_from(&first.cells, first.problems.is_empty());
        let Err(rejected) = built else { return Ok(first) };
        // Only the type knows that a string is no date; then a later variant may be the one meant.
        let mut banned = HashSet::new();
        let mut more = first.problems.is_empty() && ban(&mut banned, &first, &rejected);
        for _ in 0..MAX_RETRIES {
            if !more {
                break;
            }
            let mut next = self.aligner();
            next.banned.clone_from(&banned);
            align(&mut next);
            if !next.fit.is_as_good_as(first.fit) {
                break;
            }
            match self.build_from(&next.cells, true) {
                Ok(()) => return Ok(next),
                Err(rejected) => more = ban(&mut banned, &next, &rejected),
            }
        }
        first.problems.extend(rejected);
        Err(first)
    }

    /// Builds the type. With problems already on record, that is only for the sake of its validators.
    fn build_from(&mut self, cells: &[Cell<'_>], is_sound: bool) -> Result<(), Vec<Note<'static>>> {
        let mut values = Values::new(cells, &self.sources);
        values.place_known_quotes();
        if !(self.build)(&mut values, is_sound) {
            return Err(values.rejected);
        }
        self.sources.keep(values.quotes);
        Ok(())
    }
}

/// Aligns a value, and lists those of `syntax_repairs` that were in no value of the answer.
fn align_all<'t>(
    aligner: &mut Aligner<'t>,
    json: Json<'t>,
    shape: ShapeId,
    syntax_repairs: SyntaxRepairs,
) {
    aligner.reserve_for(json);
    aligner.value(json, shape);
    aligner.refuse_misplaced_keys();
    if syntax_repairs != SyntaxRepairs::NONE {
        aligner.list_syntax_repairs(0, syntax_repairs.without(aligner.listed));
    }
    if syntax_repairs.has(SyntaxRepairs::BARE_VALUE) && !aligner.repair {
        aligner.note_repair(0, format_args!("a value has no quotes"));
    }
}

/// Bans the innermost choice around each rejected value. Gives whether there was any.
///
/// Where serde builds the value, only what it cannot read makes it try another variant.
fn ban(banned: &mut HashSet<VariantKey>, aligner: &Aligner<'_>, rejected: &[Note<'_>]) -> bool {
    let mut unexplained = vec![None; aligner.cells.len()];
    for note in rejected.iter().filter(|note| (note.at as usize) < aligner.cells.len()) {
        unexplained[note.at as usize] = Some(note);
    }
    let before = banned.len();
    for choice in &aligner.choices {
        let by_serde = aligner.shapes[choice.pick.1].built_by_serde;
        let inside = &mut unexplained[choice.cells.start as usize..choice.cells.end as usize];
        if inside.iter().flatten().any(|note| note.unreadable || !by_serde) {
            inside.fill(None);
            banned.insert(choice.pick);
        }
    }
    banned.len() > before
}

fn rejection(aligner: Aligner<'_>) -> Rejection {
    if aligner.problems.is_empty() {
        return Rejection::unexplained();
    }
    Rejection::of(locate(&aligner.cells, aligner.problems))
}
