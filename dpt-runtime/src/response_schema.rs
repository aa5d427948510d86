//! What can be asked for: a type, or a function of one.

use dpt_core::contract::Contract;
use dpt_core::schema::{Options, Shapes};
use dpt_core::typed::Typed;
use serde_json::Value;

use crate::function::{CallResult, Context, Needs};

/// What can be asked for: any [`Typed`] type, or a `#[response_schema]` function.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no schema, so it cannot be asked for",
    label = "no schema",
    note = "put `#[response_schema]` on the type or function, and on every type of yours inside it"
)]
pub trait ResponseSchema: 'static {
    /// What the ask gives. For a type, the type itself.
    type Output: Send + 'static;

    /// What the model writes.
    #[doc(hidden)]
    type Input: Typed + Send;

    #[doc(hidden)]
    const OPTIONS: Options;

    /// It is an async function, which [`parse`](crate::parse) cannot run.
    #[doc(hidden)]
    const WAITS: bool = false;

    #[doc(hidden)]
    fn needs(_needs: &mut Needs) {}

    #[doc(hidden)]
    fn finish(input: Self::Input, context: impl FnOnce() -> Context) -> CallResult<Self::Output>;
}

#[diagnostic::do_not_recommend]
impl<T: Typed + Send> ResponseSchema for T {
    type Output = T;
    type Input = T;

    const OPTIONS: Options = <T as Typed>::OPTIONS;

    fn finish(input: T, _: impl FnOnce() -> Context) -> CallResult<T> {
        CallResult::Ready(Ok(input))
    }
}

/// The JSON Schema of what a model writes for `S`, with the `{"data": …}` around a root that is no
/// struct.
///
/// It is standard JSON Schema (draft 2020-12), with every constraint as its keyword. A
/// [`Value`] sorts its keys; an ask's `preview()` shows the order, and the dialect, that a provider
/// is sent.
///
/// ```
/// let schema = dpt::schema::<Vec<u8>>();
/// assert_eq!(schema["properties"]["data"]["items"]["maximum"], 255);
/// ```
pub fn schema<S: ResponseSchema>() -> Value {
    let options = Options { embed: S::OPTIONS.embed && !S::OPTIONS.plain_text, ..S::OPTIONS };
    let (shapes, root) = Shapes::of(S::Input::shape);
    Contract::new(shapes, root, &options).document().to_value()
}
