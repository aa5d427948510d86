//! Picks out of a text everything that is JSON, or was meant to be, outside think-tags.

use std::ops::Range;

use super::prose::{self, Setting};
use crate::decode::read::{self, Fault, Why};
use crate::decode::thinking::{self, Tag};
use crate::decode::tree::Arena;

const FENCE: &str = "```";

pub(super) struct Candidate {
    pub span: Range<usize>,
    /// Its node, or why it could not be read.
    pub read: Result<u32, Fault>,
    pub setting: Setting,
}

#[derive(Default)]
pub(super) struct Scan {
    pub candidates: Vec<Candidate>,
    /// Where the last reasoning ends.
    pub thought_end: usize,
    /// A fault that spoils the whole text.
    pub fatal: Option<Fault>,
}

pub(super) fn scan(text: &str) -> (Arena, Scan) {
    let mut scanner = Scanner {
        text,
        arena: Arena::default(),
        scan: Scan::default(),
        start: 0,
        fence: None,
        budget: 16 * text.len() + 4096,
    };
    scanner.scan.fatal = scanner.run().err();
    (scanner.arena, scanner.scan)
}

/// Each step takes the offset to look at and gives the one to go on from.
struct Scanner<'a> {
    text: &'a str,
    arena: Arena,
    scan: Scan,
    /// Where the text after the last reasoning, or inside the open fence, begins.
    start: usize,
    /// Where the open fence begins.
    fence: Option<usize>,
    /// How many more bytes may be read in vain. It keeps false starts from costing quadratic time.
    budget: usize,
}

impl Scanner<'_> {
    fn run(&mut self) -> Result<(), Fault> {
        let text = self.text;
        let mut at = self.begin(0)?;
        while let Some(found) = text[at..].find(['{', '[', '<', '`', '◁']) {
            at += found;
            at = match text.as_bytes()[at] {
                b'[' if Tag::starting(&text[at..]).is_some() => self.tag(at)?,
                b'{' | b'[' => self.bracket(at)?,
                b'`' if text[at..].starts_with(FENCE) => self.fence(at)?,
                b'`' => at + 1,
                _ => self.tag(at)?,
            };
        }
        let tail = &text[self.scan.candidates.last().map_or(self.start, |last| last.span.end)..];
        let opens_nothing = self.fence.is_some_and(|fence| {
            text[self.start..].trim().is_empty() && !text[fence..].trim_end().ends_with('`')
        });
        if opens_nothing || prose::announces_correction(tail) {
            return Err(self.cut_off());
        }
        Ok(())
    }

    fn cut_off(&self) -> Fault {
        Fault::new(Why::CutOff, self.text.len())
    }

    fn spend(&mut self, bytes: usize, at: usize) -> Result<(), Fault> {
        let exhausted = Fault::new(Why::Syntax, at);
        self.budget = self.budget.checked_sub(bytes).ok_or(exhausted)?;
        Ok(())
    }

    fn tag(&mut self, at: usize) -> Result<usize, Fault> {
        let rest = &self.text[at..];
        let Some(tag) = Tag::starting(rest) else {
            return Ok(at + rest.chars().next().map_or(1, char::len_utf8));
        };
        let after = if tag.closes {
            // Some chat templates open the reasoning in the prompt.
            self.scan.candidates.clear();
            self.fence = None;
            &rest[tag.length..]
        } else if let Some((_, after)) = tag.split(rest) {
            after
        } else {
            self.scan.thought_end = self.text.len();
            return Err(self.cut_off());
        };
        self.scan.thought_end = self.text.len() - after.len();
        self.begin(self.scan.thought_end)
    }

    fn fence(&mut self, at: usize) -> Result<usize, Fault> {
        let mut rest = self.text[at..].trim_start_matches('`');
        if self.fence.take().is_some() {
            return Ok(self.text.len() - rest.len());
        }
        self.fence = Some(at);
        let after_language = rest.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric());
        if thinking::is_named_for_reasoning(&rest[..rest.len() - after_language.len()]) {
            let (_, after) = after_language.split_once("\n```").ok_or(self.cut_off())?;
            (self.fence, self.scan.thought_end) = (None, self.text.len() - after.len());
            return self.begin(self.scan.thought_end);
        }
        if rest.starts_with(char::is_alphabetic) && !after_language.starts_with('`') {
            rest = after_language;
        }
        self.begin(self.text.len() - rest.len())
    }

    /// Starts on a stretch of text. A scalar is a candidate only when it is all of one.
    fn begin(&mut self, start: usize) -> Result<usize, Fault> {
        self.start = start;
        let rest = &self.text[start..];
        let length = if self.fence.is_some() { rest.find(FENCE) } else { Some(rest.len()) };
        if self.fence.is_some() {
            self.spend(length.unwrap_or(rest.len()), start)?;
        }
        let Some(length) = length else { return Ok(start) };
        let inner = prose::without_markup(&rest[..length]);
        let span = start + inner.start..start + inner.end;
        if span.is_empty() || self.text[span.start..].starts_with(['{', '[', '`', '<']) {
            return Ok(start);
        }
        let index = self.arena.nodes.len();
        match read::value_at(&self.text[..span.end], span.start, true, &mut self.arena) {
            Ok(end) if end == span.end => {
                let read = Ok(index as u32);
                self.scan.candidates.push(Candidate { span, read, setting: Setting::Alone });
                return Ok(end);
            }
            Err(Fault { why: Why::CutOff, .. })
                if self.fence.is_none() && self.text[span.start..].starts_with('"') =>
            {
                return Err(self.cut_off());
            }
            Err(fault) => self.spend(fault.cost(start), start)?,
            Ok(_) => {}
        }
        self.arena.nodes.truncate(index);
        Ok(start)
    }

    fn bracket(&mut self, at: usize) -> Result<usize, Fault> {
        let (text, index) = (self.text, self.arena.nodes.len());
        let (before, rest) = (&text[self.start.min(at)..at], &text[at..]);
        if prose::is_mere_bracket(before, rest) {
            return Ok(at + 1);
        }
        let is_encoded =
            before.ends_with('"') && rest[1..].trim_start_matches('{').starts_with('\\');
        if !is_encoded && is_escaped(rest) {
            return self.escaped(at);
        }
        let start = at - usize::from(is_encoded);
        // Of the candidate before it, only the last character matters.
        let previous = self
            .scan
            .candidates
            .last()
            .and_then(|last| text.get(..last.span.end)?.char_indices().next_back());
        let before = &text[previous.map_or(0, |(at, _)| at).max(self.start).min(start)..start];

        let (read, end, resume) = match read::value_at(text, start, !is_encoded, &mut self.arena) {
            Ok(end) => {
                let stray = Fault::new(Why::Syntax, end);
                let is_part =
                    prose::is_fragment(before, &text[start..end], prose::up_to_json(&text[end..]));
                (if is_part { Err(stray) } else { Ok(index as u32) }, end, end)
            }
            Err(fault) if fault.why == Why::TooDeep => return Err(fault),
            Err(fault) => {
                let read_to =
                    self.arena.nodes.iter().skip(index + 1).map(|node| node.end as usize).max();
                self.arena.nodes.truncate(index);
                self.spend(fault.cost(start), at)?;
                let Some((end, resume)) = self.extent(at, fault, read_to)? else {
                    return Ok(at + 1);
                };
                (Err(fault), end, resume)
            }
        };
        let setting = prose::setting(before, prose::up_to_json(&text[end..]), self.fence.is_some());
        self.scan.candidates.push(Candidate { span: start..end, read, setting });
        Ok(resume)
    }

    /// JSON that is escaped as if inside a string, but has no quotes around it.
    fn escaped(&mut self, at: usize) -> Result<usize, Fault> {
        let text = self.text;
        let end = at + balanced_length(&text[at..], false).ok_or(self.cut_off())?;
        let read = read::unquoted_string(text, at..end, &mut self.arena);
        let (before, after) = (&text[self.start.min(at)..at], &text[end..]);
        let setting = prose::setting(before, after, self.fence.is_some());
        self.scan.candidates.push(Candidate { span: at..end, read, setting });
        Ok(end)
    }

    /// Where broken JSON ends and where to look on, so that nothing inside it is taken for the
    /// whole. `None` when it is prose. `read_to` is the end of the last sound part inside it.
    fn extent(
        &mut self,
        at: usize,
        fault: Fault,
        read_to: Option<usize>,
    ) -> Result<Option<(usize, usize)>, Fault> {
        let (rest, stop) = (&self.text[at..], (fault.at as usize).max(at + 1));
        let has_items = read_to.is_some();
        // JSON that was begun while thinking ends with the thought, but not at a tag in a string.
        let may_be_thought =
            !self.text[self.start.min(at)..at].chars().rev().all(prose::is_padding);
        let (text, from) = (self.text, read_to.unwrap_or(at));
        let within_thought = |end: usize| {
            let unread = text.get(from..end).filter(|_| may_be_thought).unwrap_or_default();
            thinking::closing_tags(unread).next().map_or(end, |(tag, _)| from + tag)
        };
        if fault.why == Why::CutOff {
            let end = within_thought(text.len());
            return Ok(Some((end, end)));
        }
        let inside = rest[1..].trim_start();
        let is_quoted = inside.starts_with(read::OPENERS);
        let is_nest = match rest.as_bytes()[0] {
            b'{' => {
                is_quoted
                    || inside.starts_with('/')
                    || has_items
                        && (read::starts_with_key(inside) || self.text[stop..].starts_with('='))
            }
            _ => inside.starts_with(['{', '[']) || is_quoted && !may_be_thought,
        };
        if !is_nest && !is_quoted {
            let is_attempt = has_items || fault.why == Why::Placeholder;
            return Ok(is_attempt.then_some((stop, stop)));
        }
        let balanced = [true, false].map(|minds_strings| balanced_length(rest, minds_strings));
        let end = match balanced.into_iter().flatten().max() {
            Some(length) => (at + length).max(stop),
            None if is_nest => prose::resumption(text, from),
            None => stop,
        };
        let end = within_thought(end);
        let resume = if end == stop && !is_nest && !has_items { at + 1 } else { end };
        self.spend(balanced.iter().map(|length| length.unwrap_or(rest.len())).sum(), at)?;
        Ok(Some((end, resume)))
    }
}

/// Whether the text starts with an object whose first key opens with `\"`.
fn is_escaped(text: &str) -> bool {
    let object = text.strip_prefix('[').map_or(text, str::trim_start);
    let inside = object.strip_prefix('{').map(str::trim_start);
    inside.is_some_and(|inside| inside.starts_with("\\\"") || inside == "\\")
}

/// How far it is to the bracket that closes the first. In damaged JSON, quotes may not pair up.
fn balanced_length(text: &str, minds_strings: bool) -> Option<usize> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    let last = text.bytes().position(|byte| {
        match byte {
            _ if std::mem::take(&mut escaped) => {}
            b'\\' => escaped = true,
            b'"' => in_string = minds_strings && !in_string,
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth -= 1,
            _ => {}
        }
        depth == 0
    });
    last.map(|last| last + 1)
}
