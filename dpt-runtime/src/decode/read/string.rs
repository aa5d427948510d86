//! Strings and their escapes.

use std::ops::Range;

use super::quotes::{self, InnerQuotes, Role};
use super::{Fault, Place, Read, Reader, Slips, Why};
use crate::decode::tree::{Arena, Node, Token};

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn string(&mut self, start: usize, place: Place) -> Read<usize> {
        let stop = plain_end(self.text.as_bytes(), start + 1);
        if self.byte(stop) == Some(b'"') && !self.tolerant {
            return Ok(self.push(Token::Plain, Slips::NONE, start, stop + 1));
        }
        self.odd_string(start, place)
    }

    /// A string with escapes, or one whose end has to be judged.
    #[inline(never)]
    pub(super) fn odd_string(&mut self, start: usize, place: Place) -> Read<usize> {
        let text = self.text;
        let opener = text[start..].chars().next().unwrap_or('"');
        let closers = quotes::closers(opener);
        let first = start + opener.len_utf8();
        if text[first..].chars().take(2).eq([opener; 2]) {
            return self.triple_quoted(start, place);
        }
        let mut slips = if opener == '"' { Slips::NONE } else { Slips::QUOTE_STYLE };
        let mut inner = InnerQuotes::default();
        let from = self.arena.unescaped.len();
        let (mut at, mut copied) = (first, first);
        let (stop, end) = loop {
            at = if opener == '"' {
                plain_end(text.as_bytes(), at)
            } else {
                let special = |letter| letter < ' ' || letter == '\\' || closers.contains(&letter);
                text[at..].find(special).map_or(text.len(), |found| at + found)
            };
            let letter = text[at..].chars().next().ok_or_else(|| self.fault(Why::CutOff, at))?;
            let next = at + letter.len_utf8();
            if letter == '\\' {
                self.arena.unescaped.push_str(&text[copied..at]);
                at = self.escape(at, opener, &mut slips)?;
                copied = at;
                continue;
            }
            if letter < ' ' {
                self.allow(at)?;
                slips = slips.with(Slips::CONTROL);
            } else if !self.tolerant {
                break (at, next);
            } else if opener == '"'
                && let Some(stop) = quotes::curly_end(&text[first..at], &text[at..], place)
            {
                slips = slips.with(Slips::QUOTE_STYLE);
                break (first + stop, first + stop + '”'.len_utf8());
            } else {
                match inner.judge(&text[first..at], letter, &text[next..], place) {
                    Role::End => break (at, next),
                    Role::Inner => slips = slips.with(Slips::INNER_QUOTE),
                    Role::Unclear => return Err(self.fault(Why::Syntax, at)),
                }
            }
            at = next;
        };

        if copied == first && opener.is_ascii() && end == stop + 1 {
            return Ok(self.push(Token::Plain, slips, start, end));
        }
        let arena = &mut self.arena;
        arena.unescaped.push_str(&text[copied..stop]);
        if slips.has(Slips::ESCAPE) && escapes_are_in_doubt(&arena.unescaped[from..]) {
            return Err(self.fault(Why::Syntax, start).found_after(end - start));
        }
        push_escaped(arena, from, slips, start..end);
        Ok(end)
    }

    /// Python's string of several lines. On one line, the inner quotes may be part of the text, and
    /// a backslash may or may not be meant as an escape.
    #[cold]
    fn triple_quoted(&mut self, start: usize, place: Place) -> Read<usize> {
        let unclear = self.fault(Why::Syntax, start);
        let marks = self.text.get(start..start + 3).filter(|marks| marks.is_ascii());
        let marks = marks.filter(|_| self.tolerant).ok_or(unclear)?;
        let (content, rest) = self.text[start + 3..].split_once(marks).ok_or(unclear)?;
        let is_plain = content.contains('\n') && !content.contains('\\');
        if !is_plain || content.starts_with(&marks[..1]) || !quotes::ends_string(rest, place, true)
        {
            return Err(unclear);
        }
        let (from, end) = (self.arena.unescaped.len(), self.text.len() - rest.len());
        self.arena.unescaped.push_str(content);
        push_escaped(self.arena, from, Slips::TRIPLE_QUOTES, start..end);
        Ok(end)
    }

    fn escape(&mut self, at: usize, opener: char, slips: &mut Slips) -> Read<usize> {
        let known = match self.byte(at + 1) {
            None => return Err(self.fault(Why::CutOff, at + 1)),
            Some(same @ (b'"' | b'\\' | b'/')) => Some((char::from(same), 2)),
            Some(b'\'') if opener == '\'' => Some(('\'', 2)),
            Some(b'n') => Some(('\n', 2)),
            Some(b't') => Some(('\t', 2)),
            Some(b'r') => Some(('\r', 2)),
            Some(b'b') => Some(('\u{8}', 2)),
            Some(b'f') => Some(('\u{c}', 2)),
            Some(b'u') => self.unicode(at)?,
            Some(_) => None,
        };
        let (letter, length) = match known {
            Some(known) => known,
            None => {
                self.allow(at)?;
                *slips = slips.with(Slips::ESCAPE);
                if self.byte(at + 1) == Some(b'\'') { ('\'', 2) } else { ('\\', 1) }
            }
        };
        self.arena.unescaped.push(letter);
        Ok(at + length)
    }

    /// The character of a `\u` escape and its length; `None` without four hex digits.
    fn unicode(&self, at: usize) -> Read<Option<(char, usize)>> {
        let unit = |at: usize| {
            let digits = self.text.get(at..at + 6)?.strip_prefix("\\u")?;
            u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
        };
        let Some(first) = unit(at) else { return Ok(None) };
        match char::decode_utf16(std::iter::once(first).chain(unit(at + 6))).next() {
            Some(Ok(letter)) => Ok(Some((letter, 6 * letter.len_utf16()))),
            _ if self.text.len() < at + 12 && !self.text[at..].contains('"') => {
                Err(self.fault(Why::CutOff, self.text.len()))
            }
            _ => Err(self.fault(Why::Syntax, at)),
        }
    }
}

/// Adds a string whose content is the arena's unescaped text from `from` on, and gives its node.
fn push_escaped(arena: &mut Arena, from: usize, slips: Slips, span: Range<usize>) -> u32 {
    let (start, end, link) = (span.start as u32, span.end as u32, arena.escaped.len() as u32);
    arena.escaped.push(from as u32..arena.unescaped.len() as u32);
    arena.nodes.push(Node { token: Token::Escaped, slips, start, end, link });
    arena.nodes.len() as u32 - 1
}

/// Reads a part of the text as the inside of a string, and gives its node.
pub(in crate::decode) fn unquoted_string(
    text: &str,
    span: Range<usize>,
    arena: &mut Arena,
) -> Read<u32> {
    let quoted = format!("\"{}\"", text[span.clone()].replace('\n', "\\n"));
    let content: String =
        serde_json::from_str(&quoted).map_err(|_| Fault::new(Why::Syntax, span.start))?;
    let from = arena.unescaped.len();
    arena.unescaped.push_str(&content);
    Ok(push_escaped(arena, from, Slips::NONE, span))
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

/// The offset of the next quote, backslash or control character, looking at eight bytes at a time.
#[inline(always)]
pub(in crate::decode) fn plain_end(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        // Flipping one bit puts the quote just above the control characters.
        let low = (word ^ (ONES * 2)).wrapping_sub(ONES * 0x21);
        let backslash = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
        let found = (low | backslash) & !word & (ONES * 0x80);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while bytes.get(at).is_some_and(|&byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        at += 1;
    }
    at
}
