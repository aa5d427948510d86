use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use dpt::model::{Dialect, Finish};
use dpt::testing::Scripted;
use dpt::{
    Agent, Error, ErrorKind, Limits, Message, Mode, Prices, ToolChoice, response_schema, tool,
};
use serde_json::{Value, json};

use crate::{NOBODY, OSLO, Place, agent, model_with, oslo};

/// Refunds the order.
#[tool]
pub fn refund(#[inject] runs: &Arc<AtomicU32>) -> u32 {
    runs.fetch_add(1, SeqCst) + 1
}

fn saying(answers: &[Value]) -> Agent {
    agent(&answers.iter().fold(Scripted::new(), Scripted::json))
}

#[tokio::test]
async fn the_answer_nearest_to_the_others_wins_whole() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Three {
        a: u8,
        b: u8,
        c: u8,
    }
    // Field by field, the majority would be 1, 1, 1, which no vote gave.
    let answers = [[2, 1, 1], [1, 1, 2], [1, 3, 1], [1, 1, 3], [4, 4, 3]];
    let agent = saying(&answers.map(|[a, b, c]| json!({"a": a, "b": b, "c": c})));
    let reply = agent.ask::<Three>("?").vote(5).reply().await.unwrap();
    assert_eq!(reply.output, Three { a: 1, b: 1, c: 3 });
    let shares = ["a", "b", "c", "", "d"].map(|path| reply.agreement(path));
    assert_eq!(shares, [Some(0.6), Some(0.6), Some(0.4), Some(0.2), None]);
    assert_eq!(reply.messages(), [Message::user("?"), Message::assistant(reply.body())]);
    assert_eq!(reply.json(), json!({"a": 1, "b": 1, "c": 3}));
}

#[tokio::test]
async fn values_are_compared_once_repaired_and_a_longer_list_has_no_advantage() {
    #[response_schema]
    struct Line {
        quantity: f64,
        note: Option<String>,
    }
    let agent = saying(&[
        json!({"data": [{"quantity": 2, "note": null}, {"quantity": 9}]}),
        json!({"data": [{"quantity": 2.0}]}),
        json!([{"Quantity": "2", "note": null}]),
        json!({"data": [{"quantity": 2}]}),
    ]);
    let reply = agent.ask::<Vec<Line>>("?").vote(4).reply().await.unwrap();
    assert!(matches!(reply.output[..], [Line { quantity: 2.0, note: None }]));
    let shares = ["[0].quantity", "[0].note", "[0]", "", "[1]"].map(|it| reply.agreement(it));
    assert_eq!(shares, [Some(1.0), Some(1.0), Some(1.0), Some(0.75), None]);
}

#[tokio::test]
async fn maps_agree_by_their_keys_wherever_those_stand() {
    let maps = [json!({"x": 9}), json!({"a": 0, "b": 1, "c": 2}), json!({"b": 1, "c": 2})];
    let agent = saying(&maps.map(|map| json!({"data": map})));
    let reply = agent.ask::<BTreeMap<String, u8>>("?").vote(3).reply().await.unwrap();
    assert_eq!(reply.json(), json!({"a": 0, "b": 1, "c": 2}));
}

#[tokio::test]
async fn texts_are_voted_on_too_and_an_ask_without_a_vote_has_no_agreement() {
    let agent = agent(&Scripted::new().text("No").text("Yes").text("Yes").text("Yes"));
    let reply = agent.run("?").vote(3).reply().await.unwrap();
    assert_eq!((reply.output.as_str(), reply.agreement("")), ("Yes", Some(2.0 / 3.0)));
    assert_eq!(agent.run("?").reply().await.unwrap().agreement(""), None);
}

#[tokio::test]
async fn a_vote_that_fails_disagrees_and_no_vote_sees_another() {
    let model = (Scripted::new().text(NOBODY).text(NOBODY))
        .text(NOBODY)
        .text(OSLO)
        .error(Error::new(ErrorKind::Provider, "broken"))
        .text("{")
        .finish(Finish::Length)
        .text(OSLO);
    let reply = agent(&model).ask::<Place>("?").retries(1).vote(5).reply().await.unwrap();
    assert_eq!((&reply.output, reply.agreement("city")), (&oslo(), Some(0.4)));
    let lengths: Vec<_> = model.requests().iter().map(|it| it.messages.len()).collect();
    assert_eq!((lengths, reply.attempts().len()), (vec![1, 3, 1, 3, 1, 1, 1], 7));
}

#[tokio::test]
async fn the_ask_fails_when_all_votes_do_or_one_fails_for_all() {
    let model = Scripted::new().text(NOBODY).text(NOBODY);
    let error = agent(&model).ask::<Place>("?").retries(0).vote(2).await.unwrap_err();
    assert_eq!((error.kind(), error.usage().requests), (ErrorKind::Invalid, 2));

    let model = Scripted::new().text(OSLO).error(Error::new(ErrorKind::Auth, "no")).text(OSLO);
    let error = agent(&model).ask::<Place>("?").vote(3).await.unwrap_err();
    assert_eq!((error.kind(), model.remaining()), (ErrorKind::Auth, 1));

    let broken = Error::new(ErrorKind::Provider, "broken");
    let model = Scripted::new().tool_call("refund", json!({})).error(broken).text(OSLO);
    let ask = agent(&model).ask::<Place>("?").tool::<refund>().provide(Arc::new(AtomicU32::new(0)));
    assert_eq!(ask.vote(2).await.unwrap_err().kind(), ErrorKind::Provider);
}

#[tokio::test]
async fn every_vote_counts_in_usage_cost_and_limits() {
    let model = (0..110).fold(Scripted::new(), |model, _| model.text(OSLO).usage(10, 5));
    let ask = agent(&model).ask::<Place>("?").prices(Prices::per_million(1e6, 0.0));
    let reply = ask.clone().vote(3).reply().await.unwrap();
    assert_eq!((reply.usage().total_tokens(), reply.cost()), (45, Some(30.0)));
    for limits in [Limits::new().requests(2), Limits::new().tokens(30), Limits::new().cost(20.0)] {
        let error = ask.clone().vote(3).limits(limits).await.unwrap_err();
        assert_eq!((error.kind(), error.usage().requests), (ErrorKind::Limit, 2));
    }
    // The default cap on requests is only against a runaway loop of tools.
    assert_eq!(ask.vote(101).reply().await.unwrap().usage().requests, 101);
}

#[tokio::test]
async fn tools_run_once_and_every_vote_has_their_results() {
    let runs = Arc::new(AtomicU32::new(0));
    let model = (Scripted::new().text(NOBODY).tool_call("refund", json!({})).text(OSLO))
        .tool_call("refund", json!({}))
        .text(OSLO)
        .text(OSLO);
    let ask = agent(&model).ask::<Place>("?").tool::<refund>().provide(Arc::clone(&runs));
    let reply = ask.vote(3).reply().await.unwrap();
    assert_eq!((runs.load(SeqCst), reply.agreement("")), (1, Some(1.0)));
    let requests = model.requests();
    let expected = [&requests[2].messages[..1], &requests[2].messages[3..]].concat();
    for later in [&requests[3], &requests[5]] {
        assert_eq!((&later.messages, &later.tool_choice), (&expected, &ToolChoice::None));
    }
}

#[tokio::test]
async fn only_the_request_for_the_answer_is_repeated_in_every_mode() {
    let call = |model: Scripted| model.tool_call("refund", json!({}));
    let answer = |model: Scripted| model.tool_call("Place", json!({"city": "Oslo", "people": 1}));
    let tools_first = model_with(|profile| profile.tools_with_schema = false);
    for (mode, model, choice) in [
        (Mode::Tool, answer(answer(call(Scripted::new()))), "Place".into()),
        (Mode::Prompted, call(Scripted::new()).text(OSLO).text(OSLO), ToolChoice::None),
        (Mode::Native, call(tools_first).text("Done.").text(OSLO).text(OSLO), ToolChoice::Auto),
    ] {
        let runs = Arc::new(AtomicU32::new(0));
        let ask = agent(&model).ask::<Place>("?").tool::<refund>().provide(Arc::clone(&runs));
        let reply = ask.mode(mode).tool_choice("refund").vote(2).reply().await.unwrap();
        assert_eq!((runs.load(SeqCst), reply.agreement("")), (1, Some(1.0)), "{mode:?}");
        let [.., first, second] = &model.requests()[..] else { unreachable!() };
        assert_eq!((&second.messages, &second.tool_choice), (&first.messages, &choice));
    }
}

#[tokio::test]
async fn a_model_that_may_be_greedy_is_sent_a_temperature() {
    for (dialect, set, sent) in [
        (Dialect::Grammar, None, Some(0.7)),
        (Dialect::Grammar, Some(0.2), Some(0.2)),
        (Dialect::OpenAi, None, None),
    ] {
        let model = model_with(|profile| profile.dialect = dialect).text(OSLO).text(OSLO);
        let ask = agent(&model).ask::<Place>("?").vote(2);
        set.into_iter().fold(ask, |ask, it: f64| ask.temperature(it)).await.unwrap();
        assert!(model.requests().iter().all(|request| request.temperature == sent));
    }
}

#[tokio::test]
async fn a_vote_that_cannot_work_is_refused_before_any_request() {
    let model = Scripted::new();
    let ask = agent(&model).ask::<Place>("?").vote(3);
    let errors = [
        (ask.clone().temperature(0).await.unwrap_err(), "a `temperature` of 0"),
        (ask.clone().extra_body("options", json!({"seed": 7})).await.unwrap_err(), "`seed`"),
        (ask.clone().vote(0).await.unwrap_err(), "`vote` is 0"),
        (ask.stream().finish().await.unwrap_err(), "cannot be streamed"),
    ];
    for (error, cause) in errors {
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn votes_compare_sets_in_any_order_and_hidden_fields_and_wide_integers() {
    #[dpt::response_schema]
    #[allow(dead_code)]
    struct Verdict {
        tags: std::collections::HashSet<String>,
        #[serde(skip_serializing)]
        margin: u8,
        serial: u128,
    }
    let vote = |tags, margin, serial: u128| {
        format!(r#"{{"tags": {tags}, "margin": {margin}, "serial": {serial}}}"#)
    };
    let model = dpt::testing::Scripted::new().text(vote(r#"["c"]"#, 1, u128::MAX - 1));
    let model = model.text(vote(r#"["b", "a"]"#, 2, u128::MAX));
    let model = model.text(vote(r#"["a", "b"]"#, 3, u128::MAX));
    let reply =
        dpt::Agent::new(model).unwrap().ask::<Verdict>("Go.").vote(3).reply().await.unwrap();
    let shares = ["tags", "margin", "serial"].map(|path| reply.agreement(path).unwrap() * 3.0);
    assert_eq!(shares, [2.0, 1.0, 2.0]);
    let serial = u128::MAX.to_string();
    assert_eq!(reply.json(), serde_json::json!({"tags": ["b", "a"], "serial": serial}));
}

#[tokio::test]
async fn votes_agree_on_a_cited_value_whatever_they_quote() {
    let votes = [
        ("No dogs", false),
        ("No dogs", false),
        ("Cats are", true),
        ("are welcome", true),
        ("welcome", true),
    ];
    let model = votes.into_iter().fold(Scripted::new(), |model, (quote, value)| {
        model.json(serde_json::json!({"data": [{"quote": quote, "value": value}]}))
    });
    let ask = Agent::new(model).unwrap().ask::<Vec<dpt::Cited<bool>>>("Cats are welcome. No dogs.");
    let reply = ask.vote(5).reply().await.unwrap();
    assert!(reply.output[0].value);
    assert_eq!([reply.agreement("[0]"), reply.agreement("[0].value")], [Some(0.6); 2]);
}
