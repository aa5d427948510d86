//! Faults, limits and secrets, against a real HTTP server on loopback.

#[path = "../support/mod.rs"]
mod support;
