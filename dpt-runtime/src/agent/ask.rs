//! One ask, from its builder to the future that carries it out.

use std::fmt;
use std::mem::take;
use std::sync::Arc;

use dpt_core::contract::{Contract, Overrides};
use dpt_providers::model::{Preview, Sink};
use dpt_providers::{Attachment, Checkpoint, Error, Message, Part, Result, Role};
use futures_util::future::BoxFuture;

use super::{Agent, AskedSchema, PendingReply, Reply, blocking};
use crate::allowance::JobMeter;
#[cfg(feature = "documents")]
use crate::documents::{self, Document, JobRuns, Split};
use crate::driver::{Clock, Driver, Pauses};
use crate::function::Context;
use crate::response_schema::ResponseSchema;
use crate::run::{Record, Route, Run, Setup, Target};
use crate::settings::{Settings, settings_methods};

/// A question that has not been sent. `.await` it for the value, or see [`reply`](Self::reply).
///
/// `S` is what is asked for, and `D` the agent's default schema. `O` follows from `S`.
// With `O` and `finish`, no method needs a bound on `S`, so a type with no schema is one error, not three.
#[must_use = "an ask does nothing until it is awaited"]
pub struct Ask<S, D = String, O = <S as ResponseSchema>::Output> {
    pub(crate) finish: DriveFn<S, O>,
    #[cfg(feature = "documents")]
    pub(crate) finish_in_parts: SplitFn<S, O>,
    pub(crate) agent: Agent<D>,
    pub(crate) target: Target<S>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) prompt: String,
    pub(crate) attachments: Vec<Attachment>,
    #[cfg(feature = "documents")]
    pub(crate) documents: Vec<Document>,
    pub(crate) history: Vec<Message>,
    pub(crate) route_override: Option<RouteOverride>,
    /// What it goes on from, in place of a prompt.
    pub(crate) checkpoint: Option<Checkpoint>,
}

/// [`Driver::finish`] for `S`.
type DriveFn<S, O> = fn(Driver, Target<S>) -> BoxFuture<'static, Result<(O, Record)>>;

/// [`Split::finish`] for `S`.
#[cfg(feature = "documents")]
type SplitFn<S, O> = fn(Split, Target<S>) -> BoxFuture<'static, Result<(O, Record)>>;

/// The routes that a bulk job gives an ask in place of the agent's, to pace or batch its requests.
///
/// Their prices are final, and the job holds the cap on cost for all its asks together.
#[derive(Clone)]
pub(crate) struct RouteOverride {
    pub routes: Arc<[Route]>,
    /// Stops the ask's clock while it waits in the job's queues.
    pub pauses: Arc<Pauses>,
    pub meter: JobMeter,
    #[cfg(feature = "documents")]
    pub runs: JobRuns,
}

impl<S: ResponseSchema, D> Ask<S, D> {
    pub(crate) fn new(agent: Agent<D>, target: Target<S>, prompt: String) -> Self {
        let settings = Arc::clone(&agent.shared.settings);
        let (attachments, history) = (Vec::new(), Vec::new());
        let finish: DriveFn<S, S::Output> = |driver, target| Box::pin(driver.finish(target));
        Self {
            finish,
            #[cfg(feature = "documents")]
            finish_in_parts: |split, target| Box::pin(split.finish(target)),
            agent,
            target,
            settings,
            prompt,
            attachments,
            #[cfg(feature = "documents")]
            documents: Vec::new(),
            history,
            route_override: None,
            checkpoint: None,
        }
    }
}

impl<S, D, O> Ask<S, D, O> {
    /// Adds an image or a PDF to the prompt.
    pub fn attach(mut self, attachment: impl Into<Attachment>) -> Self {
        self.attachments.push(attachment.into());
        self
    }

    /// Adds a text of any length, which is asked about in parts if it does not fit in one request.
    #[cfg(feature = "documents")]
    pub fn document(mut self, document: impl Into<Document>) -> Self {
        self.documents.push(document.into());
        self
    }

    /// Sets the conversation that comes before the prompt, such as stored [`Reply::messages`].
    pub fn history(mut self, messages: impl IntoIterator<Item = impl Into<Message>>) -> Self {
        self.history = messages.into_iter().map(Into::into).collect();
        self
    }

    /// Makes this ask count toward the usage, cost and limits of the one that `context` is from.
    pub fn within(self, context: &Context) -> Self {
        let outer = context.allowance.clone();
        self.set(move |settings| settings.outer = outer)
    }

    settings_methods!();

    /// Shows the first request without sending it. Documents are shown whole.
    ///
    /// # Errors
    /// `Config`, wherever sending the ask would give one.
    pub fn preview(&self) -> Result<Preview> {
        if let Some(checkpoint) = &self.checkpoint {
            return self.resumed_preview(checkpoint);
        }
        let mut ask = self.clone();
        for attachment in &mut ask.attachments {
            *attachment = attachment.clone().load_now()?;
        }
        #[cfg(feature = "documents")]
        for document in &mut ask.documents {
            *document = document.clone().load_now()?;
        }
        let run = Run::new(self.setup()?, ask.take_messages())?;
        run.model().preview(&run.request())
    }

    pub(crate) fn setup(&self) -> Result<Setup> {
        let (setup, injected) = (self.partial_setup()?, &self.settings.injected);
        self.target.check_needs(&setup.contract, injected)?;
        self.settings.tools.iter().try_for_each(|tool| tool.check_needs(injected))?;
        Ok(setup)
    }

    /// A setup that may lack values that its functions need, since a job's inputs can bring those.
    pub(crate) fn partial_setup(&self) -> Result<Setup> {
        self.settings.check()?;
        let contract = self.target.contract()?;
        let routes =
            self.route_override.as_ref().map_or(&self.agent.shared.routes, |it| &it.routes);
        let routes = Arc::clone(routes);
        let job_meter = self.route_override.as_ref().map(|it| Arc::clone(&it.meter));
        let mut limits = self.settings.limits;
        let has_own_limits = limits != self.agent.shared.settings.limits;
        // A job's cap on cost is for all its asks together.
        limits.cost = limits.cost.filter(|_| job_meter.is_none());
        Ok(Setup {
            routes,
            settings: Arc::clone(&self.settings),
            contract,
            options: self.target.options,
            examples: self.target.examples(&self.settings.examples),
            job_meter,
            own_limits: has_own_limits.then_some(limits),
        })
    }

    /// Reads the files that were given by path.
    pub(crate) async fn load(&mut self) -> Result<()> {
        for attachment in &mut self.attachments {
            *attachment = attachment.clone().load().await?;
        }
        #[cfg(feature = "documents")]
        for document in &mut self.documents {
            *document = document.clone().load().await?;
        }
        Ok(())
    }

    /// The history, then the prompt with its attachments and documents, which have been loaded.
    fn take_messages(&mut self) -> Vec<Message> {
        let has_files = !self.attachments.is_empty();
        #[cfg(feature = "documents")]
        let has_files = has_files || !self.documents.is_empty();
        let text = Some(take(&mut self.prompt)).filter(|text| !(text.is_empty() && has_files));
        let mut parts = Vec::from_iter(text.map(Part::Text));
        parts.extend(self.attachments.drain(..).map(Part::Attachment));
        let prompt = Message::new(Role::User, parts);
        #[cfg(feature = "documents")]
        let prompt = documents::add_documents(prompt, take(&mut self.documents));
        self.history.push(prompt);
        take(&mut self.history)
    }

    /// The messages that the ask starts with, ready for `contract`'s quotes to be looked up in.
    #[cfg_attr(not(feature = "pdf"), expect(unused_variables))]
    pub(crate) async fn take_conversation(&mut self, contract: &Contract) -> Result<Vec<Message>> {
        self.load().await?;
        let messages = self.take_messages();
        #[cfg(feature = "pdf")]
        if contract.has_quotes() {
            return documents::read_attached(messages).await;
        }
        Ok(messages)
    }

    fn settings_mut(&mut self) -> &mut Settings {
        Arc::make_mut(&mut self.settings)
    }

    fn overrides_mut(&mut self) -> &mut Overrides {
        self.target.overrides_mut()
    }
}

impl<S: 'static, D: 'static, O: Send + 'static> Ask<S, D, O> {
    /// Asks for the value together with its text, reasoning, usage and conversation.
    pub fn reply(self) -> PendingReply<O, D> {
        PendingReply(self.drive(None))
    }

    /// Waits for the value on this thread. It needs no runtime, and is safe inside one.
    ///
    /// # Errors
    /// Those of awaiting the ask.
    pub fn blocking(self) -> Result<O> {
        blocking::wait(self.into_future())
    }

    pub(crate) fn drive(self, sink: Option<Arc<Sink>>) -> BoxFuture<'static, Result<Reply<O, D>>> {
        Box::pin(self.carry_out(sink))
    }

    async fn carry_out(mut self, sink: Option<Arc<Sink>>) -> Result<Reply<O, D>> {
        let setup = self.setup().map_err(|error| self.hand_back(error))?;
        if sink.is_some() && self.settings.votes > 1 {
            return Err(Error::config(
                "a `vote` cannot be streamed, since its answer is known only at the end; \
                 await the ask, or give it `.vote(1)`",
            ));
        }
        let messages = match self.checkpoint {
            Some(_) => Vec::new(),
            None => self.take_conversation(&setup.contract).await?,
        };
        let schema = AskedSchema::of(&setup);
        let clock = Clock::start(self.route_override.as_ref().map(|it| Arc::clone(&it.pauses)));
        let (output, record) = match &self.checkpoint {
            Some(checkpoint) => Box::pin(self.go_on(setup, checkpoint, sink, clock)).await?,
            #[cfg(feature = "documents")]
            None if documents::is_over_part_size(&messages, &self.settings) => {
                Box::pin(self.run_in_parts(setup, messages, sink, clock, None)).await?
            }
            #[cfg(feature = "documents")]
            None if documents::up_to_documents(&messages).is_some() => {
                let run = Run::new(setup, messages.clone())?;
                Box::pin(self.run_whole_or_in_parts(run, messages, sink, clock)).await?
            }
            None => {
                let running = self.run(Run::new(setup, messages)?, sink, clock);
                running.await?
            }
        };
        Ok(Reply::new(output, record, self.agent, self.settings, schema))
    }

    async fn go_on(
        &self,
        setup: Setup,
        checkpoint: &Checkpoint,
        sink: Option<Arc<Sink>>,
        clock: Clock,
    ) -> Result<(O, Record)> {
        let run = self.resumed_run(setup, checkpoint)?;
        #[cfg(feature = "documents")]
        if let Some(messages) = documents::up_to_documents(checkpoint.messages()) {
            let (setup, messages) = (run.setup().clone(), messages.to_vec());
            let is_too_large = run.step() == crate::run::Step::Send
                && documents::is_over_part_size(&messages, &self.settings);
            if !checkpoint.0.in_parts && !is_too_large {
                return self.run_whole_or_in_parts(run, messages, sink, clock).await;
            }
            let earlier = run.into_error(Error::new(
                dpt_providers::ErrorKind::Overflow,
                "the documents do not fit in one request",
            ));
            return self.run_in_parts(setup, messages, sink, clock, Some(earlier)).await;
        }
        self.run(run, sink, clock).await
    }

    fn run(
        &self,
        run: Box<Run>,
        sink: Option<Arc<Sink>>,
        clock: Clock,
    ) -> BoxFuture<'static, Result<(O, Record)>> {
        let name = self.agent.shared.name.as_deref();
        let driver = Driver::new(run, sink, clock, name);
        (self.finish)(driver, self.target.clone())
    }

    /// `messages` end with the prompt that has the documents.
    #[cfg(feature = "documents")]
    async fn run_whole_or_in_parts(
        &self,
        run: Box<Run>,
        messages: Vec<Message>,
        sink: Option<Arc<Sink>>,
        clock: Clock,
    ) -> Result<(O, Record)> {
        let setup = run.setup().clone();
        match self.run(run, sink.clone(), clock.clone()).await {
            Err(error) if documents::is_too_long(&error, &setup) => {
                self.run_in_parts(setup, messages, sink, clock, Some(error)).await
            }
            outcome => outcome,
        }
    }

    #[cfg(feature = "documents")]
    async fn run_in_parts(
        &self,
        setup: Setup,
        messages: Vec<Message>,
        sink: Option<Arc<Sink>>,
        clock: Clock,
        cause: Option<Error>,
    ) -> Result<(O, Record)> {
        let agent_name = self.agent.shared.name.clone();
        let job = self.route_override.as_ref().map(|it| it.runs.clone());
        let split = Split { setup, messages, clock, sink, agent_name, job, cause };
        (self.finish_in_parts)(split, self.target.clone()).await
    }
}

impl<S: 'static, D: 'static, O: Send + 'static> IntoFuture for Ask<S, D, O> {
    type Output = Result<O>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(futures_util::TryFutureExt::map_ok(self.carry_out(None), |reply| reply.output))
    }
}

impl<S, D, O> Clone for Ask<S, D, O> {
    fn clone(&self) -> Self {
        Self {
            finish: self.finish,
            #[cfg(feature = "documents")]
            finish_in_parts: self.finish_in_parts,
            agent: self.agent.clone(),
            target: self.target.clone(),
            settings: Arc::clone(&self.settings),
            prompt: self.prompt.clone(),
            attachments: self.attachments.clone(),
            #[cfg(feature = "documents")]
            documents: self.documents.clone(),
            history: self.history.clone(),
            route_override: self.route_override.clone(),
            checkpoint: self.checkpoint.clone(),
        }
    }
}

impl<S, D, O> fmt::Debug for Ask<S, D, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ask")
            .field("agent", &self.agent)
            .field("prompt", &self.prompt)
            .finish_non_exhaustive()
    }
}
