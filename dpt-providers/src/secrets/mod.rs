//! Keeps credentials out of errors, logs and previews. What a model wrote is never edited.

mod spelling;
mod tokens;

use std::fmt;
use std::sync::Arc;

use memchr::memmem::Finder;
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderValue};

use tokens::RecentTokens;

/// What is shown in place of a secret.
pub const MASK: &str = "[redacted]";
/// A shorter key is a placeholder such as `x` or `test`, and hiding it would garble messages.
const MIN_HIDDEN_LENGTH: usize = 6;
/// A shorter key is a placeholder such as `not-required`, which a model may well write.
const MIN_REAL_KEY_LENGTH: usize = 20;

/// The credentials that are sent to one server.
#[derive(Clone, Default)]
pub struct Secrets {
    fixed: Arc<[Finder<'static>]>,
    /// Shared by every copy, so that one made before a request knows the token of that request.
    tokens: Option<Arc<RecentTokens>>,
}

impl Secrets {
    /// The key, and any credential in the URL.
    pub fn new(key: Option<&str>, url: &Url) -> Self {
        let in_query = url.query_pairs().filter(|(name, _)| is_credential(name));
        let in_query: Vec<_> = in_query.map(|(_, value)| value).collect();
        let secrets = [key.map(str::trim), url.password().or(Some(url.username()))];
        Self::of(secrets.into_iter().flatten().chain(in_query.iter().map(AsRef::as_ref)))
    }

    pub fn of<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        Self::default().and(secrets)
    }

    fn and<'a>(&self, more: impl Iterator<Item = &'a str>) -> Self {
        let mut fixed = self.fixed.to_vec();
        for secret in more.filter(|secret| secret.len() >= MIN_HIDDEN_LENGTH) {
            fixed.push(Finder::new(secret).into_owned());
        }
        Self { fixed: fixed.into(), tokens: self.tokens.clone() }
    }

    /// Makes room for the tokens of [`Self::add_token`].
    pub(crate) fn expect_tokens(&mut self) {
        self.tokens = Some(Arc::default());
    }

    /// Makes `token` a secret here and in every copy, at least as long as the result is held.
    pub(crate) fn add_token(&self, token: &str) -> Option<Arc<str>> {
        let tokens = self.tokens.as_ref().filter(|_| token.len() >= MIN_HIDDEN_LENGTH)?;
        Some(tokens.add(token))
    }

    /// These, and the values of the headers whose names suggest a credential.
    pub fn with_headers(&self, headers: &HeaderMap) -> Self {
        if headers.is_empty() {
            return self.clone();
        }
        let values = headers.iter().filter(|(name, _)| is_credential(name.as_str()));
        // The last word, since a server may echo `Bearer KEY` without its scheme.
        let words = values.filter_map(|(_, value)| value.to_str().ok()?.split_whitespace().last());
        self.and(words)
    }

    /// `text` with a mask in place of each secret.
    pub fn hide(&self, text: String) -> String {
        let text = self.fixed.iter().fold(text, |text, secret| hide(secret.needle(), text));
        self.tokens().iter().fold(text, |text, token| hide(token.as_bytes(), text))
    }

    /// Whether any of them is long enough to be a real key, or a token may yet be.
    pub fn has_real_key(&self) -> bool {
        self.tokens.is_some() || self.fixed.iter().any(is_real_key)
    }

    /// Whether `text` holds a real key.
    pub fn occur_in(&self, text: &str) -> bool {
        let occurs = |key: &Finder<'_>| is_real_key(key) && spelling::occurs(key, text);
        self.fixed.iter().any(occurs)
            || self.tokens().iter().any(|token| occurs(&Finder::new(token.as_bytes())))
    }

    fn tokens(&self) -> Vec<Arc<str>> {
        self.tokens.as_deref().map(RecentTokens::all).unwrap_or_default()
    }
}

fn is_real_key(secret: &Finder<'_>) -> bool {
    secret.needle().len() >= MIN_REAL_KEY_LENGTH
}

fn hide(secret: &[u8], text: String) -> String {
    if text.len() < secret.len() {
        return text;
    }
    let (mut masked, mut copied) = (String::new(), 0);
    for found in spelling::find(secret, &text) {
        if found.start >= copied {
            masked.extend([&text[copied..found.start], MASK]);
            copied = found.end;
        }
    }
    if copied == 0 { text } else { masked + &text[copied..] }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

/// `url` without its user, its password or a credential in its query.
pub(crate) fn masked(url: &Url) -> String {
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

/// A header's value that is never shown. `None` if it holds a character that no key has.
pub(crate) fn secret_header(value: &str) -> Option<HeaderValue> {
    let mut header = HeaderValue::from_str(value).ok().filter(|_| value.is_ascii())?;
    header.set_sensitive(true);
    Some(header)
}

/// Whether the name of a header or of a query's parameter suggests a credential.
pub fn is_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["key", "token", "secret", "sig", "pass", "auth", "code", "cookie"]
        .iter()
        .any(|word| name.contains(word))
}
