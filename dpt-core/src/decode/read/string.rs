//! Strings and their escapes.

use std::ops::Range;

use super::escape::{Escape, read_escape};
use super::quotes::{self, InnerQuotes, QuoteRole};
use super::{Read, Reader, SyntaxError, SyntaxErrorKind, SyntaxRepairs, ValueRole};
use crate::decode::tree::{Arena, Node, Token};

/// The offset of the first quote, backslash or control character in the first 64 `bytes`.
///
/// It looks at eight at a time, since a vector search costs more to start than a short string takes.
#[inline(always)]
fn first_special(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    // The lowest bit that this sets is in the first byte that is less than `limit`.
    let below =
        |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & ONES << 7;
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let mut at = 0;
    while at < 64 {
        let word = u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?);
        let found = below(word, b' ') | equal(word, b'"') | equal(word, b'\\');
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    None
}

impl Reader<'_> {
    /// A string in any kind of quotes.
    #[inline(always)]
    pub(super) fn string(&mut self, start: usize, role: ValueRole) -> Read<usize> {
        // Most strings are short, and have nothing to unescape or to judge.
        if !self.tolerant
            && let [b'"', rest @ ..] = &self.text.as_bytes()[start..]
            && let Some(length @ 1..) = first_special(rest)
            && rest[length] == b'"'
        {
            return Ok(self.push(Token::Plain, SyntaxRepairs::NONE, start, start + length + 2));
        }
        self.judged_string(start, role)
    }

    #[inline(never)]
    fn judged_string(&mut self, start: usize, role: ValueRole) -> Read<usize> {
        let text = self.text;
        let opener = text[start..].chars().next().unwrap_or('"');
        let first = start + opener.len_utf8();
        if text[first..].chars().take(2).eq([opener; 2]) {
            return self.triple_quoted(start, role);
        }
        let mut syntax_repairs =
            if opener == '"' { SyntaxRepairs::NONE } else { SyntaxRepairs::QUOTE_STYLE };
        let mut inner = InnerQuotes::default();
        let from = self.arena.unescaped.len();
        let (mut at, mut copied) = (first, first);
        let (stop, end) = loop {
            at = next_special(text, at, opener);
            let Some(letter) = text[at..].chars().next() else {
                return Err(match inner.wrong_bracket() {
                    Some(bracket) => SyntaxError::new(SyntaxErrorKind::WrongBracket, at - bracket)
                        .found_after(bracket),
                    None => self.error(SyntaxErrorKind::CutOff, at),
                });
            };
            let next = at + letter.len_utf8();
            if letter == '\\' {
                self.arena.unescaped.push_str(&text[copied..at]);
                at = self.escape(at, opener, &mut syntax_repairs)?;
                copied = at;
                continue;
            }
            if !self.tolerant {
                break (at, next);
            }
            if opener == '"'
                && let Some(stop) = quotes::curly_end(&text[first..at], &text[at..], role)
            {
                syntax_repairs = syntax_repairs.with(SyntaxRepairs::QUOTE_STYLE);
                break (first + stop, first + stop + '”'.len_utf8());
            }
            match inner.judge(&text[first..at], letter, &text[next..], role) {
                QuoteRole::End => break (at, next),
                QuoteRole::Inner => {
                    syntax_repairs = syntax_repairs.with(SyntaxRepairs::INNER_QUOTE)
                }
                QuoteRole::Unclear => return Err(self.error(SyntaxErrorKind::Syntax, at)),
            }
            at = next;
        };

        if text[first..stop].bytes().min().is_some_and(|least| least < b' ') {
            self.allow(start)?;
            syntax_repairs = syntax_repairs.with(SyntaxRepairs::CONTROL);
        }
        if copied == first && opener.is_ascii() && end == stop + 1 {
            return Ok(self.push(Token::Plain, syntax_repairs, start, end));
        }
        let arena = &mut self.arena;
        arena.unescaped.push_str(&text[copied..stop]);
        if syntax_repairs.has(SyntaxRepairs::ESCAPE)
            && escapes_are_in_doubt(&arena.unescaped[from..])
        {
            return Err(self.error(SyntaxErrorKind::Syntax, start).found_after(end - start));
        }
        push_escaped(arena, from, syntax_repairs, start..end);
        Ok(end)
    }

    /// Python's string of several lines. On one line, the inner quotes may be part of the text, and
    /// a backslash may or may not be meant as an escape.
    fn triple_quoted(&mut self, start: usize, role: ValueRole) -> Read<usize> {
        let unclear = self.error(SyntaxErrorKind::Syntax, start);
        let marks = self.text.get(start..start + 3).filter(|marks| marks.is_ascii());
        let marks = marks.filter(|_| self.tolerant).ok_or(unclear)?;
        let (content, rest) = self.text[start + 3..].split_once(marks).ok_or(unclear)?;
        let is_plain = content.contains('\n') && !content.contains('\\');
        if !is_plain || content.starts_with(&marks[..1]) || !quotes::ends_string(rest, role, true) {
            return Err(unclear);
        }
        let (from, end) = (self.arena.unescaped.len(), self.text.len() - rest.len());
        self.arena.unescaped.push_str(content);
        push_escaped(self.arena, from, SyntaxRepairs::TRIPLE_QUOTES, start..end);
        Ok(end)
    }

    fn escape(
        &mut self,
        at: usize,
        opener: char,
        syntax_repairs: &mut SyntaxRepairs,
    ) -> Read<usize> {
        let (letter, length) = match read_escape(&self.text.as_bytes()[at..]) {
            Escape::Valid(letter, length) => (letter, length),
            Escape::Invalid('\'', length) if opener == '\'' => ('\'', length),
            Escape::Invalid(letter, length) => {
                self.allow(at)?;
                *syntax_repairs = syntax_repairs.with(SyntaxRepairs::ESCAPE);
                (letter, length)
            }
            Escape::HalfPair => return Err(self.error(SyntaxErrorKind::Syntax, at)),
            Escape::Unfinished => return Err(self.error(SyntaxErrorKind::CutOff, self.text.len())),
        };
        self.arena.unescaped.push(letter);
        Ok(at + length)
    }
}

/// The offset of the next backslash, or quote that could close `opener`.
fn next_special(text: &str, at: usize, opener: char) -> usize {
    let found = match u8::try_from(opener) {
        Ok(quote) => memchr::memchr2(quote, b'\\', &text.as_bytes()[at..]),
        Err(_) => text[at..].find(|it| it == '\\' || quotes::closers(opener).contains(&it)),
    };
    found.map_or(text.len(), |found| at + found)
}

/// Adds a string whose content is the arena's unescaped text from `from` on, and gives its node.
fn push_escaped(
    arena: &mut Arena,
    from: usize,
    syntax_repairs: SyntaxRepairs,
    span: Range<usize>,
) -> u32 {
    let (start, end, link) = (span.start as u32, span.end as u32, arena.escaped.len() as u32);
    arena.escaped.push(from as u32..arena.unescaped.len() as u32);
    arena.nodes.push(Node { token: Token::Escaped, syntax_repairs, start, end, link });
    arena.nodes.len() as u32 - 1
}

/// Reads a part of the text as the inside of a string, and gives its node.
pub(in crate::decode) fn unquoted_string(
    text: &str,
    span: Range<usize>,
    arena: &mut Arena,
) -> Read<u32> {
    let quoted = format!("\"{}\"", text[span.clone()].replace('\n', "\\n"));
    let content: String = serde_json::from_str(&quoted)
        .map_err(|_| SyntaxError::new(SyntaxErrorKind::Syntax, span.start))?;
    let from = arena.unescaped.len();
    arena.unescaped.push_str(&content);
    Ok(push_escaped(arena, from, SyntaxRepairs::NONE, span))
}

/// Beside a stray backslash, `\b` and `\f` are hardly meant as escapes, nor is `\n` in `C:\new\dir`.
fn escapes_are_in_doubt(content: &str) -> bool {
    let has_drive = content.as_bytes().windows(3).enumerate().any(|(at, window)| {
        matches!(window, [b'A'..=b'Z', b':', b'\\' | b'\n' | b'\t' | b'\r'])
            && !content.as_bytes()[..at].last().is_some_and(u8::is_ascii_alphanumeric)
    });
    content.contains('\\')
        && (content.contains(['\u{8}', '\u{c}'])
            || has_drive && content.contains(['\n', '\t', '\r']))
}
