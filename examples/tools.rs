//! A tool call that ends in a typed answer.
//!
//! `cargo run --example tools --features local`

use dpt::{Agent, ToolChoice, response_schema, tool};

/// Adds two integers.
#[tool]
fn add(a: i64, b: i64) -> Result<i64, &'static str> {
    println!("add({a}, {b})");
    a.checked_add(b).ok_or("the sum is too large")
}

#[response_schema]
struct Calculation {
    /// What the tool returned.
    result: i64,
}

#[tokio::main]
async fn main() -> dpt::Result<()> {
    let calculation = Agent::from_env()?
        .ask::<Calculation>("Use the add tool to add 4 and 9.")
        .tool::<add>()
        .tool_choice(ToolChoice::Required)
        // A small model may ramble instead of calling, and a local server sets no limit of its own.
        .temperature(0.0)
        .max_tokens(1000)
        .await?;
    println!("{}", calculation.result);
    Ok(())
}
