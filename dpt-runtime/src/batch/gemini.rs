//! Gemini's batches: small ones travel inside the operation, and large ones as files.

use bytes::Bytes;
use reqwest::Url;
use reqwest::header::HeaderValue;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::api::{Api, Ended, Fate, MOST_PAGES, Staged, Verdict, framed, quoted};
use super::{Answer, Line};
use crate::Result;
use crate::provider::joined;

pub(super) const MOST_BYTES: usize = 2_000_000_000;
const MOST_INLINE_BYTES: usize = 19_000_000;
/// Inline results come in one body, so that has to stay small too.
const MOST_INLINE_LINES: usize = 1000;

/// The address of a resource such as `batches/123`.
pub(super) fn resource(api: &Api, name: &str) -> Url {
    api.url(&name.splitn(2, '/').collect::<Vec<_>>())
}

pub(super) async fn stage(api: &Api, token: &str, lines: &[Line]) -> Result<Staged> {
    let mut body = vec![format!(r#"{{"batch":{{"displayName":"{token}","inputConfig":"#).into()];
    if lines.len() <= MOST_INLINE_LINES
        && lines.iter().map(Line::size).sum::<usize>() <= MOST_INLINE_BYTES
    {
        body.push(r#"{"requests":{"requests":["#.into());
        body.extend(framed(
            lines,
            |id| format!(r#"{{"metadata":{{"key":"{id}"}},"request":"#),
            "}",
            ",",
        ));
        body.push("]}}".into());
    } else {
        let file = framed(lines, |id| format!(r#"{{"key":"{id}","request":"#), "}\n", "");
        let name = upload(api, token, file.collect()).await?;
        body.push(json!({"fileName": name}).to_string().into());
    }
    body.push("}}".into());
    let url = api.url(&["models", &format!("{}:batchGenerateContent", api.http.codec.model)]);
    Ok(Staged { url, body, after: None })
}

/// Sends a file in one piece by the resumable protocol, and gives its name.
async fn upload(api: &Api, token: &str, file: Vec<Bytes>) -> Result<String> {
    let mut root = api.url(&[]);
    if let Ok(mut path) = root.path_segments_mut() {
        path.pop();
    }
    let url = joined(&root, &["upload", "v1beta", "files"]);
    let text = HeaderValue::from_static;
    let mut start =
        api.post(url.clone(), vec![json!({"file": {"displayName": token}}).to_string().into()]);
    start.headers.insert("x-goog-upload-protocol", text("resumable"));
    start.headers.insert("x-goog-upload-command", text("start"));
    start.headers.insert("x-goog-upload-header-content-type", text("application/jsonl"));
    let length: usize = file.iter().map(Bytes::len).sum();
    start.headers.insert("x-goog-upload-header-content-length", length.into());

    let started = api.http.transport.send(start).await?;
    let session = started.header("x-goog-upload-url").and_then(|session| api.onward(&url, session));
    let session =
        session.ok_or_else(|| started.nonsense("it gives no address to upload to", ""))?;
    let mut finish = api.post(session, file);
    finish.headers.insert("content-type", text("application/jsonl"));
    finish.headers.insert("x-goog-upload-command", text("upload, finalize"));
    finish.headers.insert("x-goog-upload-offset", text("0"));
    let uploaded: Value = api.call(finish).await?;
    let name = uploaded["file"]["name"].as_str().map(str::to_owned);
    name.ok_or_else(|| api.http.transport.nonsense("the uploaded file has no name", ""))
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Operation {
    name: String,
    done: bool,
    error: Value,
    metadata: Metadata,
    response: Option<Output>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    display_name: String,
    state: String,
    output: Option<Output>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Output {
    responses_file: Option<String>,
    inlined_responses: Inlined,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Inlined {
    inlined_responses: Vec<Outcome>,
}

/// An inline result, or a line of a file of them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Outcome {
    key: Option<String>,
    metadata: Value,
    response: Option<Box<RawValue>>,
    error: Value,
}

pub(super) async fn find(api: &Api, token: &str) -> Result<Option<Vec<String>>> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Page {
        operations: Vec<Operation>,
        next_page_token: String,
    }

    let mut next: Option<String> = None;
    for _ in 0..MOST_PAGES {
        let mut url = api.url(&["batches"]);
        url.query_pairs_mut()
            .append_pair("pageSize", "100")
            .extend_pairs(next.map(|it| ("pageToken", it)));
        let Page { operations, next_page_token } = api.call(api.get(url)).await?;
        let found = operations.into_iter().find(|it| it.metadata.display_name == token);
        if found.is_some() || next_page_token.is_empty() {
            return Ok(Some(found.map(|it| it.name).into_iter().collect()));
        }
        next = Some(next_page_token);
    }
    Ok(None)
}

pub(super) async fn status(api: &Api, name: &str) -> Result<Option<Ended>> {
    let Operation { done, error, metadata, response, .. } =
        api.call(api.get(resource(api, name))).await?;
    // The states start with `BATCH_STATE_` or with `JOB_STATE_`.
    let verdict = match metadata.state.rsplit('_').next().unwrap_or_default() {
        "SUCCEEDED" => Verdict::Completed,
        "EXPIRED" => Verdict::Expired,
        "CANCELLED" => Verdict::Cancelled,
        state if state == "FAILED" || done => {
            Verdict::Failed(quoted(error["message"].as_str().unwrap_or(&metadata.state)))
        }
        _ => return Ok(None),
    };
    let Output { responses_file, inlined_responses } =
        metadata.output.or(response).unwrap_or_default();
    let files = responses_file.map(|file| {
        let mut url = resource(api, &format!("{file}:download"));
        url.query_pairs_mut().append_pair("alt", "media");
        url
    });
    let inline = inlined_responses.inlined_responses.into_iter().map(Outcome::fate).collect();
    Ok(Some(Ended { inline, files: files.into_iter().collect(), verdict }))
}

pub(super) fn fate(line: &str) -> serde_json::Result<(String, Fate)> {
    serde_json::from_str(line).map(Outcome::fate)
}

impl Outcome {
    fn fate(self) -> (String, Fate) {
        let Self { key, metadata, response, error } = self;
        let key = key.or_else(|| metadata["key"].as_str().map(str::to_owned)).unwrap_or_default();
        if let Some(body) = response {
            return (key, Fate::Answered(Answer { body: body.get().to_owned(), request_id: None }));
        }
        // Small codes are gRPC's.
        let status = match error["code"].as_u64() {
            Some(1) => return (key, Fate::Cancelled),
            Some(3 | 9 | 11) => 400,
            Some(16) => 401,
            Some(7) => 403,
            Some(5) => 404,
            Some(8) => 429,
            Some(2 | 10 | 13 | 15) => 500,
            Some(14) => 503,
            Some(4) => 504,
            Some(status @ 400..600) => status as u16,
            _ => 200,
        };
        (key, Fate::Failed { status, report: json!({"error": error}).to_string() })
    }
}
