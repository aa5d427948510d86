use dpt::model::Finish;
use dpt::testing::Scripted;
use dpt::{Agent, Error, ErrorKind, Limits, Message, Mode, Prices};

use crate::{OSLO, Place, model_with};

fn down() -> Scripted {
    Scripted::new()
        .with_id("test/down")
        .always(|_| Err(Error::new(ErrorKind::Provider, "overloaded").retryable(None)))
}

#[tokio::test(start_paused = true)]
async fn the_next_model_takes_over_in_its_own_mode_and_at_its_own_prices() {
    let (first, second) =
        (down(), model_with(|profile| (profile.native_schema, profile.tools) = (false, false)));
    let spare = Agent::builder(second.clone().text(OSLO).usage(1_000_000, 0))
        .prices(Prices::per_million(3.0, 0.0));
    let builder = Agent::builder(first.clone())
        .prices(Prices::per_million(1.0, 0.0))
        .extra_header("x-token", "secret");
    let agent = builder.fallback(spare.build().unwrap()).build().unwrap();

    let reply = agent.ask::<Place>("Where?").reply().await.unwrap();
    let route: Vec<_> = reply
        .attempts()
        .iter()
        .map(|attempt| (attempt.model.as_str(), attempt.mode.unwrap()))
        .collect();
    let failed = ("test/down", Mode::Native);
    assert_eq!(route, [failed, failed, failed, ("testing/scripted", Mode::Prompted)]);
    assert_eq!((reply.cost(), reply.usage().requests), (Some(3.0), 1));
    assert!(second.requests()[0].extra_headers.is_empty());
}

#[tokio::test]
async fn a_mistake_of_the_program_is_not_hidden_by_a_fallback() {
    let (first, second) =
        (Scripted::new().error(Error::new(ErrorKind::Auth, "bad key")), Scripted::new().text(OSLO));
    let agent = Agent::builder(first).fallback(second.clone()).build().unwrap();
    assert_eq!(agent.ask::<Place>("Where?").await.unwrap_err().kind(), ErrorKind::Auth);
    assert!(second.requests().is_empty());
}

#[tokio::test(start_paused = true)]
async fn when_all_are_down_the_error_lists_every_attempt() {
    let agent = Agent::builder(down()).fallback(down()).transport_retries(1).build().unwrap();
    let error = agent.ask::<Place>("Where?").await.unwrap_err();
    assert_eq!(
        (error.to_string().as_str(), error.attempts().len()),
        ("overloaded (tried 2 times)", 4)
    );
}

#[tokio::test]
async fn a_paused_turn_is_not_handed_to_the_next_model() {
    let overloaded = Error::new(ErrorKind::Provider, "overloaded").retryable(None);
    let first = Scripted::new().text("Let me search. ").finish(Finish::Paused).error(overloaded);
    let second = Scripted::new().text("Oslo.");
    let agent = Agent::builder(first).fallback(second.clone()).transport_retries(0);
    assert_eq!(agent.build().unwrap().run("Where?").await.unwrap(), "Oslo.");
    assert_eq!(second.requests()[0].messages, [Message::user("Where?")]);
}

#[tokio::test]
async fn a_cap_on_cost_needs_the_prices_of_every_model() {
    let priced = Agent::builder(down()).prices(Prices::per_million(1.0, 1.0)).build().unwrap();
    let agent = Agent::builder(priced).fallback(Scripted::new()).limits(Limits::new().cost(1.0));
    let error = agent.build().unwrap().run("Where?").await.unwrap_err();
    assert_eq!((error.kind(), error.attempts().len()), (ErrorKind::Config, 0));
    assert!(error.to_string().contains("without prices for `testing/scripted`"), "{error}");
}
