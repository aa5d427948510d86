//! Nothing that a server sends can exhaust memory.

use dpt::ErrorKind;

use crate::support::{Reply, Server, Wire};
use crate::{agent, ask};

const WIRE: Wire = Wire::Chat;

#[tokio::test]
async fn an_endless_response_is_refused_and_its_connection_closed() {
    let filler = "x".repeat(1 << 20);
    let declared = "HTTP/1.1 200 OK\r\ncontent-length: 9000000000000\r\n\r\n";
    let cases = [
        (false, Reply::raw(declared).stall(), "the body is larger than 32 MiB"),
        (false, Reply::json("\"").repeat(&*filler), "the body is larger than 32 MiB"),
        (true, Reply::sse(["data: "]).repeat(&*filler), "an event is larger than 32 MiB"),
        (true, Reply::sse([": "]).repeat(&*filler), "an event is larger than 32 MiB"),
        (
            true,
            Reply::sse([""]).repeat(format!(": {filler}\ndata: {{}}\n\n")),
            "longer than 256 MiB",
        ),
        (false, Reply::new(400, "").repeat(&*filler), "HTTP 400"),
    ];
    for (is_streamed, reply, says) in cases {
        let server = Server::start([reply]).await;
        let agent = agent(WIRE, &server);
        let error = ask(&agent, is_streamed).await.unwrap_err();
        assert_eq!((error.kind(), server.requests().len()), (ErrorKind::Provider, 1), "{error:?}");
        assert!(error.to_string().contains(says), "{error}");
        assert!(error.body().unwrap_or_default().len() <= 1 << 20);
        server.closed().await;
    }
}

#[tokio::test]
async fn an_endlessly_nested_answer_is_invalid() {
    for is_streamed in [false, true] {
        let server =
            Server::start([WIRE.answer(&r#"{"name":["#.repeat(50_000), is_streamed)]).await;
        let error = ask(&agent(WIRE, &server), is_streamed).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid, "{error:?}");
        assert!(error.to_string().contains("128"), "{error}");
    }
}

#[tokio::test]
async fn a_large_answer_is_within_the_caps() {
    let name = "x".repeat(2 << 20);
    for is_streamed in [false, true] {
        let server =
            Server::start([WIRE.answer(&format!(r#"{{"name":"{name}"}}"#), is_streamed)]).await;
        assert!(ask(&agent(WIRE, &server), is_streamed).await.unwrap().output.name == name);
    }
}
