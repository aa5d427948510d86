use std::num::ParseIntError;

use dpt::testing::Scripted;
use dpt::{Agent, ErrorKind, response_schema};
use serde_json::json;

use crate::sent;

/// Give a rating from 1 to 5.
#[response_schema]
fn rating(reply: &str) -> Result<i64, ParseIntError> {
    Ok(reply.trim().parse::<i64>()?.clamp(1, 5))
}

#[tokio::test]
async fn a_text_function_gets_the_raw_reply_and_an_err_is_reasked() {
    let model = Scripted::new().text("great").text(" 9\n");
    assert_eq!(Agent::new(model.clone()).unwrap().ask::<rating>("Rate it.").await.unwrap(), 5);

    assert!(model.requests().iter().all(|request| request.format.is_none()));
    assert!(sent(&model).contains("Give a rating from 1 to 5."));
    assert!(sent(&model).contains("invalid digit found in string"));
    assert_eq!(rating("0"), Ok(1));
}

#[test]
fn raw_text_is_never_repaired_but_obeys_its_constraints() {
    #[response_schema]
    fn echo(#[field(max_len = 30)] reply: String) -> String {
        reply
    }
    for text in [r#""quoted""#, r#"{"data": "x"}"#, "```json\n[1,]\n```", " null ", "a\\nb"] {
        assert_eq!(dpt::parse::<echo>(text).unwrap(), text);
    }
    assert_eq!(dpt::parse::<echo>(&"x".repeat(31)).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn one_typed_parameter_has_the_schema_of_its_type() {
    #[response_schema]
    struct Point {
        x: i32,
    }
    #[response_schema]
    fn mirrored(Point { x }: Point) -> i32 {
        -x
    }
    #[response_schema]
    fn total(#[field(min_len = 1)] parts: Vec<u32>) -> u32 {
        parts.iter().sum()
    }
    #[response_schema(embed = false)]
    fn doubled(number: u8) -> u16 {
        u16::from(number) * 2
    }
    assert_eq!(dpt::schema::<mirrored>()["required"], json!(["x"]));
    assert_eq!(dpt::parse::<mirrored>(r#"{"x": 2}"#).unwrap(), -2);
    assert_eq!(dpt::schema::<total>()["properties"]["data"]["minItems"], 1);
    assert_eq!(dpt::parse::<total>(r#"{"data": [1, 2]}"#).unwrap(), 3);
    assert_eq!(dpt::schema::<doubled>()["type"], "integer");
    assert_eq!(dpt::parse::<doubled>("200").unwrap(), 400);
}

/// A product on sale.
#[response_schema(type_name = Listing)]
async fn listing(
    /// Product name
    title: String,
    #[field(min = 0.0)] price_usd: f64,
    #[serde(default)] r#in: u8,
    #[cfg(any())] absent: Missing,
) -> String {
    tokio::task::yield_now().await;
    format!("{title} ${price_usd} {in}", r#in = r#in)
}

#[tokio::test]
async fn several_parameters_make_an_object() {
    let model = Scripted::new()
        .json(json!({"title": "Lamp", "price_usd": -1}))
        .json(json!({"title": "Lamp", "price_usd": 9}));
    assert_eq!(
        Agent::new(model.clone()).unwrap().ask::<Listing>("Read it.").await.unwrap(),
        "Lamp $9 0"
    );

    let format = model.requests()[0].format.clone().unwrap();
    assert_eq!(
        (&*format.name, format.description.as_deref()),
        ("listing", Some("A product on sale."))
    );
    let schema = dpt::schema::<Listing>();
    assert_eq!(schema["properties"]["title"]["description"], "Product name");
    assert_eq!(schema["required"], json!(["title", "price_usd"]));
}

#[tokio::test]
async fn an_async_function_is_parsed_by_parse_async_alone() {
    let text = r#"{"title": "Lamp", "price_usd": 9, "in": 2}"#;
    assert_eq!(dpt::parse_async::<Listing>(text).await.unwrap(), "Lamp $9 2");
    assert_eq!(dpt::parse::<Listing>(text).unwrap_err().kind(), ErrorKind::Config);
}
