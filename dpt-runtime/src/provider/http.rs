//! The [`Model`] that joins a codec to the transport.

use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, Url};

use super::Connection;
use super::endpoint::{Endpoint, joined};
use crate::codec::quirks::Temperature;
use crate::codec::{self, Codec, Decoder, Fault, Flow, Wire};
use crate::model::{BoxFuture, Preview, Request, Response, Sink};
use crate::transport::{Answer, Frame, MASK, Outgoing, Transport, hide_headers};
use crate::{Error, Model, Profile, Result};

pub struct HttpModel {
    pub(crate) codec: Codec,
    profile: Profile,
    pub(crate) transport: Transport,
    /// With the API's version.
    pub(crate) base: Url,
    url: Url,
    stream_url: Url,
    pub(crate) headers: HeaderMap,
}

impl HttpModel {
    pub(super) fn new(
        codec: Codec,
        profile: Profile,
        endpoint: Endpoint,
        connection: &Connection,
    ) -> Self {
        let Endpoint { base, key, mut headers, auth_advice, .. } = endpoint;
        let gemini = |method| joined(&base, &["models", &format!("{}:{method}", codec.model)]);
        let url = match codec.wire {
            Wire::Responses => joined(&base, &["responses"]),
            Wire::Chat => joined(&base, &["chat", "completions"]),
            Wire::Anthropic => joined(&base, &["messages"]),
            Wire::Gemini => gemini("generateContent"),
        };
        let mut stream_url = url.clone();
        if codec.wire == Wire::Gemini {
            stream_url = gemini("streamGenerateContent");
            stream_url.query_pairs_mut().append_pair("alt", "sse");
        }
        if codec.wire == Wire::Anthropic {
            // Only the older version has `temperature`, which servers that copy the API still take.
            let current = codec.quirks.temperature == Temperature::Rejected;
            let version = if current { "2026-10-21" } else { "2023-06-01" };
            headers.insert("anthropic-version", HeaderValue::from_static(version));
        }
        let transport = Transport::new(&codec.id, connection, key.as_ref(), &base, auth_advice);
        Self { codec, profile, transport, base, url, stream_url, headers }
    }

    fn outgoing(&self, request: &Request, stream: bool) -> Result<Outgoing> {
        let mut headers = self.headers.clone();
        if !request.extra_headers.is_empty() {
            headers.extend(request.extra_headers.clone());
        }
        let url = if stream { &self.stream_url } else { &self.url }.clone();
        Ok(Outgoing {
            method: Method::POST,
            url,
            headers,
            body: self.codec.encode(request, stream)?,
        })
    }

    async fn exchange(&self, request: &Request, sink: Option<&Sink>) -> Result<Response> {
        let mut answer = self.transport.send(self.outgoing(request, sink.is_some())?).await?;
        let mut decoder = self.codec.decoder(request);
        let outcome = match sink {
            Some(sink) => Box::pin(self.read_stream(&mut answer, &mut decoder, sink)).await,
            None => answer.text().await.and_then(|body| read_body(&answer, &mut decoder, &body)),
        };
        match outcome {
            Ok(response) => {
                Ok(Response { request_id: answer.request_id().map(str::to_owned), ..response })
            }
            Err(mut error) => {
                error.0.usage = decoder.usage();
                Err(error)
            }
        }
    }

    async fn read_stream(
        &self,
        answer: &mut Answer<'_>,
        decoder: &mut Decoder<'_>,
        sink: &Sink,
    ) -> Result<Response> {
        sink.veil(self.transport.veil());
        loop {
            let mut frame = answer.buffered_frame()?;
            if frame.is_none() {
                sink.keep_pace().await;
                frame = answer.next_frame().await?;
            }
            match frame {
                Some(Frame::Whole(body)) => return read_body(answer, decoder, &body),
                Some(Frame::Event { name, data }) if name == "error" => {
                    return Err(answer.reported(&data));
                }
                Some(Frame::Event { name, data }) => match decoder.event(&data, sink) {
                    Ok(Flow::More) => {}
                    Ok(Flow::Done) => break release(answer, sink).await,
                    // An event that dpt does not know need not be JSON.
                    Err(Fault::Malformed(_)) if !is_known_event(&name) => {}
                    Err(fault) => return Err(failure(answer, fault, &data)),
                },
                None => break,
            }
        }
        let mut response = decoder.finish().map_err(|fault| failure(answer, fault, ""))?;
        sink.unveil();
        self.transport.redact_response(&mut response);
        Ok(response)
    }
}

/// Waits a moment for the end of the body, without which the connection cannot be used again.
async fn release(answer: &mut Answer<'_>, sink: &Sink) {
    sink.flush().await;
    let _ = tokio::time::timeout(Duration::from_millis(20), answer.chunk()).await;
}

fn is_known_event(name: &str) -> bool {
    ["message", "content_block", "response."].iter().any(|start| name.starts_with(start))
}

fn read_body(answer: &Answer<'_>, decoder: &mut Decoder<'_>, body: &str) -> Result<Response> {
    decoder.body(body).map_err(|fault| failure(answer, fault, body))
}

fn failure(answer: &Answer<'_>, fault: Fault, text: &str) -> Error {
    match fault {
        Fault::Malformed(why) => answer.nonsense(why, text),
        Fault::Reported(json) => answer.reported(&json),
        Fault::Unfinished => answer.cut_off(),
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
            self.exchange(request, sink).await.or_else(|error| {
                codec::interpret(hide_headers(error, &request.extra_headers), request)
            })
        })
    }

    fn into_http(self: Arc<Self>) -> Option<Arc<Self>> {
        Some(self)
    }

    fn preview(&self, request: &Request) -> Result<Preview> {
        let Outgoing { url, headers, body, .. } = self.outgoing(request, false)?;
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
