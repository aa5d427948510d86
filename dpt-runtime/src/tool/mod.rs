//! A tool as an agent holds it, whether it came from `#[tool]` or was made at run time.

mod toolset;

use std::fmt;
use std::sync::Arc;

use dpt_core::contract::{Contract, Overrides};
use dpt_core::decode::{DecodeOptions, Problem, Rejection, decode_arguments};
use dpt_core::schema::Options;
use dpt_core::typed::Typed;
use dpt_providers::Result;
use serde::Serialize;
use serde_json::Value;

use crate::function::{CallResult, Context, Failure, Injected, Needs, Rendered, Tool, ToolOutput};

pub use toolset::{Declaration, Toolset};

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// A call whose arguments have been decoded and checked.
pub(crate) type Prepared = Box<dyn FnOnce(&Context) -> CallResult<Rendered> + Send>;

/// Decodes and checks the arguments of a call.
type Prepare = Box<dyn Fn(&str, DecodeOptions<'_>) -> Result<Prepared, Rejection> + Send + Sync>;

/// A tool made at run time, for [`AgentBuilder::tools`](crate::AgentBuilder::tools). Cheap to clone.
///
/// ```
/// #[dpt::response_schema]
/// struct Lookup {
///     sku: String,
/// }
///
/// let stock = std::collections::HashMap::from([("A-1".to_owned(), 12)]);
/// let tool = dpt::DynamicTool::new("stock", "Units in stock.", move |Lookup { sku }| {
///     let units = stock.get(&sku).copied();
///     async move { units.ok_or("no such SKU") }
/// });
/// ```
#[derive(Clone)]
pub struct DynamicTool(Arc<Definition>);

struct Definition {
    contract: Arc<Contract>,
    options: Options,
    /// It is a sync function, so it is called off the async threads.
    blocks: bool,
    needs_approval: bool,
    needs: fn(&mut Needs),
    prepare: Prepare,
    /// Why it cannot be used, reported by the agent or the ask that it is added to.
    mistake: Option<String>,
}

impl DynamicTool {
    /// The tool of a `#[tool]` function, to choose among such tools at run time.
    pub fn of<T: Tool>() -> Self {
        let declaration = Declaration {
            name: T::NAME,
            description: T::DESCRIPTION,
            blocks: T::BLOCKING,
            needs_approval: T::NEEDS_APPROVAL,
            needs: T::needs,
        };
        Self::declared(declaration, T::call)
    }

    /// The tool of a function or a method. `Input` is the struct of its parameters, which no other tool has.
    #[doc(hidden)]
    pub fn declared<Input: Typed + Send>(
        declaration: Declaration,
        call: impl Fn(Input, &Context) -> CallResult<Rendered> + Clone + Send + Sync + 'static,
    ) -> Self {
        let Declaration { name, description, blocks, needs_approval, needs } = declaration;
        let options = Options { name: Some(name), description, embed: true, ..Input::OPTIONS };
        let contract = Contract::of_tool::<fn(Input), Input>(&options);
        Self(Arc::new(Definition {
            mistake: contract.shapes.mistake.as_ref().map(ToString::to_string),
            contract,
            options,
            blocks,
            needs_approval,
            needs,
            prepare: Box::new(move |arguments, decoding| {
                let (input, call) = (decode_arguments(arguments, decoding)?, call.clone());
                Ok(Box::new(move |context| call(input, context)))
            }),
        }))
    }

    /// A tool that calls an async closure with arguments of type `A`.
    ///
    /// An `Err` is shown to the model, unless it is an [`Abort`](crate::Abort), or a [`dpt::Error`](crate::Error)
    /// of the kind `Auth`, `Quota`, `Config` or `Limit`.
    pub fn new<A, F, R, E>(
        name: impl Into<String>,
        description: impl Into<String>,
        call: impl Fn(A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: Typed + Send,
        F: Future<Output = Result<R, E>> + Send + 'static,
        R: Serialize,
        E: Into<BoxError>,
    {
        Self::with_context(name, description, move |arguments, _| call(arguments))
    }

    /// Like [`new`](Self::new), for a closure that also takes the ask's [`Context`].
    pub fn with_context<A, F, R, E>(
        name: impl Into<String>,
        description: impl Into<String>,
        call: impl Fn(A, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: Typed + Send,
        F: Future<Output = Result<R, E>> + Send + 'static,
        R: Serialize,
        E: Into<BoxError>,
    {
        let options = Options { embed: true, ..A::OPTIONS };
        let base = Contract::of_tool::<fn(A, Self), A>(&options);
        let overrides = Overrides {
            name: Some(name.into()),
            description: Some(description.into()),
            ..Overrides::default()
        };
        match base.with(&overrides) {
            Ok(contract) => Self::from_closure(contract, options, None, |_| Vec::new(), call),
            Err(error) => {
                Self::from_closure(base, options, Some(error.to_string()), |_| Vec::new(), call)
            }
        }
    }

    /// A tool whose schema was imported. `check` finds the problems that its shapes cannot.
    #[cfg(any(feature = "dynamic", feature = "mcp"))]
    pub(crate) fn imported<F, R, E>(
        contract: Contract,
        check: impl Fn(&Value) -> Vec<Problem> + Send + Sync + 'static,
        call: impl Fn(Value, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<R, E>> + Send + 'static,
        R: Serialize,
        E: Into<BoxError>,
    {
        Self::from_closure(Arc::new(contract), Options::DEFAULT, None, check, call)
    }

    fn from_closure<A, F, R, E>(
        contract: Arc<Contract>,
        options: Options,
        mistake: Option<String>,
        check: impl Fn(&A) -> Vec<Problem> + Send + Sync + 'static,
        call: impl Fn(A, Context) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: Typed + Send,
        F: Future<Output = Result<R, E>> + Send + 'static,
        R: Serialize,
        E: Into<BoxError>,
    {
        let call = Arc::new(call);
        let prepare: Prepare = Box::new(move |arguments, decoding| {
            let (input, call) = (decode_arguments(arguments, decoding)?, Arc::clone(&call));
            let problems = check(&input);
            if !problems.is_empty() {
                return Err(Rejection::of(problems));
            }
            let name = decoding.contract.name.clone();
            Ok(Box::new(move |context| {
                let future = call(input, context.clone());
                CallResult::later(async move {
                    future.await.map_err(|error| Failure::of(&*error.into(), &name))?.render(&name)
                })
            }))
        });
        Self(Arc::new(Definition {
            contract,
            options,
            blocks: false,
            needs_approval: false,
            needs: |_| {},
            prepare,
            mistake,
        }))
    }

    /// The name that the model calls it by.
    pub fn name(&self) -> &str {
        &self.0.contract.name
    }

    /// What the model is told about it.
    pub fn description(&self) -> Option<&str> {
        self.0.contract.description.as_deref()
    }

    /// The JSON Schema of its arguments, in the standard form that [`schema`](crate::schema) gives.
    pub fn schema(&self) -> Value {
        self.0.contract.document().to_value()
    }

    pub(crate) fn contract(&self) -> &Contract {
        &self.0.contract
    }

    pub(crate) fn options(&self) -> &Options {
        &self.0.options
    }

    pub(crate) fn blocks(&self) -> bool {
        self.0.blocks
    }

    pub(crate) fn needs_approval(&self) -> bool {
        self.0.needs_approval
    }

    pub(crate) fn mistake(&self) -> Option<&str> {
        self.0.mistake.as_deref()
    }

    pub(crate) fn check_needs(&self, injected: &Arc<Injected>) -> Result<()> {
        let mut needs = Needs::default();
        (self.0.needs)(&mut needs);
        needs.check(self.name(), injected)
    }

    pub(crate) fn prepare(
        &self,
        arguments: &str,
        decoding: DecodeOptions<'_>,
    ) -> Result<Prepared, Rejection> {
        let call = (self.0.prepare)(arguments, decoding)?;
        Ok(Box::new(move |context| {
            let result = call(context);
            CallResult::later(async move { result.resolve().await?.load().await })
        }))
    }
}

impl fmt::Debug for DynamicTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DynamicTool").field("name", &self.name()).finish_non_exhaustive()
    }
}
