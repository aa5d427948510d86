//! The type that an ask is for, and the one typed step of a run: turning text into that type.

use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use dpt_core::contract::{Contract, Overrides};
use dpt_core::decode::{self, DecodeOptions, Decoded, Rejection};
use dpt_core::schema::Options;
use dpt_core::typed::Typed;
use dpt_providers::{Error, Result};
use futures_util::FutureExt;

use crate::examples::{Check, ExampleSet, Examples};
use crate::function::{Context, Failure, Injected, Needs};
use crate::response_schema::ResponseSchema;

/// The schema `S` as one ask uses it.
pub(crate) struct Target<S> {
    base: Arc<Contract>,
    overrides: Overrides,
    /// `base` with `overrides` applied, when an agent has done that already.
    ready: Option<Arc<Contract>>,
    check: Option<Check>,
    pub options: Options,
    /// The type that the model writes.
    input: TypeId,
    needs: fn(&mut Needs),
    schema: PhantomData<fn() -> S>,
}

/// What became of an answer.
pub(crate) enum Verdict<T> {
    Valid(Decoded<T>),
    Invalid(Rejection),
}

impl<S> Target<S> {
    /// Applies the overrides once, for all the asks that are cloned from this one.
    pub fn prepare(&mut self) -> Result<()> {
        self.ready = Some(self.contract()?);
        Ok(())
    }

    pub fn contract(&self) -> Result<Arc<Contract>> {
        self.ready.clone().map_or_else(|| Ok(self.base.with(&self.overrides)?), Ok)
    }

    pub fn check_needs(&self, contract: &Contract, injected: &Arc<Injected>) -> Result<()> {
        let mut needs = Needs::default();
        (self.needs)(&mut needs);
        needs.check(&contract.name, injected)
    }

    /// The examples in `sets` that apply to an ask for this schema.
    pub fn examples(&self, sets: &[Arc<ExampleSet>]) -> Examples {
        Examples::of_type(sets, self.input, self.check.clone())
    }

    pub fn overrides_mut(&mut self) -> &mut Overrides {
        self.ready = None;
        &mut self.overrides
    }
}

impl<S: ResponseSchema> Target<S> {
    pub fn of() -> Self {
        Self::new(Contract::of::<S, S::Input>(&S::OPTIONS), None)
    }

    #[cfg(feature = "dynamic")]
    pub fn checked(
        contract: Contract,
        check: impl Fn(&S::Input) -> Vec<decode::Problem> + Send + Sync + 'static,
    ) -> Self {
        let check = move |input: &dyn Any| match input.downcast_ref() {
            Some(input) => check(input),
            None => {
                vec![decode::Problem::whole("the value is not of the type that its check takes")]
            }
        };
        Self::new(Arc::new(contract), Some(Arc::new(check)))
    }

    fn new(base: Arc<Contract>, check: Option<Check>) -> Self {
        Self {
            base,
            overrides: Overrides::default(),
            ready: None,
            check,
            options: S::OPTIONS,
            input: TypeId::of::<S::Input>(),
            needs: S::needs,
            schema: PhantomData,
        }
    }

    /// The target with `overrides`, given the `contract` that they have been applied to already.
    pub fn overridden(overrides: &Overrides, contract: &Arc<Contract>) -> Self {
        Self { overrides: overrides.clone(), ready: Some(Arc::clone(contract)), ..Self::of() }
    }

    /// Decodes the blocks and runs the schema's function on the result. A panic in either is an error.
    pub async fn decode(
        &self,
        blocks: &[&str],
        options: DecodeOptions<'_>,
        context: impl FnOnce() -> Context,
    ) -> Result<Verdict<S::Output>> {
        let decoding = async {
            let Decoded { value, repairs, block, valid_blocks } = match self.read(blocks, options) {
                Ok(decoded) => decoded,
                Err(rejection) => return Ok(Verdict::Invalid(rejection)),
            };
            match S::finish(value, context).resolve().await {
                Ok(value) => Ok(Verdict::Valid(Decoded { value, repairs, block, valid_blocks })),
                Err(Failure::Retry(why)) => Ok(Verdict::Invalid(Rejection::whole(why))),
                Err(Failure::Invalid(problems)) => Ok(Verdict::Invalid(match block {
                    Some(block) => decode::blame(blocks[block], options, problems),
                    // Plain text has no parts to keep.
                    None if S::OPTIONS.plain_text => decode::blame("", options, problems),
                    None => decode::blame(&blocks.concat(), options, problems),
                })),
                Err(Failure::Abort(error)) => Err(error),
            }
        };
        let outcome = AssertUnwindSafe(decoding).catch_unwind().await;
        outcome.unwrap_or_else(|payload| Err(Error::panicked(&options.contract.name, &*payload)))
    }

    fn read(
        &self,
        blocks: &[&str],
        options: DecodeOptions<'_>,
    ) -> Result<Decoded<S::Input>, Rejection> {
        let decoded: Decoded<S::Input> = if S::OPTIONS.plain_text {
            read_text(blocks, options)?
        } else {
            decode::decode(blocks, options)?
        };
        let problems = self.check.as_ref().map(|check| check(&decoded.value)).unwrap_or_default();
        if problems.is_empty() { Ok(decoded) } else { Err(Rejection::of(problems)) }
    }
}

/// A function's text parameter may have constraints, so it goes through decode as a JSON string.
fn read_text<T: Typed>(
    blocks: &[&str],
    options: DecodeOptions<'_>,
) -> Result<Decoded<T>, Rejection> {
    if let Some(value) = cast(blocks.concat()) {
        return Ok(Decoded { value, repairs: Vec::new(), block: None, valid_blocks: 1 });
    }
    let json = serde_json::json!({"data": blocks.concat()}).to_string();
    let decoded = decode::decode(&[&json], DecodeOptions { repair: false, ..options })?;
    Ok(Decoded { block: None, ..decoded })
}

/// The text, if `T` is `String`.
fn cast<T: 'static>(text: String) -> Option<T> {
    (&mut Some(text) as &mut dyn Any).downcast_mut::<Option<T>>()?.take()
}

impl<S> Clone for Target<S> {
    fn clone(&self) -> Self {
        Self {
            base: Arc::clone(&self.base),
            overrides: self.overrides.clone(),
            ready: self.ready.clone(),
            check: self.check.clone(),
            ..*self
        }
    }
}
