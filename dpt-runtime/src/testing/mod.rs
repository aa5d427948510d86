//! Models for testing your own programs without a provider.
//!
//! They stand where a provider would, so the real loop runs: schemas, decoding, re-asks, tools
//! and retries. [`Scripted`] answers what you tell it to.

mod play;
mod scripted;

pub use scripted::Scripted;
