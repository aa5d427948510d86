use serde_json::{Value, json};

use super::{Batch, Line, Query, State, file_of};
use crate::support::{Received, Reply};

pub fn handle(
    state: &mut State,
    route: &[&str],
    query: &Query,
    request: &Received,
) -> Option<Reply> {
    request.header("anthropic-version")?;
    let [method, "v1", "messages", "batches", rest @ ..] = route else { return None };
    match (*method, rest) {
        ("POST", []) => {
            let body = request.json();
            let requests = body["requests"].as_array()?.iter().map(|line| {
                let id = line["custom_id"].as_str().unwrap();
                assert!(id.len() <= 64 && id.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it)));
                assert!(line["params"].get("stream").is_none());
                (id.to_owned(), line["params"].clone())
            });
            let position = state.add(Batch::new(None, requests.collect()));
            Some(Reply::json(shown(state, position)))
        }
        ("GET", []) => {
            let (page, has_more) = state.page(query.get("after_id"));
            let data: Vec<_> = page.into_iter().map(|position| shown(state, position)).collect();
            Some(Reply::json(json!({"data": data, "has_more": has_more})))
        }
        ("GET", [id]) => state.look(id).map(|it| Reply::json(shown(state, it))),
        ("POST", [id, "cancel"]) => state.cancel(id),
        ("GET", [id, "results"]) => Some(file_of(state.results(state.find(id)?).filter_map(|(id, line)| {
            let result = match line {
                Line::Body(body) => json!({"type": "succeeded", "message": body}),
                Line::Error(status) => json!({"type": "errored", "error": state.wire.error_body(*status, "no good")}),
                Line::Expired => json!({"type": "expired"}),
                Line::Cancelled => json!({"type": "canceled"}),
                Line::Missing => return None,
            };
            Some(json!({"custom_id": id, "result": result}))
        }))),
        _ => None,
    }
}

fn shown(state: &State, position: usize) -> Value {
    let batch = &state.batches[position];
    let (count, has_ended) = (batch.requests.len(), batch.results.is_some());
    let (status, processing) = if has_ended { ("ended", 0) } else { ("in_progress", count) };
    json!({"id": format!("b{position}"), "type": "message_batch", "processing_status": status,
        "request_counts": {"processing": processing, "succeeded": count - processing,
            "errored": 0, "canceled": 0, "expired": 0},
        "results_url": has_ended.then(|| format!("{}/results", state.storage))})
}
