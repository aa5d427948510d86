//! The faulty server, in a process of its own so that its memory and sockets are not counted.

use anyhow::Result;

use crate::support::{KEY, Received, Reply, Server, Wire};

/// Prints a base URL for each wire, and serves until its input is closed.
pub async fn serve() -> Result<()> {
    let mut servers = Vec::new();
    for wire in Wire::ALL {
        let server = Server::with(move |request| reply(wire, request)).await;
        println!("{}", wire.base_url(&server));
        servers.push(server);
    }
    tokio::task::spawn_blocking(|| std::io::read_to_string(std::io::stdin())).await??;
    Ok(())
}

fn reply(wire: Wire, request: &Received) -> Reply {
    let number = request.text().split('#').nth(1).unwrap_or_default();
    let is_streamed = request.is_streamed();
    let right = wire.answer(&format!(r#"{{"number":{number}}}"#), is_streamed);
    let cut = fastrand::usize(1..right.body().len());
    match fastrand::u8(..100) {
        0 => wire.error(429, "slow down").header("retry-after-ms", 20),
        1 => wire.error(503, "busy"),
        2 => wire.error(503, "busy").status(200),
        3 => wire.error(401, KEY),
        4 => Reply::new(200, "<html>Sign in to the network</html>"),
        5 => Reply::raw(""),
        6 => right.truncate(cut).close(),
        7 => right.truncate(cut).reset(),
        8 => right.truncate(cut).stall(),
        9 => wire.answer("{}", is_streamed),
        _ => right,
    }
}
