//! The one loop behind every ask, as a state machine.
//!
//! A [`Run`] holds the next request and is told what happened to it. It never waits and does no I/O;
//! [`crate::driver`] does that.

mod answer;
mod attempt;
mod budget;
mod faults;
pub(crate) mod feedback;
mod plan;
mod record;
mod request;
mod response;

use std::sync::Arc;

pub use attempt::{Attempt, AttemptOutcome};
pub(crate) use faults::{LONGEST_WAIT, backoff};
use plan::{Offer, Plan, Refusals};
pub(crate) use record::{Body, Record};

use crate::agent::Route;
use crate::decode::{Patch, Reading};
use crate::dialect::Lowering;
use crate::model::{Expect, Request, Response};
use crate::schema::{Contract, Options};
use crate::settings::Settings;
use crate::{
    Context, DynamicTool, Error, Message, Mode, Model, Part, Problem, Result, Role, ToolCall,
    ToolChoice, ToolResult,
};

/// All that is fixed before the first request.
pub(crate) struct Setup {
    pub routes: Arc<[Route]>,
    pub settings: Arc<Settings>,
    pub contract: Arc<Contract>,
    pub options: Options,
}

impl Setup {
    fn mode(&self) -> Mode {
        match self.settings.mode {
            Mode::Auto if self.options.prompted => Mode::Prompted,
            mode => mode,
        }
    }
}

/// What the driver is to do next.
pub(crate) enum Step {
    /// Send [`Run::request`].
    Send,
    /// Answer these calls, in order, to [`Run::on_results`].
    Tools(Vec<ToolCall>),
    /// Decode [`Run::answer`], then call [`Run::accept`] or [`Run::reject`].
    Judge,
}

enum Phase {
    /// Tools first: no schema is sent yet.
    Gather,
    Answer,
    /// Only the values that were wrong are asked for.
    Mend(Box<Mending>),
}

struct Mending {
    patch: Patch,
    offer: Offer,
    /// The schema went into the feedback, and the request keeps its format and tools.
    in_prompt: bool,
    problems: Vec<Problem>,
}

pub(crate) struct Run {
    setup: Setup,
    route: usize,
    refusals: Refusals,
    plan: Plan,
    phase: Phase,
    request: Request,
    record: Record,
    /// The texts that may hold the answer, which a paused turn spreads over several responses.
    blocks: Vec<Body>,
    /// The pieces so far of an answer that comes over several requests.
    unfinished: Option<Response>,
    /// The next response goes on from the last.
    continues: bool,
    /// The model has answered once, so a forced `tool_choice` is spent.
    opened: bool,
    raised_limit: bool,
    reasks: u32,
    transport_retries: u32,
    tool_calls: u64,
}

impl Run {
    pub fn new(setup: Setup, messages: Vec<Message>) -> Result<Self> {
        let Route { model, profile, .. } = &setup.routes[0];
        let refusals = Refusals::default();
        let plan = Plan::new(&setup, model.id(), profile, &refusals)?;
        let settings = &setup.settings;
        let gathers = plan.tools_first && settings.tool_choice != ToolChoice::None;
        let request = Request {
            messages,
            temperature: settings.temperature,
            reasoning: settings.reasoning,
            cache: settings.cache,
            extra_body: settings.extra_body.clone(),
            extra_headers: settings.extra_headers.clone(),
            max_tokens: budget::first_limit(settings, &setup.routes[0]),
            profile: Arc::clone(profile),
            instructions: None,
            reminder: None,
            format: None,
            tools: Vec::new(),
            tool_choice: ToolChoice::Auto,
            built_in: Vec::new(),
            continuation: None,
        };
        let mut run = Self {
            setup,
            route: 0,
            refusals,
            plan,
            phase: if gathers { Phase::Gather } else { Phase::Answer },
            request,
            record: Record::default(),
            blocks: Vec::new(),
            unfinished: None,
            continues: false,
            opened: false,
            raised_limit: false,
            reasks: 0,
            transport_retries: 0,
            tool_calls: 0,
        };
        run.check_prices()?;
        run.write_request();
        Ok(run)
    }

    pub fn request(&self) -> &Request {
        &self.request
    }

    pub fn model(&self) -> &dyn Model {
        &*self.current_route().model
    }

    pub fn settings(&self) -> &Settings {
        &self.setup.settings
    }

    pub fn contract(&self) -> &Contract {
        &self.setup.contract
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    /// What a stream should make of the response to the next request.
    pub fn expectation(&self) -> Expect {
        let whole_answer = matches!(self.phase, Phase::Answer) && self.plan.answer.is_some();
        Expect {
            contract: whole_answer.then(|| Arc::clone(&self.setup.contract)),
            lowering: self.plan.lowering(),
            repair: self.repairs(&self.setup.options),
            answer_tool: self.plan.answer_tool().map(str::to_owned),
            sources: self.request.messages.clone(),
            continues: self.continues,
            spent: self.record.usage,
        }
    }

    pub fn context(&self) -> Context {
        Context {
            messages: self.request.messages.as_slice().into(),
            attempt: self.reasks.saturating_add(1),
            usage: self.record.usage,
            injected: Arc::clone(&self.setup.settings.injected),
        }
    }

    /// The tool that `call` names and how to read its arguments, or what to tell the model instead.
    pub fn tool_for(&self, call: &ToolCall) -> Result<(&DynamicTool, Reading<'_>), String> {
        if self.plan.answer_tool() == Some(&call.name) {
            return Err(feedback::PREMATURE_ANSWER.to_owned());
        }
        let settings = self.settings();
        if !self.takes_calls() {
            return Err("No tools can be called now. Give your answer.".to_owned());
        }
        match settings.tools.iter().zip(&self.plan.tools).find(|(tool, _)| tool.name() == call.name)
        {
            Some((tool, offer)) => {
                Ok((tool, self.reading(tool.contract(), offer.lowering, tool.options())))
            }
            None => {
                let known: Vec<_> = settings.tools.iter().map(DynamicTool::name).collect();
                Err(format!(
                    "There is no tool `{}`. The tools are: {}.",
                    feedback::clip(&call.name, 64),
                    known.join(", ")
                ))
            }
        }
    }

    pub fn on_results(&mut self, results: Vec<ToolResult>) {
        self.request
            .messages
            .push(Message::new(Role::User, results.into_iter().map(Part::ToolResult).collect()));
    }

    /// Gives `error` what the run knows: its usage, its attempts and the model's last text.
    pub fn into_error(self, mut error: Error) -> Error {
        let Record { attempts, usage, cost, .. } = self.record;
        let details = &mut *error.0;
        if let Some(last) = attempts.last() {
            details.body = details
                .body
                .take()
                .or_else(|| last.message.as_ref().map(|_| last.body().into_owned()));
            details.request_id = details.request_id.take().or_else(|| last.request_id.clone());
        }
        // An ask that a limit or the clock stops between re-asks still says what was wrong.
        if details.problems.is_empty()
            && let Some(last) =
                attempts.last().filter(|last| last.outcome == AttemptOutcome::Invalid)
        {
            details.problems.clone_from(&last.problems);
        }
        (details.attempts, details.usage, details.cost) = (attempts, usage, cost);
        error
    }

    fn current_route(&self) -> &Route {
        &self.setup.routes[self.route]
    }

    fn repairs(&self, options: &Options) -> bool {
        self.settings().repair.unwrap_or(options.repair)
    }

    fn reading<'a>(
        &'a self,
        contract: &'a Contract,
        lowering: Lowering,
        options: &Options,
    ) -> Reading<'a> {
        Reading {
            contract,
            lowering,
            repair: self.repairs(options),
            sources: &self.request.messages,
            reasoning: None,
        }
    }

    /// Opens the record of the request that has just ended.
    fn note_attempt(
        &mut self,
        outcome: AttemptOutcome,
        usage: crate::Usage,
        request_id: Option<String>,
    ) {
        self.spend(usage);
        let sent_schema = !matches!(self.phase, Phase::Gather);
        self.record.attempts.push(Attempt {
            outcome,
            model: self.model().id().to_owned(),
            mode: self.plan.mode().filter(|_| sent_schema),
            stepped_down: self.plan.stepped_down.clone(),
            partial: matches!(self.phase, Phase::Mend(_)),
            problems: Vec::new(),
            usage,
            request_id,
            message: None,
        });
    }

    fn settle_attempt(&mut self, outcome: AttemptOutcome, problems: &[Problem]) {
        if let Some(attempt) = self.record.attempts.last_mut() {
            attempt.outcome = outcome;
            attempt.problems = problems.to_vec();
        }
    }

    fn say(&mut self, feedback: String) {
        self.request.messages.push(Message::new(Role::User, vec![Part::Feedback(feedback)]));
    }
}
