//! Responses cut or damaged at any byte.

use dpt::{Agent, ErrorKind};

use crate::support::{Reply, Server, Wire};
use crate::{OSLO, ask, builder, ways};

/// Serves each body once, in turn.
async fn serving(wire: Wire, bodies: &[Vec<u8>]) -> (Server, Agent) {
    let server = Server::start(bodies.iter().map(|body| Reply::new(200, &**body))).await;
    let agent = builder(wire, &server).retries(0).transport_retries(0).build().unwrap();
    (server, agent)
}

#[tokio::test]
async fn a_response_cut_before_its_finish_reason_is_never_a_value() {
    for (wire, is_streamed) in ways() {
        let whole = wire.answer(OSLO, is_streamed).body();
        let finish = match wire {
            _ if !is_streamed => whole.len(),
            Wire::Responses => whole.trim_ascii_end().len(),
            _ => {
                let text = str::from_utf8(&whole).unwrap();
                ["\"stop\"", "end_turn", "STOP"].iter().find_map(|it| text.find(it)).unwrap()
            }
        };
        let prefixes: Vec<_> = (0..finish).map(|length| whole[..length].to_vec()).collect();
        let (_server, agent) = serving(wire, &prefixes).await;
        let kind = if is_streamed { ErrorKind::Transport } else { ErrorKind::Provider };
        for prefix in &prefixes {
            let outcome = ask(&agent, is_streamed).await.map(|reply| reply.output);
            assert_eq!(outcome.map_err(|it| it.kind()), Err(kind), "{}", prefix.escape_ascii());
        }
    }
}

#[tokio::test]
async fn random_damage_gives_the_right_value_or_an_error() {
    const NOISE: &[u8] = b"{}[]\":,\\\n\r\0\xff\xe2-9e";
    let mut random = fastrand::Rng::with_seed(7);
    for (wire, is_streamed) in ways() {
        let whole = wire.answer(OSLO, is_streamed).body();
        let damage = |_| {
            let (mut body, at) = (whole.clone(), random.usize(..whole.len()));
            let end = (at + random.usize(..8)).min(body.len());
            body.splice(at..end, (0..random.u8(..3)).map(|_| NOISE[random.usize(..NOISE.len())]));
            body
        };
        // Damage to the word itself, or just beside it, makes another valid answer.
        let count = |body: &[u8]| body.windows(8).filter(|it| it == br#"\"Oslo\""#).count();
        let bodies = (0..200).map(damage).filter(|body| count(body) == count(&whole));
        let bodies: Vec<_> = bodies.collect();
        let (_server, agent) = serving(wire, &bodies).await;
        let mut errors = 0;
        for body in &bodies {
            match ask(&agent, is_streamed).await {
                Ok(reply) => assert_eq!(reply.output.name, "Oslo", "{}", body.escape_ascii()),
                Err(_) => errors += 1,
            }
        }
        assert!(errors > 0 && errors < bodies.len());
    }
}
