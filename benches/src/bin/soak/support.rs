//! The mock server of the end-to-end tests.

#![allow(dead_code)]

#[path = "../../../../tests/support/reply.rs"]
mod reply;
#[path = "../../../../tests/support/server.rs"]
mod server;
#[path = "../../../../tests/support/wire.rs"]
mod wire;

pub use reply::Reply;
pub use server::{Received, Server};
pub use wire::Wire;

pub const KEY: &str = "sk-soak-4f9a-7c1d0e";
