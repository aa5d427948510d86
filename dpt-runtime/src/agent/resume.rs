//! Asks that go on from a checkpoint.

use std::any::TypeId;
use std::sync::Arc;

use dpt_providers::model::Preview;
use dpt_providers::{Checkpoint, Error, Result};

use super::{Agent, Ask, Shared};
use crate::fingerprint::schema_digest;
use crate::response_schema::ResponseSchema;
use crate::run::{Run, Setup, Step, Target};

impl<D: 'static> Agent<D> {
    /// Goes on with an ask for an `S` that paused or failed. A tool whose result is in the
    /// checkpoint is not run again, and the usage and limits carry on.
    ///
    /// Other settings are not stored, so give the new ask those that the first had of its own.
    /// Awaiting it is a `Config` error if `S` or a pending tool has changed, or if a hook,
    /// variable, provided value or header is missing.
    pub fn resume<S: ResponseSchema>(&self, checkpoint: Checkpoint) -> Ask<S, D> {
        let Shared { overrides, contract, .. } = &*self.shared;
        let came_from_run = TypeId::of::<S>() == TypeId::of::<D>()
            && schema_digest(contract) == checkpoint.0.schema_digest;
        let target =
            if came_from_run { Target::overridden(overrides, contract) } else { Target::of() };
        Ask::new(self.clone(), target, String::new()).resuming(checkpoint)
    }
}

impl<S, D, O> Ask<S, D, O> {
    pub(crate) fn resuming(mut self, checkpoint: Checkpoint) -> Self {
        if let Some(limits) = checkpoint.0.limits {
            Arc::make_mut(&mut self.settings).limits = limits;
        }
        Self { checkpoint: Some(checkpoint), ..self }
    }

    pub(super) fn resumed_preview(&self, checkpoint: &Checkpoint) -> Result<Preview> {
        let mut run = self.resumed_run(self.setup()?, checkpoint)?;
        if run.step() != Step::Send || run.unread_partial().is_some() {
            return Err(Error::config(
                "the next request is not known until the checkpoint's calls have run or its \
                 answer is read; look at it in a `before_request` hook",
            ));
        }
        run.leave_stored_forms()?;
        run.model().preview(&run.request())
    }

    pub(super) fn resumed_run(&self, setup: Setup, checkpoint: &Checkpoint) -> Result<Box<Run>> {
        let has_own = !(self.attachments.is_empty() && self.history.is_empty());
        #[cfg(feature = "documents")]
        let has_own = has_own || !self.documents.is_empty();
        let run = if !has_own {
            Run::resume(setup, checkpoint.clone())
        } else {
            Err(Error::config(
                "cannot resume: the checkpoint has the conversation; add to it with `reply.ask` afterwards",
            ))
        };
        run.map_err(|error| self.hand_back(error))
    }

    /// Gives an error that keeps the ask from resuming its checkpoint, so that nothing is lost.
    pub(super) fn hand_back(&self, mut error: Error) -> Error {
        error.details_mut().checkpoint = self.checkpoint.clone().map(|mut checkpoint| {
            checkpoint.0.mistake = None;
            checkpoint
        });
        error
    }
}
