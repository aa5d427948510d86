//! A function as the schema: it gets the model's raw reply, and an `Err` makes dpt ask again.
//!
//! `cargo run --example rating --features local`

use dpt::{Agent, response_schema};

/// Reply with one whole number from 1 to 5, and nothing else.
#[response_schema]
fn parse_rating(content: &str) -> Result<i64, std::num::ParseIntError> {
    Ok(content.trim().parse::<i64>()?.clamp(1, 5))
}

#[tokio::main]
async fn main() -> dpt::Result<()> {
    let prompt = "How many stars does this review give? \"The best film I have seen this year.\"";
    let rating = Agent::from_env()?.ask::<parse_rating>(prompt).await?;
    println!("{rating} of 5");
    Ok(())
}
