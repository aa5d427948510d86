//! Corrects a large answer by asking for only the values that were wrong, and splicing them in.

mod miscopied;
mod withdrawal;

use std::ops::Range;
use std::sync::Arc;

use self::miscopied::{date_from_text, is_copied};
use self::withdrawal::{Withdrawal, remove_items};
use super::align::{Aligner, ValueOrigin};
use super::find::{AnswerShape, Document, Grade};
use super::locate::PathWalker;
use super::tape::{Cell, Note, end_of};
use super::tree::Json;
use super::{DecodeOptions, Problem, Revision};
use crate::contract::Contract;
use crate::dialect::Lowering;
use crate::schema::{Field, Kind, Names, Options, ShapeId, Struct};

/// A shorter answer costs less to write again than a second schema does to read.
const MIN_ANSWER_BYTES: usize = 1000;
const MAX_PROBLEMS: usize = 16;
/// At most one part in this many of the answer is asked for again.
const MAX_SHARE: usize = 3;

/// A way to correct a rejected answer by asking for only the values that were wrong.
pub struct PartialRetry {
    /// A small object with one field for each of those values, described by its path.
    pub contract: Arc<Contract>,
    /// The answer's [`Rejection::remainder`](super::Rejection), for when no corrections come.
    pub remainder: Option<Revision>,
    /// Its schema holds pieces of the prompt, such as the dates there.
    pub quotes_prompt: bool,
    answer: String,
    /// The problems of the values that were already removed from `answer`.
    left_out: Vec<Problem>,
    /// In the order of the text.
    slots: Vec<RetrySlot>,
    /// How the whole answer was asked for. The retry's shapes include its shapes.
    root: ShapeId,
    wrapped: bool,
    lowering: Lowering,
}

/// The place of one new value, and the text that goes around it.
struct RetrySlot {
    field: String,
    span: Range<usize>,
    lead: String,
    trail: &'static str,
    withdrawal: Option<Withdrawal>,
}

impl PartialRetry {
    pub(super) fn is_worth_trying(
        answer_bytes: usize,
        problems: &[Note<'_>],
        lowering: Lowering,
    ) -> bool {
        (answer_bytes >= MIN_ANSWER_BYTES || lowering.as_printed)
            && (1..=MAX_PROBLEMS).contains(&problems.len())
    }

    /// `traced` has aligned the answer, which stands at `span`, and kept the origins.
    pub(super) fn new(
        options: DecodeOptions<'_>,
        text: &str,
        span: Range<usize>,
        traced: &Aligner<'_>,
        problems: &[Note<'_>],
    ) -> Option<Self> {
        let origins = traced.origins.as_deref()?;
        let faulty = faulty(traced, origins, problems)?;
        let asked_again: usize = (faulty.iter().filter(|origin| origin.missing.is_none()))
            .map(|origin| origin.json.span().len())
            .sum();
        let saves_tokens = span.len() >= MIN_ANSWER_BYTES && asked_again <= span.len() / MAX_SHARE;
        let is_miscopied =
            |it: &ValueOrigin<'_>| is_copied(traced.shapes, it.shape, options.lowering);
        if !saves_tokens && !faulty.iter().all(is_miscopied) {
            return None;
        }

        let Contract { shapes, root, wrapped, .. } = options.contract;
        let (mut shapes, mut walker) = (shapes.clone(), PathWalker::new(&traced.cells));
        let (mut fields, mut slots) = (Vec::new(), Vec::<RetrySlot>::new());
        let mut quotes_prompt = false;
        for origin in faulty {
            let path = walker.path_of(origin.at as usize);
            let name = field_name(&path, &fields);
            let date = date_from_text(&mut shapes, origin.shape, options.lowering, traced.sources);
            quotes_prompt |= date.is_some();
            let mut shape = date.unwrap_or(origin.shape);
            let mut description = describe(&path, origin, origins);
            // This schema takes the place of the whole one, so it has to say what that one said.
            if let Some(own) = walker.field().and_then(|field| field.description.as_ref()) {
                description = format!("{description}\n{own}");
            }
            let withdrawal = Withdrawal::around(origin, traced, origins, span.start);
            if let Some(withdrawal) = &withdrawal {
                shape = withdrawal.widen(shape, &mut shapes);
                description = format!("{description}\n{}", withdrawal.offer());
            }
            let slot = RetrySlot::new(name.clone(), origin, span.start, &slots);
            slots.push(RetrySlot { withdrawal, ..slot });
            fields.push(Field { description: Some(description), ..Field::new(name, shape) });
        }
        // Insertions at one place go in reverse, so that the one without a comma comes last.
        slots.reverse();
        slots.sort_by_key(|slot| slot.span.start);

        let values = shapes.add(Kind::Struct(Struct { fields, deny_unknown: false }));
        let named = Options { name: Some("Corrections"), ..Options::DEFAULT };
        Some(Self {
            contract: Arc::new(Contract::new(shapes, values, &named)),
            remainder: None,
            quotes_prompt,
            answer: text[span].to_owned(),
            left_out: Vec::new(),
            slots,
            root: *root,
            wrapped: *wrapped,
            lowering: options.lowering,
        })
    }

    /// For the retry of an answer that had lost `earlier` already.
    pub(super) fn after(&mut self, earlier: &[Problem]) {
        self.left_out = earlier.to_vec();
        self.remainder.iter_mut().for_each(|remainder| remainder.after(earlier));
    }

    /// Whether values that are written under `lowering` can stand in the answer.
    pub fn can_merge(&self, lowering: Lowering) -> bool {
        // Other lowered forms can be told from the natural ones, but JSON in a string cannot.
        lowering.any_as_text == self.lowering.any_as_text
            || !self.contract.shapes.nodes.iter().any(|shape| matches!(shape.kind, Kind::Any))
    }

    /// The rejected answer with the new values in it. `None` unless every value was given, once.
    ///
    /// `lowering` is that of the retry's own schema. A whole new answer is given back as it is.
    pub fn merge(&self, blocks: &[&str], lowering: Lowering) -> Option<Revision> {
        let shapes = &self.contract.shapes;
        let text = blocks.concat();
        let document = Document::read(&text);
        let mut aligner = Aligner::new(shapes, lowering, true);
        let corrections = AnswerShape::new(&self.contract, lowering);
        let whole = AnswerShape { root: self.root, wrapped: self.wrapped, ..corrections };

        let found = document
            .find(corrections, &mut aligner)
            .answer
            .ok()
            .filter(|found| found.flaw.is_none());
        let values = found.map(|found| found.json).filter(|values| {
            values.members().all(|(key, _)| {
                shapes.declares(corrections.root, key.text(), lowering)
                    || !shapes.declares(self.root, key.text(), self.lowering)
            })
        });
        if let Some(merged) = values.and_then(|values| self.splice(values)) {
            return Some(merged);
        }
        // Some of the corrections can fit the type too, as a map or as a struct with defaults.
        let is_correction =
            |(key, _): (Json<'_>, _)| shapes.declares(corrections.root, key.text(), lowering);
        if values.is_some_and(|it| it.members().next().is_some() && it.members().all(is_correction))
        {
            return None;
        }
        let again = document.find(whole, &mut aligner);
        let is_whole = again.grade == Grade::Attempt
            && visible_bytes(&text[again.span]) > visible_bytes(&self.answer) / 2
            && again.answer.is_ok_and(|again| aligner.fits(again.json, self.root));
        is_whole.then_some(Revision { json: text, left_out: Vec::new() })
    }

    fn splice(&self, values: Json<'_>) -> Option<Revision> {
        // Each edit is a span and its new text. An item that is withdrawn gets none.
        let mut edits = Vec::new();
        let mut left_out = self.left_out.clone();
        for slot in &self.slots {
            let value = slot.value(values)?;
            match slot.withdrawal.as_ref().filter(|it| it.is_taken_by(value)) {
                Some(item) if edits.contains(&(&item.span, None)) => {}
                Some(item) => {
                    edits.push((&item.span, None));
                    left_out.push(item.warning());
                }
                None => edits.push((&slot.span, Some([&slot.lead, value.source(), slot.trail]))),
            }
        }
        edits.sort_by_key(|(span, _)| span.start);

        let mut json = String::with_capacity(self.answer.len() + values.span().len());
        let (mut copied, mut withdrawn) = (0, Vec::new());
        for (span, text) in edits {
            if text.is_none() && span.start < copied {
                continue;
            }
            // This fails for a value inside a withdrawn item, which leaves it unclear what was meant.
            json.push_str(self.answer.get(copied..span.start)?);
            withdrawn.extend(text.is_none().then_some(json.len()));
            json.extend(text.unwrap_or(["", "null", ""]));
            copied = span.end;
        }
        json.push_str(&self.answer[copied..]);
        if !withdrawn.is_empty() {
            json = remove_items(&json, &withdrawn)?;
        }
        Some(Revision { json, left_out })
    }
}

impl RetrySlot {
    fn new(field: String, origin: ValueOrigin<'_>, offset: usize, earlier: &[Self]) -> Self {
        let Range { start, end } = origin.json.span();
        let Some(key) = origin.missing else {
            return Self {
                field,
                span: start - offset..end - offset,
                lead: String::new(),
                trail: "",
                withdrawal: None,
            };
        };
        let span = start + 1 - offset..start + 1 - offset;
        let is_last = origin.json.size() == 1 && earlier.iter().all(|slot| slot.span != span);
        let lead = format!("{}:", serde_json::Value::from(key));
        Self { field, span, lead, trail: if is_last { "" } else { "," }, withdrawal: None }
    }

    /// Its value among the corrections, unless that is missing or given in two ways.
    fn value<'t>(&self, values: Json<'t>) -> Option<Json<'t>> {
        let name = Names::only(&self.field);
        let mut given = values.members().filter(|(key, _)| name.has_restyled(key.text()));
        let (_, value) = given.next()?;
        given.all(|(_, other)| other.same(value)).then_some(value)
    }
}

fn visible_bytes(text: &str) -> usize {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count()
}

/// The smallest values of the text that hold all the problems, in the order of the tape.
fn faulty<'t>(
    traced: &Aligner<'t>,
    origins: &[ValueOrigin<'t>],
    problems: &[Note<'_>],
) -> Option<Vec<ValueOrigin<'t>>> {
    let holds = |origin: &ValueOrigin<'_>, at: u32| {
        origin.at <= at && (at as usize) < end_of(&traced.cells, origin.at as usize)
    };
    let mut faulty = Vec::new();
    for problem in problems {
        let inner = origins.iter().rfind(|it| !it.json.is_encoded() && holds(it, problem.at))?;
        // The outermost shape of that value, so that an optional one may be corrected to null.
        let outer = origins.iter().find(|other| {
            let same_json = other.json.identity() == inner.json.identity();
            other.at == inner.at || same_json && inner.missing.is_none()
        })?;
        // A wrong value may have a wrong quote, which comes just before it.
        let is_cited = |it: &&ValueOrigin<'_>| {
            it.at + 2 == outer.at
                && matches!(traced.cells[it.at as usize], Cell::Cited)
                && !it.json.is_encoded()
        };
        faulty.push(*origins.iter().find(is_cited).unwrap_or(outer));
    }
    faulty.sort_by_key(|origin| origin.at);
    faulty.dedup_by(|inner, outer| holds(outer, inner.at));
    (faulty.first()?.at > 0).then_some(faulty)
}

/// A key that every provider accepts, made from the path: `lines_57_quantity`.
fn field_name(path: &str, earlier: &[Field]) -> String {
    let words = path.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    name.truncate(48);
    if !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
        name.insert_str(0, "item_");
    }
    while earlier.iter().any(|field| Names::from(field).has_restyled(&name)) {
        name.push('x');
    }
    name
}

/// Models miscount indices, so in a list the object around the value is quoted too.
fn describe(path: &str, origin: ValueOrigin<'_>, origins: &[ValueOrigin<'_>]) -> String {
    const MAX_CONTEXT_BYTES: usize = 300;
    let span = origin.json.span();
    let parent = origins.iter().map(|other| other.json).rfind(|other| {
        let around = other.span();
        let is_larger = around.len() > span.len() || origin.missing.is_some();
        !other.is_encoded() && is_larger && around.start <= span.start && span.end <= around.end
    });
    match parent.map(Json::source).filter(|it| path.contains('[') && it.len() <= MAX_CONTEXT_BYTES)
    {
        Some(source) => format!("The right value for `{path}`, in {source}"),
        None => format!("The right value for `{path}`."),
    }
}
