//! Triages a support message into a checked, typed value.
//!
//! `cargo run --example triage --features local -- "I can't log in."`

use dpt::{Agent, response_schema};

/// A support message, triaged.
#[response_schema]
#[derive(Debug)]
struct TicketTriage {
    category: Category,
    urgency: Urgency,
    /// One line for the queue view.
    #[field(max_len = 120)]
    summary_one_line: String,
    #[field(min = 0.0, max = 1.0, clamp)]
    confidence: f64,
}

#[response_schema]
#[derive(Debug)]
#[serde(rename_all = "snake_case")]
enum Category {
    Billing,
    Bug,
    AccountAccess,
}

#[response_schema]
#[derive(Debug)]
#[serde(rename_all = "snake_case")]
enum Urgency {
    Low,
    Medium,
    High,
}

#[tokio::main]
async fn main() -> dpt::Result<()> {
    let ticket = std::env::args().nth(1);
    let ticket = ticket
        .as_deref()
        .unwrap_or("You billed my card twice this month. Please refund one of the payments.");

    let agent = Agent::builder_from_env().instructions("You triage support messages.").build()?;
    let triage = agent.ask::<TicketTriage>(ticket).await?;
    println!("{triage:#?}");
    Ok(())
}
