//! OpenAI's batches: a file of requests goes up, and files of results and of errors come down.

use reqwest::header::{CONTENT_TYPE, HeaderValue};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::api::{Api, Ended, Fate, MOST_PAGES, Staged, Verdict, framed, quoted};
use super::{Answer, Line};
use crate::codec::Wire;
use crate::{Error, Result};

pub(super) const MOST_LINES: usize = 50_000;
pub(super) const MOST_BYTES: usize = 200_000_000;
const LABEL: &str = "dpt_batch";

pub(super) async fn stage(api: &Api, token: &str, lines: &[Line]) -> Result<Staged> {
    let is_chat = api.http.codec.wire == Wire::Chat;
    let endpoint = if is_chat { "/v1/chat/completions" } else { "/v1/responses" };
    // The boundary starts a line, and every line of the file starts with a brace.
    let field = format!("--{token}\r\nContent-Disposition: form-data; name=");
    let head = format!(
        "{field}\"purpose\"\r\n\r\nbatch\r\n\
         {field}\"file\"; filename=\"{token}.jsonl\"\r\nContent-Type: application/jsonl\r\n\r\n"
    );
    let open =
        |id: &str| format!(r#"{{"custom_id":"{id}","method":"POST","url":"{endpoint}","body":"#);
    let mut form = vec![head.into()];
    form.extend(framed(lines, open, "}\n", ""));
    form.push(format!("\r\n--{token}--\r\n").into());

    let mut upload = api.post(api.url(&["files"]), form);
    let kind = HeaderValue::try_from(format!("multipart/form-data; boundary={token}"));
    upload.headers.insert(CONTENT_TYPE, kind.map_err(|why| Error::config(why.to_string()))?);
    let File { id } = api.call(upload).await?;
    let creation = json!({
        "input_file_id": id,
        "endpoint": endpoint,
        "completion_window": "24h",
        "metadata": {LABEL: token},
    });
    Ok(Staged { url: api.url(&["batches"]), body: vec![creation.to_string().into()], after: None })
}

#[derive(Deserialize)]
struct File {
    id: String,
}

#[derive(Deserialize)]
struct Batch {
    id: String,
    status: String,
    output_file_id: Option<String>,
    error_file_id: Option<String>,
    #[serde(default)]
    errors: Value,
    #[serde(default)]
    metadata: Value,
}

/// A page of a listing, here and on Anthropic.
#[derive(Deserialize)]
pub(super) struct Page<T> {
    pub data: Vec<T>,
    #[serde(default)]
    pub has_more: bool,
}

pub(super) async fn find(api: &Api, token: &str) -> Result<Option<Vec<String>>> {
    let mut last: Option<String> = None;
    for _ in 0..MOST_PAGES {
        let mut url = api.url(&["batches"]);
        url.query_pairs_mut()
            .append_pair("limit", "100")
            .extend_pairs(last.map(|id| ("after", id)));
        let Page::<Batch> { mut data, has_more } = api.call(api.get(url)).await?;
        let found = data.iter().find(|batch| batch.metadata[LABEL] == token);
        if found.is_some() || !has_more {
            return Ok(Some(found.map(|batch| batch.id.clone()).into_iter().collect()));
        }
        last = data.pop().map(|batch| batch.id);
    }
    Ok(None)
}

pub(super) async fn status(api: &Api, id: &str) -> Result<Option<Ended>> {
    let batch: Batch = api.call(api.get(api.url(&["batches", id]))).await?;
    let verdict = match batch.status.as_str() {
        "completed" => Verdict::Completed,
        "expired" => Verdict::Expired,
        "cancelled" => Verdict::Cancelled,
        "failed" => {
            let said = batch.errors["data"][0]["message"].as_str();
            Verdict::Failed(quoted(said.unwrap_or(&batch.errors.to_string())))
        }
        _ => return Ok(None),
    };
    let files = [batch.output_file_id, batch.error_file_id].into_iter().flatten();
    let files = files.map(|file| api.url(&["files", &file, "content"])).collect();
    Ok(Some(Ended { inline: Vec::new(), files, verdict }))
}

pub(super) fn fate(line: &str) -> serde_json::Result<(String, Fate)> {
    #[derive(Deserialize)]
    struct Outcome<'a> {
        custom_id: String,
        #[serde(borrow)]
        response: Option<Exchange<'a>>,
        #[serde(default)]
        error: Value,
    }
    #[derive(Deserialize)]
    struct Exchange<'a> {
        status_code: u16,
        request_id: Option<String>,
        #[serde(borrow)]
        body: &'a RawValue,
    }

    let Outcome { custom_id, response, error } = serde_json::from_str(line)?;
    let fate = match (error["code"].as_str(), response) {
        (Some("batch_expired"), _) => Fate::Expired,
        (Some("batch_cancelled"), _) => Fate::Cancelled,
        (_, Some(Exchange { status_code: 200..300, request_id, body })) => {
            Fate::Answered(Answer { body: body.get().to_owned(), request_id })
        }
        (_, Some(Exchange { status_code, body, .. })) => {
            Fate::Failed { status: status_code, report: body.get().to_owned() }
        }
        (_, None) => Fate::Failed { status: 200, report: json!({"error": error}).to_string() },
    };
    Ok((custom_id, fate))
}
