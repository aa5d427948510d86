//! Typed output from language models: annotate a type, ask, get a checked value.

// The parts land one by one; this goes when the last is wired in.
#![allow(dead_code, unused_imports)]

// Generated code names `::dpt`, also in this crate's own tests.
extern crate self as dpt;

mod agent;
mod ask;
mod batch;
pub mod bulk;
mod codec;

mod decode;

mod dialect;

mod driver;
#[cfg(feature = "dynamic")]
mod dynamic;

mod error;

mod function;

#[cfg(feature = "journal")]
pub mod journal;

#[cfg(feature = "local")]
mod local;

#[cfg(doctest)]
mod manual;
#[cfg(feature = "mcp")]
mod mcp;

mod message;

pub mod model;

mod provider;

mod reply;
mod run;

mod schema;
mod settings;

pub mod testing;

mod tool;
mod transport;

pub mod stream;

mod usage;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use agent::{Agent, AgentBuilder, ModelSource};
pub use ask::{Ask, PendingReply, parse, parse_async};

pub use bulk::AskMany;

pub use decode::{Cited, Problem, Repair, Source};

#[cfg(feature = "dynamic")]
pub use dynamic::Foreign;

pub use error::{Error, ErrorKind, Result};

pub use function::{Abort, Context, Tool};

#[cfg(feature = "mcp")]
pub use mcp::McpServer;

pub use message::{Attachment, Message, Part, Role, ToolCall, ToolResult};

pub use model::{BuiltIn, Cache, Citation, Effort, Model, Profile, ToolChoice};

pub use reply::Reply;
pub use run::{Attempt, AttemptOutcome};

pub use schema::{MapKey, ResponseSchema, Typed, schema};

pub use dpt_macros::{dependency, response_schema, tool};

pub use settings::{Limits, Mode, Prices};
pub use stream::{AnswerStream, Event, Partial};
pub use tool::{Approval, DynamicTool, PendingCall};

pub use usage::Usage;

#[cfg(feature = "progress")]
pub use indicatif;
pub use {reqwest, schemars, serde, serde_json};
