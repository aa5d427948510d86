//! Schemas that are known only at run time.
#![cfg(feature = "dynamic")]

#[path = "../support/mod.rs"]
mod support;

mod asking;
mod foreign;
mod importing;

use dpt::Agent;
use dpt::testing::Scripted;
use serde_json::Value;

/// What comes of `answer` under `schema`, with no second attempt.
async fn judge(schema: &Value, answer: &str) -> dpt::Result<Value> {
    Agent::new(Scripted::new().text(answer))?.ask_dynamic(schema, "Go.").retries(0).await
}
