//! The one loop behind every ask, as a state machine.
//!
//! A [`Run`] holds the next request and is told what happened to it. It never waits and does no I/O;
//! [`crate::driver`] does that. This is an ask for a `Place`, with one tool:
//!
//! | The driver reports | The run | Next |
//! |---|---|---|
//! | a 503, to [`Run::on_error`] | gives the time to wait | send again |
//! | a call of `add`, to [`Run::on_response`] | keeps the turn | [`Step::Tools`] |
//! | `13`, to [`Run::on_call_ends`] | adds the result | send |
//! | `{"people": 0}`, to [`Run::on_response`] | keeps the turn | [`Step::Decode`] |
//! | "must be at least 1", to [`Run::reject`] | adds that as feedback | send |
//! | `{"people": 13}`, to [`Run::on_response`] | keeps the turn | [`Step::Decode`] |
//! | the value, to [`Run::accept`] | gives its [`Record`] | done |
//!
//! Between any two of these, [`Run::checkpoint`] gives a value that [`Run::resume`] goes on from.

mod answer;
mod budget;
mod checkpoint;
mod examples;
mod faults;
pub(crate) mod feedback;
mod plan;
mod record;
mod remainder;
mod request;
mod response;
mod round;
mod route;
mod second_opinion;
mod step_down;
mod target;
mod text_calls;
mod tools;
mod truncation;
mod unsupported;
pub(crate) mod usage;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use dpt_core::contract::Contract;
use dpt_core::decode::{DecodeOptions, PartialRetry};
use dpt_core::dialect::Lowering;
use dpt_core::schema::Options;
use dpt_providers::checkpoint::{PartialState, Round};
use dpt_providers::model::{Expect, Request, Response};
use dpt_providers::{Message, Mode, Model, Part, Result, Role, ToolChoice};

use crate::allowance::{InnerAsks, JobMeter};
use crate::examples::{Examples, Selected};
use crate::fingerprint::Definition;
use crate::function::Context;
use crate::settings::{Limits, Prices, Settings};
use plan::{Plan, SentSchema};
use unsupported::Unsupported;

pub(crate) use dpt_providers::checkpoint::Step;
pub(crate) use record::{Body, Record};
pub(crate) use remainder::valid_remainder;
pub(crate) use round::CallEnd;
pub(crate) use route::Route;
pub(crate) use target::{Target, Verdict};
pub(crate) use tools::has_tool_result;

/// All that is fixed before the first request.
#[derive(Clone)]
pub(crate) struct Setup {
    pub routes: Arc<[Route]>,
    pub settings: Arc<Settings>,
    pub contract: Arc<Contract>,
    pub options: Options,
    pub examples: Examples,
    /// Set in a bulk job, which has put the prices on the routes and holds the cap on cost.
    pub job_meter: Option<JobMeter>,
    /// The limits, if they are not the agent's. A checkpoint keeps them.
    pub own_limits: Option<Limits>,
}

impl Setup {
    /// The cap on cost that the ask itself has to keep.
    pub fn cost_cap(&self) -> Option<f64> {
        let Settings { input_cost_cap, limits, .. } = &*self.settings;
        if self.job_meter.is_some() { *input_cost_cap } else { limits.cost }
    }

    /// What the route at this position is charged at.
    pub fn prices_of(&self, route: usize) -> Option<Prices> {
        self.routes[route].charged(route, self.settings.prices.filter(|_| self.job_meter.is_none()))
    }

    pub fn definition(&self) -> Definition {
        Definition::new(&self.settings, &self.contract, self.options, &self.examples)
    }

    /// The contract that the examples are answers to.
    fn examples_contract(&self) -> &Arc<Contract> {
        self.examples.contract.as_ref().unwrap_or(&self.contract)
    }

    fn mode(&self) -> Mode {
        match self.settings.mode {
            Mode::Auto if self.options.prompted => Mode::Prompted,
            mode => mode,
        }
    }

    /// A hash of all that a server's refusal may hang on.
    fn cache_key(&self) -> u64 {
        let Settings { tools, built_in, reasoning, temperature, .. } = &*self.settings;
        let mut hasher = DefaultHasher::new();
        for contract in tools.iter().map(|tool| tool.contract()).chain([&*self.contract]) {
            (&contract.name, contract.standard().wire.schema.get()).hash(&mut hasher);
        }
        let (effort, temperature) = (reasoning.map(|it| it as u8), temperature.map(f64::to_bits));
        (self.mode(), built_in, effort, temperature).hash(&mut hasher);
        hasher.finish()
    }
}

/// What the next request asks for.
enum Phase {
    /// The tools and the schema cannot share a request, so no schema is sent yet.
    ToolsFirst,
    /// The whole answer, or calls of tools on the way to it.
    Answer,
    /// Only the values that were wrong are asked for.
    PartialAnswer(Box<PartialAsk>),
}

/// A re-ask for some values of an answer, whose other values are kept.
struct PartialAsk {
    partial_retry: PartialRetry,
    sent: SentSchema,
    /// The schema went into the feedback, and the request keeps its format and tools.
    in_prompt: bool,
    rejected: PartialState,
}

/// The state of one ask.
pub(crate) struct Run {
    setup: Setup,
    /// The index of the route in use.
    route: usize,
    unsupported: Unsupported,
    /// `unsupported` has grown, and no request has succeeded since.
    has_new_step_down: bool,
    plan: Plan,
    /// The plan has the forms of a checkpoint, until the next request.
    has_stored_forms: bool,
    phase: Phase,
    /// The partial re-ask of a checkpoint, until its answer has been decoded again.
    unread_partial: Option<PartialState>,
    step: Step,
    round: Round,
    /// Its messages are the conversation, without the examples.
    request: Request,
    examples: Vec<Selected>,
    /// The examples as the plan has them written.
    example_turns: Vec<Message>,
    record: Record,
    /// The texts that may hold the answer, which a paused turn spreads over several responses.
    blocks: Vec<Body>,
    /// The pieces so far of an answer that comes over several requests.
    earlier_pieces: Option<Response>,
    /// The next response goes on from the last.
    continues: bool,
    /// The model has made the call that a forced `tool_choice` demands.
    made_forced_call: bool,
    /// Some of its own tokens went to a model that has no prices.
    is_unpriced: bool,
    /// The last response was empty, and its request was sent again.
    resent_after_empty: bool,
    /// `max_tokens` has been raised after a cut-off answer, which happens once.
    raised_limit: bool,
    /// Only the answer is asked for now, so that no tool runs a second time.
    tools_are_closed: bool,
    reasks: u32,
    /// The earlier votes and models and their re-asks, which the default cap on requests leaves out.
    spare_requests: u64,
    /// How often the current request has been repeated.
    transport_retries: u32,
    tool_calls: u64,
    /// The tokens that count against the cap: those reported, and estimates of the rest.
    charged_tokens: u64,
    /// What the asks `within` this one have spent, which is not in the counts above.
    inner: Arc<Mutex<InnerAsks>>,
}

impl Run {
    /// It is boxed, since each future that holds a run would copy it.
    pub fn new(setup: Setup, messages: Vec<Message>) -> Result<Box<Self>> {
        let Route { model, profile, unsupported, .. } = &setup.routes[0];
        let unsupported = unsupported.get(|| setup.cache_key());
        let plan = Plan::new(&setup, model.id(), profile, &unsupported)?;
        let settings = &setup.settings;
        let tools_first = plan.tools_first && settings.tool_choice != ToolChoice::None;
        let examples = examples::select(&setup, &messages)?;
        let mut request = Request::new(messages, Arc::clone(profile));
        request.cache = settings.cache;
        request.extra_body = settings.extra_body.clone();
        request.extra_headers = settings.extra_headers.clone();
        request.max_tokens = truncation::first_limit(settings, &setup.routes[0]);
        let inner = Arc::new(Mutex::new(InnerAsks::new(setup.job_meter.clone())));
        let mut run = Box::new(Self {
            setup,
            route: 0,
            unsupported,
            plan,
            phase: if tools_first { Phase::ToolsFirst } else { Phase::Answer },
            has_stored_forms: false,
            unread_partial: None,
            step: Step::Send,
            round: Round::default(),
            request,
            examples,
            example_turns: Vec::new(),
            record: Record::default(),
            blocks: Vec::new(),
            earlier_pieces: None,
            continues: false,
            made_forced_call: false,
            is_unpriced: false,
            resent_after_empty: false,
            has_new_step_down: false,
            raised_limit: false,
            tools_are_closed: false,
            reasks: 0,
            spare_requests: 0,
            transport_retries: 0,
            tool_calls: 0,
            charged_tokens: 0,
            inner,
        });
        run.check_prices()?;
        run.write_examples()?;
        run.write_request();
        Ok(run)
    }

    /// What the driver is to do next.
    pub fn step(&self) -> Step {
        self.step
    }

    pub fn model(&self) -> &dyn Model {
        &*self.current_route().model
    }

    #[cfg(feature = "documents")]
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn settings(&self) -> &Settings {
        &self.setup.settings
    }

    pub fn contract(&self) -> &Contract {
        &self.setup.contract
    }

    pub fn options(&self) -> &Options {
        &self.setup.options
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    /// What a stream should make of the response to the next request.
    pub fn expectation(&self) -> Expect {
        let whole_answer = matches!(self.phase, Phase::Answer)
            && self.plan.answer.is_some()
            && !self.awaits_forced_call();
        Expect {
            contract: whole_answer.then(|| Arc::clone(&self.setup.contract)),
            lowering: self.plan.lowering(),
            repair: self.repairs(&self.setup.options),
            answer_tool: self.plan.answer_tool().map(str::to_owned),
            sources: self.request.messages.clone(),
            continues: self.continues,
            spent: self.total().usage,
        }
    }

    pub fn context(&self) -> Context {
        Context {
            messages: self.request.messages.as_slice().into(),
            attempt: self.reasks.saturating_add(1),
            usage: self.total().usage,
            call_id: None,
            example_turns: self.shown_examples().len(),
            allowance: Some(Arc::new(self.allowance())),
            injected: Arc::clone(&self.setup.settings.injected),
        }
    }

    fn current_route(&self) -> &Route {
        &self.setup.routes[self.route]
    }

    fn repairs(&self, options: &Options) -> bool {
        self.settings().repair.unwrap_or(options.repair)
    }

    fn decode_options<'a>(
        &'a self,
        contract: &'a Contract,
        lowering: Lowering,
        options: &Options,
    ) -> DecodeOptions<'a> {
        DecodeOptions {
            contract,
            lowering,
            repair: self.repairs(options),
            sources: &self.request.messages,
            reasoning: None,
        }
    }

    fn add_feedback(&mut self, feedback: String) {
        self.request.messages.push(Message::new(Role::User, vec![Part::Feedback(feedback)]));
    }
}

/// Whether the user wrote it. What dpt adds in the user's role is results, or one part of feedback.
/// A prompt can have feedback too, as the tags around a document.
pub(crate) fn is_prompt(message: &Message) -> bool {
    let parts = message.parts();
    message.role() == Role::User
        && !matches!(parts, [Part::Feedback(_)])
        && !parts.iter().any(|part| matches!(part, Part::ToolResult(_)))
}

/// Whether the model sent neither text nor a call.
fn is_blank(message: &Message) -> bool {
    message.tool_calls().next().is_none() && message.texts().all(|text| text.trim().is_empty())
}
