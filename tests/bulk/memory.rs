//! A binary of its own, since it reads the memory of its whole process.

#![cfg(target_os = "linux")]

use dpt::model::{BoxFuture, Request, Response, Sink};
use dpt::{Agent, Model};

struct Parrot;

impl Model for Parrot {
    fn id(&self) -> &str {
        "parrot"
    }

    fn respond<'a>(
        &'a self,
        request: &'a Request,
        _: Option<&'a Sink>,
    ) -> BoxFuture<'a, dpt::Result<Response>> {
        Box::pin(async {
            Ok(Response::text(format!(r#"{{"data":{}}}"#, request.messages[0].text())))
        })
    }
}

fn peak_kilobytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim_end_matches("kB").trim().parse().unwrap()
}

#[tokio::test]
#[ignore = "needs a minute; DPT_BULK_INPUTS sets the number of inputs"]
async fn memory_does_not_grow_with_the_number_of_inputs() {
    let count: u64 = std::env::var("DPT_BULK_INPUTS").map_or(100_000, |it| it.parse().unwrap());
    let journal = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("{}.journal", fastrand::u64(..)));
    for name in ["no journal", "new journal", "full journal"] {
        // Long enough that keeping the keys in memory would show.
        let inputs = (0..count).map(|number| (format!("{number:0>100}"), number.to_string()));
        let job = Agent::new(Parrot).unwrap().ask_many::<u64>(inputs).concurrency(256).ordered();
        let (mut job, mut early) =
            (if name == "no journal" { job } else { job.journal(&journal) }, 0);
        while let Some(outcome) = job.next().await {
            let outcome = outcome.unwrap();
            assert_eq!(outcome.result.unwrap().output, outcome.index);
            if outcome.index == count / 4 {
                early = peak_kilobytes();
            }
        }
        let (late, summary) = (peak_kilobytes(), job.summary());
        println!("{name}: peak {early} kB after a quarter, {late} kB at the end; {summary}");
        assert!(summary.done == count && late < early + 4_000);
    }
    std::fs::remove_file(journal).unwrap();
}
