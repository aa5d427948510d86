//! The stream of one ask, followed as a typed partial.

use std::fmt;
use std::future::poll_fn;
use std::mem::take;
use std::task::{Context, Poll, ready};

use dpt_core::stream::{Edit, EditTarget, Grow, Op, PartialOf, Step, empty};

use super::driver::{Progress, StreamDriver};
use super::tracker::Observer;
use super::{Events, Items, List};
use crate::{Ask, Error, Reply, ResponseSchema, Result, Typed};

/// As much of an `S` as the model has written. None of it is checked yet.
///
/// The partial of a struct has the struct's fields, under the same names:
///
/// | A field of type | is, in the partial |
/// |---|---|
/// | `String` | `Option<String>`, growing |
/// | number, `bool`, enum of plain names, untagged enum, `opaque` | `Option<T>`, set when whole |
/// | struct; tagged enum, once its tag is known | `Option<Partial<T>>` |
/// | list or set; map | a `Vec` of started items; a `Vec` of key and item |
/// | `Option<T>`, `Box<T>`, newtype, `Cited<T>` | as `T` |
/// | `#[serde(flatten)]` struct | `Partial<T>` |
///
/// The partial of a tagged enum has its variants: match on `Partial::<Shape>::Circle { radius }`.
pub type Partial<S> = <<<S as ResponseSchema>::Input as Typed>::PartialOf as PartialOf>::Partial;

impl<S: ResponseSchema, D: 'static> Ask<S, D> {
    /// Streams the answer. Nothing is sent until the stream is first polled.
    pub fn stream(self) -> AnswerStream<S, D> {
        let state = PartialState { partial: None, changed: false, resets: 0 };
        AnswerStream { driver: StreamDriver::new(self), state, outcome: None }
    }
}

/// An answer on its way, from [`Ask::stream`]. Dropping it closes the connection.
///
/// ```no_run
/// #[dpt::response_schema]
/// struct Invoice {
///     vendor: String,
///     amounts: Vec<f64>,
/// }
///
/// # async fn example(agent: dpt::Agent) -> dpt::Result<()> {
/// let mut stream = agent.ask::<Invoice>("Read this invoice: …").stream();
/// while let Some(partial) = stream.next_partial().await? {
///     println!("{:?}: {} lines", partial.vendor, partial.amounts.len());
/// }
/// let invoice = stream.finish().await?.output;
/// # Ok(()) }
/// ```
#[must_use = "a stream sends nothing until it is polled"]
pub struct AnswerStream<S: ResponseSchema, D = String> {
    driver: StreamDriver<S::Output, D>,
    state: PartialState<Partial<S>>,
    outcome: Option<Result<Reply<S::Output, D>>>,
}

impl<S: ResponseSchema, D> AnswerStream<S, D> {
    /// Waits for a delta that changes the partial, and lends it. `None` when the ask has ended.
    ///
    /// Nothing in a partial is checked: only [`finish`](Self::finish) gives a value to act on.
    /// Cancelling this call loses nothing.
    ///
    /// # Errors
    /// The error that ends the ask, which `finish` then repeats.
    pub async fn next_partial(&mut self) -> Result<Option<&Partial<S>>> {
        let changed = poll_fn(|context| self.poll_change(context)).await?;
        Ok(self.state.partial.as_ref().filter(|_| changed))
    }

    /// The partial as it stands, if any of the answer has come.
    pub fn partial(&self) -> Option<&Partial<S>> {
        self.state.partial.as_ref()
    }

    /// How often a re-ask or a new draft has taken back what was shown.
    pub fn resets(&self) -> usize {
        self.state.resets
    }

    /// Waits for the rest, and gives the checked reply that the ask would have given unstreamed.
    ///
    /// # Errors
    /// As for the unstreamed ask.
    pub async fn finish(mut self) -> Result<Reply<S::Output, D>> {
        poll_fn(|context| self.driver.poll_end(context)).await;
        let outcome = self.outcome.or_else(|| self.driver.take_outcome());
        outcome.expect("an ask that has ended has an outcome")
    }

    /// Follows the ask as owned, serialisable events.
    pub fn events(self) -> Events<S::Output, D> {
        Events::new(self.into_driver())
    }

    /// Gives each item of a list, clamped and validated, as soon as it is whole.
    pub fn items(self) -> Items<S, D>
    where
        S: List,
    {
        Items::new(self.into_driver())
    }

    fn into_driver(mut self) -> StreamDriver<S::Output, D> {
        self.driver.change_target(self.outcome);
        self.driver
    }

    fn poll_change(&mut self, context: &mut Context<'_>) -> Poll<Result<bool>> {
        while let Progress::Followed = ready!(self.driver.poll_step(context, &mut self.state)) {
            if self.state.take_change() {
                return Poll::Ready(Ok(true));
            }
        }
        Poll::Ready(self.end().map(|()| self.state.take_change()))
    }

    fn end(&mut self) -> Result<(), Error> {
        match self.driver.take_outcome() {
            Some(Ok(reply)) => {
                self.driver.tracker.conclude(&reply, &mut self.state);
                self.outcome = Some(Ok(reply));
            }
            Some(Err(error)) => {
                self.outcome = Some(Err(error.clone()));
                return Err(error);
            }
            None => {}
        }
        Ok(())
    }
}

impl<S: ResponseSchema, D> Unpin for AnswerStream<S, D> {}

impl<S: ResponseSchema, D> fmt::Debug for AnswerStream<S, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnswerStream").field("resets", &self.state.resets).finish_non_exhaustive()
    }
}

/// The partial of a stream, and what has happened to it.
struct PartialState<P> {
    partial: Option<P>,
    changed: bool,
    resets: usize,
}

impl<P> PartialState<P> {
    fn take_change(&mut self) -> bool {
        take(&mut self.changed) && self.partial.is_some()
    }
}

impl<P: Grow> Observer for PartialState<P> {}

impl<P: Grow> EditTarget for PartialState<P> {
    fn edit(&mut self, path: &[Step], edit: &mut Edit<'_>) {
        self.partial.edit(path, edit);
        self.changed |= edit.effect.changed;
    }

    fn retract(&mut self) {
        *self = Self { partial: empty(), changed: true, resets: self.resets + 1 };
    }

    fn plain_text(&mut self, text: &str) {
        if self.partial.is_none() {
            self.partial = empty();
        }
        self.edit(&[], &mut Edit::new(Op::Append(text)));
    }
}
