//! A function as the schema: it gets the model's raw reply, and an `Err` makes dpt ask again.
//!
//! `cargo run --example rating --features local`

use dpt::{Agent, response_schema};

/// Start your reply with the rating, as a digit from 1 to 5.
#[response_schema]
fn parse_rating(content: &str) -> Result<i64, &'static str> {
    let mut words = content.split(|c: char| !c.is_ascii_digit() && c != '-');
    let first_number = words.find_map(|word| word.parse::<i64>().ok());
    Ok(first_number.ok_or("there is no rating; write a digit from 1 to 5")?.clamp(1, 5))
}

#[tokio::main]
async fn main() -> dpt::Result<()> {
    let prompt = "Review: \"The best film I have seen this year.\" How many stars, out of 5?";
    let rating = Agent::from_env()?.ask::<parse_rating>(prompt).await?;
    println!("{rating} of 5");
    Ok(())
}
