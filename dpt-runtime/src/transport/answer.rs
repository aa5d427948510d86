//! A response whose head has arrived.

use std::fmt::Display;
use std::pin::{Pin, pin};

use bytes::Bytes;
use futures_util::future::{Either, select};
use tokio::time::{Instant, Sleep};

use super::complaint::Complaint;
use super::events::{Events, Fault, Frame};
use super::{MAX_BODY, MAX_ERROR_BODY, Transport};
use crate::{Error, Result};

const REQUEST_ID_HEADERS: [&str; 4] =
    ["x-request-id", "request-id", "mistral-correlation-id", "apim-request-id"];

/// The status and headers of a response, and its body still to be read.
/// Dropping it unread closes the connection.
pub(crate) struct Answer<'a> {
    transport: &'a Transport,
    response: reqwest::Response,
    request_id: Option<String>,
    events: Option<Box<Events>>,
    idle_timer: Option<Pin<Box<Sleep>>>,
}

impl<'a> Answer<'a> {
    pub(super) fn new(transport: &'a Transport, response: reqwest::Response) -> Self {
        let mut answer =
            Self { transport, response, request_id: None, events: None, idle_timer: None };
        answer.request_id = REQUEST_ID_HEADERS
            .iter()
            .find_map(|name| answer.header(name))
            .map(|id| transport.request_id(id));
        answer
    }

    pub fn status(&self) -> u16 {
        self.response.status().as_u16()
    }

    pub fn is_success(&self) -> bool {
        self.response.status().is_success()
    }

    pub fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    /// A header as it was sent, secrets and all.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.response.headers().get(name)?.to_str().ok()
    }

    /// The next bytes of the body as they were sent, with no cap on their sum.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>> {
        let (idle_timeout, timer) = (self.transport.idle_timeout, &mut self.idle_timer);
        let silence = async {
            let timer = timer.get_or_insert_with(|| Box::pin(tokio::time::sleep(idle_timeout)));
            // Putting a timer off costs far less than setting a new one for each chunk.
            if let Some(deadline) = Instant::now().checked_add(idle_timeout) {
                timer.as_mut().reset(deadline);
            }
            timer.await;
        };
        let chunk = match select(pin!(self.response.chunk()), pin!(silence)).await {
            Either::Left((chunk, _)) => chunk.map_err(|cause| self.transport.broken(cause)),
            Either::Right(_) => Err(self.transport.silent()),
        };
        chunk.map_err(|error| self.mark(error))
    }

    /// The whole body.
    pub fn text(&mut self) -> impl Future<Output = Result<String>> {
        self.text_within(MAX_BODY)
    }

    /// The whole body, which may take `cap` bytes.
    pub async fn text_within(&mut self, cap: usize) -> Result<String> {
        let declared = self.response.content_length().unwrap_or(0);
        if declared > cap as u64 {
            return Err(self.faulty(Fault::LargeBody(cap)));
        }
        let mut body = Vec::with_capacity(declared as usize);
        self.read(&mut body, cap).await?;
        if body.len() > cap {
            return Err(self.faulty(Fault::LargeBody(cap)));
        }
        let text = String::from_utf8(body).map_err(|_| self.faulty(Fault::NotUtf8))?;
        Ok(self.transport.secrets.hide_in_answer(text))
    }

    /// Reads until the body ends or is longer than `cap`.
    async fn read(&mut self, body: &mut Vec<u8>, cap: usize) -> Result<()> {
        while body.len() <= cap
            && let Some(chunk) = self.chunk().await?
        {
            body.extend_from_slice(&chunk);
        }
        Ok(())
    }

    /// The next event of a stream, or `None` at its end.
    pub async fn next_frame(&mut self) -> Result<Option<Frame>> {
        loop {
            let frame = self.buffered_frame()?;
            if frame.is_some() || self.events().has_ended() {
                return Ok(frame);
            }
            let chunk = self.chunk().await?;
            self.events().feed(chunk).map_err(|fault| self.faulty(fault))?;
        }
    }

    /// The next event, if all of it has arrived.
    #[inline]
    pub fn buffered_frame(&mut self) -> Result<Option<Frame>> {
        if self.events().is_dry() { Ok(None) } else { self.cut_frame() }
    }

    fn cut_frame(&mut self) -> Result<Option<Frame>> {
        let frame = self.events().next().map_err(|fault| self.faulty(fault))?;
        Ok(frame.map(|frame| self.hide(frame)))
    }

    fn events(&mut self) -> &mut Events {
        self.events.get_or_insert_default()
    }

    fn hide(&self, mut frame: Frame) -> Frame {
        let (Frame::Event { data: text, .. } | Frame::Whole(text)) = &mut frame;
        *text = self.transport.secrets.hide_in_answer(std::mem::take(text));
        frame
    }

    /// The error that a status other than 2xx stands for.
    pub async fn into_error(mut self) -> Error {
        let mut body = Vec::new();
        // The status says enough when the body breaks off.
        let _ = self.read(&mut body, MAX_ERROR_BODY).await;
        self.reported(&String::from_utf8_lossy(&body))
    }

    /// The error that `json` reports: a body, or the data of an event.
    pub fn reported(&self, json: &str) -> Error {
        self.mark(self.transport.rejected(self.status(), self.response.headers(), json))
    }

    /// The error for a `body` that is no answer, for the reason given, unless it reports its own.
    pub fn nonsense(&self, why: impl Display, body: &str) -> Error {
        if Complaint::read(body).is_reported {
            return self.reported(body);
        }
        self.mark(self.transport.nonsense(&why.to_string(), body))
    }

    /// The error for a stream that ended before its terminal event.
    pub fn cut_off(&self) -> Error {
        self.mark(self.transport.cut_off())
    }

    fn faulty(&self, fault: Fault) -> Error {
        match &fault {
            Fault::NotEvents(text) => self.nonsense(&fault, text),
            _ => self.nonsense(&fault, ""),
        }
    }

    fn mark(&self, error: Error) -> Error {
        let mut error = error.with_status(self.status());
        if self.request_id.is_some() {
            error.0.request_id.clone_from(&self.request_id);
        }
        // After a 2xx the model has worked on the request, so it is paid for.
        error.0.usage.requests = self.is_success().into();
        error
    }
}
