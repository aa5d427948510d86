//! Gemini's batches: small ones travel inside the operation, and large ones as files.

use reqwest::Url;
use reqwest::header::HeaderValue;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use super::client::{BatchClient, to_json, write_lines};
use super::vendor::{BatchVendor, Listed, Page};
use crate::codec::object::objects;
use crate::error::Result;
use crate::model::Request;
use crate::model::batch::{BatchRequest, Capacity, EndReason, Ended, ItemResult, Staged};
use crate::provider::endpoint::joined;

/// Inline results come in one body, so their number has to stay small too.
const MAX_INLINE: Capacity = Capacity { requests: 1000, bytes: 19_000_000 };
/// gRPC's `CANCELLED`.
const CANCELLED: u64 = 1;

pub(in crate::provider) struct Gemini;

#[derive(Serialize)]
struct Creation<'a> {
    batch: NewBatch<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NewBatch<'a> {
    display_name: &'a str,
    input_config: InputConfig<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum InputConfig<'a> {
    Requests { requests: Vec<InlineInput<'a>> },
    FileName(String),
}

#[derive(Serialize)]
struct InlineInput<'a> {
    metadata: Key,
    request: &'a RawValue,
}

#[derive(Serialize)]
struct FileInput<'a> {
    key: &'a str,
    request: &'a RawValue,
}

#[derive(Serialize, Deserialize)]
struct Key {
    key: Option<String>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Uploaded {
    file: Resource,
}

/// A file, or the operation that stands for a batch.
#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Resource {
    name: String,
    metadata: Option<Label>,
}

#[derive(Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
struct Label {
    display_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
struct Listing {
    operations: Option<Vec<Resource>>,
    next_page_token: Option<String>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Operation<'a> {
    #[serde(borrow)]
    metadata: Option<Batch<'a>>,
    done: Option<bool>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    #[serde(borrow)]
    response: Option<BatchOutput<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(remote = "Self")]
struct Batch<'a> {
    state: Option<String>,
    #[serde(borrow)]
    output: Option<BatchOutput<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(remote = "Self", rename_all = "camelCase")]
struct BatchOutput<'a> {
    responses_file: Option<String>,
    #[serde(borrow)]
    inlined_responses: Option<InlinedResponses<'a>>,
}

#[derive(Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
struct InlinedResponses<'a> {
    /// Each is an [`Output`], read by itself so that a bad one does not spoil the rest.
    #[serde(borrow, default)]
    inlined_responses: Vec<&'a RawValue>,
}

/// A result. Its key is in `metadata` if it is inline.
#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Output<'a> {
    key: Option<String>,
    metadata: Option<Key>,
    #[serde(borrow)]
    response: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct ErrorCode {
    code: u64,
}

objects! {
    Uploaded, Resource, Label, Listing, Operation<'a>, Batch<'a>, BatchOutput<'a>,
    InlinedResponses<'a>, Output<'a>, ErrorCode,
}

impl BatchVendor for Gemini {
    const CAPACITY: Capacity = Capacity { requests: usize::MAX, bytes: 2_000_000_000 };
    const HAS_LABELS: bool = true;
    // In a batch, `responseJsonSchema` is reported to give nulls and values under the wrong keys,
    // which can pass validation.
    const TAKES_SCHEMA: bool = false;

    fn encode(client: &BatchClient, request: &Request) -> Result<Vec<u8>> {
        if request.format.is_none() {
            return client.encode(request);
        }
        let mut request = Request { format: None, ..request.clone() };
        let config = request.extra_body.entry("generationConfig").or_insert(json!({}));
        if let Some(config) = config.as_object_mut() {
            config.entry("responseMimeType").or_insert(json!("application/json"));
        }
        client.encode(&request)
    }

    async fn stage(client: &BatchClient, label: &str, requests: &[BatchRequest]) -> Result<Staged> {
        let bytes: usize = requests.iter().map(BatchRequest::size).sum();
        let input_config = if requests.len() <= MAX_INLINE.requests && bytes <= MAX_INLINE.bytes {
            let inputs = requests.iter().map(|it| InlineInput {
                metadata: Key { key: Some(it.id.clone()) },
                request: &it.body,
            });
            InputConfig::Requests { requests: inputs.collect() }
        } else {
            let mut file = Vec::with_capacity(bytes);
            let inputs = requests.iter().map(|it| FileInput { key: &it.id, request: &it.body });
            write_lines(&mut file, inputs)?;
            InputConfig::FileName(upload(client, label, file).await?)
        };
        let creation = Creation { batch: NewBatch { display_name: label, input_config } };
        Ok(Staged {
            url: client.url(&["models", &format!("{}:batchGenerateContent", client.codec.model)]),
            body: to_json(&creation)?.into(),
            after: None,
        })
    }

    fn created(client: &BatchClient, reply: &str) -> Result<String> {
        Ok(client.parse::<Resource>(reply)?.name)
    }

    async fn list(client: &BatchClient, cursor: Option<&str>) -> Result<Page> {
        let mut url = client.url(&["batches"]);
        let token = cursor.map(|token| ("pageToken", token));
        url.query_pairs_mut().append_pair("pageSize", "100").extend_pairs(token);
        let listing: Listing = client.parse(&client.fetch(client.get(url)).await?)?;
        let batches = listing.operations.into_iter().flatten().map(|operation| Listed {
            id: operation.name,
            label: operation.metadata.and_then(|metadata| metadata.display_name),
            count: None,
        });
        let next = listing.next_page_token.filter(|token| !token.is_empty());
        Ok(Page { batches: batches.collect(), next })
    }

    async fn status(client: &BatchClient, name: &str) -> Result<Option<Ended>> {
        let body = client.fetch(client.get(resource(client, name))).await?;
        let operation: Operation<'_> = client.parse(&body)?;
        let Batch { state, output } = operation.metadata.unwrap_or_default();
        // The states start with `BATCH_STATE_` or with `JOB_STATE_`.
        let reason = match state.unwrap_or_default().rsplit('_').next().unwrap_or_default() {
            "SUCCEEDED" => EndReason::Completed,
            "EXPIRED" => EndReason::Expired,
            "CANCELLED" => EndReason::Cancelled,
            word if word == "FAILED" || operation.done == Some(true) => {
                EndReason::Failed(client.reported(operation.error))
            }
            _ => return Ok(None),
        };
        let output = output.or(operation.response).unwrap_or_default();
        let file = output.responses_file.map(|file| {
            let mut url = resource(client, &format!("{file}:download"));
            url.query_pairs_mut().append_pair("alt", "media");
            url
        });
        let inline = output.inlined_responses.into_iter().flat_map(|it| it.inlined_responses);
        let inline = inline.filter_map(|result| Self::result(client, result.get())).collect();
        Ok(Some(Ended { reason, inline, files: file.into_iter().collect() }))
    }

    fn cancel_url(client: &BatchClient, name: &str) -> Url {
        resource(client, &format!("{name}:cancel"))
    }

    fn result(client: &BatchClient, line: &str) -> Option<(String, ItemResult)> {
        let Output { key, metadata, response, error } = serde_json::from_str(line).ok()?;
        let code = error.and_then(|error| serde_json::from_str::<ErrorCode>(error.get()).ok());
        let result = match (response, code) {
            (Some(response), _) => client.answered(response, None),
            (None, Some(ErrorCode { code: CANCELLED })) => ItemResult::Cancelled,
            (None, _) => ItemResult::Failed(client.reported(error)),
        };
        Some((key.or_else(|| metadata?.key)?, result))
    }
}

/// The address of a resource such as `batches/123`.
fn resource(client: &BatchClient, name: &str) -> Url {
    client.url(&name.splitn(2, '/').collect::<Vec<_>>())
}

/// Sends a file in one piece by the resumable protocol, and gives its name.
async fn upload(client: &BatchClient, label: &str, file: Vec<u8>) -> Result<String> {
    let mut root = client.url(&[]);
    if let Ok(mut path) = root.path_segments_mut() {
        path.pop();
    }
    let url = joined(&root, &["upload", "v1beta", "files"]);
    let text = HeaderValue::from_static;
    let mut start = client.post(url.clone(), json!({"file": {"displayName": label}}).to_string());
    start.headers.insert("x-goog-upload-protocol", text("resumable"));
    start.headers.insert("x-goog-upload-command", text("start"));
    start.headers.insert("x-goog-upload-header-content-type", text("application/jsonl"));
    start.headers.insert("x-goog-upload-header-content-length", file.len().into());

    let started = client.transport.send(start).await?;
    let session = started.header("x-goog-upload-url").and_then(|it| client.follow(&url, it));
    let session =
        session.ok_or_else(|| started.malformed("it gives no address to upload to", ""))?;
    let mut finish = client.post(session, file);
    finish.headers.insert("content-type", text("application/jsonl"));
    finish.headers.insert("x-goog-upload-command", text("upload, finalize"));
    finish.headers.insert("x-goog-upload-offset", text("0"));
    Ok(client.parse::<Uploaded>(&client.fetch(finish).await?)?.file.name)
}
