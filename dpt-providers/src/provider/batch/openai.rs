//! OpenAI's batches: a file of requests goes up, and files of results and of errors come down.

use reqwest::Url;
use reqwest::header::{CONTENT_TYPE, HeaderValue};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::client::{BatchClient, to_json, write_lines};
use super::vendor::{BatchVendor, Listed, Page};
use crate::codec::Wire;
use crate::codec::object::objects;
use crate::error::{Error, Result};
use crate::model::batch::{BatchRequest, Capacity, EndReason, Ended, ItemResult, Staged};

pub(in crate::provider) struct OpenAi;

#[derive(Serialize)]
struct Input<'a> {
    custom_id: &'a str,
    method: &'a str,
    url: &'a str,
    body: &'a RawValue,
}

#[derive(Serialize)]
struct Creation<'a> {
    input_file_id: String,
    endpoint: &'a str,
    completion_window: &'a str,
    metadata: Metadata,
}

#[derive(Serialize, Deserialize)]
struct Metadata {
    dpt_batch: Option<String>,
}

/// A file or a batch.
#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Object {
    id: String,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Listing {
    data: Vec<Object>,
    has_more: Option<bool>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Batch {
    status: String,
    output_file_id: Option<String>,
    error_file_id: Option<String>,
    errors: Option<Errors>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Errors {
    data: Option<Vec<Box<RawValue>>>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Output<'a> {
    custom_id: String,
    #[serde(borrow)]
    response: Option<OutputResponse<'a>>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct OutputResponse<'a> {
    status_code: u16,
    request_id: Option<String>,
    #[serde(borrow)]
    body: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct ErrorCode {
    code: String,
}

objects!(Object, Listing, Batch, Errors, Output<'a>, OutputResponse<'a>, ErrorCode);

impl BatchVendor for OpenAi {
    const CAPACITY: Capacity = Capacity { requests: 50_000, bytes: 200_000_000 };
    const HAS_LABELS: bool = true;

    async fn stage(client: &BatchClient, label: &str, requests: &[BatchRequest]) -> Result<Staged> {
        let is_chat = client.codec.wire == Wire::Chat;
        let endpoint = if is_chat { "/v1/chat/completions" } else { "/v1/responses" };
        let creation = Creation {
            input_file_id: upload(client, label, endpoint, requests).await?,
            endpoint,
            completion_window: "24h",
            metadata: Metadata { dpt_batch: Some(label.to_owned()) },
        };
        Ok(Staged { url: client.url(&["batches"]), body: to_json(&creation)?.into(), after: None })
    }

    fn created(client: &BatchClient, reply: &str) -> Result<String> {
        Ok(client.parse::<Object>(reply)?.id)
    }

    async fn list(client: &BatchClient, cursor: Option<&str>) -> Result<Page> {
        let mut url = client.url(&["batches"]);
        let after = cursor.map(|id| ("after", id));
        url.query_pairs_mut().append_pair("limit", "100").extend_pairs(after);
        let listing: Listing = client.parse(&client.fetch(client.get(url)).await?)?;
        let batches = listing.data.into_iter().map(|batch| Listed {
            id: batch.id,
            label: batch.metadata.and_then(|metadata| metadata.dpt_batch),
            count: None,
        });
        Ok(Page::by_last_id(batches.collect(), listing.has_more == Some(true)))
    }

    async fn status(client: &BatchClient, id: &str) -> Result<Option<Ended>> {
        let body = client.fetch(client.get(client.url(&["batches", id]))).await?;
        let batch: Batch = client.parse(&body)?;
        let reason = match batch.status.as_str() {
            "completed" => EndReason::Completed,
            "expired" => EndReason::Expired,
            "cancelled" => EndReason::Cancelled,
            "failed" => {
                let errors = batch.errors.and_then(|errors| errors.data).unwrap_or_default();
                let first = errors.first().map(|error| &**error);
                match code(first).as_deref() {
                    Some("token_limit_exceeded") => EndReason::QueueFull(client.reported(first)),
                    _ => EndReason::Failed(client.reported(first)),
                }
            }
            _ => return Ok(None),
        };
        let files = batch.output_file_id.iter().chain(&batch.error_file_id);
        let files = files.map(|file| client.url(&["files", file, "content"])).collect();
        Ok(Some(Ended { reason, inline: Vec::new(), files }))
    }

    fn cancel_url(client: &BatchClient, id: &str) -> Url {
        client.url(&["batches", id, "cancel"])
    }

    fn result(client: &BatchClient, line: &str) -> Option<(String, ItemResult)> {
        let Output { custom_id, response, error } = serde_json::from_str(line).ok()?;
        let result = match (code(error).as_deref(), response) {
            (Some("batch_expired"), _) => ItemResult::Expired,
            (Some("batch_cancelled"), _) => ItemResult::Cancelled,
            (_, Some(OutputResponse { status_code: 200..300, request_id, body: Some(body) })) => {
                client.answered(body, request_id)
            }
            (_, Some(OutputResponse { status_code, body: Some(body), .. })) => {
                ItemResult::Failed(client.transport.failure(status_code, body.get()))
            }
            (_, Some(OutputResponse { status_code: status @ 300.., .. })) => {
                ItemResult::Failed(client.transport.failure(status, ""))
            }
            _ => ItemResult::Failed(client.reported(error)),
        };
        Some((custom_id, result))
    }
}

/// Sends the requests as a file, and gives its id.
async fn upload(
    client: &BatchClient,
    label: &str,
    url: &str,
    requests: &[BatchRequest],
) -> Result<String> {
    // The label is a safe boundary: that starts a line, and every line of the file starts with a brace.
    let field = format!("--{label}\r\nContent-Disposition: form-data; name=");
    let mut form = Vec::from(format!(
        "{field}\"purpose\"\r\n\r\nbatch\r\n\
         {field}\"file\"; filename=\"{label}.jsonl\"\r\nContent-Type: application/jsonl\r\n\r\n"
    ));
    let inputs =
        requests.iter().map(|it| Input { custom_id: &it.id, method: "POST", url, body: &it.body });
    write_lines(&mut form, inputs)?;
    form.extend_from_slice(format!("\r\n--{label}--\r\n").as_bytes());

    let mut upload = client.post(client.url(&["files"]), form);
    let kind = HeaderValue::try_from(format!("multipart/form-data; boundary={label}"));
    upload.headers.insert(CONTENT_TYPE, kind.map_err(|why| Error::config(why.to_string()))?);
    Ok(client.parse::<Object>(&client.fetch(upload).await?)?.id)
}

fn code(error: Option<&RawValue>) -> Option<String> {
    Some(serde_json::from_str::<ErrorCode>(error?.get()).ok()?.code)
}
