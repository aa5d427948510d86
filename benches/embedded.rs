//! The embedded model beside a llama.cpp server that holds the same weights, in wall time.
//!
//! It belongs to the root package, whose debug profile it is meant to measure:
//! `DPT_LLAMA_URL=http://127.0.0.1:8080 cargo bench --profile dev --features local --bench embedded`

use std::time::Instant;

use dpt::{Agent, ErrorKind, Result, Usage, response_schema};

const ROUNDS: usize = 3;

#[response_schema]
struct Person {
    name: String,
    age: u8,
    is_customer: bool,
}

/// Does a job once, and gives the number of units to divide its time by.
type Job = fn(&Agent, usize) -> Result<u64>;

const JOBS: [(&str, Job); 4] = [
    ("per token read, of about 130", |agent, _| read(agent, 10)),
    ("per token read, of about 1,000", |agent, _| read(agent, 100)),
    ("per token written", |agent, _| Ok(text(agent, "Tell a long story.", 100)?.output_tokens)),
    ("a 3-field answer", |agent, round| {
        agent.ask::<Person>(format!("Ada is 3{round} and buys from us.")).blocking().map(|_| 1)
    }),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url =
        std::env::var("DPT_LLAMA_URL").map_err(|_| "set DPT_LLAMA_URL to a llama.cpp server")?;
    let agents = [
        Agent::new("local/HuggingFaceTB/SmolLM2-360M-Instruct")?,
        Agent::builder("llamacpp/any").base_url(format!("{url}/v1")).temperature(0.0).build()?,
    ];
    text(&agents[0], "Load the weights.", 1)?;

    println!("| Case | Embedded, ms | llama.cpp | Ratio |\n|---|--:|--:|--:|");
    for (name, job) in JOBS {
        let mut samples = [[0.0; ROUNDS]; 2];
        for round in 0..ROUNDS {
            for (agent, samples) in agents.iter().zip(&mut samples) {
                let start = Instant::now();
                let units = job(agent, round)?;
                samples[round] = start.elapsed().as_secs_f64() * 1e3 / units as f64;
            }
        }
        let [own, other] = samples.map(|mut samples| {
            samples.sort_by(f64::total_cmp);
            samples[ROUNDS / 2]
        });
        println!("| {name} | {own:.1} | {other:.1} | {:.2} |", own / other);
    }
    Ok(())
}

/// Each prompt starts differently, so that neither side can reuse an earlier one.
fn read(agent: &Agent, sentences: usize) -> Result<u64> {
    let filler = "The order left the warehouse on a wet morning. ".repeat(sentences);
    let usage = text(agent, &format!("{} {filler}", fastrand::u32(..)), 1)?;
    Ok(usage.input_tokens - usage.cached_tokens)
}

fn text(agent: &Agent, prompt: &str, max_tokens: u32) -> Result<Usage> {
    match agent.ask::<String>(prompt).max_tokens(max_tokens).reply().blocking() {
        Ok(reply) => Ok(reply.usage()),
        Err(error) if error.kind() == ErrorKind::Truncated => Ok(error.usage()),
        Err(error) => Err(error),
    }
}
