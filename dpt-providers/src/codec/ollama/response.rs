//! The body of a response from `/api/chat`, which is also the shape of each line of a stream.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::codec::counts::Count;
use crate::codec::object::objects;
use crate::codec::openai::Arguments;
use crate::codec::parse::Text;

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct ChatResponse<'a> {
    pub model: Text<'a>,
    pub message: Option<ResponseMessage<'a>>,
    pub done: bool,
    pub done_reason: Text<'a>,
    pub prompt_eval_count: Count,
    /// The output tokens, including reasoning.
    pub eval_count: Count,
    pub error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct ResponseMessage<'a> {
    pub content: Text<'a>,
    pub thinking: Text<'a>,
    /// Each call is whole, in a stream too.
    pub tool_calls: Option<Vec<ResponseCall<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct ResponseCall<'a> {
    pub id: Text<'a>,
    pub function: ResponseFunction<'a>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default, bound(deserialize = "'de: 'a"))]
pub(super) struct ResponseFunction<'a> {
    pub name: Text<'a>,
    pub arguments: Arguments<'a>,
}

objects!(ChatResponse<'a>, ResponseMessage<'a>, ResponseCall<'a>, ResponseFunction<'a>);
