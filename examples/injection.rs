//! A tool that reads a store which the model never sees.
//!
//! `cargo run --example injection --features local`

use std::collections::BTreeMap;

use dpt::{Agent, ToolChoice, response_schema, tool};

struct Store {
    stock: BTreeMap<Fruit, u32>,
}

#[response_schema]
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
enum Fruit {
    Apples,
    Pears,
    Plums,
}

/// Looks up how much of a fruit is in stock.
#[tool]
fn stock(fruit: Fruit, #[inject] store: &Store) -> String {
    let count = store.stock.get(&fruit).copied().unwrap_or(0);
    format!("{fruit:?} in stock: {count}")
}

#[response_schema]
struct Availability {
    fruit: Fruit,
    in_stock: u32,
}

#[tokio::main]
async fn main() -> dpt::Result<()> {
    let store = Store { stock: [(Fruit::Apples, 12), (Fruit::Pears, 7)].into() };
    let agent = Agent::builder_from_env()
        .tool::<stock>()
        .provide(store)
        // A small model may ramble instead of calling, and a local server sets no limit of its own.
        .temperature(0.0)
        .max_tokens(1000)
        .build()?;

    let ask = agent.ask::<Availability>("Use the stock tool to look up pears.");
    let Availability { fruit, in_stock } = ask.tool_choice(ToolChoice::Required).await?;
    println!("{fruit:?}: {in_stock}");
    Ok(())
}
