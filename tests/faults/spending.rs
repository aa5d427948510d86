//! Usage in errors, cost, and the spend cap.

use dpt::{ErrorKind, Limits, Prices, Usage};

use crate::support::{Reply, Server, Wire};
use crate::{OSLO, agent, ask, builder, ways};

/// Makes each of the mock's answers cost 2.
fn prices() -> Prices {
    Prices::per_million(100_000.0, 200_000.0)
}

fn counts(usage: Usage) -> (u64, u64, u64) {
    (usage.requests, usage.input_tokens, usage.output_tokens)
}

#[tokio::test]
async fn an_error_holds_the_usage_of_the_requests_before_it() {
    for (wire, is_streamed) in ways() {
        let invalid = wire.answer("{}", is_streamed);
        let server = Server::start([invalid.clone(), invalid, wire.error(401, "revoked")]).await;
        let agent = builder(wire, &server).prices(prices()).build().unwrap();
        let error = ask(&agent, is_streamed).await.unwrap_err();
        assert_eq!((error.kind(), counts(error.usage())), (ErrorKind::Auth, (2, 20, 10)));
        assert_eq!(error.cost(), Some(4.0));
    }
}

#[tokio::test]
async fn a_broken_stream_is_charged_for_what_it_reported() {
    let wire = Wire::Anthropic;
    let server = Server::start([Reply::sse(wire.opening()).close(), wire.stream(&[OSLO])]).await;
    let reply = ask(&agent(wire, &server), true).await.unwrap();
    assert_eq!(counts(reply.usage()), (2, 20, 6));
}

#[tokio::test]
async fn a_reply_costs_what_its_requests_did_and_nothing_without_prices() {
    let wire = Wire::Responses;
    let busy = wire.error(503, "busy").header("retry-after", 0);
    let server = Server::start([busy, wire.text("{}"), wire.text(OSLO)]).await;
    let reply =
        ask(&builder(wire, &server).prices(prices()).build().unwrap(), false).await.unwrap();
    assert_eq!((counts(reply.usage()), reply.cost()), ((2, 20, 10), Some(4.0)));
    assert_eq!(ask(&agent(wire, &server), false).await.unwrap().cost(), None);
}

#[tokio::test]
async fn the_spend_cap_stops_endless_re_asks() {
    for (wire, is_streamed) in ways() {
        let server = Server::start([wire.answer("{}", is_streamed)]).await;
        let capped = builder(wire, &server).prices(prices()).limits(Limits::new().cost(5.0));
        let error =
            ask(&capped.unlimited_retries().build().unwrap(), is_streamed).await.unwrap_err();
        assert_eq!((error.kind(), error.cost()), (ErrorKind::Limit, Some(6.0)), "{error:?}");
        assert_eq!(server.requests().len(), 3);
    }
}

#[tokio::test]
async fn a_spend_cap_without_prices_is_refused_before_any_request() {
    let server = Server::start([]).await;
    let outcome = async {
        ask(&builder(Wire::Chat, &server).limits(Limits::new().cost(5.0)).build()?, false).await
    };
    assert_eq!(outcome.await.unwrap_err().kind(), ErrorKind::Config);
    assert_eq!(server.connections(), 0);
}
