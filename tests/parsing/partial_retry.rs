//! A large answer with a few faults is mended by asking for those values alone.

use std::collections::BTreeMap;

use dpt::model::Dialect;
use dpt::testing::Scripted;
use dpt::{Reply, response_schema};
use serde_json::{Value, json};

use crate::types::Date;
use crate::{agent, native};

#[response_schema(validate = adds_up)]
#[derive(Debug, serde::Serialize)]
struct Bill {
    due: Option<Date>,
    lines: Vec<Line>,
    total: u32,
}

#[response_schema]
#[derive(Debug, serde::Serialize)]
struct Line {
    description: String,
    /// In pieces, not in boxes.
    #[field(min = 1)]
    quantity: u32,
}

fn adds_up(bill: &Bill) -> Result<(), &'static str> {
    let sum: u32 = bill.lines.iter().map(|line| line.quantity).sum();
    if sum == bill.total { Ok(()) } else { Err("the quantities do not add up to the total") }
}

fn bill(lines: u32) -> Value {
    let line = |index| json!({"description": format!("Part number {index}"), "quantity": 2});
    json!({"due": null, "lines": (0..lines).map(line).collect::<Value>(), "total": 2 * lines})
}

fn spoilt(lines: u32, spoil: impl FnOnce(&mut Value)) -> String {
    let mut bill = bill(lines);
    spoil(&mut bill);
    bill.to_string()
}

fn one_bad_line() -> String {
    spoilt(100, |bill| bill["lines"][57]["quantity"] = "two".into())
}

async fn ask(model: &Scripted) -> Reply<Bill> {
    let reply = agent(model).ask::<Bill>("Go.").reply().await.unwrap();
    assert_eq!(model.remaining(), 0);
    reply
}

fn partial(reply: &Reply<Bill>) -> Vec<bool> {
    reply.attempts().iter().map(|attempt| attempt.partial).collect()
}

#[tokio::test]
async fn one_bad_field_costs_under_five_percent() {
    let (first, second) = (one_bad_line(), r#"{"lines_57_quantity": 2}"#);
    let model = Scripted::new().text(&first).text(second);
    let reply = ask(&model).await;
    assert_eq!(json!(reply.output), bill(100));
    assert_eq!((reply.body(), partial(&reply)), (second, vec![false, true]));
    assert!(second.len() * 20 < first.len());

    let request = format!("{:?}", model.requests()[1]);
    assert!(request.contains("The right value for `lines[57].quantity`, in {"), "{request}");
    assert!(request.contains("In pieces, not in boxes."), "{request}");
}

#[tokio::test]
async fn missing_broken_and_refused_values_are_all_corrected() {
    let first = spoilt(100, |bill| {
        bill["due"] = "2031-02-30".into();
        bill["lines"][3] = json!({});
        bill["lines"][4] = json!({"quantity": 2});
        bill["lines"][5] = json!(7);
        bill["lines"][6]["quantity"] = "@".into();
        bill["lines"][9]["quantity"] = "2".into();
    });
    let second = json!({
        "due": null,
        "lines_3_description": "Part number 3",
        "lines_3_quantity": 2,
        "lines_4_description": "Part number 4",
        "lines_5": bill(6)["lines"][5],
        "lines_6_quantity": 2,
    });
    let first = format!("Here: {} Bye.", first.replace("\"@\"", "1 + 1"));
    let reply = ask(&Scripted::new().text(first).text(format!("```json\n{second}\n```"))).await;
    assert_eq!(json!(reply.output), bill(100));
    let repaired: Vec<_> = reply.repairs().iter().map(|repair| repair.path.as_str()).collect();
    assert_eq!(repaired, ["lines[9].quantity"]);
}

#[tokio::test]
async fn the_merged_answer_is_validated_whole() {
    let model =
        Scripted::new().text(one_bad_line()).json(json!({"lines_57_quantity": 3})).json(bill(100));
    let reply = ask(&model).await;
    assert_eq!(partial(&reply), [false, true, false]);
    assert_eq!(
        reply.attempts()[1].problems[0].message,
        "the quantities do not add up to the total"
    );
}

#[tokio::test]
async fn a_bad_correction_is_asked_for_again() {
    let corrections = [0, 2].map(|quantity| json!({"lines_57_quantity": quantity}));
    let reply =
        ask(&Scripted::new().text(one_bad_line()).json(&corrections[0]).json(&corrections[1]))
            .await;
    assert_eq!(partial(&reply), [false, true, true]);
    assert_eq!(reply.attempts()[1].problems[0].path, "lines[57].quantity");
}

#[tokio::test]
async fn a_whole_new_answer_is_taken_in_place_of_corrections() {
    let first = spoilt(100, |bill| bill["total"] = "many".into());
    let reply = ask(&Scripted::new().text(first).json(bill(99))).await;
    assert_eq!(json!(reply.output), bill(99));
}

#[tokio::test]
async fn a_small_widely_wrong_or_broken_answer_is_asked_for_in_full() {
    let firsts = [
        spoilt(3, |bill| bill["lines"][1]["quantity"] = 0.into()),
        bill(100).to_string().replace(":2}", ":0}"),
        spoilt(100, |bill| bill["total"] = 1.into()),
        one_bad_line().replace("\"two\"", "(2)"),
    ];
    for first in firsts {
        assert_eq!(partial(&ask(&Scripted::new().text(first).json(bill(3))).await), [false, false]);
    }
}

#[tokio::test]
async fn corrections_keep_the_forms_of_the_dialect() {
    type Row = (BTreeMap<String, u8>, Value);
    let row = |count| json!({"item_0": [{"key": "a", "value": count}], "item_1": "[1]"});
    let mut first = json!({"data": vec![row(1); 40]});
    first["data"][7] = row(300);
    first["data"][8]["item_1"] = "[1".into();
    let model =
        native(Dialect::OpenAi).json(first).json(json!({"item_7_0_a": 1, "item_8_1": "[1]"}));

    let rows = agent(&model).ask::<Vec<Row>>("Go.").repair(false).await.unwrap();
    assert_eq!(rows, vec![([("a".to_owned(), 1)].into(), json!([1])); 40]);
    let format = model.requests()[1].format.clone().unwrap();
    let schema: Value = serde_json::from_str(format.schema.get()).unwrap();
    assert_eq!(schema["required"], json!(["item_7_0_a", "item_8_1"]));
}
