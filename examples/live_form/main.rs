//! Serves a page whose form fills in as the model writes.
//!
//! `DPT_MODEL=… cargo run --example live_form --features web [PORT]`

mod app;

use std::net::Ipv4Addr;

use tokio::net::TcpListener;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let port = std::env::args().nth(1).map_or(Ok(3000), |port| port.parse::<u16>());
    let port = port.map_err(|_| "the argument must be a port, from 0 to 65535")?;
    let router = app::router(dpt::Agent::from_env()?);

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    println!("Open http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, router).await?)
}
