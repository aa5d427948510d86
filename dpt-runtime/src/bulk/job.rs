//! A running job: it starts asks as it has room, and hands over their endings.

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_util::{FutureExt, StreamExt};
use tokio::task::JoinSet;
use tracing::Instrument;
use tracing::instrument::WithSubscriber;

use super::item::{Ending, Item};
use super::options::Options;
use super::order::Reorder;
use super::seat::Gate;
use super::{Input, Inputs};
use crate::batch::{Clerk, Place, Slot};
use crate::{Ask, Error, ErrorKind, ResponseSchema};

/// Dropping it ends its tasks.
pub(super) struct Job<S: ResponseSchema, D> {
    template: Ask<S, D>,
    gate: Arc<Gate>,
    /// An ask is a task, so that it goes on while the consumer is busy.
    tasks: JoinSet<Finished<S::Output, D>>,
    /// Tasks that have ended count until they are collected, which holds back a slow consumer's job.
    most_tasks: usize,
    order: Option<Reorder<Ending<S::Output, D>>>,
    taken: u64,
    inputs_ended: bool,
    clerk: Option<Clerk>,
}

struct Finished<T, D> {
    index: u64,
    ending: Ending<T, D>,
    /// Keeps the memory of a batched ask on the books until it is collected.
    _place: Option<Arc<Place>>,
}

impl<S: ResponseSchema, D: 'static> Job<S, D> {
    pub fn new(template: Ask<S, D>, gate: Gate, clerk: Option<Clerk>, options: &Options) -> Self {
        let most_tasks =
            if options.batched { options.batch.most_open } else { options.concurrency };
        Self {
            template,
            gate: Arc::new(gate),
            tasks: JoinSet::new(),
            most_tasks,
            order: options.ordered.then(|| Reorder::new(most_tasks)),
            taken: 0,
            inputs_ended: false,
            clerk,
        }
    }

    pub fn poll(
        &mut self,
        inputs: &mut Inputs<'_>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Ending<S::Output, D>>> {
        self.gate.control.consumer.register(context.waker());
        self.expect_more(true);
        loop {
            let (ending, taken) = (self.collect(context), self.taken);
            let awaits_inputs = self.fill(inputs, context).is_pending();
            if ending.is_some() {
                return Poll::Ready(ending);
            }
            if self.taken > taken {
                continue;
            }
            let control = &self.gate.control;
            if !(self.tasks.is_empty() && (self.inputs_ended || control.is_stopped())) {
                self.expect_more(awaits_inputs);
                return Poll::Pending;
            }
            // A batch that no ask waits for has to be cancelled too.
            if let Some(clerk) = self.clerk.as_mut().filter(|_| control.is_cancelled()) {
                ready!(clerk.poll_ended(context));
            }
            return Poll::Ready(None);
        }
    }

    /// Tells the batches whether more asks may start before one of theirs is answered.
    fn expect_more(&self, more: bool) {
        if let Some(batches) = &self.gate.batches {
            batches.crowd.expect_more(more);
        }
    }

    fn collect(&mut self, context: &mut Context<'_>) -> Option<Ending<S::Output, D>> {
        loop {
            if let Some(ending) = self.order.as_mut().and_then(Reorder::pop) {
                return Some(ending);
            }
            let Poll::Ready(joined) = self.tasks.poll_join_next(context) else { return None };
            match (joined?, &mut self.order) {
                (Ok(Finished { ending, .. }), None) => return Some(ending),
                (Ok(Finished { index, ending, .. }), Some(order)) => {
                    let bytes = size(&ending);
                    order.insert(index, ending, bytes);
                }
                (Err(cause), _) => {
                    let message = format!("the job lost one of its tasks: {cause}");
                    self.gate.control.abort(Error::new(ErrorKind::Cancelled, message));
                }
            }
        }
    }

    /// Starts asks while there is room. It is pending if it waits for an input.
    fn fill(&mut self, inputs: &mut Inputs<'_>, context: &mut Context<'_>) -> Poll<()> {
        while !self.inputs_ended
            && self.tasks.len() < self.most_tasks
            && self.order.as_ref().is_none_or(Reorder::has_room)
            && !self.gate.control.is_stopped()
        {
            let slot = match self.gate.batches.as_ref().map(|batches| batches.crowd.slot()) {
                Some(None) => break,
                slot => slot.flatten(),
            };
            match ready!(inputs.0.poll_next_unpin(context)) {
                Some(input) => self.spawn(input, slot),
                None => self.inputs_ended = true,
            }
        }
        Poll::Ready(())
    }

    fn spawn(&mut self, input: Input, slot: Option<Slot>) {
        let index = self.taken;
        self.taken += 1;
        let place = (self.gate.batches.as_ref().zip(slot))
            .map(|(batches, slot)| Arc::new(batches.place(slot, index, &input.key)));
        let item = Item::new(&self.template, &self.gate, place.clone(), index, input);
        let work = item.run().map(move |ending| {
            if let Some(place) = &place {
                place.leave();
            }
            Finished { index, ending, _place: place }
        });
        self.tasks.spawn(work.in_current_span().with_current_subscriber());
    }
}

#[cfg(feature = "journal")]
impl<S: ResponseSchema, D> Drop for Job<S, D> {
    // Tasks end only when the runtime gets to them, and the journal has to be free before that.
    fn drop(&mut self) {
        if let Some(journal) = &self.gate.journal {
            journal.close();
        }
    }
}

fn size<T, D>(ending: &Ending<T, D>) -> usize {
    let Ending::Outcome(outcome) = ending else { return 0 };
    match &outcome.result {
        Ok(reply) => super::size(reply.messages(), |it| it.as_base64().map_or(0, str::len)),
        Err(error) => error.body().map_or(0, str::len),
    }
}
