//! The settings that an agent and a single ask share.

mod methods;
mod prices;
mod voting;

use std::sync::Arc;
use std::time::Duration;

use dpt_providers::{BuiltIn, Cache, Effort, Error, Mode, Result, ToolChoice, environment};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value};

use crate::allowance::Allowance;
use crate::examples::ExampleSet;
use crate::function::Injected;
use crate::hook::Hooks;
use crate::tool::DynamicTool;

pub use dpt_providers::Limits;
pub(crate) use methods::{Change, settings_methods};
pub use prices::Prices;

/// The values of the setters. An ask starts with a copy of its agent's.
#[derive(Clone)]
pub(crate) struct Settings {
    pub instructions: Option<Arc<str>>,
    pub examples: Vec<Arc<ExampleSet>>,
    pub tools: Vec<DynamicTool>,
    pub tool_choice: ToolChoice,
    pub hooks: Hooks,
    pub built_in: Vec<BuiltIn>,
    pub injected: Arc<Injected>,
    /// `None` is unlimited.
    pub retries: Option<u32>,
    pub transport_retries: u32,
    /// At least 1, which is an ask without a vote.
    pub votes: u32,
    pub mode: Mode,
    pub prompt_template: Option<Arc<str>>,
    pub repair: Option<bool>,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    pub reasoning: Option<Effort>,
    pub merge_reasoning: bool,
    pub cache: Option<Cache>,
    pub extra_headers: HeaderMap,
    pub extra_body: Map<String, Value>,
    /// The most characters of a document in one request.
    #[cfg_attr(not(any(feature = "documents", feature = "journal")), expect(dead_code))]
    pub part_size: Option<usize>,
    pub timeout: Duration,
    pub limits: Limits,
    /// The cap on cost of a bulk input. That of its job is in `limits`, and is the job's to keep.
    pub input_cost_cap: Option<f64>,
    /// The allowance of the ask that this one is `within`.
    pub outer: Option<Arc<Allowance>>,
    pub prices: Option<Prices>,
    pub trace_content: bool,
    /// The first value that a setter could not take. Setters chain, so it is reported later.
    pub mistake: Option<String>,
}

impl Settings {
    const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60 * 60);

    pub fn new() -> Self {
        let merge_reasoning = environment::is_on("DPT_MERGE_REASONING_INTO_SCHEMA");
        Self {
            instructions: None,
            examples: Vec::new(),
            tools: Vec::new(),
            tool_choice: ToolChoice::Auto,
            hooks: Hooks::default(),
            built_in: Vec::new(),
            injected: Arc::default(),
            retries: Some(2),
            transport_retries: 2,
            votes: 1,
            mode: Mode::Auto,
            prompt_template: None,
            repair: None,
            max_tokens: None,
            temperature: None,
            reasoning: None,
            merge_reasoning,
            cache: None,
            extra_headers: HeaderMap::new(),
            extra_body: Map::new(),
            part_size: None,
            timeout: Self::DEFAULT_TIMEOUT,
            limits: Limits::default(),
            input_cost_cap: None,
            outer: None,
            prices: None,
            trace_content: false,
            mistake: None,
        }
    }

    /// Takes over the settings that last for a whole conversation, from the turn before.
    pub fn inherit_from(&mut self, previous: &Self) {
        self.hooks.clone_from(&previous.hooks);
        self.outer.clone_from(&previous.outer);
        self.injected.clone_from(&previous.injected);
        self.extra_headers.clone_from(&previous.extra_headers);
        self.limits = previous.limits;
        // A cap on cost means nothing without the prices that it was set for.
        if self.limits.cost.is_some() {
            self.prices = previous.prices;
        }
    }

    /// Fails if a setter was given something that cannot work.
    pub fn check(&self) -> Result<()> {
        self.mistake.as_ref().map_or_else(|| self.check_votes(), |it| Err(Error::config(it)))
    }

    pub fn note_mistake(&mut self, mistake: impl Into<String>) {
        self.mistake.get_or_insert_with(|| mistake.into());
    }

    pub fn reasons(&self) -> bool {
        self.reasoning.is_some_and(|effort| effort != Effort::None)
    }

    pub fn add_tool(&mut self, tool: DynamicTool) {
        let name = tool.name();
        if self.tools.iter().any(|known| known.name() == name) {
            self.note_mistake(format!("two tools are named `{name}`; rename or remove one"));
        }
        if let Some(mistake) = tool.mistake() {
            self.note_mistake(mistake);
        }
        self.tools.push(tool);
    }

    pub fn add_examples(&mut self, set: Result<Arc<ExampleSet>, String>) {
        match set {
            Ok(set) => self.examples.push(set),
            Err(mistake) => self.note_mistake(mistake),
        }
    }

    pub fn set_variable(&mut self, name: String, value: Result<Value, String>) {
        match value {
            Ok(value) => _ = Arc::make_mut(&mut self.injected).variables.insert(name, value),
            Err(cause) => {
                self.note_mistake(format!("the variable `{name}` cannot be held as JSON: {cause}"))
            }
        }
    }

    pub fn set_extra_body(&mut self, field: String, value: Result<Value, String>) {
        match value {
            Ok(value) => _ = self.extra_body.insert(field, value),
            Err(cause) => self.note_mistake(format!(
                "the body field `{field}` cannot be written as JSON: {cause}"
            )),
        }
    }

    pub fn set_header(&mut self, name: &str, value: &str) {
        match (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            (Ok(name), Ok(mut value)) => {
                value.set_sensitive(true);
                self.extra_headers.insert(name, value);
            }
            (Err(_), _) => self.note_mistake(format!("{name:?} is not a header name; use letters, digits and `-`")),
            (_, Err(_)) => self.note_mistake(format!(
                "the value of the header `{name}` holds a line break or a control character; remove it"
            )),
        }
    }

    pub fn set_prompt_template(&mut self, template: String) {
        if !template.contains("{schema}") {
            self.note_mistake(
                "the prompt template has no `{schema}`; add it where the schema should go",
            );
        }
        self.prompt_template = Some(template.into());
    }
}

/// A setter's argument as JSON, with an error that can be cloned.
pub(crate) fn to_json(value: impl serde::Serialize) -> Result<Value, String> {
    serde_json::to_value(value).map_err(|cause| cause.to_string())
}
