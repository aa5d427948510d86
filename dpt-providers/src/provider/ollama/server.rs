//! What an Ollama server says about a model.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::Result;
use crate::codec::object::objects;
use crate::error::Remedy;
use crate::model::Request;
use crate::provider::endpoint::ollama_api;
use crate::provider::http::HttpModel;

/// The answer to `POST /api/show`.
#[derive(Default, Deserialize)]
#[serde(remote = "Self", default)]
pub(super) struct ModelInfo {
    capabilities: Option<Vec<String>>,
    model_info: Value,
}

impl ModelInfo {
    pub fn lacks(&self, capability: &str) -> bool {
        self.capabilities.as_ref().is_some_and(|all| all.iter().all(|it| it != capability))
    }

    /// No window is longer than this.
    pub fn trained_length(&self) -> Option<u32> {
        let architecture = self.model_info["general.architecture"].as_str()?;
        self.model_info[format!("{architecture}.context_length")].as_u64()?.try_into().ok()
    }
}

pub(super) async fn show(http: &HttpModel, request: &Request) -> Result<ModelInfo> {
    http.query(ollama_api(http.base(), "show"), Some(json!({"model": http.name()})), request).await
}

/// The answer to `GET /api/ps`.
#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Running {
    models: Vec<LoadedModel>,
}

#[derive(Default, Deserialize)]
#[serde(remote = "Self", default)]
struct LoadedModel {
    name: String,
    context_length: u32,
}

/// The window that the model is loaded with now, if the server tells.
pub(super) async fn loaded_window(http: &HttpModel, request: &Request) -> Option<u32> {
    let running: Running = http.query(ollama_api(http.base(), "ps"), None, request).await.ok()?;
    let untagged = |name: &str| name.trim_end_matches(":latest").to_ascii_lowercase();
    let name = untagged(http.name());
    let model = running.models.into_iter().find(|model| untagged(&model.name) == name)?;
    Some(model.context_length).filter(|length| *length > 0)
}

/// The answer to `GET /api/version`.
#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Version {
    version: String,
}

objects!(ModelInfo, Running, LoadedModel, Version);

/// The server's version, if it is one that ignores `truncate`.
pub(super) async fn version_that_cuts(
    http: &HttpModel,
    request: &Request,
) -> Result<Option<String>> {
    let version = match http.query(ollama_api(http.base(), "version"), None, request).await {
        Ok(Version { version }) => version,
        Err(error) if error.details().remedy == Remedy::Retry => return Err(error),
        // A proxy may pass on nothing but chats.
        Err(_) => return Ok(None),
    };
    let numbers: Vec<u32> = version.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
    // A build from source calls itself 0.0.0.
    Ok((vec![0, 0, 1]..vec![0, 12, 6]).contains(&numbers).then_some(version))
}
