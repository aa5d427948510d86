//! Retries, the waits between them, and deadlines.

use std::time::{Duration, Instant};

use dpt::testing::Scripted;
use dpt::{Agent, Error, ErrorKind};

use crate::support::{Reply, Server, Wire};
use crate::{City, OSLO, agent, ask, builder, ways};

const WIRE: Wire = Wire::Chat;

#[tokio::test]
async fn a_request_is_sent_three_times_by_default() {
    let server = Server::start([WIRE.error(503, "busy").header("retry-after-ms", 1)]).await;
    let error = ask(&agent(WIRE, &server), false).await.unwrap_err();
    assert_eq!(server.requests().len(), 3);
    assert_eq!(
        error.to_string(),
        "openai-chat/gpt-4.1 answered HTTP 503: busy; \
         try again later, or raise `transport_retries` (tried 3 times)"
    );
}

#[tokio::test]
async fn each_form_of_a_wait_is_read() {
    const A_YEAR: f64 = 365.0 * 24.0 * 3600.0;
    let cases: [(&[(&str, &str)], _); 10] = [
        (&[("retry-after", "7")], Some(7.0)),
        (&[("retry-after", "1.5")], Some(1.5)),
        (&[("retry-after-ms", "250"), ("retry-after", "7")], Some(0.25)),
        (&[("retry-after-ms", "soon"), ("retry-after", "7")], Some(7.0)),
        (&[("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT")], Some(0.0)),
        (&[("retry-after", "Fri, 31 Dec 9999 23:59:59 GMT")], Some(A_YEAR)),
        (&[("retry-after", "inf")], Some(A_YEAR)),
        (&[("retry-after", "NaN")], None),
        (&[("retry-after-ms", "-1")], None),
        (&[], None),
    ];
    for (headers, seconds) in cases {
        let reply = WIRE.error(429, "slow down");
        let reply = headers.iter().fold(reply, |reply, (name, value)| reply.header(name, value));
        let server = Server::start([reply]).await;
        let agent = builder(WIRE, &server).transport_retries(0).build().unwrap();
        let error = ask(&agent, false).await.unwrap_err();
        let got = (error.kind(), error.retry_after());
        assert_eq!(
            got,
            (ErrorKind::RateLimited, seconds.map(Duration::from_secs_f64)),
            "{headers:?}"
        );
    }
}

#[tokio::test]
async fn the_wait_that_a_server_asks_for_is_kept() {
    let wait = WIRE.error(429, "slow down").header("retry-after-ms", 700);
    let server = Server::start([wait, WIRE.text(OSLO)]).await;
    let start = Instant::now();
    ask(&agent(WIRE, &server), false).await.unwrap();
    assert!(start.elapsed() >= Duration::from_millis(700));
}

#[tokio::test]
async fn a_wait_past_the_deadline_is_not_begun() {
    let server = Server::start([WIRE.error(429, "slow down").header("retry-after", 100)]).await;
    let agent = builder(WIRE, &server).timeout(Duration::from_secs(90)).build().unwrap();
    let error = ask(&agent, false).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::RateLimited);
    assert_eq!((error.retry_after(), server.requests().len()), (Some(Duration::from_secs(100)), 1));
}

#[tokio::test(start_paused = true)]
async fn backoff_doubles_to_a_cap_and_is_jittered() {
    let mut totals = Vec::new();
    for _ in 0..4 {
        let down = || Error::new(ErrorKind::Transport, "down").retryable(None);
        let model = Scripted::new().always(move |_| Err(down()));
        let agent = Agent::builder(model).transport_retries(7).build().unwrap();
        let start = tokio::time::Instant::now();
        ask(&agent, false).await.unwrap_err();
        totals.push(start.elapsed().as_secs_f64());
    }
    let full = 0.5 + 1.0 + 2.0 + 4.0 + 3.0 * 8.0;
    assert!(totals.iter().all(|total| (0.75 * full..full + 0.01).contains(total)), "{totals:?}");
    assert!(totals.iter().any(|total| *total != totals[0]), "{totals:?}");
}

#[tokio::test(start_paused = true)]
async fn an_ask_has_an_hour_by_default() {
    let slow = |minutes: u64| Scripted::new().text(OSLO).delay(Duration::from_secs(minutes * 60));
    assert!(ask(&Agent::new(slow(59)).unwrap(), false).await.is_ok());
    let error = ask(&Agent::new(slow(61)).unwrap(), false).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
}

#[tokio::test(start_paused = true)]
async fn an_ask_that_moves_to_another_task_keeps_its_deadline() {
    let agent = Agent::new(Scripted::new().text(OSLO).delay(Duration::from_secs(7200))).unwrap();
    let mut asking = agent.ask::<City>("Which city?").into_future();
    assert!(futures_util::FutureExt::now_or_never(&mut asking).is_none());
    assert_eq!(tokio::spawn(asking).await.unwrap().unwrap_err().kind(), ErrorKind::Timeout);
}

#[tokio::test]
async fn a_silent_server_has_a_quarter_of_an_hour_by_default() {
    let server = Server::start([Reply::raw("").stall()]).await;
    let agent = builder(WIRE, &server).transport_retries(0).build().unwrap();
    let asking = tokio::spawn(agent.ask::<City>("Which city?").into_future());
    server.received(1).await;
    tokio::time::pause();
    let error = asking.await.unwrap().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
    assert!(error.to_string().contains("sent nothing for 900s"), "{error}");
}

#[tokio::test]
async fn signs_of_life_do_not_put_off_the_deadline() {
    let checks = ways().map(async |(wire, is_streamed)| {
        let trickle =
            Reply::sse(wire.opening()).repeat(": alive\n\n").pause(Duration::from_millis(5));
        let server = Server::start([trickle]).await;
        let agent = builder(wire, &server).timeout(Duration::from_secs(1)).build().unwrap();
        let error = ask(&agent, is_streamed).await.unwrap_err();
        assert_eq!((error.kind(), server.requests().len()), (ErrorKind::Timeout, 1), "{error:?}");
        server.closed().await;
    });
    futures_util::future::join_all(checks).await;
}

#[tokio::test]
async fn the_longest_time_outs_do_not_overflow() {
    let server = Server::start([WIRE.text(OSLO)]).await;
    let patient = builder(WIRE, &server).timeout(Duration::MAX).idle_timeout(Duration::MAX);
    let agent = patient.connect_timeout(Duration::MAX).build().unwrap();
    assert_eq!(ask(&agent, false).await.unwrap().output.name, "Oslo");
}
