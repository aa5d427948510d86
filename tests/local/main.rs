//! The embedded model. Most tests run a tiny network of random weights, which needs no download
//! and leaves the grammar all the work.

#![cfg(feature = "local")]

#[path = "../support/mod.rs"]
mod support;

mod asking;
mod download;
mod loading;
mod real;
mod streaming;
mod tiny;
