//! Decoding with no model.

use dpt_core::decode::DecodeOptions;
use dpt_core::dialect::Lowering;
use dpt_providers::{Error, ErrorKind, Result};
use futures_util::FutureExt;

use crate::function::Context;
use crate::response_schema::ResponseSchema;
use crate::run::{Target, Verdict, feedback, valid_remainder};

/// Reads a model's text as an `S`, with the repairs, clamps and checks of an ask.
///
/// ```
/// let sizes = dpt::parse::<Vec<u8>>("Sure! ```json\n{\"data\": [1, \"2\",]}\n```")?;
/// assert_eq!(sizes, [1, 2]);
/// # Ok::<(), dpt::Error>(())
/// ```
///
/// # Errors
/// `Invalid`, `Truncated` or `Empty`, as an ask would give. `Config` for a function that has to wait,
/// which needs [`parse_async`], or that has injected values.
pub fn parse<S: ResponseSchema>(text: &str) -> Result<S::Output> {
    let must_wait = || Error::config("this schema is an async function; use `dpt::parse_async`");
    // Not even started, since it may need a runtime that is not there.
    if S::WAITS {
        return Err(must_wait());
    }
    parse_async::<S>(text).now_or_never().unwrap_or_else(|| Err(must_wait()))
}

/// [`parse`] for a `#[response_schema]` function, sync or async.
///
/// # Errors
/// As [`parse`], and `Tool` if the function aborts or panics.
pub async fn parse_async<S: ResponseSchema>(text: &str) -> Result<S::Output> {
    let target = Target::<S>::of();
    let contract = target.contract()?;
    let context = Context { attempt: 1, ..Context::default() };
    target.check_needs(&contract, &context.injected)?;

    let name = &contract.name;
    if !S::OPTIONS.plain_text && text.trim().is_empty() {
        return Err(Error::new(ErrorKind::Empty, format!("no `{name}` in the text: it is empty"))
            .with_body(text));
    }
    let decoding = DecodeOptions {
        contract: &contract,
        lowering: Lowering::default(),
        repair: S::OPTIONS.repair,
        sources: &dpt_core::decode::NoConversation,
        reasoning: None,
    };
    match target.decode(&[text], decoding, || context.clone()).await? {
        Verdict::Valid(decoded) => Ok(decoded.value),
        Verdict::Invalid(rejection) => {
            let (target, context) = (&target, &context);
            let decode = |json: String| async move {
                target.decode(&[&json], decoding, || context.clone()).await
            };
            if let Some((decoded, _)) = valid_remainder(&rejection, decode).await? {
                return Ok(decoded.value);
            }
            let message = format!(
                "no valid `{name}` in the text: {}",
                feedback::summary(&rejection.problems)
            );
            Err(Error::rejected(message, rejection).with_body(text))
        }
    }
}
