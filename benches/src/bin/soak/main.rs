//! Many concurrent asks against a server that fails one response in ten.
//!
//! It fails if an ask gets another's value, if memory grows, or if a task or a socket is left.
//! Memory and sockets are read from `/proc`, so it needs Linux.

mod server;
mod support;

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use dpt::{Agent, response_schema};
use futures_util::{StreamExt, stream};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use support::{KEY, Wire};

#[derive(Parser)]
struct Options {
    #[arg(long, default_value_t = 100_000)]
    asks: usize,
    #[arg(long, default_value_t = 512)]
    concurrent: usize,
    /// Be the server.
    #[arg(long, hide = true)]
    serve: bool,
}

#[response_schema]
struct Ticket {
    number: usize,
}

#[tokio::main]
async fn main() -> Result<()> {
    let (_, most_files) = getrlimit(Resource::RLIMIT_NOFILE)?;
    setrlimit(Resource::RLIMIT_NOFILE, most_files, most_files)?;
    let options = Options::parse();
    if options.serve {
        return server::serve().await;
    }

    let mut command = Command::new(std::env::current_exe()?);
    let mut server = command.arg("--serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let urls = BufReader::new(server.stdout.take().context("the server has no output")?).lines();
    let agents = Wire::ALL.iter().zip(urls).map(|(wire, url)| {
        let builder = Agent::builder(wire.model()).api_key(KEY).base_url(url?);
        Ok(builder.idle_timeout(Duration::from_secs(2)).build()?)
    });
    let agents = agents.collect::<Result<Vec<_>>>()?;

    let before = resources()?;
    let memory = soak(&options, agents).await?;
    tokio::time::sleep(Duration::from_secs(1)).await;
    let after = resources()?;
    server.wait()?;

    println!("resident MB after each tenth: {memory:.1?}");
    println!("(tasks, open files) before: {before:?}, after: {after:?}");
    ensure!(after == before, "a task or a socket leaked");
    ensure!(memory[9] <= memory[4] * 1.1, "memory grew by over a tenth in the second half");
    Ok(())
}

/// Gives the resident memory after each tenth of the asks.
async fn soak(options: &Options, agents: Vec<Agent>) -> Result<Vec<f64>> {
    ensure!(options.asks >= 10 && options.concurrent > 0, "ask at least 10 times, 1 at a time");
    let started = Instant::now();
    let asks = (0..options.asks).map(|number| {
        let (agent, is_streamed) = (agents[number % agents.len()].clone(), number % 8 >= 4);
        tokio::spawn(async move { (number, ask(&agent, number, is_streamed).await) })
    });
    let mut ended = stream::iter(asks).buffer_unordered(options.concurrent).enumerate();
    let (mut outcomes, mut memory) = (BTreeMap::<_, usize>::new(), Vec::new());
    while let Some((index, joined)) = ended.next().await {
        let (number, outcome) = joined?;
        let name = match outcome {
            Ok(ticket) => {
                ensure!(ticket.number == number, "ask {number} got {}", ticket.number);
                "right value".to_owned()
            }
            Err(error) => {
                ensure!(!error.to_string().contains(KEY), "ask {number} leaked the key");
                format!("{:?}", error.kind())
            }
        };
        *outcomes.entry(name).or_default() += 1;
        if (index + 1) % (options.asks / 10) == 0 {
            memory.push(resident_megabytes()?);
        }
    }
    println!("{} asks in {:.1?}: {outcomes:?}", options.asks, started.elapsed());
    Ok(memory)
}

async fn ask(agent: &Agent, number: usize, is_streamed: bool) -> dpt::Result<Ticket> {
    let ask = agent.ask::<Ticket>(format!("Ticket #{number}#"));
    if !is_streamed {
        return ask.await;
    }
    let mut stream = ask.stream();
    while stream.next_partial().await?.is_some() {}
    Ok(stream.finish().await?.output)
}

fn resources() -> Result<(usize, usize)> {
    let tasks = tokio::runtime::Handle::current().metrics().num_alive_tasks();
    Ok((tasks, std::fs::read_dir("/proc/self/fd")?.count()))
}

fn resident_megabytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("no VmRSS")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1000.0)
}
