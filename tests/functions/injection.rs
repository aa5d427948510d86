use std::sync::Arc;

use dpt::testing::Scripted;
use dpt::{Agent, AgentBuilder, Context, ErrorKind, response_schema, tool};
use serde_json::json;

use crate::{calling, sent, shown};

struct Store(&'static str);

#[tool]
fn whereabouts(
    item: String,
    #[inject] store: &Store,
    #[variable] floor: u8,
    #[variable("user-name")] user: &str,
    #[variable] aisle: Option<u8>,
) -> String {
    format!("{item} {} {floor} {} {aisle:?}", store.0, user.len())
}

fn stocked() -> (AgentBuilder, Scripted) {
    let (agent, model) = calling::<whereabouts>(json!({"item": "pen", "floor": 9}));
    (agent.provide(Store("north")).variable("floor", 1).variable("user-name", "hunter2"), model)
}

#[tokio::test]
async fn injected_values_reach_the_function_and_not_the_model() {
    let (agent, model) = stocked();
    agent.build().unwrap().run("Go.").await.unwrap();
    assert_eq!(shown(&model).content, "pen north 1 7 None");
    assert!(!sent(&model).contains("hunter2"));

    let schema = model.requests()[0].tools[0].schema.get().to_owned();
    assert!(
        ["store", "floor", "user", "aisle"].iter().all(|name| !schema.contains(name)),
        "{schema}"
    );
}

#[tokio::test]
async fn an_ask_overrides_the_agent() {
    let (agent, model) = stocked();
    agent.build().unwrap().run("Go.").provide(Store("south")).variable("aisle", 4).await.unwrap();
    assert_eq!(shown(&model).content, "pen south 1 7 Some(4)");
}

#[tokio::test]
async fn what_is_missing_is_named_before_the_first_request() {
    type SetUp = fn(AgentBuilder) -> AgentBuilder;
    let cases: [(SetUp, &str); 4] = [
        (
            |agent| agent,
            "no `functions::injection::Store` was provided; add `.provide(…)` to the agent or the ask",
        ),
        (
            |agent| agent.provide(Arc::new(Store(""))),
            "no `functions::injection::Store` was provided; an `Arc` of one was, so take `&Arc<…>`",
        ),
        (
            |agent| agent.provide(Store("")),
            "the variable `floor` is not set; add `.variable(\"floor\", …)` to the agent or the ask",
        ),
        (
            |agent| agent.provide(Store("")).variable("floor", "hunter2"),
            "the variable `floor` is no `u8`; give `.variable(\"floor\", …)` a value of that type",
        ),
    ];
    for (set_up, why) in cases {
        let (agent, model) = calling::<whereabouts>(json!({}));
        let error = set_up(agent).build().unwrap().run("Go.").await.unwrap_err();
        assert_eq!(error.to_string(), format!("cannot call `whereabouts`: {why}"));
        assert_eq!((error.kind(), model.requests().len()), (ErrorKind::Config, 0));
    }
}

#[tokio::test]
async fn the_context_has_the_conversation_the_attempt_and_the_usage() {
    #[response_schema]
    fn second(_reply: &str, #[context] context: &Context) -> Result<(String, u64), &'static str> {
        match context.attempt() {
            1 => Err("try again"),
            _ => Ok((context.messages()[0].text(), context.usage().output_tokens)),
        }
    }
    let agent = Agent::new(Scripted::new().text("a").usage(1, 2).text("b").usage(1, 3)).unwrap();
    assert_eq!(agent.ask::<second>("Go.").await.unwrap(), ("Go.".to_owned(), 5));
}
