//! Reads JSON into an [`Arena`]. A tolerant reading also repairs the mistakes that have one meaning.
//!
//! It never closes what the text left open, and knows nothing of shapes.
//!
//! ```text
//! {title: 'The "Big" One', "tags": ["a" "b",]} // done
//! ```
//!
//! gives seven nodes: an object, two keys, a string, an array and its two items. Each node notes its
//! own repairs: the object a bare key, the string its single quotes, and the array a missing and a
//! trailing comma. Whether a quote ends its string is judged by what follows it, in [`quotes`].

mod brackets;
mod escape;
mod gap;
mod quotes;
mod repairs;
mod scalar;
mod string;
mod word;

pub(super) use brackets::balanced_length;
pub(crate) use escape::{Escape, read_escape};
pub(crate) use gap::starts_with_comment;
pub(super) use gap::{is_padding, starts_with_ellipsis};
pub(super) use quotes::{OPENERS, starts_with_key};
pub(super) use repairs::SyntaxRepairs;
pub(super) use scalar::number_length;
pub(super) use string::unquoted_string;
pub(super) use word::is_plain_word;

use super::tree::{Arena, Node, Token};
use super::wording::Quoted;

/// How deep arrays and objects may nest.
pub(super) const MAX_DEPTH: usize = 128;

/// Offsets are 32 bits wide.
pub(super) const MAX_BYTES: usize = 1 << 30;

/// Why a text could not be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum SyntaxErrorKind {
    CutOff,
    /// A string never ends, since the bracket after its closing quote is the wrong one.
    WrongBracket,
    Placeholder,
    TooDeep,
    TooLong,
    Syntax,
}

impl SyntaxErrorKind {
    /// Whether all the rest of the text was read as part of the value.
    pub fn runs_to_end(self) -> bool {
        matches!(self, Self::CutOff | Self::WrongBracket)
    }
}

/// Why and where reading stopped.
#[derive(Debug, Clone, Copy)]
pub(super) struct SyntaxError {
    pub kind: SyntaxErrorKind,
    pub at: u32,
    /// How many bytes past that were read to find the error.
    pub overrun: u32,
}

impl SyntaxError {
    pub fn new(kind: SyntaxErrorKind, at: usize) -> Self {
        Self { kind, at: at as u32, overrun: 0 }
    }

    fn found_after(self, bytes: usize) -> Self {
        Self { overrun: bytes as u32, ..self }
    }

    /// How many bytes a reading from `start` went through.
    pub fn cost(self, start: usize) -> usize {
        (self.at as usize + self.overrun as usize).saturating_sub(start)
    }

    pub fn describe(self, text: &str) -> String {
        let (before, after) = text.split_at_checked(self.at as usize).unwrap_or((text, ""));
        let line = before.matches('\n').count() + 1;
        match self.kind {
            SyntaxErrorKind::CutOff => "the reply ends before the answer is complete".into(),
            SyntaxErrorKind::WrongBracket => {
                format!("line {line} has the wrong closing bracket, at {}", Quoted(after))
            }
            SyntaxErrorKind::Placeholder => {
                format!("line {line} has a placeholder where values belong; write them all out")
            }
            SyntaxErrorKind::TooDeep => {
                format!("the answer nests more than {MAX_DEPTH} levels deep")
            }
            SyntaxErrorKind::TooLong => format!("the reply is longer than {MAX_BYTES} bytes"),
            SyntaxErrorKind::Syntax => format!("invalid JSON on line {line}, at {}", Quoted(after)),
        }
    }
}

type Read<T = ()> = Result<T, SyntaxError>;

/// What a value stands in, which decides what may follow it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ValueRole {
    Root,
    Item,
    Key,
    Member,
}

/// Reads a text that is one value and nothing else.
pub(super) fn whole(text: &str, tolerant: bool) -> Read<Arena> {
    if text.len() > MAX_BYTES {
        return Err(SyntaxError::new(SyntaxErrorKind::TooLong, 0));
    }
    let mut arena = Arena::default();
    arena.nodes.reserve(text.len() / 8 + 4);
    let start = space_end(text.as_bytes(), 0);
    let end = value_at(text, start, tolerant, &mut arena)?;
    match space_end(text.as_bytes(), end) {
        end if end == text.len() => Ok(arena),
        end => Err(SyntaxError::new(SyntaxErrorKind::Syntax, end)),
    }
}

/// The offset after the white space that JSON allows.
fn space_end(bytes: &[u8], mut at: usize) -> usize {
    while bytes
        .get(at)
        .is_some_and(|&byte| byte <= b' ' && matches!(byte, b' ' | b'\n' | b'\r' | b'\t'))
    {
        at += 1;
    }
    at
}

/// Adds the value that starts at `at` to the arena, and gives its end. An error leaves unfinished nodes there.
pub(super) fn value_at(text: &str, at: usize, tolerant: bool, arena: &mut Arena) -> Read<usize> {
    Reader { text, tolerant, depth: 0, syntax_repairs: SyntaxRepairs::NONE, arena }
        .value(at, ValueRole::Root)
}

/// Each method takes the offset to read from and gives the one after what it read.
struct Reader<'a> {
    text: &'a str,
    tolerant: bool,
    depth: usize,
    /// The repairs of the innermost open container.
    syntax_repairs: SyntaxRepairs,
    arena: &'a mut Arena,
}

impl Reader<'_> {
    fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    fn error(&self, kind: SyntaxErrorKind, at: usize) -> SyntaxError {
        SyntaxError::new(if at >= self.text.len() { SyntaxErrorKind::CutOff } else { kind }, at)
    }

    fn allow(&self, at: usize) -> Read {
        if self.tolerant { Ok(()) } else { Err(self.error(SyntaxErrorKind::Syntax, at)) }
    }

    fn repair(&mut self, repair: SyntaxRepairs, at: usize) -> Read {
        self.syntax_repairs = self.syntax_repairs.with(repair);
        self.allow(at)
    }

    #[inline(always)]
    fn push(
        &mut self,
        token: Token,
        syntax_repairs: SyntaxRepairs,
        start: usize,
        end: usize,
    ) -> usize {
        self.arena.nodes.push(Node {
            token,
            syntax_repairs,
            start: start as u32,
            end: end as u32,
            link: 0,
        });
        end
    }

    // Inlined into `container`, so that only nesting costs a call.
    #[inline(always)]
    fn value(&mut self, at: usize, role: ValueRole) -> Read<usize> {
        match self.byte(at) {
            Some(b'"') => self.string(at, role),
            Some(b'{') => self.container::<true>(at),
            Some(b'[') => self.container::<false>(at),
            _ => self.scalar(at, role),
        }
    }

    #[inline(never)]
    fn container<const OBJECT: bool>(&mut self, start: usize) -> Read<usize> {
        let (token, role, closer) = if OBJECT {
            (Token::Object, ValueRole::Member, b'}')
        } else {
            (Token::Array, ValueRole::Item, b']')
        };
        if self.depth == MAX_DEPTH {
            return Err(self.error(SyntaxErrorKind::TooDeep, start));
        }
        self.depth += 1;
        let outer = std::mem::take(&mut self.syntax_repairs);
        let index = self.arena.nodes.len();
        self.push(token, SyntaxRepairs::NONE, start, start);

        let mut at = self.gap(start + 1, role)?;
        while self.byte(at) != Some(closer) {
            if OBJECT {
                at = self.key(at)?;
            }
            let end = self.value(at, role)?;
            at = if self.byte(end) == Some(b',') { end } else { self.gap(end, role)? };
            match self.byte(at) {
                Some(b',') => {
                    at = self.gap(at + 1, role)?;
                    // In a list, a second comma may stand for a missing item.
                    if OBJECT && self.byte(at) == Some(b',') {
                        self.repair(SyntaxRepairs::DOUBLE_COMMA, at)?;
                        at = self.gap(at + 1, role)?;
                    }
                    if self.byte(at) == Some(closer) {
                        self.repair(SyntaxRepairs::TRAILING_COMMA, at)?;
                    }
                }
                Some(byte) if byte == closer => {}
                _ => self.missing_comma(end, at, role)?,
            }
        }

        let link = (self.arena.nodes.len() - index - 1) as u32;
        let syntax_repairs = std::mem::replace(&mut self.syntax_repairs, outer);
        self.arena.nodes[index] =
            Node { token, syntax_repairs, start: start as u32, end: at as u32 + 1, link };
        self.depth -= 1;
        Ok(at + 1)
    }

    /// Reads a key and its colon.
    #[inline(always)]
    fn key(&mut self, at: usize) -> Read<usize> {
        let mut at = match self.byte(at) {
            Some(b'"') => self.string(at, ValueRole::Key)?,
            _ => self.unusual_key(at)?,
        };
        if self.byte(at) != Some(b':') {
            at = self.gap(at, ValueRole::Key)?;
            if self.byte(at) != Some(b':') {
                return Err(self.error(SyntaxErrorKind::Syntax, at));
            }
        }
        self.gap(at + 1, ValueRole::Member)
    }

    #[cold]
    fn unusual_key(&mut self, at: usize) -> Read<usize> {
        let rest = &self.text[at..];
        if rest.starts_with(quotes::OPENERS) {
            self.repair(SyntaxRepairs::QUOTE_STYLE, at)?;
            return self.string(at, ValueRole::Key);
        }
        match quotes::bare_key(rest).len() {
            0 if gap::starts_with_ellipsis(rest) => {
                Err(self.error(SyntaxErrorKind::Placeholder, at))
            }
            0 => Err(self.error(SyntaxErrorKind::Syntax, at)),
            length => {
                self.repair(SyntaxRepairs::BARE_KEY, at)?;
                Ok(self.push(Token::Bare, SyntaxRepairs::NONE, at, at + length))
            }
        }
    }

    #[cold]
    fn missing_comma(&mut self, end: usize, at: usize, role: ValueRole) -> Read {
        let (between, rest) = (&self.text[end..at], &self.text[at..]);
        if gap::starts_with_ellipsis(rest) {
            return Err(self.error(SyntaxErrorKind::Placeholder, at));
        }
        let after_word = self.arena.nodes.last().is_some_and(|node| node.token == Token::Bare);
        if after_word || !quotes::starts_next(between, rest, role) {
            return Err(self.error(SyntaxErrorKind::Syntax, at));
        }
        self.repair(SyntaxRepairs::MISSING_COMMA, at)
    }
}
