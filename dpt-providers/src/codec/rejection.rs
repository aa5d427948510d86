//! Recognises a rejected request that is the model's mistake, and not the request's.

use serde::Deserialize;

use super::parse::{self, Lenient, Text};
use crate::codec::object::objects;
use crate::error::{Error, ErrorKind, Result};
use crate::message::Part;
use crate::model::{Finish, Response};

#[derive(Default, Deserialize)]
#[serde(remote = "Self")]
struct RejectionBody<'a> {
    #[serde(borrow)]
    error: FailedGeneration<'a>,
}

/// Groq's report that the model's output failed its checks.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
struct FailedGeneration<'a> {
    code: Lenient<Text<'a>>,
    message: Text<'a>,
    failed_generation: Lenient<Text<'a>>,
}

objects!(RejectionBody<'a>, FailedGeneration<'a>);

/// The response that `error` amounts to, or else the error.
pub fn interpret(error: Error) -> Result<Response> {
    if error.kind() != ErrorKind::Provider {
        return Err(error);
    }
    let body: RejectionBody<'_> =
        error.body().and_then(|it| parse::object(it).ok()).unwrap_or_default();
    if let Some(mut response) = failed_generation(body.error) {
        (response.usage, response.request_id) =
            (error.usage(), error.request_id().map(str::to_owned));
        response.usage.requests = 1;
        return Ok(response);
    }
    Err(error)
}

/// Groq checks calls and JSON itself, and reports the model's mistake as a bad request.
fn failed_generation(report: FailedGeneration<'_>) -> Option<Response> {
    let text = report.failed_generation.0.into_option().filter(|text| !text.trim().is_empty());
    let reason =
        report.message.into_option().unwrap_or_else(|| "the output was not valid".to_owned());
    // Groq puts these words of its own in the place of an answer that it cut off.
    if text.as_ref().is_some_and(|text| text.starts_with("max completion tokens reached")) {
        return Some(Response::new(Vec::new(), Finish::Length));
    }
    let finish = match &*report.code.0 {
        "tool_use_failed" => Finish::BadCall(reason),
        // dpt may be able to repair it, and asks again if not.
        "json_validate_failed" if text.is_some() => Finish::Stop,
        "json_validate_failed" => Finish::Spoilt(reason),
        _ => return None,
    };
    Some(Response::new(text.map(Part::Text).into_iter().collect(), finish))
}
