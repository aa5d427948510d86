//! Keeps credentials out of whatever a server sends back.

use std::fmt;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use reqwest::Url;
use reqwest::header::HeaderMap;

use crate::error::Details;
use crate::model::{Finish, Response};
use crate::{Citation, Error, Part, ToolCall};

pub(crate) const MASK: &str = "[redacted]";
/// A shorter key is a placeholder such as `x` or `test`, and hiding it would garble messages.
const SHORTEST_IN_ERRORS: usize = 6;
/// A shorter key may be a word, and hiding a word that the model wrote would change its answer.
const SHORTEST_IN_ANSWERS: usize = 12;
/// The longest needle that a `Finder` searches for with vector instructions alone.
const SOUGHT: usize = 32;
/// The most bytes that one byte is spelt with: `\u002b` behind two more backslashes.
const LONGEST_ESCAPE: usize = 8;
/// So many bytes start every key of a vendor, as `sk-` does, and much ordinary text.
const COMMON_START: usize = 3;

#[derive(Clone)]
pub(crate) struct Secrets(Arc<[Secret]>);

/// How much of a secret a text spells.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Spelt {
    /// All of it, ending at this offset.
    UpTo(usize),
    /// The text ends while it still may. It gives nothing away up to this offset.
    Partly(usize),
}

struct Secret {
    bytes: Vec<u8>,
    start: Finder<'static>,
}

impl Secret {
    fn new(text: &str) -> Self {
        let start = Finder::new(&text.as_bytes()[..text.len().min(SOUGHT)]).into_owned();
        Self { bytes: text.into(), start }
    }
}

impl Secrets {
    pub fn new(key: Option<&str>, url: &Url) -> Self {
        let in_query = url.query_pairs().filter(|(name, _)| is_credential(name));
        let in_query: Vec<_> = in_query.map(|(_, value)| value).collect();
        let secrets = [key.map(str::trim), url.password().or(Some(url.username()))];
        Self::of(secrets.into_iter().flatten().chain(in_query.iter().map(AsRef::as_ref)))
    }

    pub fn of<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        Self(secrets.map(Secret::new).collect())
    }

    /// For the text of an error.
    pub fn hide(&self, text: String) -> String {
        self.at_least(SHORTEST_IN_ERRORS).fold(text, |text, secret| replace(text, &secret.bytes))
    }

    /// For a successful body. It is only searched, unless it has a secret or a rare escape in it.
    pub fn hide_in_answer(&self, text: String) -> String {
        self.at_least(SHORTEST_IN_ANSWERS).fold(text, |text, secret| {
            let bytes = text.as_bytes();
            let is_suspect = secret.start.find(bytes).is_some() || may_escape(bytes, &secret.bytes);
            if is_suspect { replace(text, &secret.bytes) } else { text }
        })
    }

    /// Each field and variant is named, so that a new one cannot be overlooked.
    pub fn hide_in_response(&self, response: &mut Response) {
        let hide = |text: &mut String| *text = self.hide_in_answer(std::mem::take(text));
        let Response { parts, finish, usage: _, citations, request_id, model, replay } = response;
        for part in parts {
            match part {
                Part::Text(text) | Part::Reasoning(text) | Part::Feedback(text) => hide(text),
                Part::ToolCall(ToolCall { id, name, arguments }) => {
                    [id, name, arguments].into_iter().for_each(hide);
                }
                Part::Attachment(_) | Part::ToolResult(_) => {}
            }
        }
        match finish {
            Finish::Stop | Finish::Length | Finish::ContextFull | Finish::Paused => {}
            Finish::Refused(text)
            | Finish::Continue(text)
            | Finish::Spoilt(text)
            | Finish::BadCall(text)
            | Finish::Unknown(text) => hide(text),
        }
        for Citation { url, title, text } in citations {
            [Some(url), title.as_mut(), text.as_mut()].into_iter().flatten().for_each(hide);
        }
        let replay = replay.as_mut().map(|replay| &mut replay.json);
        [request_id.as_mut(), model.as_mut(), replay].into_iter().flatten().for_each(hide);
    }

    pub(super) fn can_be_in_answer(&self) -> bool {
        self.at_least(SHORTEST_IN_ANSWERS).next().is_some()
    }

    /// A quick test, for the few bytes of a delta, of whether [`Self::first_in_answer`] is needed.
    #[inline]
    pub(super) fn may_start_in(&self, text: &str) -> bool {
        self.at_least(SHORTEST_IN_ANSWERS)
            .any(|secret| text.bytes().any(|byte| first_bytes(&secret.bytes).contains(&byte)))
    }

    /// The first offset at which an unfinished answer spells a secret, or may be about to.
    pub(super) fn first_in_answer(&self, text: &str) -> Option<(usize, Spelt)> {
        let first = |secret: &Secret| {
            let (secret, text) = (&secret.bytes[..], text.as_bytes());
            starts(text, secret).find_map(|at| Some((at, spelt(text, at, secret)?)))
        };
        self.at_least(SHORTEST_IN_ANSWERS).filter_map(first).min()
    }

    fn at_least(&self, length: usize) -> impl Iterator<Item = &Secret> {
        self.0.iter().filter(move |secret| secret.bytes.len() >= length)
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

/// Removes from `error` the credentials that the user put in `headers`.
pub(crate) fn hide_headers(mut error: Error, headers: &HeaderMap) -> Error {
    let values = headers.iter().filter(|(name, _)| is_credential(name.as_str()));
    // The last word, since a server may echo `Bearer KEY` without its scheme.
    let words = values.filter_map(|(_, value)| value.to_str().ok()?.split_whitespace().last());
    let secrets = Secrets::of(words);
    let Details { message, body, request_id, .. } = &mut *error.0;
    for text in [Some(message), body.as_mut(), request_id.as_mut()].into_iter().flatten() {
        *text = secrets.hide(std::mem::take(text));
    }
    error
}

/// `url` without its user, its password or a credential in its query.
pub(super) fn masked(url: &Url) -> String {
    let mut shown = format!("{}{}", url.origin().ascii_serialization(), url.path());
    for (index, pair) in url.query().into_iter().flat_map(|query| query.split('&')).enumerate() {
        shown.push(if index == 0 { '?' } else { '&' });
        match pair.split_once('=') {
            Some((name, _)) if is_credential(name) => shown.extend([name, "=", MASK]),
            _ => shown.push_str(pair),
        }
    }
    shown
}

fn is_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["key", "token", "secret", "sig", "pass", "auth", "code"].iter().any(|word| name.contains(word))
}

/// Whether `text` has a JSON escape for one of the bytes of `secret`.
fn may_escape(text: &[u8], secret: &[u8]) -> bool {
    // Making a finder costs more than searching a short answer.
    static CODE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(br"\u00"));
    static SLASH: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(br"\/"));

    if memchr::memchr(b'\\', text).is_none() {
        return false;
    }
    let stands_for_part = |at: usize| hex(&text[at + 4..]).is_some_and(|b| secret.contains(&b));
    CODE.find_iter(text).any(stands_for_part)
        || secret.contains(&b'/') && SLASH.find(text).is_some()
}

fn replace(text: String, secret: &[u8]) -> String {
    let mut clean = String::new();
    let mut copied = 0;
    for at in starts(text.as_bytes(), secret) {
        if at >= copied
            && let Some(Spelt::UpTo(end)) = spelt(text.as_bytes(), at, secret)
        {
            clean.extend([&text[copied..at], MASK]);
            copied = end;
        }
    }
    if copied == 0 { text } else { clean + &text[copied..] }
}

/// The offsets at which some spelling of `secret` could start.
fn starts(text: &[u8], secret: &[u8]) -> impl Iterator<Item = usize> {
    let [plain, escaped, encoded] = first_bytes(secret);
    memchr::memchr3_iter(plain, escaped, encoded, text)
}

fn first_bytes(secret: &[u8]) -> [u8; 3] {
    [secret[0], b'\\', b'%']
}

fn spelt(text: &[u8], start: usize, secret: &[u8]) -> Option<Spelt> {
    let mut rest = &text[start..];
    let mut harmless = text.len();
    for (index, byte) in secret.iter().enumerate() {
        if index == COMMON_START {
            harmless -= rest.len();
        }
        let Some(after) = after_spelling(rest, byte) else {
            let may_go_on = matches!(rest, [] | [b'\\' | b'%', ..]) && rest.len() < LONGEST_ESCAPE;
            return may_go_on.then_some(Spelt::Partly(harmless));
        };
        rest = after;
    }
    Some(Spelt::UpTo(text.len() - rest.len()))
}

/// What follows `byte` at the start of `text`, where it is plain, JSON-escaped or percent-encoded.
fn after_spelling<'a>(text: &'a [u8], byte: &u8) -> Option<&'a [u8]> {
    // An answer is JSON inside a JSON string, so an escape may itself be escaped.
    let backslashes = text.iter().take(3).take_while(|&&b| b == b'\\').count();
    match &text[backslashes..] {
        _ if *byte == b'\\' && backslashes > 0 => Some(&text[backslashes..]),
        [b'u', b'0', b'0', code @ ..] if backslashes > 0 => {
            (hex(code)? == *byte).then(|| &code[2..])
        }
        [b'%', code @ ..] if backslashes == 0 && hex(code) == Some(*byte) => Some(&code[2..]),
        [first, rest @ ..] if first == byte && (backslashes == 0 || b"/\"".contains(byte)) => {
            Some(rest)
        }
        _ => None,
    }
}

fn hex(digits: &[u8]) -> Option<u8> {
    u8::from_str_radix(str::from_utf8(digits.get(..2)?).ok()?, 16).ok()
}
