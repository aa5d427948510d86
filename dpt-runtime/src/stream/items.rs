//! A list followed as its items, each checked as soon as it is whole.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::fmt;
use std::future::poll_fn;
use std::hash::{BuildHasher, RandomState};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_util::Stream;
use serde_json::Value;

use super::edit::{Edit, Name, Op, Step, Target, Whole};
use super::feed::{Feed, Progress};
use crate::{Error, ErrorKind, Problem, Reply, ResponseSchema, Result, Typed, Usage};

/// A list or a set, whose items can be streamed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no list, so it has no items to stream",
    note = "ask for a `Vec` or a set; for other types, use `next_partial` or `events`"
)]
pub trait List: ResponseSchema<Output = Self> + IntoIterator<Item: Typed> {
    #[doc(hidden)]
    const IS_SET: bool;
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty: $is_set:literal,)*) => {$(
        impl<T: Typed, $($generics)*> List for $list where Self: ResponseSchema<Output = Self> {
            const IS_SET: bool = $is_set;
        }
    )*};
}

lists! {
    [] Vec<T>: false,
    [] VecDeque<T>: false,
    [] Box<[T]>: false,
    [const N: usize] [T; N]: false,
    [] BTreeSet<T>: true,
    [S] HashSet<T, S>: true,
}

/// The items of a list, from [`AnswerStream::items`](super::AnswerStream::items).
///
/// An item that was given cannot be taken back. So a fault before the first item is asked about
/// again as usual, and one after it ends the stream with an error.
#[must_use = "a stream sends nothing until it is polled"]
pub struct Items<L: List, D = String> {
    feed: Feed<L, D>,
    gatherer: Gatherer<L::Item>,
    usage: Option<Usage>,
}

impl<L: List, D> Items<L, D> {
    pub(super) fn new(feed: Feed<L, D>) -> Self {
        let gatherer = Gatherer {
            ready: VecDeque::new(),
            given: Tally::default(),
            distinct: L::IS_SET.then(HashSet::new),
            hasher: RandomState::new(),
            halted: false,
            fault: None,
        };
        Self { feed, gatherer, usage: None }
    }

    /// The next item, or `None` after the last item or an error.
    pub async fn next(&mut self) -> Option<Result<L::Item>> {
        poll_fn(|context| Pin::new(&mut *self).poll_next(context)).await
    }

    /// What the ask cost, once the list has ended well.
    pub fn usage(&self) -> Option<Usage> {
        self.usage
    }

    /// Makes sure that the items given start the list that was accepted, and queues the others.
    fn conclude(&mut self, reply: Reply<L, D>) -> Result<()> {
        let (follower, Gatherer { ready, given, hasher, .. }) =
            (&self.feed.follower, &mut self.gatherer);
        let usage = reply.usage();
        if given.count > 0 && !(follower.reader.is_certain() && reply.repairs().is_empty()) {
            let accepted = follower.checked(&reply).unwrap_or_default();
            let accepted = accepted.as_array().map_or(&[][..], Vec::as_slice);
            let mut start = Tally::default();
            accepted.iter().take(given.count).for_each(|item| start.add(item, hasher));
            // A set does not keep the order that would tell which of its items are new.
            if start != *given || L::IS_SET && accepted.len() != given.count {
                let mut error = given.fault(ErrorKind::Invalid, RETRACTED);
                error.0.usage = usage;
                return Err(error);
            }
        }
        ready.extend(reply.output.into_iter().skip(given.count));
        self.usage = Some(usage);
        Ok(())
    }
}

impl<L: List, D> Stream for Items<L, D> {
    type Item = Result<L::Item>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        while this.gatherer.ready.is_empty() {
            if let Some(mut fault) = this.gatherer.fault.take() {
                fault.0.usage = this.feed.abandon();
                return Poll::Ready(Some(Err(fault)));
            }
            if let Progress::Ended = ready!(this.feed.poll_step(context, &mut this.gatherer)) {
                let Some(reply) = this.feed.take_outcome().transpose()? else { break };
                this.conclude(reply)?;
            }
        }
        Poll::Ready(this.gatherer.ready.pop_front().map(Ok))
    }
}

impl<L: List, D> Unpin for Items<L, D> {}

impl<L: List, D> fmt::Debug for Items<L, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Items").finish_non_exhaustive()
    }
}

const RETRACTED: &str = "the model took its list back";

/// Stands for a run of items without holding them.
#[derive(Default, PartialEq)]
struct Tally {
    count: usize,
    digest: u64,
}

impl Tally {
    fn add(&mut self, item: &Value, hasher: &RandomState) {
        *self = Self { count: self.count + 1, digest: hasher.hash_one((self.digest, item)) };
    }

    fn fault(&self, kind: ErrorKind, what: &str) -> Error {
        let given = if self.count == 1 { "1 item".into() } else { format!("{} items", self.count) };
        let advice = "discard what was streamed, or ask for the whole list, which can be re-asked";
        Error::new(kind, format!("the stream of items failed after {given}: {what}; {advice}"))
    }
}

struct Gatherer<T> {
    ready: VecDeque<T>,
    given: Tally,
    /// The hash of each item of a set.
    distinct: Option<HashSet<u64>>,
    hasher: RandomState,
    /// An item was faulty, so none after it may be given.
    halted: bool,
    fault: Option<Error>,
}

impl<T: Typed> Gatherer<T> {
    fn take(&mut self, whole: &Whole<'_>) -> Result<(), Vec<Problem>> {
        let (item, json) = (whole.decode(whole.declared)?, whole.decode(whole.declared)?);
        if self.distinct.as_mut().is_some_and(|seen| !seen.insert(self.hasher.hash_one(&json))) {
            return Err(vec![Problem::whole("repeats an earlier item")]);
        }
        self.given.add(&json, &self.hasher);
        self.ready.push_back(item);
        Ok(())
    }

    /// Ends the stream if an item was given, and otherwise leaves the fault to the ask.
    fn fail(&mut self, kind: ErrorKind, what: &str, problems: Vec<Problem>) {
        if self.given.count > 0 && self.fault.is_none() {
            let mut error = self.given.fault(kind, what);
            error.0.problems = problems;
            (self.fault, self.halted) = (Some(error), true);
        }
    }
}

impl<T: Typed> Target for Gatherer<T> {
    fn edit(&mut self, _: &[Step], edit: &mut Edit<'_>) {
        let Name::Index(index) = edit.location.name else { return };
        edit.effect.wants_whole = true;
        if let Op::Whole(whole) = edit.op
            && !self.halted
            && let Err(mut problems) = self.take(&whole)
        {
            for Problem { path, .. } in &mut problems {
                let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
                *path = format!("[{index}]{dot}{path}");
            }
            self.halted = true;
            let first = problems.first().map(Problem::to_string).unwrap_or_default();
            self.fail(ErrorKind::Invalid, &first, problems);
        }
    }

    fn retract(&mut self) {
        self.fail(ErrorKind::Invalid, RETRACTED, Vec::new());
        self.halted = self.given.count > 0;
    }

    fn ask_again(&mut self, cut_off: bool) {
        if cut_off {
            self.fail(ErrorKind::Truncated, "the list was cut off", Vec::new());
        } else {
            self.fail(ErrorKind::Invalid, "the list as a whole was not accepted", Vec::new());
        }
    }
}
