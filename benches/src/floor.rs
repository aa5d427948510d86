//! The least that a program can do: post a ready body with reqwest, and read it with serde_json.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, Response, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::contenders::KEY;
use crate::wire::Wire;

pub struct Floor {
    client: Client,
    url: Url,
    body: Bytes,
    wire: Wire,
}

/// Just the path to the text, on any wire. A body fills only its own wire's fields.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Body<'a> {
    #[serde(borrow)]
    choices: Option<[Choice<'a>; 1]>,
    output: Option<[Blocks<'a>; 1]>,
    content: Option<[Text<'a>; 1]>,
    candidates: Option<[Candidate<'a>; 1]>,
}

/// Also a body or an event of Ollama.
#[derive(Deserialize)]
struct Choice<'a> {
    #[serde(borrow, alias = "delta")]
    message: Text<'a>,
}

#[derive(Deserialize)]
struct Candidate<'a> {
    #[serde(borrow)]
    content: Blocks<'a>,
}

#[derive(Deserialize)]
struct Blocks<'a> {
    #[serde(borrow, alias = "parts")]
    content: [Text<'a>; 1],
}

#[derive(Deserialize, Default)]
struct Text<'a> {
    #[serde(borrow, default, alias = "content")]
    text: Cow<'a, str>,
}

/// Also an event of Converse.
#[derive(Deserialize)]
struct AnthropicEvent<'a> {
    #[serde(borrow, default)]
    delta: Text<'a>,
}

#[derive(Deserialize)]
struct ConverseBody<'a> {
    #[serde(borrow)]
    output: ConverseOutput<'a>,
}

#[derive(Deserialize)]
struct ConverseOutput<'a> {
    #[serde(borrow)]
    message: Blocks<'a>,
}

#[derive(Deserialize)]
struct ResponsesEvent<'a> {
    #[serde(borrow, default)]
    delta: Cow<'a, str>,
}

fn text_of(json: &str) -> Result<Cow<'_, str>> {
    let body: Body = serde_json::from_str(json)?;
    let blocks = body.output.map(|[blocks]| blocks).or(body.candidates.map(|[one]| one.content));
    let text = body.choices.map(|[choice]| [choice.message]).or(body.content);
    let [text] = text.or(blocks.map(|blocks| blocks.content)).context("no text")?;
    Ok(text.text)
}

impl Floor {
    /// Sends what dpt would send.
    pub fn new(wire: Wire, request: dpt::model::Preview) -> Result<Self> {
        let url = request.url.parse()?;
        Ok(Self { client: Client::new(), url, body: request.body.into(), wire })
    }

    async fn send(&self) -> Result<Response> {
        let request = self.client.post(self.url.clone()).bearer_auth(KEY);
        let request = request.header(CONTENT_TYPE, "application/json").body(self.body.clone());
        Ok(request.send().await?.error_for_status()?)
    }

    pub async fn call<T: DeserializeOwned>(&self) -> Result<T> {
        let body = self.send().await?.bytes().await?;
        let body = str::from_utf8(&body)?;
        let text = match self.wire {
            Wire::Converse => {
                let [block] = serde_json::from_str::<ConverseBody>(body)?.output.message.content;
                block.text
            }
            Wire::Ollama => self.delta(body)?,
            _ => text_of(body)?,
        };
        Ok(serde_json::from_str(&text)?)
    }

    /// Decodes the events and joins their text. It gives no partial values.
    pub async fn stream(&self) -> Result<String> {
        let mut response = self.send().await?;
        let (mut unread, mut text) = (Vec::new(), String::new());
        let prefix: &[u8] = if self.wire == Wire::Ollama { b"" } else { b"data: " };
        while let Some(chunk) = response.chunk().await? {
            unread.extend_from_slice(&chunk);
            if self.wire == Wire::Converse {
                let read = self.read_frames(&unread, &mut text)?;
                unread.drain(..read);
                continue;
            }
            let (mut start, old) = (0, unread.len() - chunk.len());
            for end in memchr::memchr_iter(b'\n', &chunk).map(|at| old + at) {
                if let Some(data @ [b'{', ..]) = unread[start..end].strip_prefix(prefix) {
                    text.push_str(&self.delta(str::from_utf8(data)?)?);
                }
                start = end + 1;
            }
            unread.drain(..start);
        }
        Ok(text)
    }

    /// Adds the text of the whole binary frames in `bytes`, once each passes its checksum. Gives their length.
    fn read_frames(&self, bytes: &[u8], text: &mut String) -> Result<usize> {
        let number = |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
        let mut start = 0;
        while let Some((length, headers)) = number(start).zip(number(start + 4))
            && let end = start + length as usize - 4
            && let Some(checksum) = number(end)
        {
            ensure!(crc32fast::hash(&bytes[start..end]) == checksum, "a frame is damaged");
            text.push_str(
                &self.delta(str::from_utf8(&bytes[start + 12 + headers as usize..end])?)?,
            );
            start = end + 4;
        }
        Ok(start)
    }

    fn delta<'a>(&self, event: &'a str) -> Result<Cow<'a, str>> {
        Ok(match self.wire {
            Wire::Chat | Wire::Gemini => text_of(event)?,
            Wire::Responses => serde_json::from_str::<ResponsesEvent>(event)?.delta,
            Wire::Ollama => serde_json::from_str::<Choice>(event)?.message.text,
            Wire::Anthropic | Wire::Converse => {
                serde_json::from_str::<AnthropicEvent>(event)?.delta.text
            }
        })
    }
}
