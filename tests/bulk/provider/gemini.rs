use serde_json::{Value, json};

use super::{Batch, Line, Query, State, file_of, lines_of};
use crate::support::{Received, Reply};

pub fn handle(
    state: &mut State,
    route: &[&str],
    query: &Query,
    request: &Received,
) -> Option<Reply> {
    match route {
        ["POST", "upload", "v1beta", "files"] => {
            assert_eq!(request.header("x-goog-upload-protocol"), Some("resumable"));
            assert_eq!(request.header("x-goog-upload-command"), Some("start"));
            let length = request.header("x-goog-upload-header-content-length")?;
            Some(
                Reply::new(200, "")
                    .header("x-goog-upload-url", format!("{}/{length}", state.storage)),
            )
        }
        ["POST", "v1beta", "models", call] if call.ends_with(":batchGenerateContent") => {
            assert!(request.body.len() < 20_000_000);
            let batch = &request.json()["batch"];
            let file = batch["inputConfig"]["fileName"].as_str();
            let (lines, key): (Vec<_>, _) = match file {
                Some(name) => (
                    lines_of(&state.files[name.strip_prefix("files/")?.parse::<usize>().ok()?])
                        .collect(),
                    "/key",
                ),
                None => (
                    batch["inputConfig"]["requests"]["requests"].as_array()?.clone(),
                    "/metadata/key",
                ),
            };
            let requests = lines.iter().map(|line| {
                (line.pointer(key).unwrap().as_str().unwrap().to_owned(), line["request"].clone())
            });
            let batch = Batch::new(batch["displayName"].as_str(), requests.collect());
            let position = state.add(Batch { is_inline: file.is_none(), ..batch });
            Some(Reply::json(shown(state, position)))
        }
        ["GET", "v1beta", "batches"] => {
            let (page, has_more) = state.page(query.get("pageToken"));
            let mut body =
                json!({"operations": page.iter().map(|it| shown(state, *it)).collect::<Vec<_>>()});
            if has_more {
                body["nextPageToken"] = format!("b{}", page.last()?).into();
            }
            Some(Reply::json(body))
        }
        // Google indents its JSON.
        ["GET", "v1beta", "batches", id] => {
            state.look(id).map(|it| Reply::json(format!("{:#}", shown(state, it))))
        }
        ["POST", "v1beta", "batches", call] => state.cancel(call.strip_suffix(":cancel")?),
        ["GET", "v1beta", "files", call] if query.get("alt") == Some(&"media") => {
            let location = format!("{}/{}", state.storage, call.strip_suffix(":download")?);
            Some(Reply::new(302, "").header("location", location))
        }
        _ => None,
    }
}

/// The other host, which takes uploads and gives downloads.
pub fn store(state: &mut State, request: &Received) -> Reply {
    let name = &request.path[1..];
    if request.method == "POST" {
        assert_eq!(request.header("x-goog-upload-command"), Some("upload, finalize"));
        assert_eq!(request.body.len().to_string(), name, "not the declared length");
        state.files.push(request.text().to_owned());
        return Reply::json(json!({"file": {"name": format!("files/{}", state.files.len() - 1)}}));
    }
    state.find(name).map_or(Reply::new(404, ""), |position| file_of(lines(state, position)))
}

fn shown(state: &State, position: usize) -> Value {
    let batch = &state.batches[position];
    let status = match &batch.results {
        None => "BATCH_STATE_RUNNING",
        Some(_) if state.failure.is_some() => "BATCH_STATE_FAILED",
        Some(_) if batch.is_cancelled => "BATCH_STATE_CANCELLED",
        Some(results) if results.iter().any(|(_, line)| matches!(line, Line::Expired)) => {
            "JOB_STATE_EXPIRED"
        }
        Some(_) => "BATCH_STATE_SUCCEEDED",
    };
    let mut operation = json!({"name": format!("batches/b{position}"), "metadata": {"displayName": batch.label, "state": status}});
    match (&batch.results, state.failure) {
        (None, _) => return operation,
        (_, Some(why)) => operation["error"] = json!({"code": 3, "message": why}),
        _ if batch.is_inline => {
            let lines: Vec<_> = lines(state, position).collect();
            operation["metadata"]["output"] =
                json!({"inlinedResponses": {"inlinedResponses": lines}});
        }
        _ => {
            operation["metadata"]["output"] = json!({"responsesFile": format!("files/b{position}")})
        }
    }
    operation["done"] = true.into();
    operation
}

fn lines(state: &State, position: usize) -> impl Iterator<Item = Value> {
    let is_inline = state.batches[position].is_inline;
    state.results(position).filter_map(move |(id, line)| {
        let mut result =
            if is_inline { json!({"metadata": {"key": id}}) } else { json!({"key": id}) };
        match line {
            Line::Body(body) => result["response"] = body.clone(),
            Line::Error(status) => {
                result["error"] =
                    json!({"code": if *status == 400 { 3 } else { 14 }, "message": "no good"})
            }
            Line::Expired | Line::Cancelled | Line::Missing => return None,
        }
        Some(result)
    })
}
