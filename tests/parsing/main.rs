//! The reply parser, through `dpt::parse` and scripted asks.

mod blocks;
mod cited;
mod cited_support;
mod corpus;
mod damage;
mod flattened;
mod hostile;
mod partial_retry;
mod properties;
mod reasoning;
mod repairs;
mod shapes;
#[path = "../support/mod.rs"]
mod support;
mod types;
mod unpackaged;
mod wide;

use dpt::model::Dialect;
use dpt::testing::Scripted;
use dpt::{Agent, Profile, Reply, ResponseSchema};

fn agent(model: &Scripted) -> Agent {
    Agent::new(model.clone()).unwrap()
}

/// A model that is sent schemas in this dialect.
fn native(dialect: Dialect) -> Scripted {
    let mut profile = Profile::default();
    (profile.dialect, profile.native_schema) = (dialect, true);
    Scripted::new().with_profile(profile)
}

/// Asks a model that has one turn.
async fn ask_once<S: ResponseSchema>(model: Scripted) -> dpt::Result<Reply<S::Output>> {
    agent(&model).ask::<S>("Go.").retries(0).reply().await
}

fn problems<S: ResponseSchema>(reply: &str) -> Vec<String> {
    let Err(error) = dpt::parse::<S>(reply) else { panic!("accepted {reply}") };
    error.problems().iter().map(ToString::to_string).collect()
}
