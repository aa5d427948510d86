//! Anthropic's batches: the requests go in the creation, and a batch has no label.

use super::api::{Api, MOST_PAGES, Page, Staged, framed};
use super::json::Json;
use super::results::{Ended, Fate, Verdict};
use super::{Answer, Line};
use crate::Result;

pub(super) const MOST_LINES: usize = 100_000;
pub(super) const MOST_BYTES: usize = 256_000_000;

/// Newest first.
async fn list(api: &Api, limit: &str, last: Option<String>) -> Result<String> {
    let mut url = api.url(&["messages", "batches"]);
    url.query_pairs_mut().append_pair("limit", limit).extend_pairs(last.map(|id| ("after_id", id)));
    api.fetch(api.get(url)).await
}

pub(super) async fn stage(api: &Api, lines: &[Line]) -> Result<Staged> {
    let newest = list(api, "1", None).await?;
    let after = api.page(&newest)?.batches.into_iter().next().map(|(id, _)| id);
    let mut body = vec![r#"{"requests":["#.into()];
    body.extend(framed(lines, &|id| format!(r#"{{"custom_id":"{id}","params":"#), "}", ","));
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
        let body = list(api, "1000", last.take()).await?;
        let Page { batches, mut has_more } = api.page(&body)?;
        for (id, batch) in batches {
            if Some(id.as_str()) == after {
                has_more = false;
                break;
            }
            if requests_in(batch) == count as u64 {
                found.push(id.clone());
            }
            last = Some(id);
        }
        if !has_more {
            found.reverse();
            return Ok(Some(found));
        }
    }
    Ok(None)
}

fn requests_in(batch: Json<'_>) -> u64 {
    let (counts, states) = (
        batch.get("request_counts"),
        ["processing", "succeeded", "errored", "canceled", "expired"],
    );
    states.iter().filter_map(|state| counts.get(state).count()).fold(0, u64::saturating_add)
}

pub(super) async fn status(api: &Api, id: &str) -> Result<Option<Ended>> {
    let body = api.fetch(api.get(api.url(&["messages", "batches", id]))).await?;
    let status = api.required(api.read(&body)?, "processing_status")?;
    // Not `results_url`, which would take the key to wherever it points.
    let files = vec![api.url(&["messages", "batches", id, "results"])];
    let ended = Ended { inline: Vec::new(), files, verdict: Verdict::Completed };
    Ok((status == "ended").then_some(ended))
}

pub(super) fn fate(line: Json<'_>) -> Option<(String, Fate)> {
    let result = line.get("result");
    let fate = match (result.get("type").string()?.as_str(), result.get("message").unless_null()) {
        ("succeeded", Some(body)) => {
            Fate::Answered(Answer { body: body.source().to_owned(), request_id: None })
        }
        ("expired", _) => Fate::Expired,
        ("canceled", _) => Fate::Cancelled,
        _ => {
            let report = result.get("error");
            let status = match report.get("error").get("type").string().as_deref() {
                Some("invalid_request_error") => 400,
                Some("not_found_error") => 404,
                Some("request_too_large") => 413,
                _ => 200,
            };
            Fate::Failed { status, report: report.source().to_owned() }
        }
    };
    Some((line.get("custom_id").string()?, fate))
}
