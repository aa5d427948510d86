//! `dpt::testing`, used as a user's own tests would use it.

#[path = "../support/mod.rs"]
mod support;

mod replaying;
mod scripting;

use dpt::{Agent, Result, response_schema, tool};

#[response_schema]
#[derive(Debug, PartialEq)]
struct Sum {
    working: String,
    #[field(min = 0)]
    total: i64,
}

const THIRTEEN: &str = r#"{"working":"4 + 9","total":13}"#;

/// Adds two integers.
#[tool]
fn add(a: i64, b: i64) -> i64 {
    a + b
}

/// Each state of `working` that a stream shows, and the checked total.
async fn watch(agent: &Agent, prompt: &str) -> (Vec<String>, Result<i64>) {
    let (mut stream, mut seen) = (agent.ask::<Sum>(prompt).stream(), Vec::new());
    let total = async {
        while let Some(partial) = stream.next_partial().await? {
            seen.extend(partial.working.clone());
        }
        Ok(stream.finish().await?.output.total)
    }
    .await;
    seen.dedup();
    (seen, total)
}
