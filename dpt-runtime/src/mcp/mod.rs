//! The tools of an MCP server, as tools of an agent.

mod names;
mod session;
mod transport;

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use dpt_core::contract::Contract;
use dpt_core::schema::ImportOptions;
use dpt_providers::error::{Error, Result};
use serde_json::Value;

use self::names::distinct_legal_names;
use self::session::{CallLimits, Session};
use self::transport::{Address, Transport};
use crate::tool::DynamicTool;

type Filter = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// An MCP server to take tools from.
///
/// ```no_run
/// # async fn example() -> dpt::Result<()> {
/// let files = dpt::McpServer::stdio("npx")
///     .args(["-y", "@modelcontextprotocol/server-filesystem", "notes"])
///     .filter(|name| name.starts_with("read"))
///     .prefix("notes_")
///     .connect()
///     .await?;
/// let agent = dpt::Agent::builder_from_env().tools(files).build()?;
/// # Ok(()) }
/// ```
#[must_use = "nothing starts until `connect` is awaited"]
pub struct McpServer {
    transport: Transport,
    filter: Filter,
    prefix: String,
    limits: CallLimits,
}

impl McpServer {
    /// A server that runs as a child process, and ends when the last of its tools is dropped.
    ///
    /// Of this process's environment it gets only `PATH`, `HOME` and the like, so no API key.
    pub fn stdio(program: impl Into<OsString>) -> Self {
        Self::at(Address::Program(program.into()))
    }

    /// A server that speaks streamable HTTP at `url`.
    pub fn http(url: impl Into<String>) -> Self {
        Self::at(Address::Url(url.into()))
    }

    fn at(address: Address) -> Self {
        Self {
            transport: Transport::to(address),
            filter: Box::new(|_| true),
            prefix: String::new(),
            limits: CallLimits { timeout: Duration::from_secs(120), result_chars: 100_000 },
        }
    }

    /// Adds arguments for the child process.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.transport.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Gives the child process an environment variable.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.transport.env.push((name.into(), value.into()));
        self
    }

    /// Sets the child process's working directory.
    pub fn current_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.transport.current_dir = Some(folder.into());
        self
    }

    /// Adds a header, such as `Authorization`, to every HTTP request.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.transport.headers.push((name.into(), value.into()));
        self
    }

    /// Takes only the tools whose name on the server `keep` accepts.
    pub fn filter(mut self, keep: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.filter = Box::new(keep);
        self
    }

    /// Puts `prefix` before each tool's name, to keep the tools of several servers apart.
    pub fn prefix(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = prefix.into();
        self
    }

    /// Limits the time to connect, and the time of each call. The default is two minutes.
    pub fn timeout(mut self, most: Duration) -> Self {
        self.limits.timeout = most;
        self
    }

    /// Limits the characters of a result that the model is shown. The default is 100,000.
    ///
    /// A longer result is cut, and the model is told so.
    pub fn max_result_chars(mut self, most: usize) -> Self {
        self.limits.result_chars = most;
        self
    }

    /// Connects, and lists the server's tools. The connection lives on the current tokio runtime.
    ///
    /// # Errors
    /// `Config` for a program that cannot start, a bad URL or header, or a tool whose schema cannot
    /// be read; `Tool` for a server that does not answer as one.
    pub async fn connect(self) -> Result<Vec<DynamicTool>> {
        let (session, listed) = Session::open(self.transport, self.limits).await?;
        let session = Arc::new(session);
        let kept: Vec<_> = listed.into_iter().filter(|tool| (self.filter)(&tool.name)).collect();
        let names: Vec<_> =
            kept.iter().map(|tool| format!("{}{}", self.prefix, tool.name)).collect();
        let tools = kept.iter().zip(distinct_legal_names(&names));
        let tools = tools.map(|(tool, name)| local_tool(&session, &name, tool));
        tools.collect::<Result<_>>().map_err(|error| {
            let server = session.transport.label();
            Error::config(format!("on {server}, {error}; leave that tool out with `filter`"))
        })
    }
}

/// The tool that checks its arguments, and then calls `remote`.
fn local_tool(
    session: &Arc<Session>,
    name: &str,
    remote: &rmcp::model::Tool,
) -> Result<DynamicTool> {
    let description = remote.description.as_deref().or(remote.title.as_deref()).unwrap_or_default();
    let parameters = Value::Object((*remote.input_schema).clone());
    let (session, remote_name) = (Arc::clone(session), remote.name.clone());
    let call = move |arguments, _| Arc::clone(&session).call(remote_name.clone(), arguments);
    DynamicTool::from_schema_with_context(name, description, &parameters, call.clone()).or_else(
        |invalid| {
            // Servers list schemas with mistakes such as `"required": true`, which their users cannot fix.
            let contract = Contract::imported(name, &parameters, ImportOptions::default())?;
            tracing::warn!(
                tool = name,
                "{invalid}; its formats and conditions are left to the server"
            );
            Ok(DynamicTool::imported(contract.into_tool(name, description)?, |_| Vec::new(), call))
        },
    )
}

// Arguments, variables and headers may all hold secrets.
impl fmt::Debug for McpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("McpServer").field(&self.transport.label()).finish_non_exhaustive()
    }
}
