use std::collections::BTreeMap;

use dpt::model::Dialect;
use dpt::testing::Scripted;
use dpt::{AttemptOutcome, ErrorKind, Mode, response_schema};
use serde_json::{Value, json};

use crate::support::Logs;
use crate::{NOBODY, OSLO, Place, agent, last_message, model_with, oslo};

#[tokio::test]
async fn an_invalid_answer_goes_back_with_its_problems() {
    let model = Scripted::new().text(r#"{"people": 0}"#).text(OSLO);
    let reply = agent(&model).ask::<Place>("Where?").reply().await.unwrap();

    assert_eq!(reply.output, oslo());
    let outcomes: Vec<_> = reply.attempts().iter().map(|attempt| attempt.outcome).collect();
    assert_eq!(outcomes, [AttemptOutcome::Invalid, AttemptOutcome::Valid]);
    let feedback = last_message(&model, 1).text();
    assert!(feedback.contains("`city`") && feedback.contains("`people`"), "{feedback}");
    assert_eq!(model.requests()[1].messages[1].text(), r#"{"people": 0}"#);
}

#[tokio::test]
async fn when_they_run_out_the_error_holds_everything() {
    let model = Scripted::new()
        .text("no")
        .usage(5, 1)
        .text("{}")
        .usage(6, 2)
        .text(NOBODY)
        .usage(7, 3)
        .text(OSLO);
    let error = agent(&model).ask::<Place>("Where?").await.unwrap_err();

    assert_eq!((error.kind(), error.body()), (ErrorKind::Invalid, Some(NOBODY)));
    assert!(
        error.to_string().starts_with("no valid `Place` after 3 attempts: at `people`: "),
        "{error}"
    );
    assert_eq!(
        error.problems().iter().map(|problem| &problem.path).collect::<Vec<_>>(),
        ["people"]
    );
    assert_eq!(
        error.attempts().iter().map(dpt::Attempt::body).collect::<Vec<_>>(),
        ["no", "{}", NOBODY]
    );
    assert_eq!(
        (error.usage().input_tokens, error.usage().output_tokens, error.usage().requests),
        (18, 6, 3)
    );
}

#[tokio::test]
async fn zero_retries_asks_once() {
    let model = Scripted::new().text(NOBODY).text(OSLO);
    let error = agent(&model).ask::<Place>("Where?").retries(0).await.unwrap_err();
    assert!(error.to_string().contains("after 1 attempt:"), "{error}");
    assert_eq!(model.remaining(), 1);
}

#[tokio::test]
async fn unlimited_retries_outlast_the_default_cap_on_requests() {
    let model = (0..150).fold(Scripted::new(), |model, _| model.text(NOBODY)).text(OSLO);
    let reply = agent(&model).ask::<Place>("Where?").unlimited_retries().reply().await.unwrap();
    assert_eq!(reply.usage().requests, 151);
}

#[tokio::test]
async fn feedback_is_short_however_large_the_answer() {
    let answer = json!({"data": vec!["x".repeat(5000); 500]});
    let model = Scripted::new().json(&answer).text("[1]");
    agent(&model).ask::<Vec<u8>>("Which?").await.unwrap();
    let feedback = last_message(&model, 1).text();
    assert!(feedback.len() < 3000 && feedback.contains("and 488 more"), "{feedback}");
}

#[tokio::test]
async fn the_last_valid_block_wins_with_a_warning() {
    let logs = Logs::capture();
    let model = Scripted::new().blocks([r#"{"city": "Bergen", "people": 5}"#, OSLO, "done"]);
    let reply = agent(&model).ask::<Place>("Where?").reply().await.unwrap();
    assert_eq!((&reply.output, reply.body()), (&oslo(), OSLO));
    assert!(
        logs.warnings().iter().any(|warning| warning.contains("2 text blocks")),
        "{}",
        logs.text()
    );
}

#[tokio::test]
async fn a_retracted_draft_is_never_returned() {
    for last in [NOBODY, r#"{"city": "Os"#] {
        let model = Scripted::new().blocks([r#"{"city": "Bergen", "people": 5}"#, last]).text(OSLO);
        assert_eq!(agent(&model).ask::<Place>("Where?").await.unwrap(), oslo(), "{last}");
    }
}

#[response_schema]
#[derive(Debug)]
struct Invoice {
    lines: Vec<Line>,
}

#[response_schema]
#[derive(Debug)]
struct Line {
    description: String,
    quantity: u32,
}

fn invoice(last_quantity: Value) -> Value {
    let mut lines = vec![json!({"description": "Oak shelf, waxed", "quantity": 2}); 100];
    lines[99]["quantity"] = last_quantity;
    json!({"lines": lines})
}

/// Answers a request for one value, in whichever way its schema was sent.
fn correct(request: &dpt::model::Request) -> dpt::Result<dpt::model::Response> {
    let feedback = request.messages.last().unwrap().text();
    let sent = request.format.iter().chain(&request.tools).next().map(|wire| wire.schema.get());
    let schema = sent.map(|schema| serde_json::from_str::<Value>(schema).unwrap());
    let field = match &schema {
        Some(schema) => schema["required"][0].as_str().unwrap(),
        None => feedback.lines().nth_back(1).unwrap().split('"').nth(1).unwrap(),
    };
    Ok(dpt::model::Response::text(json!({field: 7}).to_string()))
}

#[tokio::test]
async fn a_large_answer_is_corrected_value_by_value() {
    for mode in [Mode::Native, Mode::Tool, Mode::Prompted] {
        let model = Scripted::new().json(invoice(json!("seven"))).once(correct);
        let reply = agent(&model).ask::<Invoice>("Read it.").mode(mode).reply().await.unwrap();

        assert_eq!(reply.output.lines.iter().map(|line| line.quantity).sum::<u32>(), 99 * 2 + 7);
        assert_eq!(reply.output.lines[99].description, "Oak shelf, waxed");
        let [first, second] = reply.attempts() else { panic!("{:?}", reply.attempts()) };
        assert!(second.partial && second.body() == reply.body(), "{mode:?}");
        assert!(second.body().len() * 20 < first.body().len(), "{mode:?}");
    }
}

#[tokio::test]
async fn a_whole_answer_is_taken_in_place_of_the_values() {
    let model = Scripted::new().json(invoice(json!("seven"))).json(invoice(json!(7)));
    assert_eq!(agent(&model).ask::<Invoice>("Read it.").await.unwrap().lines[99].quantity, 7);
}

#[tokio::test]
async fn a_failed_partial_retry_falls_back_to_the_whole_answer() {
    let model =
        Scripted::new().json(invoice(json!("seven"))).text("Sorry.").json(invoice(json!(7)));
    let reply = agent(&model).ask::<Invoice>("Read it.").reply().await.unwrap();
    assert_eq!(
        reply.attempts().iter().map(|attempt| attempt.partial).collect::<Vec<_>>(),
        [false, true, false]
    );
    assert!(last_message(&model, 2).text().contains("lines[99].quantity"));
}

#[tokio::test]
async fn a_failed_partial_retry_is_never_taken_for_the_whole_answer() {
    #[response_schema]
    struct Basket {
        #[serde(default)]
        lines: Vec<Line>,
    }
    for reply in ["{}", r#"{"Corrections": {}}"#] {
        let model =
            Scripted::new().json(invoice(json!("seven"))).text(reply).json(invoice(json!(7)));
        let basket = agent(&model).ask::<Basket>("Read it.").await.unwrap();
        assert_eq!(basket.lines.len(), 100, "{reply}");
    }

    let stock = |last: Value| {
        let mut stock: serde_json::Map<_, _> =
            (0..200).map(|index| (format!("sku{index}"), json!(1))).collect();
        stock.extend([("oak".to_owned(), last.clone()), ("ash".to_owned(), last)]);
        json!({"data": stock})
    };
    for reply in ["{}", r#"{"oak": 7}"#, r#"{"data": {"oak": 7}}"#] {
        let model = Scripted::new().json(stock(json!("seven"))).text(reply).json(stock(json!(7)));
        let stock = agent(&model).ask::<BTreeMap<String, u8>>("Count it.").await.unwrap();
        assert_eq!((stock.len(), stock["ash"]), (202, 7), "{reply}");
    }
}

#[tokio::test]
async fn values_are_not_asked_for_where_they_could_not_be_merged() {
    #[response_schema]
    struct Noted {
        lines: Vec<Line>,
        note: Value,
    }
    let noted = |quantity| json!({"lines": invoice(quantity)["lines"], "note": "1"});
    let model = model_with(|profile| {
        (profile.dialect, profile.reasoning_tied_to_prefix) = (Dialect::Anthropic, true)
    });
    let model = model.tool_call("Noted", noted(json!("seven"))).tool_call("Noted", noted(json!(7)));
    let reply = agent(&model).ask::<Noted>("Read it.").mode(Mode::Tool).reply().await.unwrap();
    assert!(!reply.attempts()[1].partial);
    assert_eq!((reply.output.lines[99].quantity, &reply.output.note), (7, &json!(1)));
}
