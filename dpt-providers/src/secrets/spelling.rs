//! Finds one secret in a text, where it is plain, JSON-escaped or percent-encoded.
//!
//! The key `a/b` is found in `a/b`, `a\/b`, `a\u002fb` and `a%2Fb`.

use std::ops::Range;

use memchr::memmem::{self, Finder};

/// Where `text` spells `secret`, which is not empty. The ranges may overlap.
pub(super) fn find<'a>(secret: &'a [u8], text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let text = text.as_bytes();
    memchr::memchr3_iter(secret[0], b'\\', b'%', text).filter_map(move |start| {
        let rest = secret.iter().try_fold(&text[start..], after_spelling)?;
        Some(start..text.len() - rest.len())
    })
}

/// Whether [`find`] finds anything. Most texts have no escape that a key could be spelt with.
pub(super) fn occurs(finder: &Finder<'_>, text: &str) -> bool {
    let secret = finder.needle();
    let has = |part: &str| memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    let has_byte = |byte| memchr::memchr(byte, text.as_bytes()).is_some();
    let may_be_escaped = || {
        memchr::memchr2(b'"', b'\\', secret).is_some()
            || has_byte(b'%')
            || has_byte(b'\\') && (has(r"\u00") || has(r"\/"))
    };
    text.len() >= secret.len()
        && (finder.find(text.as_bytes()).is_some()
            || may_be_escaped() && find(secret, text).next().is_some())
}

/// What follows `byte` at the start of `text`, however it is spelt.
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
