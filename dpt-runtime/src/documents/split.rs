//! An ask whose documents go in parts, and the runs that it is made of.

use std::sync::{Arc, Mutex};

use dpt_core::contract::Contract;
use dpt_core::decode::Problem;
use dpt_core::decode::parts::PartSchema;
use dpt_core::sync::lock;
use dpt_providers::checkpoint::State;
use dpt_providers::model::{Expect, Sink};
use dpt_providers::{Checkpoint, Error, ErrorKind, Message, Result, ToolChoice};

use super::prompt::Prompt;
use crate::allowance::{Allowance, Spent};
use crate::driver::{Clock, Driver, Judge};
use crate::examples::Examples;
use crate::response_schema::ResponseSchema;
use crate::run::{Record, Route, Run, Setup, Target, has_tool_result};
use crate::settings::{Limits, Settings};

/// Gives the routes for one of an ask's concurrent runs, by a name that is the same in every process.
pub(crate) type RoutesOfRun = Arc<dyn Fn(&str) -> Arc<[Route]> + Send + Sync>;

/// An ask that is about to be split.
pub(crate) struct Split {
    pub setup: Setup,
    /// The conversation, with the whole documents in its last message.
    pub messages: Vec<Message>,
    pub clock: Clock,
    pub sink: Option<Arc<Sink>>,
    pub agent_name: Option<Arc<str>>,
    /// Set in a bulk job.
    pub job: Option<JobRuns>,
    /// Why the documents could not go whole, if that was tried, with all that has been spent so far.
    pub cause: Option<Error>,
}

/// How a bulk job wants the runs of a split ask to be made.
#[derive(Clone)]
pub(crate) struct JobRuns {
    pub routes: RoutesOfRun,
    /// The requests wait for a provider's batch, so as many as possible should go in each.
    pub are_batched: bool,
}

/// Whether the documents of the last message hold more than one request may.
pub(crate) fn is_over_part_size(messages: &[Message], settings: &Settings) -> bool {
    Prompt::of(messages).zip(settings.part_size).is_some_and(|(prompt, size)| {
        prompt.texts().into_iter().flat_map(str::chars).nth(size).is_some()
    })
}

/// Whether less of a document would help. It would not fix a `max_tokens` that is set too low.
pub(crate) fn is_too_long(error: &Error, setup: &Setup) -> bool {
    let limit_and_cap = setup.settings.max_tokens.zip(setup.routes[0].profile.max_output_tokens);
    match error.kind() {
        _ if error.details().is_from_hook => false,
        ErrorKind::Overflow => true,
        ErrorKind::Truncated => limit_and_cap.is_none_or(|(limit, cap)| limit >= cap),
        _ => false,
    }
}

impl Split {
    pub async fn finish<S: ResponseSchema>(self, target: Target<S>) -> Result<(S::Output, Record)> {
        let Some(prompt) = Prompt::of(&self.messages) else {
            return Err(Error::config("there is no document to split"));
        };
        if let Some(obstacle) = self.obstacle() {
            let why = format!("the documents cannot be split, since {obstacle}");
            return Err(self.cause.map_or_else(|| Error::config(&why), |cause| cause.doing(&why)));
        }
        let runs = Runs::new(&self, prompt, PartSchema::of::<S::Input>(&self.setup.contract));
        let outcome = match runs.ask_parts().await {
            Ok(answers) => runs.close(&answers, &target).await,
            Err(error) => Err(error),
        };
        runs.conclude(outcome)
    }

    /// Parts have no tools, so they cannot stand in for an ask that has used one, or has to.
    fn obstacle(&self) -> Option<&'static str> {
        let settings = &self.setup.settings;
        let so_far = self.cause.as_ref().and_then(Error::checkpoint).map(Checkpoint::messages);
        let mut since_prompt = so_far.unwrap_or_default().iter().skip(self.messages.len());
        if since_prompt.any(|message| has_tool_result(message, settings)) {
            Some("their parts would lack the result of a tool that has been called")
        } else if settings.tool_choice.is_forced() {
            Some("their parts could not make the call that `tool_choice` demands")
        } else {
            None
        }
    }

    /// It has no default cap on requests, since each run has that for itself.
    fn allowance(&self) -> Allowance {
        let Setup { contract, settings, .. } = &self.setup;
        let spent = self.cause.as_ref().and_then(Error::checkpoint).map(|checkpoint| {
            let State { usage, charged_tokens, cost, .. } = *checkpoint.0;
            let (cost, is_unpriced) = (cost.unwrap_or(0.0), cost.is_none() && charged_tokens > 0);
            Spent { usage, tokens: charged_tokens, cost, is_unpriced, ..Spent::default() }
        });
        Allowance {
            contract: Some(Arc::clone(contract)),
            limits: Limits { cost: self.setup.cost_cap(), ..settings.limits },
            own: spent.unwrap_or_default(),
            inner: Arc::default(),
            outer: settings.outer.clone(),
        }
    }
}

/// The runs of a split ask, and what they have come to.
pub(super) struct Runs<'a> {
    pub split: &'a Split,
    pub prompt: Prompt<'a>,
    pub schema: PartSchema,
    /// The limits that the user set, which all the runs count toward.
    pub allowance: Arc<Allowance>,
    /// What the asks `within` the schema's function count toward.
    pub function_allowance: Arc<Allowance>,
    /// The ask's, without tools and with no limits of their own.
    settings: Arc<Settings>,
    record: Mutex<Record>,
}

impl<'a> Runs<'a> {
    fn new(split: &'a Split, prompt: Prompt<'a>, schema: PartSchema) -> Self {
        let allowance = Arc::new(split.allowance());
        let mut settings = Settings {
            outer: Some(Arc::clone(&allowance)),
            tools: Vec::new(),
            built_in: Vec::new(),
            tool_choice: ToolChoice::Auto,
            limits: Limits::default(),
            ..Settings::clone(&split.setup.settings)
        };
        settings.hooks.skips_checkpoints = true;
        let (settings, record) = (Arc::new(settings), Mutex::default());
        let job_meter = split.setup.job_meter.clone();
        let function_allowance = Allowance::for_function(Some(Arc::clone(&allowance)), job_meter);
        let runs = Self { split, prompt, schema, allowance, function_allowance, settings, record };
        split.cause.iter().for_each(|cause| runs.add_failure(cause));
        runs
    }

    pub fn setup(&self) -> &Setup {
        &self.split.setup
    }

    /// Makes one run. `name` tells it from the ask's others.
    pub async fn run<J: Judge>(
        &self,
        name: &str,
        contract: &Arc<Contract>,
        messages: Vec<Message>,
        judge: J,
    ) -> Result<J::Output> {
        let Split { setup, clock, agent_name, job, .. } = self.split;
        let routes = job.as_ref().map_or_else(|| Arc::clone(&setup.routes), |it| (it.routes)(name));
        // The examples show texts with their answers, which only a part's run is like.
        let is_part = Arc::ptr_eq(contract, &self.schema.contract);
        let mut examples = if is_part { setup.examples.clone() } else { Examples::default() };
        examples.contract = Some(Arc::clone(&setup.contract));
        let setup = Setup {
            examples,
            routes,
            settings: Arc::clone(&self.settings),
            contract: Arc::clone(contract),
            ..setup.clone()
        };
        let driver =
            Driver::new(Run::new(setup, messages)?, None, clock.clone(), agent_name.as_deref());
        let (output, record) = driver.finish(judge).await.inspect_err(|it| self.add_failure(it))?;
        self.add(record);
        Ok(output)
    }

    pub fn warn(&self, message: String) {
        lock(&self.record).warnings.push(Problem::whole(message));
    }

    fn add_failure(&self, error: &Error) {
        let (attempts, usage, cost) = (error.attempts().to_vec(), error.usage(), error.cost());
        self.add(Record { attempts, usage, cost, ..Record::default() });
    }

    fn add(&self, run: Record) {
        let total = &mut *lock(&self.record);
        total.attempts.extend(run.attempts);
        total.usage += run.usage;
        total.cost = total.cost.into_iter().chain(run.cost).reduce(|a, b| a + b);
        total.repairs.extend(run.repairs);
        total.warnings.extend(run.warnings);
        total.add_reasoning(&[dpt_providers::Part::Reasoning(run.reasoning)]);
    }

    /// The state from before the parts, with what they have cost.
    fn checkpoint(&self, total: &Record) -> Option<Checkpoint> {
        let run = Run::new(self.setup().clone(), self.split.messages.clone()).ok();
        let mut checkpoint = run.filter(|_| total.usage.requests > 0)?.checkpoint();
        let state = &mut checkpoint.0;
        (state.attempts, state.usage, state.cost) =
            (total.attempts.clone(), total.usage, total.cost);
        (state.charged_tokens, state.in_parts) = (self.allowance.total().tokens, true);
        Some(checkpoint)
    }

    /// Gives the reply or the error the totals of all the runs.
    fn conclude<T>(&self, outcome: Result<(T, Record)>) -> Result<(T, Record)> {
        let mut total = std::mem::take(&mut *lock(&self.record));
        total.count_in(self.allowance.total());
        let (output, merged) = match outcome {
            Ok(answer) => answer,
            Err(mut error) => {
                let details = error.details_mut();
                details.checkpoint = self.checkpoint(&total);
                (details.attempts, details.usage, details.cost) =
                    (total.attempts, total.usage, total.cost);
                return Err(error);
            }
        };
        // The stream shows the accepted answer when the ask ends, and reads it as this says.
        if let Some(sink) = &self.split.sink {
            let Setup { contract, options, .. } = self.setup();
            sink.begin(Expect {
                contract: (!options.plain_text).then(|| Arc::clone(contract)),
                repair: true,
                sources: merged.messages.clone(),
                spent: total.usage,
                ..Expect::default()
            });
        }
        // The closing ask's reasoning is in the answer already, and decoding would append it again.
        if self.settings.merge_reasoning {
            total.reasoning.clear();
        }
        total.repairs.extend(merged.repairs);
        total.warnings.extend(merged.warnings);
        Ok((output, Record { messages: merged.messages, body: merged.body, ..total }))
    }
}
