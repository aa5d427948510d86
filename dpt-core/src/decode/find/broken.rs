//! How far broken JSON reaches, so that nothing inside it is taken for the whole.

use std::ops::Range;

use super::prose::{head, tail};
use crate::decode::read::{
    OPENERS, SyntaxError, SyntaxErrorKind, balanced_length, is_padding, starts_with_key,
};
use crate::decode::thinking::closing_tags;

/// JSON that could not be read.
pub(super) struct Broken {
    pub start: usize,
    pub error: SyntaxError,
    /// The end of the last sound part inside it.
    pub read_to: Option<usize>,
    /// Whether text comes before it, which may be reasoning that the prompt opened.
    pub may_be_thought: bool,
}

pub(super) struct Extent {
    pub end: usize,
    /// The offset at which the search for candidates resumes.
    pub resume: usize,
    /// How many bytes were gone through to find that out.
    pub cost: usize,
}

impl Broken {
    /// `None` when it is prose.
    pub fn extent(&self, text: &str) -> Option<Extent> {
        let Self { start, error, read_to, may_be_thought } = *self;
        let (rest, stop) = (&text[start..], (error.at as usize).max(start + 1));
        let (has_items, from) = (read_to.is_some(), read_to.unwrap_or(start));
        let up_to = |end| Extent { end, resume: end, cost: 0 };
        // JSON that was begun while thinking ends with the thought, but not at a tag in a string.
        let within_thought = |end: usize| {
            let unread = text.get(from..end).filter(|_| may_be_thought).unwrap_or_default();
            closing_tags(unread).next().map_or(end, |(tag, _)| from + tag)
        };
        if error.kind.runs_to_end() {
            return Some(up_to(within_thought(text.len())));
        }
        let inside = rest[1..].trim_start();
        let is_quoted = inside.starts_with(OPENERS);
        let is_nest = if rest.starts_with('{') {
            is_quoted
                || inside.starts_with('/')
                || has_items && (starts_with_key(inside) || text[stop..].starts_with('='))
        } else {
            inside.starts_with(['{', '[']) || is_quoted && !may_be_thought
        };
        if !is_nest && !is_quoted {
            return (has_items || error.kind == SyntaxErrorKind::Placeholder).then(|| up_to(stop));
        }
        let balanced =
            [true, false].map(|minds_strings| balanced_length(rest.as_bytes(), 0, minds_strings));
        let end = within_thought(match balanced.into_iter().flatten().max() {
            Some(length) => (start + length).max(stop),
            None if is_nest => resumption(text, from),
            None => stop,
        });
        Some(Extent {
            end,
            resume: if end == stop && !is_nest && !has_items { start + 1 } else { end },
            cost: balanced.iter().map(|length| length.unwrap_or(rest.len())).sum(),
        })
    }
}

/// Whether whole JSON between these texts is only a part of some larger, broken JSON.
pub(super) fn is_fragment(before: &str, json: &str, after: &str) -> bool {
    let (before, after) = (tail(before), head(after));
    let lead = before.trim_end();
    let key = lead.strip_suffix("\":").and_then(|key| key.rsplit_once('"'));
    let is_value = key.is_some_and(|(lead, _)| {
        lead.trim_end_matches([' ', '\t'])
            .chars()
            .next_back()
            .is_none_or(|letter| !letter.is_alphabetic())
    });
    let is_item = lead.strip_suffix(',').map(str::trim_end).is_some_and(|item| {
        item.ends_with('}')
            || item.ends_with([']', '"']) && after.trim_start().starts_with([']', '}'])
    });

    let prose = &after[..after.find(['{', '[']).unwrap_or(after.len())];
    let line = prose.lines().next().unwrap_or_default();
    let ends_in_quote = json.trim_end_matches(['}', ']', ' ']).ends_with('"');
    let quote_follows =
        after.starts_with('"') && after.trim_end() != "\"" && !before.ends_with('"');
    let closed_in_string =
        ends_in_quote && (quote_follows || line.contains("\"}") || line.contains("\"]"));

    let next = after.trim_start_matches(|letter| is_padding(letter) || "}]".contains(letter));
    let is_member = |text: &str| {
        text.contains(':')
            && starts_with_key(text)
            && (text.starts_with(OPENERS) || prose.contains('}'))
    };
    let goes_on = match next.strip_prefix(',').map(str::trim_start) {
        Some(next) => {
            next.starts_with(['{', '[', '"'])
                || is_member(next)
                || next.starts_with(|letter: char| letter.is_ascii_digit()) && prose.contains(']')
        }
        None => next.starts_with('"') && is_member(next),
    };
    is_value || is_item || closed_in_string || goes_on
}

/// Whether the JSON at `span` has a closer too many, and an inner one that more values follow.
pub(in crate::decode) fn may_have_closed_early(text: &str, span: Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    after.trim_start().starts_with(['}', ']'])
        && !before.trim_end().ends_with(['{', '['])
        && text[span].split(['}', ']']).skip(1).any(|rest| !rest.trim_start().is_empty())
}

/// Where prose takes over from JSON that was abandoned: at a fence, or where a line breaks
/// before or after a sentence.
fn resumption(text: &str, from: usize) -> usize {
    let resumes = |&at: &usize| match text.as_bytes()[at..] {
        [b'`', b'`', b'`', ..] => true,
        [b'\n', b'{', ..] => text[..at].trim_end().ends_with(['.', '!', '?']),
        [b'\n', first, ..] => first.is_ascii_uppercase(),
        _ => false,
    };
    (from..text.len()).find(resumes).unwrap_or(text.len())
}
