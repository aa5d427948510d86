//! Anthropic's batches: the requests go in the creation, and a batch has no label.

use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::client::{BatchClient, to_json};
use super::vendor::{BatchVendor, Listed, Page};
use crate::codec::object::objects;
use crate::error::Result;
use crate::model::batch::{BatchRequest, Capacity, EndReason, Ended, ItemResult, Staged};

pub(in crate::provider) struct Anthropic;

#[derive(Serialize)]
struct Creation<'a> {
    requests: Vec<Input<'a>>,
}

#[derive(Serialize)]
struct Input<'a> {
    custom_id: &'a str,
    params: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Listing {
    data: Vec<Batch>,
    has_more: Option<bool>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Batch {
    id: String,
    request_counts: Option<RequestCounts>,
}

#[derive(Deserialize, Default)]
#[serde(remote = "Self", default)]
struct RequestCounts {
    processing: u64,
    succeeded: u64,
    errored: u64,
    canceled: u64,
    expired: u64,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Status {
    processing_status: String,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct Output<'a> {
    custom_id: String,
    #[serde(borrow)]
    result: OutputResult<'a>,
}

#[derive(Deserialize)]
#[serde(remote = "Self")]
struct OutputResult<'a> {
    r#type: String,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    /// A whole error body.
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

objects!(Listing, Batch, RequestCounts, Status, Output<'a>, OutputResult<'a>);

impl BatchVendor for Anthropic {
    const CAPACITY: Capacity = Capacity { requests: 100_000, bytes: 256_000_000 };
    const HAS_LABELS: bool = false;

    async fn stage(client: &BatchClient, _: &str, requests: &[BatchRequest]) -> Result<Staged> {
        let newest = list(client, "1", None).await?.batches.into_iter().next();
        let inputs = requests.iter().map(|it| Input { custom_id: &it.id, params: &it.body });
        Ok(Staged {
            url: client.url(&["messages", "batches"]),
            body: to_json(&Creation { requests: inputs.collect() })?.into(),
            after: newest.map(|batch| batch.id),
        })
    }

    fn created(client: &BatchClient, reply: &str) -> Result<String> {
        Ok(client.parse::<Batch>(reply)?.id)
    }

    async fn list(client: &BatchClient, cursor: Option<&str>) -> Result<Page> {
        list(client, "1000", cursor).await
    }

    async fn status(client: &BatchClient, id: &str) -> Result<Option<Ended>> {
        let body = client.fetch(client.get(client.url(&["messages", "batches", id]))).await?;
        let has_ended = client.parse::<Status>(&body)?.processing_status == "ended";
        Ok(has_ended.then(|| Ended {
            reason: EndReason::Completed,
            inline: Vec::new(),
            // Not `results_url`, which would take the key to wherever it points.
            files: vec![client.url(&["messages", "batches", id, "results"])],
        }))
    }

    fn cancel_url(client: &BatchClient, id: &str) -> Url {
        client.url(&["messages", "batches", id, "cancel"])
    }

    fn result(client: &BatchClient, line: &str) -> Option<(String, ItemResult)> {
        let Output { custom_id, result } = serde_json::from_str(line).ok()?;
        let result = match (result.r#type.as_str(), result.message) {
            ("succeeded", Some(message)) => client.answered(message, None),
            ("expired", _) => ItemResult::Expired,
            ("canceled", _) => ItemResult::Cancelled,
            _ => {
                let body = result.error.map_or("", RawValue::get);
                ItemResult::Failed(client.transport.failure(200, body))
            }
        };
        Some((custom_id, result))
    }
}

async fn list(client: &BatchClient, limit: &str, cursor: Option<&str>) -> Result<Page> {
    let mut url = client.url(&["messages", "batches"]);
    let after = cursor.map(|id| ("after_id", id));
    url.query_pairs_mut().append_pair("limit", limit).extend_pairs(after);
    let listing: Listing = client.parse(&client.fetch(client.get(url)).await?)?;
    let batches = listing.data.into_iter().map(|batch| Listed {
        id: batch.id,
        label: None,
        count: batch.request_counts.map(|counts| counts.total()),
    });
    Ok(Page::by_last_id(batches.collect(), listing.has_more == Some(true)))
}

impl RequestCounts {
    fn total(&self) -> u64 {
        let counts = [self.processing, self.succeeded, self.errored, self.canceled, self.expired];
        counts.into_iter().fold(0, u64::saturating_add)
    }
}
