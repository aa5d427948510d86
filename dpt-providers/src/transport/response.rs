//! A response whose head has arrived.

use std::fmt::Display;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Poll, ready};

use bytes::Bytes;
use reqwest::header::{AsHeaderName, HeaderName};
use tokio::time::{Instant, Sleep, sleep};

use super::error_body::ErrorBody;
use super::events::{BodyError, Events, Frame};
use super::utf8::Utf8;
use super::{MAX_BODY, MAX_ERROR_BODY, Transport};
use crate::{Error, Result};

static REQUEST_ID_HEADERS: [HeaderName; 5] = [
    HeaderName::from_static("x-request-id"),
    HeaderName::from_static("request-id"),
    HeaderName::from_static("mistral-correlation-id"),
    HeaderName::from_static("apim-request-id"),
    HeaderName::from_static("x-amzn-requestid"),
];

/// The status and headers of a response, and its body still to be read.
/// Dropping it unread closes the connection.
pub struct HttpResponse<'a> {
    transport: &'a Transport,
    response: reqwest::Response,
    /// One timer serves every chunk. It may ring early, and is then set for the time that is left.
    idle_timer: Option<Pin<Box<Sleep>>>,
    /// Held so that they stay secrets while the response is read.
    _tokens: Vec<Arc<str>>,
}

impl<'a> HttpResponse<'a> {
    pub(super) fn new(
        transport: &'a Transport,
        response: reqwest::Response,
        tokens: Vec<Arc<str>>,
    ) -> Self {
        Self { transport, response, idle_timer: None, _tokens: tokens }
    }

    pub fn status(&self) -> u16 {
        self.response.status().as_u16()
    }

    pub fn is_success(&self) -> bool {
        self.response.status().is_success()
    }

    pub fn request_id(&self) -> Option<String> {
        let sent = REQUEST_ID_HEADERS.iter().find_map(|name| self.header(name))?;
        Some(self.transport.request_id(sent))
    }

    /// A header as it was sent, secrets and all.
    pub fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        self.response.headers().get(name)?.to_str().ok()
    }

    /// The next bytes of the body as they were sent, with no cap on their sum.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>> {
        let (limit, timer) = (self.transport.idle_timeout, &mut self.idle_timer);
        let arrived = {
            let mut chunk = pin!(self.response.chunk());
            let mut waiting_since = None;
            poll_fn(|context| {
                if let Poll::Ready(chunk) = chunk.as_mut().poll(context) {
                    return Poll::Ready(Some(chunk));
                }
                let since = *waiting_since.get_or_insert_with(Instant::now);
                let timer = timer.get_or_insert_with(|| Box::pin(sleep(limit)));
                loop {
                    ready!(timer.as_mut().poll(context));
                    let left = limit.saturating_sub(since.elapsed());
                    if left.is_zero() {
                        return Poll::Ready(None);
                    }
                    timer.set(sleep(left));
                }
            })
            .await
        };
        match arrived {
            Some(chunk) => chunk.map_err(|cause| self.annotate(self.transport.broken(cause))),
            None => Err(self.annotate(self.transport.silent())),
        }
    }

    /// The whole body, secrets and all.
    pub fn text(&mut self) -> impl Future<Output = Result<String>> {
        self.text_within(MAX_BODY)
    }

    /// [`Self::text`], for a body that may take `cap` bytes.
    pub async fn text_within(&mut self, cap: usize) -> Result<String> {
        let declared = self.response.content_length().unwrap_or(0);
        if declared > cap as u64 {
            return Err(self.unreadable(BodyError::LargeBody(cap)));
        }
        let mut body = Utf8::with_capacity(declared as usize);
        while let Some(chunk) = self.chunk().await? {
            if body.text.len() + chunk.len() > cap {
                return Err(self.unreadable(BodyError::LargeBody(cap)));
            }
            body.push(&chunk).map_err(|why| self.unreadable(why))?;
        }
        body.finish().map_err(|why| self.unreadable(why))
    }

    /// Gives `events` the next chunk of the body, or its end.
    pub async fn feed(&mut self, events: &mut Events) -> Result<()> {
        let chunk = self.chunk().await?;
        events.feed(chunk.as_deref()).map_err(|why| self.unreadable(why))
    }

    /// The next frame, secrets and all, if `events` has all of it.
    pub(crate) fn frame<'e>(&self, events: &'e mut Events) -> Result<Option<Frame<'e>>> {
        events.next().map_err(|why| self.unreadable(why))
    }

    /// The error that a status other than 2xx stands for.
    pub async fn into_error(mut self) -> Error {
        let mut body = Vec::new();
        // The status says enough when the body breaks off.
        while body.len() <= MAX_ERROR_BODY
            && let Ok(Some(chunk)) = self.chunk().await
        {
            body.extend_from_slice(&chunk);
        }
        self.reported(&String::from_utf8_lossy(&body))
    }

    /// The error that `json` reports: a body, or the data of an event.
    pub fn reported(&self, json: &str) -> Error {
        self.annotate(self.transport.rejected(self.status(), self.response.headers(), json))
    }

    /// The error for a `body` that is no answer, for the reason given, unless it reports its own.
    pub fn malformed(&self, why: impl Display, body: &str) -> Error {
        if ErrorBody::read(body).is_reported {
            return self.reported(body);
        }
        self.annotate(self.transport.malformed(&why.to_string(), body))
    }

    /// The error for a `body` in which the server failed to generate an answer, as `why` shows.
    pub fn no_answer(&self, why: &str, body: &str) -> Error {
        self.annotate(self.transport.no_answer(why, body))
    }

    /// The error for a stream that ended before its terminal event.
    pub fn cut_off(&self) -> Error {
        self.annotate(self.transport.cut_off())
    }

    fn unreadable(&self, why: BodyError) -> Error {
        match &why {
            BodyError::NotEvents(text) => self.malformed(&why, text),
            _ => self.malformed(&why, ""),
        }
    }

    /// Adds the status, the request id and the request itself to `error`.
    fn annotate(&self, error: Error) -> Error {
        let mut error = error.with_status(self.status());
        if let Some(id) = self.request_id() {
            error.details_mut().request_id = Some(id);
        }
        // After a 2xx the model has worked on the request, so it is paid for.
        error.details_mut().usage.requests = self.is_success().into();
        error
    }
}
