//! Jobs in processes of their own, which are killed, run out of disk or meet each other.
//!
//! Each test starts this binary again to run only itself, with `JOB` set to make it the job.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use dpt::Agent;
use serde::{Deserialize, Serialize};
use tokio::runtime::Runtime;

use crate::echo::{Echo, Scratch, echoed, numbers};
use crate::provider::{Line, Provider};
use crate::support::{KEY, Server, Wire};

const JOB: &str = "DPT_TEST_JOB";
const CONCURRENCY: usize = 32;

/// The job that a child is to be.
#[derive(Serialize, Deserialize)]
struct Order {
    model: String,
    url: String,
    count: u64,
    journal: PathBuf,
    is_batched: bool,
}

impl Order {
    fn new(wire: Wire, server: &Server, count: u64, scratch: &Scratch) -> Self {
        let (model, url) = (wire.model().to_owned(), wire.base_url(server));
        Self { model, url, count, journal: scratch.journal(), is_batched: false }
    }

    fn start(&self, mut command: Command) -> Child {
        command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
        command.env(JOB, serde_json::to_string(self).unwrap());
        command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
    }
}

fn this_program() -> Command {
    Command::new(std::env::current_exe().unwrap())
}

/// In the child, runs the job and prints a line for each outcome, and then ends the process.
fn be_the_job_if_asked() {
    let Ok(job) = std::env::var(JOB) else { return };
    let Order { model, url, count, journal, is_batched } = serde_json::from_str(&job).unwrap();
    let agent = Agent::builder(model).api_key(KEY).base_url(url).build().unwrap();
    let mut job = agent.ask_many::<Echo>(numbers(count)).concurrency(CONCURRENCY).journal(journal);
    if is_batched {
        job = job.batch().batch_size(10).poll_interval(Duration::from_millis(20));
    }
    // One write to a line, so that a kill cannot cut it.
    let say = |line: String| std::io::stderr().write_all(line.as_bytes()).unwrap();
    Runtime::new().unwrap().block_on(async {
        while let Some(item) = job.next().await {
            say(match item {
                Ok(it) => {
                    format!("{} {} {}\n", it.key, it.result.unwrap().output.number, it.from_journal)
                }
                Err(error) => format!("stop {error}\n"),
            });
        }
    });
    std::process::exit(0);
}

/// A server and a journal that outlive the jobs.
struct Bench {
    server: Server,
    asked: Arc<Mutex<Vec<u64>>>,
    scratch: Scratch,
    count: u64,
    _runtime: Runtime,
}

/// What one process printed.
#[derive(Default)]
struct Printed {
    /// Whether each number came from the journal.
    outcomes: BTreeMap<u64, bool>,
    stop: Option<String>,
}

impl Printed {
    /// Gives whether the line is a new outcome.
    fn add(&mut self, line: &str) -> bool {
        if let Some(stop) = line.strip_prefix("stop ") {
            self.stop = Some(stop.to_owned());
            return false;
        }
        let [key, number, from_journal] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        assert_eq!(key, format!("k{number}"), "a value under another's key");
        let earlier = self.outcomes.insert(number.parse().unwrap(), from_journal == "true");
        assert_eq!(earlier, None, "{key} came twice in one run");
        from_journal == "false"
    }

    fn of(mut child: Child) -> Self {
        let mut printed = Self::default();
        lines(&mut child).for_each(|line| _ = printed.add(&line));
        assert!(child.wait().unwrap().success());
        printed
    }
}

fn lines(child: &mut Child) -> impl Iterator<Item = String> + use<> {
    BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap)
}

impl Bench {
    fn new(count: u64) -> Self {
        let (runtime, asked) = (Runtime::new().unwrap(), Arc::<Mutex<Vec<u64>>>::default());
        let noted = Arc::clone(&asked);
        let server = runtime.block_on(Server::with(move |request| {
            let number =
                request.json()["messages"][0]["content"].as_str().unwrap().parse().unwrap();
            noted.lock().unwrap().push(number);
            Wire::Chat.text(&echoed(number))
        }));
        Self { server, asked, scratch: Scratch::new(), count, _runtime: runtime }
    }

    fn start(&self) -> Child {
        self.start_with(this_program())
    }

    fn start_with(&self, command: Command) -> Child {
        Order::new(Wire::Chat, &self.server, self.count, &self.scratch).start(command)
    }

    fn asked(&self) -> Vec<u64> {
        self.asked.lock().unwrap().clone()
    }
}

#[test]
fn a_job_that_is_killed_again_and_again_loses_nothing_and_repeats_nothing() {
    be_the_job_if_asked();
    let (bench, mut random) = (Bench::new(10_000), fastrand::Rng::with_seed(8));
    let (mut finished, mut kills, mut asked_before) = (BTreeSet::<u64>::new(), 0, 0);
    loop {
        let (mut child, mut printed) = (bench.start(), Printed::default());
        let mut lines = lines(&mut child);
        // Every other run dies early: while it makes, recovers or reads the journal.
        let mut left = if kills % 2 == 0 { 0 } else { random.usize(1..3500) };
        while left > 0
            && let Some(line) = lines.next()
        {
            left -= usize::from(printed.add(&line));
        }
        std::thread::sleep(Duration::from_micros(random.u64(..30_000)));
        child.kill().unwrap();
        lines.for_each(|line| _ = printed.add(&line));
        child.wait().unwrap();

        assert_eq!(printed.stop, None);
        let asked = bench.asked();
        for number in &asked[asked_before..] {
            assert!(!finished.contains(number), "k{number} had finished and was asked again");
        }
        for (number, from_journal) in &printed.outcomes {
            assert!(*from_journal || !finished.contains(number), "k{number} is not marked");
        }
        finished.extend(printed.outcomes.keys());
        asked_before = asked.len();
        if printed.outcomes.len() == 10_000 {
            break;
        }
        kills += 1;
        assert!(kills < 200, "the job makes no headway");
    }
    assert!(kills >= 6 && finished.iter().copied().eq(0..10_000));
    println!("{kills} kills, {asked_before} requests");
    assert!(
        asked_before <= 10_000 + kills * CONCURRENCY,
        "{asked_before} requests after {kills} kills"
    );
}

#[test]
fn a_batched_job_that_is_killed_again_and_again_submits_no_request_twice() {
    be_the_job_if_asked();
    let (runtime, mut random) = (Runtime::new().unwrap(), fastrand::Rng::with_seed(8));
    for wire in Wire::ALL {
        let (provider, scratch) = (runtime.block_on(Provider::start(wire)), Scratch::new());
        provider.state().answerer = Box::new(move |number, before| match (number % 4, before) {
            (0, 0) => Line::Body(wire.text_body("no idea")),
            _ => Line::right(wire, number),
        });
        let order = Order { is_batched: true, ..Order::new(wire, &provider.server, 100, &scratch) };
        let mut kills = 0;
        loop {
            // Each run dies just after one of its calls, with that one unanswered or unnoted.
            let fatal = provider.server.requests().len() + random.usize(1..=4 + kills);
            let mut child = order.start(this_program());
            while child.try_wait().unwrap().is_none() && provider.server.requests().len() < fatal {
                std::thread::sleep(Duration::from_micros(random.u64(..500)));
            }
            child.kill().unwrap();
            let mut printed = Printed::default();
            lines(&mut child).for_each(|line| _ = printed.add(&line));
            child.wait().unwrap();
            assert_eq!(printed.stop, None);
            if printed.outcomes.len() == 100 {
                break;
            }
            kills += 1;
            assert!(kills < 200, "the job makes no headway");
        }
        println!("{wire:?}: {kills} kills");
        assert_eq!((provider.sizes().iter().sum::<usize>(), kills > 1), (125, true), "{wire:?}");
    }
}

#[test]
fn a_second_process_is_turned_away() {
    be_the_job_if_asked();
    // The first cannot end until its output is read.
    let bench = Bench::new(1_000_000);
    let mut first = bench.start();
    let mut lines = lines(&mut first);
    lines.next().unwrap();
    let second = Printed::of(bench.start());
    let went_on = lines.by_ref().take(500).filter(|line| line.starts_with('k')).count();
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(
        second.outcomes.is_empty() && second.stop.unwrap().contains("is in use by another job")
    );
    assert_eq!(went_on, 500);
}

#[cfg(unix)]
#[test]
fn a_journal_that_cannot_grow_stops_the_job_and_loses_nothing() {
    be_the_job_if_asked();
    let bench = Bench::new(2_000);
    let mut cramped = Command::new("sh");
    cramped
        .args(["-c", r#"trap '' XFSZ; ulimit -f 2000; exec "$0" "$@""#])
        .arg(std::env::current_exe().unwrap());
    let first = Printed::of(bench.start_with(cramped));
    assert!(first.stop.unwrap().contains("free some space and run the job again"));
    assert_eq!(
        Vec::from_iter(first.outcomes.keys().copied()),
        Vec::from_iter(BTreeSet::from_iter(bench.asked()))
    );

    let second = Printed::of(bench.start());
    let kept = second.outcomes.values().filter(|from_journal| **from_journal).count();
    assert_eq!((second.outcomes.len(), second.stop), (2_000, None));
    assert!(
        kept > 0 && kept + CONCURRENCY >= first.outcomes.len(),
        "{kept} of {}",
        first.outcomes.len()
    );
}
