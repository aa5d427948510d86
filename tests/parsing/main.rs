//! The reply parser, through `dpt::parse` and scripted asks.

mod blocks;
mod cited;
mod corpus;
mod damage;
mod hostile;
mod patches;
mod properties;
mod reasoning;
mod repairs;
mod shapes;
#[path = "../support/mod.rs"]
mod support;
mod types;

use dpt::testing::Scripted;
use dpt::{Agent, Reply, ResponseSchema};

fn agent(model: &Scripted) -> Agent {
    Agent::new(model.clone()).unwrap()
}

/// Asks a model that has one turn.
async fn ask_once<S: ResponseSchema>(model: Scripted) -> dpt::Result<Reply<S::Output>> {
    agent(&model).ask::<S>("Go.").retries(0).reply().await
}

fn problems<S: ResponseSchema>(reply: &str) -> Vec<String> {
    let Err(error) = dpt::parse::<S>(reply) else { panic!("accepted {reply}") };
    error.problems().iter().map(ToString::to_string).collect()
}
