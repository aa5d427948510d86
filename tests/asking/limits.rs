use std::time::Duration;

use dpt::model::{Finish, Response};
use dpt::testing::Scripted;
use dpt::{AttemptOutcome, ErrorKind, Limits, Part, Prices, ToolCall, Usage};
use serde_json::json;

use crate::{NOBODY, OSLO, Place, add, agent};

/// Calls `add` for ever, at 1,000 tokens a request.
fn runaway() -> Scripted {
    Scripted::new().always(|_| {
        let call = ToolCall {
            id: String::new(),
            name: "add".into(),
            arguments: r#"{"a":1,"b":2}"#.into(),
        };
        let mut response = Response::new(vec![Part::ToolCall(call)], Finish::Stop);
        response.usage = Usage::new(900, 100);
        Ok(response)
    })
}

#[tokio::test]
async fn a_runaway_loop_stops_at_each_cap() {
    let cases = [
        (Limits::new(), 100, "100 requests"),
        (Limits::new().requests(3), 3, "3 requests"),
        (Limits::new().tool_calls(4), 5, "4 tool calls"),
        (Limits::new().tokens(2500), 3, "2500 tokens"),
        (Limits::new().cost(0.005), 3, "0.005 in cost"),
    ];
    for (limits, requests, cap) in cases {
        let ask = agent(&runaway())
            .ask::<Place>("Where?")
            .tool::<add>()
            .prices(Prices::per_million(1.0, 10.0));
        let error = ask.limits(limits).await.unwrap_err();
        assert_eq!((error.kind(), error.usage().requests), (ErrorKind::Limit, requests), "{error}");
        assert!(error.to_string().contains(cap), "{error}");
        assert!((error.cost().unwrap() - 0.0019 * requests as f64).abs() < 1e-9);
    }
}

#[tokio::test]
async fn an_answer_that_was_paid_for_is_kept() {
    let model = Scripted::new().text(OSLO).usage(900, 100);
    assert!(agent(&model).ask::<Place>("Where?").limits(Limits::new().tokens(10)).await.is_ok());
}

#[tokio::test]
async fn a_cap_between_reasks_still_tells_the_problems() {
    let model = Scripted::new().text(NOBODY);
    let error =
        agent(&model).ask::<Place>("Where?").limits(Limits::new().requests(1)).await.unwrap_err();
    assert_eq!(
        (error.kind(), error.body(), error.problems().len()),
        (ErrorKind::Limit, Some(NOBODY), 1)
    );
}

#[tokio::test(start_paused = true)]
async fn the_time_out_covers_the_whole_ask_and_keeps_its_usage() {
    let minute = Duration::from_secs(60);
    let model = Scripted::new().text(NOBODY).usage(5, 1).delay(minute).text(OSLO).delay(minute);
    let error = agent(&model).ask::<Place>("Where?").timeout(minute * 3 / 2).await.unwrap_err();
    assert_eq!((error.kind(), error.usage().input_tokens), (ErrorKind::Timeout, 5));
    let outcomes: Vec<_> = error.attempts().iter().map(|attempt| attempt.outcome).collect();
    assert_eq!(outcomes, [AttemptOutcome::Invalid, AttemptOutcome::Failed(ErrorKind::Timeout)]);
    assert_eq!((error.body(), error.problems().len()), (Some(NOBODY), 1));
}

#[tokio::test]
async fn the_time_out_fires_on_a_model_that_never_waits() {
    let model = Scripted::new().always(|_| Ok(Response::text(NOBODY)));
    let ask =
        agent(&model).ask::<Place>("Where?").unlimited_retries().timeout(Duration::from_millis(20));
    assert_eq!(ask.await.unwrap_err().kind(), ErrorKind::Timeout);
}

#[tokio::test]
async fn any_time_out_can_be_set() {
    let model = Scripted::new().text(OSLO);
    assert!(agent(&model).ask::<Place>("Where?").timeout(Duration::MAX).await.is_ok());
}

#[test]
fn cached_tokens_have_their_own_price() {
    let mut usage = Usage::new(3_000_000, 1_000_000);
    (usage.cached_tokens, usage.cache_write_tokens) = (1_000_000, 500_000);
    assert_eq!(
        Prices::per_million(2.0, 8.0).cached(0.25).cache_write(3.0).cost(&usage),
        3.0 + 0.25 + 1.5 + 8.0
    );
}

#[tokio::test]
async fn calls_where_no_tool_is_offered_spend_the_retries() {
    let model = (0..5).fold(Scripted::new(), |model, _| model.tool_call("add", json!({})));
    let error = agent(&model).ask::<Place>("Where?").await.unwrap_err();
    assert_eq!((error.kind(), error.usage().requests), (ErrorKind::Invalid, 3));
    assert!(error.to_string().contains("`add`"), "{error}");
    assert!(crate::results(&crate::last_message(&model, 1))[0].is_error);
}
