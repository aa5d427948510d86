//! Streams over HTTP: how they end, and who sets the pace.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use dpt::model::{BoxFuture, Delta, Request, Response, Sink};
use dpt::{Agent, AnswerStream, ErrorKind, Model};
use futures_util::FutureExt;

use crate::support::{KEY, Reply, Server, Wire};
use crate::{Note, seen};

const PIECES: [&str; 3] = [r#"{"title": "K"#, r#"öln", "stars""#, ": 4}"];

async fn served(wire: Wire, reply: Reply) -> (Server, AnswerStream<Note>) {
    let server = Server::start([reply]).await;
    let agent = Agent::builder(wire.model()).api_key(KEY).base_url(wire.base_url(&server));
    let stream = agent.build().unwrap().ask("Go.").stream();
    (server, stream)
}

/// The frames of a whole answer, without those that end the stream.
fn unfinished(wire: Wire) -> Vec<String> {
    [wire.opening(), PIECES.map(|piece| wire.delta(piece)).to_vec()].concat()
}

/// Takes the three partials of [`PIECES`].
async fn take_all(stream: &mut AnswerStream<Note>) {
    for stars in [None, None, Some(4)] {
        assert_eq!(stream.next_partial().await.unwrap().unwrap().stars, stars);
    }
}

#[tokio::test]
async fn every_wire_gives_a_partial_for_each_delta_however_the_bytes_come() {
    for wire in Wire::ALL {
        for size in [1, 7, 100_000] {
            let (_server, mut stream) = served(wire, wire.stream(&PIECES).split_every(size)).await;
            assert_eq!(
                seen(&mut stream).await,
                [
                    r#"Note { title: Some("K"), stars: None }"#,
                    r#"Note { title: Some("Köln"), stars: None }"#,
                    r#"Note { title: Some("Köln"), stars: Some(4) }"#,
                ],
                "{wire:?}"
            );
            assert_eq!(stream.finish().await.unwrap().output.title, "Köln");
        }
    }
}

#[tokio::test]
async fn a_stream_that_does_not_end_well_is_an_error_though_its_json_is_whole() {
    for wire in Wire::ALL {
        let failed = [unfinished(wire), vec![wire.error_frame(500, "overloaded")]].concat();
        for (frames, kind) in
            [(unfinished(wire), ErrorKind::Transport), (failed, ErrorKind::Provider)]
        {
            let (server, mut stream) = served(wire, Reply::sse(frames)).await;
            take_all(&mut stream).await;
            assert_eq!(stream.next_partial().await.unwrap_err().kind(), kind, "{wire:?}");
            assert_eq!(stream.finish().await.unwrap_err().kind(), kind);
            assert_eq!(server.requests().len(), 1);
        }
    }
}

#[tokio::test]
async fn a_stalled_stream_times_out() {
    let stalled = Reply::sse(unfinished(Wire::Chat)).stall();
    let (_server, mut stream) = served(Wire::Chat, stalled).await;
    take_all(&mut stream).await;
    tokio::time::pause();
    assert_eq!(stream.next_partial().await.unwrap_err().kind(), ErrorKind::Timeout);
}

#[tokio::test]
async fn a_stream_may_outlast_its_idle_time_out_while_it_goes_on() {
    let slow = Wire::Chat.stream(&["a"; 15]).pause(Duration::from_millis(100));
    let server = Server::start([slow]).await;
    let agent = Agent::builder(Wire::Chat.model()).base_url(Wire::Chat.base_url(&server));
    let agent = agent.idle_timeout(Duration::from_secs(1)).build().unwrap();
    assert_eq!(agent.ask::<String>("Go.").stream().finish().await.unwrap().output.len(), 15);
}

#[tokio::test]
async fn dropping_the_stream_closes_the_connection() {
    for wire in Wire::ALL {
        let (server, mut stream) = served(wire, Reply::sse(unfinished(wire)).stall()).await;
        take_all(&mut stream).await;
        assert!(stream.next_partial().now_or_never().is_none());
        drop(stream);
        server.closed().await;
    }
}

/// Writes without end, and counts its deltas.
struct Endless(Arc<AtomicUsize>);

impl Model for Endless {
    fn id(&self) -> &str {
        "test/endless"
    }

    fn respond<'a>(
        &'a self,
        _: &'a Request,
        sink: Option<&'a Sink>,
    ) -> BoxFuture<'a, dpt::Result<Response>> {
        Box::pin(async move {
            loop {
                self.0.fetch_add(1, Ordering::Relaxed);
                sink.unwrap().push(Delta::Text("a"));
                sink.unwrap().flush().await;
            }
        })
    }
}

#[tokio::test]
async fn the_model_waits_for_a_slow_consumer() {
    let written = Arc::new(AtomicUsize::new(0));
    let mut stream = Agent::new(Endless(written.clone())).unwrap().ask::<String>("Go.").stream();
    for taken in 1..100 {
        assert_eq!(stream.next_partial().await.unwrap().unwrap().len(), taken);
        tokio::task::yield_now().await;
        assert_eq!(written.load(Ordering::Relaxed), taken);
    }
}

#[tokio::test]
async fn a_model_that_never_waits_still_meets_the_deadline() {
    let agent = Agent::builder(Endless(Arc::default())).timeout(Duration::from_millis(20));
    let stream = agent.build().unwrap().ask::<String>("Go.").stream();
    assert_eq!(stream.finish().await.unwrap_err().kind(), ErrorKind::Timeout);
}
