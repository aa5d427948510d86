//! A request that is shown instead of sent.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::{Error, Result};

/// A request as it would be sent, without secrets.
#[derive(Clone)]
#[non_exhaustive]
pub struct Preview {
    /// Where it would go. For a model that has no address, its id.
    pub url: String,
    /// Its headers, with credentials masked.
    pub headers: Vec<(String, String)>,
    /// Its body, byte for byte.
    pub body: String,
}

impl Preview {
    /// A preview with no headers.
    pub fn new(url: String, body: String) -> Self {
        Self { url, headers: Vec::new(), body }
    }

    pub(super) fn of(model: &str, request: &impl Serialize) -> Result<Self> {
        let body = serde_json::to_string(request)
            .map_err(|cause| Error::config(format!("cannot show the request: {cause}")))?;
        Ok(Self::new(model.to_owned(), body))
    }

    /// The body as a JSON value, whose keys are sorted.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or(Value::Null)
    }
}

impl fmt::Display for Preview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "POST {}", self.url)?;
        for (name, value) in &self.headers {
            writeln!(f, "{name}: {value}")?;
        }
        write!(f, "\n{}", self.body)
    }
}

impl fmt::Debug for Preview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
