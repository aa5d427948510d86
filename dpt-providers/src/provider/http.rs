//! The [`Model`] that joins a codec to the transport.

use std::sync::Arc;

use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, Url};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Connection;
use super::batch::{BatchClient, Open};
use super::cloud::bedrock_url;
use super::conclusion::conclude;
use super::endpoint::{Endpoint, joined, ollama_api};
use super::reading::{read_body, read_stream};
use crate::codec::{Codec, Wire};
use crate::model::batch::BatchApi;
use crate::model::{BoxFuture, Preview, Request, Response, Sink};
use crate::secrets::{MASK, Secrets};
use crate::transport::{Events, Outgoing, Transport};
use crate::{Model, Profile, Result};

pub(super) struct HttpModel {
    codec: Codec,
    profile: Profile,
    transport: Arc<Transport>,
    /// With the API's version.
    base: Url,
    /// Its id means one model wherever it is served, as `gpt-4.1` does and `llamacpp/any` does not.
    is_well_known: bool,
    url: Url,
    stream_url: Url,
    headers: HeaderMap,
    open_batches: Option<Open>,
}

impl HttpModel {
    pub(super) fn new(
        codec: Codec,
        profile: Profile,
        endpoint: Endpoint,
        connection: &Connection,
        is_well_known: bool,
        open_batches: Option<Open>,
    ) -> Self {
        let Endpoint { base, key, signer, mut headers, auth_advice, .. } = endpoint;
        let [url, stream_url] = urls(&codec, &base);
        if codec.wire == Wire::Anthropic && !codec.quirks.version_in_body {
            headers
                .insert("anthropic-version", HeaderValue::from_static(codec.anthropic_version()));
        }
        let transport =
            Transport::new(&codec.id, connection, key.as_ref(), signer, &base, auth_advice);
        let transport = Arc::new(transport);
        Self {
            codec,
            profile,
            transport,
            base,
            is_well_known,
            url,
            stream_url,
            headers,
            open_batches,
        }
    }

    /// The model as its server names it.
    pub(super) fn name(&self) -> &str {
        &self.codec.model
    }

    pub(super) fn base(&self) -> &Url {
        &self.base
    }

    /// Asks the server about something else than an answer, with the headers of `request`. With no
    /// `body` it is a `GET`.
    pub(super) async fn query<T: DeserializeOwned>(
        &self,
        url: Url,
        body: Option<Value>,
        request: &Request,
    ) -> Result<T> {
        let method = if body.is_some() { Method::POST } else { Method::GET };
        let body = body.iter().map(|json| json.to_string().into()).collect();
        let outgoing = Outgoing { method, url, headers: self.headers_for(request), body };
        let answer = async {
            let mut http = self.transport.send(outgoing).await?;
            let text = http.text().await?;
            serde_json::from_str(&text).map_err(|_| http.malformed("it has another shape", &text))
        };
        answer.await.map_err(|error| error.without(&self.secrets(request)))
    }

    fn headers_for(&self, request: &Request) -> HeaderMap {
        // With room for those that reqwest and hyper add, such as `host`.
        let mut headers = HeaderMap::with_capacity(self.headers.len() + 4);
        for (name, value) in &self.headers {
            headers.append(name, value.clone());
        }
        if !request.extra_headers.is_empty() {
            headers.extend(request.extra_headers.clone());
        }
        headers
    }

    fn outgoing(&self, request: &Request, stream: bool) -> Result<Outgoing> {
        let headers = self.headers_for(request);
        let url = if stream { &self.stream_url } else { &self.url }.clone();
        Ok(Outgoing {
            method: Method::POST,
            url,
            headers,
            body: self.codec.encode(request, stream)?,
        })
    }

    async fn exchange(&self, request: &Request, sink: Option<&Sink>) -> Result<Response> {
        let stream = sink.is_some() || self.codec.needs_stream(request);
        let outgoing = self.outgoing(request, stream)?;
        let mut http = self.transport.send(outgoing).await?;
        let mut decoder = self.codec.decoder(request);
        // Some gateways stream unless they are told not to.
        let (events, media_type) = match self.codec.wire {
            Wire::Ollama => (Events::json_lines(), "application/x-ndjson"),
            Wire::Converse => (Events::binary(), "application/vnd.amazon.eventstream"),
            _ => (Events::default(), "text/event-stream"),
        };
        let is = |wanted| http.header(CONTENT_TYPE).is_some_and(|sent| sent.starts_with(wanted));
        // A reader of text recognises a whole body by itself, and one of binary frames does not.
        let is_whole = self.codec.wire == Wire::Converse && is("application/json");
        let outcome = if stream && !is_whole || is(media_type) {
            Box::pin(read_stream(&mut http, events, &mut decoder, sink)).await
        } else {
            http.text().await.and_then(|body| read_body(&http, &mut decoder, &body))
        };
        match outcome {
            Ok(response) => Ok(Response { request_id: http.request_id(), ..response }),
            Err(mut error) => {
                error.details_mut().usage = decoder.usage();
                Err(error)
            }
        }
    }

    fn secrets(&self, request: &Request) -> Secrets {
        self.transport.secrets().with_headers(&request.extra_headers)
    }
}

/// Where a request goes, and where one for a stream does.
fn urls(codec: &Codec, base: &Url) -> [Url; 2] {
    let both = |url: Url| [url.clone(), url];
    let google = |method| joined(base, &["models", &format!("{}:{method}", codec.model)]);
    match codec.wire {
        Wire::Responses => both(joined(base, &["responses"])),
        Wire::Chat => both(joined(base, &["chat", "completions"])),
        Wire::Anthropic if codec.quirks.version_in_body => {
            ["rawPredict", "streamRawPredict"].map(google)
        }
        Wire::Anthropic => both(joined(base, &["messages"])),
        Wire::Gemini => {
            let [url, mut stream_url] = ["generateContent", "streamGenerateContent"].map(google);
            stream_url.query_pairs_mut().append_pair("alt", "sse");
            [url, stream_url]
        }
        Wire::Ollama => both(ollama_api(base, "chat")),
        Wire::Converse => {
            ["converse", "converse-stream"].map(|it| bedrock_url(base, &codec.model, it))
        }
    }
}

impl Model for HttpModel {
    fn id(&self) -> &str {
        &self.codec.id
    }

    fn profile(&self) -> Profile {
        self.profile.clone()
    }

    fn respond<'a>(
        &'a self,
        request: &'a Request,
        sink: Option<&'a Sink>,
    ) -> BoxFuture<'a, Result<Response>> {
        Box::pin(async move {
            if let Some(sink) = sink {
                sink.set_secrets(self.secrets(request));
            }
            let outcome = self.exchange(request, sink).await;
            conclude(self.id(), &self.secrets(request), outcome)
        })
    }

    fn address(&self) -> Option<String> {
        let mut url = self.base.clone();
        // A tunnel may get a new port in each run, so the port counts only where it chooses the model.
        if self.is_well_known {
            let _ = url.set_port(None);
        }
        Some(self.transport.masked_url(&url).trim_end_matches('/').to_owned())
    }

    fn batch_api(&self, extra_headers: &HeaderMap) -> Option<Box<dyn BatchApi>> {
        let (open, mut headers) = (self.open_batches?, self.headers.clone());
        headers.extend(extra_headers.clone());
        Some(open(BatchClient {
            codec: self.codec.clone(),
            transport: Arc::clone(&self.transport),
            base: self.base.clone(),
            secrets: self.transport.secrets().with_headers(extra_headers),
            headers,
        }))
    }

    fn preview(&self, request: &Request) -> Result<Preview> {
        let Outgoing { url, headers, body, .. } =
            self.outgoing(request, self.codec.needs_stream(request))?;
        let shown = |value: &HeaderValue| match value.to_str() {
            Ok(text) if !value.is_sensitive() => text.to_owned(),
            _ => MASK.to_owned(),
        };
        Ok(Preview {
            url: self.transport.masked_url(&url),
            headers: headers.iter().map(|(name, value)| (name.to_string(), shown(value))).collect(),
            body: self.transport.redact(String::from_utf8_lossy(&body.concat()).into_owned()),
        })
    }
}
