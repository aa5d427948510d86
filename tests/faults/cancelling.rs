//! Dropping an ask stops all that it started.

use std::sync::Arc;
use std::time::Duration;

use dpt::testing::Scripted;
use dpt::{Agent, ErrorKind, tool};
use serde_json::json;
use tokio::sync::Notify;

use crate::support::{Reply, Server};
use crate::{City, agent, ask, ways};

#[tokio::test]
async fn dropping_an_ask_closes_its_connection() {
    for (wire, is_streamed) in ways() {
        for reply in [Reply::raw("").stall(), Reply::sse([wire.opening().concat()]).stall()] {
            let server = Server::start([reply]).await;
            let agent = agent(wire, &server);
            tokio::select! {
                outcome = ask(&agent, is_streamed) => panic!("it ended: {outcome:?}"),
                () = server.received(1) => {}
            }
            server.closed().await;
            assert_eq!(server.requests().len(), 1);
        }
    }
}

#[derive(Default)]
struct Signals {
    started: Notify,
    dropped: Notify,
}

struct OnDrop<'a>(&'a Notify);

impl Drop for OnDrop<'_> {
    fn drop(&mut self) {
        self.0.notify_one();
    }
}

/// Never returns.
#[tool]
async fn hang(#[inject] signals: &Arc<Signals>) -> bool {
    let _guard = OnDrop(&signals.dropped);
    signals.started.notify_one();
    std::future::pending().await
}

fn hanging() -> (Agent, Arc<Signals>) {
    let (model, signals) =
        (Scripted::new().tool_call("hang", json!({})), Arc::<Signals>::default());
    (Agent::builder(model).tool::<hang>().provide(Arc::clone(&signals)).build().unwrap(), signals)
}

async fn assert_dropped(signals: &Signals) {
    let dropped = tokio::time::timeout(Duration::from_secs(30), signals.dropped.notified());
    assert!(dropped.await.is_ok(), "the tool runs on");
}

#[tokio::test(start_paused = true)]
async fn dropping_an_ask_cancels_its_running_tools() {
    for is_streamed in [false, true] {
        let (agent, signals) = hanging();
        tokio::select! {
            outcome = ask(&agent, is_streamed) => panic!("it ended: {outcome:?}"),
            () = signals.started.notified() => {}
        }
        assert_dropped(&signals).await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_deadline_cancels_running_tools_and_keeps_the_usage() {
    let (agent, signals) = hanging();
    let error = agent.ask::<City>("?").timeout(Duration::from_secs(5)).await.unwrap_err();
    assert_eq!((error.kind(), error.usage().requests), (ErrorKind::Timeout, 1));
    assert_dropped(&signals).await;
}
