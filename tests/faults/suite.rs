//! Runs every fault of the table on each wire, streamed and not.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use dpt::testing::{Recorder, Replay};
use dpt::{Agent, AgentBuilder, ErrorKind};
use futures_util::{FutureExt, StreamExt, stream};
use serde_json::json;

use crate::support::{KEY, Logs, Reply, Server, Wire, scratch};
use crate::table::{Fault, faults};
use crate::{City, OSLO, agent, ask, assert_no_key, builder, exposed, ways};

/// Few enough to stay within a limit of 256 open files.
const AT_ONCE: usize = 24;

struct Case {
    wire: Wire,
    is_streamed: bool,
    fault: Fault,
}

impl Case {
    fn reply(&self) -> Reply {
        self.fault.reply.clone().header(self.wire.request_id_header(), format!("req_{KEY}"))
    }

    fn builder(&self, server: &Server) -> AgentBuilder {
        let patience = if self.fault.kind == ErrorKind::Timeout { 1 } else { 60 };
        builder(self.wire, server).idle_timeout(Duration::from_secs(patience))
    }
}

async fn check_all(check: impl AsyncFn(&Case)) {
    let logs = Logs::capture();
    let cases = ways().flat_map(|(wire, is_streamed)| {
        faults(wire, is_streamed).into_iter().map(move |fault| Case { wire, is_streamed, fault })
    });
    let checks = stream::iter(cases).map(async |case| {
        let failed = AssertUnwindSafe(check(&case)).catch_unwind().await.is_err();
        failed.then(|| {
            format!("{} ({:?}, streamed: {})", case.fault.name, case.wire, case.is_streamed)
        })
    });
    let failures: Vec<_> =
        checks.buffer_unordered(AT_ONCE).filter_map(async |it| it).collect().await;
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(logs.text().contains("[redacted]"), "the logs show the failures");
    assert_no_key("the logs", &logs.text());
}

#[tokio::test]
async fn a_lasting_fault_ends_in_its_own_kind_of_error() {
    check_all(async |case| {
        let (fault, server) = (&case.fault, Server::start([case.reply()]).await);
        let agent = case.builder(&server).transport_retries(1).trace_content(true).build().unwrap();
        let error = ask(&agent, case.is_streamed).await.unwrap_err();

        let requests = if fault.is_retried { 2 } else { 1 };
        let got = (error.kind(), server.requests().len(), error.status());
        assert_eq!(got, (fault.kind, requests, fault.status), "{error:?}");
        assert_eq!(error.request_id(), fault.status.map(|_| "req_[redacted]"), "{error:?}");
        let paid_for = if fault.status == Some(200) { requests } else { 0 };
        assert_eq!(error.usage().requests, paid_for as u64, "{error:?}");
        let text = error.to_string();
        assert!(text.contains(fault.says) && text.contains(agent.model().id()), "{text}");
        assert!(text.len() < 1500 && !text.contains('\n'), "{text}");
        assert_no_key("the error", &exposed(&error));
        assert_no_key("the preview", &agent.ask::<City>("?").preview().unwrap().to_string());
    })
    .await;
}

#[tokio::test]
async fn a_passing_fault_is_survived_and_a_recording_repeats_the_outcome() {
    check_all(async |case| {
        let server = Server::start([case.reply(), case.wire.answer(OSLO, case.is_streamed)]).await;
        let path = scratch("fault.jsonl");
        let recorder = Recorder::create(&path, case.builder(&server).build().unwrap()).unwrap();
        let outcome = async |agent: Agent| match ask(&agent, case.is_streamed).await {
            Ok(reply) => Ok(reply.output.name),
            Err(error) => Err((error.kind(), error.to_string(), error.status(), error.usage())),
        };

        let live = outcome(Agent::new(recorder).unwrap()).await;
        let expected = if case.fault.is_retried { Ok("Oslo") } else { Err(case.fault.kind) };
        assert_eq!(live.as_deref().map_err(|error| error.0), expected, "{live:?}");
        let requests = server.requests();
        assert_eq!(requests.len(), if case.fault.is_retried { 2 } else { 1 });
        assert!(requests.iter().all(|request| request.body == requests[0].body));

        assert_no_key("the recording", &std::fs::read_to_string(&path).unwrap());
        assert_eq!(outcome(Agent::new(Replay::open(&path).unwrap()).unwrap()).await, live);
        std::fs::remove_file(path).unwrap();
    })
    .await;
}

#[tokio::test]
async fn oddities_that_are_no_faults_are_passed_over() {
    const TOKYO: &str = r#"{"name":"東京 �"}"#;
    for wire in Wire::ALL {
        let mut novel = wire.text_body(TOKYO);
        novel["novel"] = json!({"deep": [1, {"error": "none"}]});
        let frames = wire.frames(&[&TOKYO[..12], &TOKYO[12..]]);
        let between =
            |extra: &str| Reply::sse(frames.iter().map(|frame| format!("{extra}{frame}")));
        let whole = frames.concat();
        let cases = [
            ("an unknown field", false, Reply::json(&novel)),
            ("a body byte by byte", false, wire.text(TOKYO).split_every(1)),
            ("white space before a body", false, Reply::json(format!("\n \n{novel}"))),
            ("a whole body for a stream", true, Reply::json(format!("{novel:#}"))),
            ("a stream byte by byte", true, Reply::sse([&*whole]).split_every(1)),
            ("comments", true, between(": keep-alive\n\n")),
            ("unknown events", true, between(&wire.frame(&json!({"type": "novel", "a": 1})))),
            ("unknown SSE fields", true, between("id: 7\nretry: 10\nnovel: 1\n")),
            ("a byte order mark", true, Reply::sse([format!("\u{feff}{whole}")])),
            ("no last blank line", true, Reply::sse([whole.trim_end()])),
            (
                "another content type",
                true,
                Reply::sse([&*whole]).header("content-type", "text/plain"),
            ),
        ];
        for (name, is_streamed, reply) in cases {
            let server = Server::start([reply]).await;
            let reply = ask(&agent(wire, &server), is_streamed).await;
            let reply = reply.unwrap_or_else(|error| panic!("{name} on {wire:?}: {error:?}"));
            assert_eq!((&*reply.output.name, server.requests().len()), ("東京 �", 1), "{name}");
        }
    }
}
