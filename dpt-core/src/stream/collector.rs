//! Checks the items of a list as they close, and gives those that later text cannot change.
//!
//! An item that was given cannot be taken back. So at the first thing that the reader of whole texts
//! might see differently, the collector halts, and the rest comes from the list that the ask accepts.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};

use serde::de::IgnoredAny;
use serde_json::Value;

use super::edit::{Edit, EditTarget, Mark, Name, Op, Separator, Step, WholeValue};
use super::number_ambiguity::NumberAmbiguity;
use crate::decode::{FromValues, Problem};
use crate::path::{push_index, push_path};
use crate::schema::Kind;

const RETRACTED: &str = "the model took its list back";

/// Why a stream of items ends after some were given.
pub struct ListError {
    /// The model's output ended inside the list.
    pub cut_off: bool,
    pub message: String,
    pub problems: Vec<Problem>,
}

/// Collects the items of the list that is the answer.
pub struct ItemCollector<T> {
    /// What ends the stream, after the items that are ready.
    pub error: Option<ListError>,
    ready: VecDeque<T>,
    /// The items that were made ready so far.
    given: Digest,
    /// Valid items that later text may change, such as `1` in `[1,250]`. Each has the hash of its JSON.
    waiting: Vec<(T, u64)>,
    /// The problems of the item after those.
    problems: Vec<Problem>,
    last_end: ItemEnd,
    numbers: NumberAmbiguity,
    /// The hash of each item of a set.
    distinct: Option<HashSet<u64>>,
    hasher: RandomState,
    /// Nothing more is given until the ask has ended.
    halted: bool,
}

/// Whether the last item has surely ended. A quote may be an inner one, as in `["6", or taller"]`.
#[derive(Clone, Copy, PartialEq)]
enum ItemEnd {
    Sure,
    /// It ends in a string, and no other item has started.
    Quote {
        follows_letter: bool,
    },
    /// It ends in a string, and what follows may be a number or more of the string.
    QuoteAndWord,
}

/// Stands for a run of items without holding them.
#[derive(Default, PartialEq)]
struct Digest {
    count: usize,
    hash: u64,
}

impl Digest {
    fn add(&mut self, item: u64, hasher: &RandomState) {
        *self = Self { count: self.count + 1, hash: hasher.hash_one((self.hash, item)) };
    }
}

impl<T: FromValues> ItemCollector<T> {
    pub fn new(is_set: bool) -> Self {
        Self {
            error: None,
            ready: VecDeque::new(),
            given: Digest::default(),
            waiting: Vec::new(),
            problems: Vec::new(),
            last_end: ItemEnd::Sure,
            numbers: NumberAmbiguity::default(),
            distinct: is_set.then(HashSet::new),
            hasher: RandomState::new(),
            halted: false,
        }
    }

    pub fn give(&mut self) -> Option<T> {
        self.ready.pop_front()
    }

    /// Whether any item was given, or is ready to be.
    pub fn has_given(&self) -> bool {
        self.given.count > 0
    }

    /// Makes sure that the items that were given start the list that was accepted.
    pub fn compare(&self, accepted: &Value) -> Result<(), ListError> {
        let mut start = Digest::default();
        for item in accepted.as_array().into_iter().flatten().take(self.given.count) {
            start.add(self.hasher.hash_one(item), &self.hasher);
        }
        if start == self.given { Ok(()) } else { Err(self.list_error(false, RETRACTED)) }
    }

    /// Readies the rest of the accepted list, which has to be in the order in which it was written.
    pub fn complete(&mut self, accepted: impl IntoIterator<Item = T>) {
        self.ready.extend(accepted.into_iter().skip(self.given.count));
    }

    /// The response was lost in the middle of the list. A quote that ends a word and the text too is
    /// taken to end its item, so that the item is not lost with it.
    pub fn interrupt(&mut self) {
        if self.last_end == (ItemEnd::Quote { follows_letter: true }) && !self.halted {
            self.last_end = ItemEnd::Sure;
            self.release();
        }
    }

    fn take(&mut self, whole: &WholeValue<'_>, index: usize) {
        let kind = &whole.options.contract.shapes[whole.inner].kind;
        // On its own, `1` would be repaired to `[1]` and `["a"]` to `"a"`. In a list, neither is.
        let is_misshapen = match kind {
            Kind::List { .. } => !whole.text.starts_with('[') && !whole.is_none,
            Kind::Any | Kind::Tuple(_) | Kind::Map { .. } => false,
            _ => whole.text.starts_with('['),
        };
        if is_misshapen {
            self.halted = true;
            return;
        }
        self.numbers.item(whole.text, matches!(kind, Kind::Float { .. }));
        match self.decode(whole) {
            Ok(item) => self.waiting.push(item),
            // Damaged JSON may read differently within the whole text.
            Err(_)
                if self.last_end != ItemEnd::Sure
                    || serde_json::from_str::<IgnoredAny>(whole.text).is_err() =>
            {
                self.halted = true;
            }
            Err(problems) => self.problems = problems,
        }
        for Problem { path, .. } in &mut self.problems {
            let inside = std::mem::take(path);
            push_index(path, index);
            push_path(path, &inside);
        }
        let inside =
            whole.text.trim_end_matches(|it: char| it.is_whitespace() || "]}".contains(it));
        self.last_end = inside.strip_suffix(['"', '\'']).map_or(ItemEnd::Sure, |content| {
            ItemEnd::Quote { follows_letter: content.ends_with(char::is_alphabetic) }
        });
        self.release();
    }

    fn decode(&mut self, whole: &WholeValue<'_>) -> Result<(T, u64), Vec<Problem>> {
        let item = whole.decode(whole.declared)?;
        let hash = self.hasher.hash_one(whole.decode::<Value>(whole.declared)?);
        if self.distinct.as_mut().is_some_and(|seen| !seen.insert(hash)) {
            return Err(vec![Problem::whole("repeats an earlier item")]);
        }
        Ok((item, hash))
    }

    /// Readies the items that need wait no longer, and reports an invalid one after them.
    fn release(&mut self) {
        if self.halted || self.last_end != ItemEnd::Sure {
            return;
        }
        if !self.numbers.remains() {
            for (item, hash) in self.waiting.drain(..) {
                self.given.add(hash, &self.hasher);
                self.ready.push_back(item);
            }
        }
        if let Some(first) = self.problems.first() {
            self.fail(false, &first.to_string());
        }
    }

    /// Ends the stream if an item was given, and otherwise leaves the problem to the ask.
    fn fail(&mut self, cut_off: bool, what: &str) {
        self.halted = true;
        if self.has_given() && self.error.is_none() {
            let problems = std::mem::take(&mut self.problems);
            self.error = Some(ListError { problems, ..self.list_error(cut_off, what) });
        }
    }

    fn list_error(&self, cut_off: bool, what: &str) -> ListError {
        let given = match self.given.count {
            1 => "1 item".into(),
            count => format!("{count} items"),
        };
        let advice = "discard what was streamed, or ask for the whole list, which can be re-asked";
        let message = format!("the stream of items failed after {given}: {what}; {advice}");
        ListError { cut_off, message, problems: Vec::new() }
    }
}

impl<T: FromValues> EditTarget for ItemCollector<T> {
    fn edit(&mut self, _: &[Step], edit: &mut Edit<'_>) {
        let Name::Index(index) = edit.location.name else { return };
        edit.effect.wants_whole = true;
        if let (Op::Whole(whole), false) = (edit.op, self.halted) {
            self.take(&whole, index);
        }
    }

    fn mark(&mut self, mark: Mark) {
        self.numbers.mark(mark);
        match mark {
            Mark::Answer { is_set_apart } => self.halted |= !is_set_apart,
            Mark::Value { separator: Separator::Irregular, .. } => self.halted = true,
            Mark::Value { is_word: false, .. } => self.last_end = ItemEnd::Sure,
            Mark::Value { .. } if self.last_end != ItemEnd::Sure => {
                self.last_end = ItemEnd::QuoteAndWord;
                self.halted |= !self.problems.is_empty();
            }
            _ => {}
        }
        self.release();
        self.halted |= matches!(mark, Mark::End);
    }

    fn retract(&mut self) {
        if self.has_given() {
            self.fail(false, RETRACTED);
        } else {
            *self = Self::new(self.distinct.is_some());
        }
    }

    fn ask_again(&mut self, cut_off: bool) {
        let what = match self.problems.first() {
            _ if cut_off => "the list was cut off".to_owned(),
            Some(problem) => problem.to_string(),
            None => "the list as a whole was not accepted".to_owned(),
        };
        if self.has_given() {
            self.fail(cut_off, &what);
        }
    }
}
