//! Turns a model string into a [`Model`].

use std::sync::Arc;
use std::time::Duration;

use secrecy::SecretString;

use crate::{Model, Result};

/// How to reach a provider, as far as the user said in code.
#[derive(Clone, Default)]
pub(crate) struct Connection {
    pub api_key: Option<SecretString>,
    pub base_url: Option<String>,
    /// A function, because each tokio runtime needs a client of its own.
    pub http_client: Option<Arc<dyn Fn() -> reqwest::ClientBuilder + Send + Sync>>,
    pub connect_timeout: Option<Duration>,
    pub idle_timeout: Option<Duration>,
}

/// The model that `spec` names. Anything that cannot work is a `Config` error.
pub(crate) fn resolve(_spec: &str, _connection: &Connection) -> Result<Arc<dyn Model>> {
    unimplemented!()
}
