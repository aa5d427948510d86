//! The file of a recording: JSON Lines, with a header and then one exchange on each line.

use std::fmt::Display;
use std::path::Path;

use dpt_providers::error::Details;
use dpt_providers::model::{Response, WireForms};
use dpt_providers::{Error, Profile, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::play::Piece;

/// Version 1 stored each request whole, with dpt's wording.
const VERSION: u64 = 2;

/// The first line.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    #[serde(rename = "dpt_recording")]
    pub version: u64,
    pub model: String,
    pub profile: Profile,
}

impl Header {
    pub fn new(model: &str, profile: Profile) -> Self {
        Self { version: VERSION, model: model.to_owned(), profile }
    }
}

/// One request, and what came of it.
#[derive(Serialize, Deserialize)]
pub(super) struct Exchange {
    /// The user's part of the request.
    pub request: Value,
    #[serde(default)]
    pub forms: WireForms,
    pub outcome: RecordedResult,
    /// Empty unless it was streamed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stream: Vec<Piece>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RecordedResult {
    Response(Box<Response>),
    Error(Box<Details>),
}

/// The format version that `text` starts with, if it is a recording.
pub(super) fn version(text: &str) -> Option<u64> {
    let mut values = serde_json::Deserializer::from_str(without_bom(text)).into_iter::<Value>();
    values.next()?.ok()?["dpt_recording"].as_u64()
}

// Being generic, it is compiled only for programs that replay. Its serde code is a sixth of this crate's.
pub(super) fn read(path: impl AsRef<Path>) -> Result<(Header, Vec<Exchange>)> {
    let path = path.as_ref();
    let refusal = |why: &dyn Display, advice: &str| {
        Error::config(format!("cannot replay `{}`: {why}; {advice}", path.display()))
    };
    let unusable = |why: &dyn Display| refusal(why, "record it with `dpt::testing::Recorder`");
    let bytes = std::fs::read(path).map_err(|cause| unusable(&cause))?;
    let text = str::from_utf8(&bytes).map_err(|_| unusable(&"it is not UTF-8"))?;
    match version(text) {
        Some(1..=VERSION) => {}
        Some(found) => {
            let why = format!("it has format version {found} and this dpt reads {VERSION}");
            return Err(refusal(&why, "upgrade dpt, or record it again"));
        }
        None => return Err(unusable(&"it is not a recording")),
    }

    let mut reader = serde_json::Deserializer::from_str(without_bom(text));
    let header = Header::deserialize(&mut reader);
    let read =
        header.and_then(|header| Ok((header, reader.into_iter().collect::<Result<_, _>>()?)));
    read.map_err(|cause| refusal(&format!("it is damaged: {cause}"), "record it again"))
}

fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}
