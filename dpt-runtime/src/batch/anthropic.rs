//! Anthropic's batches: the requests go in the creation, and a batch has no label.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::api::{Api, Ended, Fate, MOST_PAGES, Staged, Verdict, framed};
use super::openai::Page;
use super::{Answer, Line};
use crate::Result;

pub(super) const MOST_LINES: usize = 100_000;
pub(super) const MOST_BYTES: usize = 256_000_000;

#[derive(Deserialize)]
struct Batch {
    id: String,
    processing_status: String,
    #[serde(default)]
    request_counts: Value,
}

impl Batch {
    fn count(&self) -> u64 {
        let counts = ["processing", "succeeded", "errored", "canceled", "expired"];
        counts
            .iter()
            .filter_map(|state| self.request_counts[state].as_u64())
            .fold(0, u64::saturating_add)
    }
}

/// Newest first.
async fn list(api: &Api, limit: &str, last: Option<String>) -> Result<Page<Batch>> {
    let mut url = api.url(&["messages", "batches"]);
    url.query_pairs_mut().append_pair("limit", limit).extend_pairs(last.map(|id| ("after_id", id)));
    api.call(api.get(url)).await
}

pub(super) async fn stage(api: &Api, lines: &[Line]) -> Result<Staged> {
    let after = list(api, "1", None).await?.data.into_iter().next().map(|batch| batch.id);
    let mut body = vec![r#"{"requests":["#.into()];
    body.extend(framed(lines, |id| format!(r#"{{"custom_id":"{id}","params":"#), "}", ","));
    body.push("]}".into());
    Ok(Staged { url: api.url(&["messages", "batches"]), body, after })
}

/// The batches of `count` requests that are newer than `after`, oldest first.
pub(super) async fn find(
    api: &Api,
    after: Option<&str>,
    count: usize,
) -> Result<Option<Vec<String>>> {
    let (mut found, mut last) = (Vec::new(), None);
    for _ in 0..MOST_PAGES {
        let Page { mut data, has_more } = list(api, "1000", last).await?;
        let mark = data.iter().position(|batch| Some(batch.id.as_str()) == after);
        let newer = data.iter().take(mark.unwrap_or(usize::MAX));
        found.extend(newer.filter(|it| it.count() == count as u64).map(|it| it.id.clone()));
        if mark.is_some() || !has_more {
            found.reverse();
            return Ok(Some(found));
        }
        last = data.pop().map(|batch| batch.id);
    }
    Ok(None)
}

pub(super) async fn status(api: &Api, id: &str) -> Result<Option<Ended>> {
    let batch: Batch = api.call(api.get(api.url(&["messages", "batches", id]))).await?;
    // Not `results_url`, which would take the key to wherever it points.
    let files = vec![api.url(&["messages", "batches", id, "results"])];
    let ended = Ended { inline: Vec::new(), files, verdict: Verdict::Completed };
    Ok((batch.processing_status == "ended").then_some(ended))
}

pub(super) fn fate(line: &str) -> serde_json::Result<(String, Fate)> {
    #[derive(Deserialize)]
    struct Outcome<'a> {
        custom_id: String,
        #[serde(borrow)]
        result: Told<'a>,
    }
    #[derive(Deserialize)]
    struct Told<'a> {
        r#type: String,
        #[serde(borrow)]
        message: Option<&'a RawValue>,
        #[serde(default)]
        error: Value,
    }

    let Outcome { custom_id, result: Told { r#type, message, error } } =
        serde_json::from_str(line)?;
    let fate = match (r#type.as_str(), message) {
        ("succeeded", Some(body)) => {
            Fate::Answered(Answer { body: body.get().to_owned(), request_id: None })
        }
        ("expired", _) => Fate::Expired,
        ("canceled", _) => Fate::Cancelled,
        _ => {
            let status = match error["error"]["type"].as_str() {
                Some("invalid_request_error") => 400,
                Some("not_found_error") => 404,
                Some("request_too_large") => 413,
                _ => 200,
            };
            Fate::Failed { status, report: error.to_string() }
        }
    };
    Ok((custom_id, fate))
}
