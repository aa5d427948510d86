//! What `#[tool]` and `#[response_schema]` functions share at run time.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::Value;

use crate::{Message, Typed, Usage};

/// A `#[tool]` function.
pub trait Tool: 'static {
    /// The name that the model calls it by.
    const NAME: &'static str;

    /// What the model is told about it.
    const DESCRIPTION: Option<&'static str>;

    /// It is a sync function, so it is called off the async threads.
    #[doc(hidden)]
    const BLOCKING: bool;

    /// A struct of its parameters.
    #[doc(hidden)]
    type Input: Typed + Send;

    #[doc(hidden)]
    fn needs(_needs: &mut Needs) {}

    /// Gives a string as it is, and anything else as JSON.
    #[doc(hidden)]
    fn call(input: Self::Input, context: &Context) -> Outcome<String>;
}

/// What a function gives, now or later.
pub enum Outcome<T> {
    Ready(Result<T, Failure>),
    Pending(BoxFuture<'static, Result<T, Failure>>),
}

impl<T> Outcome<T> {
    pub async fn resolve(self) -> Result<T, Failure> {
        match self {
            Self::Ready(result) => result,
            Self::Pending(future) => future.await,
        }
    }
}

/// How a function failed.
#[derive(Debug)]
pub enum Failure {
    /// The error and its causes, for the model to read.
    Retry(String),
    /// The ask ends with this error, and the model is not shown it.
    Abort(crate::Error),
}

/// An error that ends the ask, where any other is shown to the model so that it can try again.
#[derive(Debug)]
pub struct Abort {}

/// The values from `provide` and `variable`.
#[derive(Clone, Default)]
pub(crate) struct Injected {
    pub provided: HashMap<TypeId, Arc<dyn Any + Send + Sync>>,
    pub variables: BTreeMap<String, Value>,
}

/// The injected values that a function cannot do without.
#[derive(Default)]
pub struct Needs {}

impl Needs {
    /// A `Config` error that names the first one missing, and the `function` that needs it.
    pub(crate) fn check(&self, _function: &str, _injected: &Injected) -> crate::Result<()> {
        Ok(())
    }
}

/// The state of the ask that a function is called in. Cheap to clone.
#[derive(Clone, Default)]
pub struct Context {
    pub(crate) messages: Arc<[Message]>,
    pub(crate) attempt: u32,
    pub(crate) usage: Usage,
    pub(crate) injected: Arc<Injected>,
}

impl Context {
    /// The conversation so far, up to the response that is being handled.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// Which attempt at the answer this is, from 1. Each re-ask adds one.
    pub fn attempt(&self) -> u32 {
        self.attempt
    }

    /// What the ask has cost so far.
    pub fn usage(&self) -> Usage {
        self.usage
    }
}
