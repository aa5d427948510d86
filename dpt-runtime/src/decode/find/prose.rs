//! What the text around a piece of JSON says about it.

use std::ops::Range;

use crate::decode::read::{OPENERS, starts_with_key};

/// How a candidate stands in its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    /// It is all there is in the text or in a fence.
    Alone,
    /// After a colon, or on lines of its own.
    Presented,
    /// Within a sentence.
    Inline,
    /// Within a program in a fence.
    Code,
}

/// No more than this is looked at on either side of a candidate.
const NEARBY: usize = 200;

fn tail(text: &str) -> &str {
    let from = text.len().saturating_sub(NEARBY);
    (from..text.len()).find_map(|at| text.get(at..)).unwrap_or_default()
}

fn head(text: &str) -> &str {
    (0..=text.len().min(NEARBY)).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

/// The start of a text, up to and with the next opening bracket.
pub(super) fn up_to_json(text: &str) -> &str {
    let text = head(text);
    memchr::memchr2(b'{', b'[', text.as_bytes()).map_or(text, |at| &text[..=at])
}

pub(super) fn is_padding(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}')
}

/// The part of a text inside padding, tags such as `<answer>` or `<|im_end|>`, and bold or code marks.
pub(super) fn without_markup(text: &str) -> Range<usize> {
    let is_tag = |name: &str| {
        name.len() < 32
            && name.chars().all(|letter| letter.is_alphanumeric() || "_|/｜▁".contains(letter))
    };
    let mut inner = text.trim_start_matches(is_padding);
    while let Some((name, _)) = head(inner).strip_prefix('<').and_then(|tag| tag.split_once('>'))
        && is_tag(name)
        && crate::decode::thinking::Tag::starting(inner).is_none()
    {
        inner = inner[name.len() + 2..].trim_start_matches(is_padding);
    }
    let mut start = text.len() - inner.len();
    // Bounded, since the same end is met again after each think-tag.
    let trim_end = |text: &'_ str| {
        let end = tail(text);
        text.len() - (end.len() - end.trim_end_matches(is_padding).len())
    };
    for _ in 0..32 {
        inner = &inner[..trim_end(inner)];
        let tag = tail(inner).strip_suffix('>').and_then(|tag| tag.rsplit_once('<'));
        match tag {
            Some((_, name)) if is_tag(name) => inner = &inner[..inner.len() - name.len() - 2],
            _ if inner.ends_with(is_padding) => {}
            _ => break,
        }
    }
    for mark in ["**", "`"] {
        if let Some(marked) = inner.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark)) {
            (start, inner) = (start + mark.len(), marked);
        }
    }
    start..start + inner.len()
}

pub(super) fn setting(before: &str, after: &str, fenced: bool) -> Setting {
    let (before, after) = (tail(before), head(after));
    let is_blank = |text| without_markup(text).is_empty();
    if is_blank(before) && (is_blank(after) || after.trim_start().starts_with("```")) {
        return Setting::Alone;
    }
    let own_line = is_blank(before.rsplit('\n').next().unwrap_or_default())
        && is_blank(after.lines().next().unwrap_or_default());
    if own_line || fenced && is_blank(before) || !fenced && label(before).is_some() {
        Setting::Presented
    } else if fenced {
        Setting::Code
    } else {
        Setting::Inline
    }
}

/// The words on the line before a colon that ends the text.
fn label(before: &str) -> Option<&str> {
    let before =
        tail(before).trim_end_matches(|letter| is_padding(letter) || "*`".contains(letter));
    before.strip_suffix([':', '：'])?.rsplit('\n').next()
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = String> {
    let words = text.split(|letter: char| !letter.is_alphabetic());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether the bracket that starts `rest` is itself the subject, as in `"{"`, or an index, as in `d["k"]`.
pub(super) fn is_mere_bracket(before: &str, rest: &str) -> bool {
    let after = rest[1..].chars().next();
    let is_quoted = after.is_some_and(|quote| {
        matches!(quote, '"' | '\'' | '`')
            && before.ends_with(quote)
            && !rest[2..].starts_with(char::is_alphanumeric)
    });
    let is_index = rest.starts_with('[')
        && after != Some('{')
        && before.ends_with(|letter: char| letter.is_ascii_alphanumeric() || letter == ')');
    is_quoted || is_index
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
pub(super) fn resumption(text: &str, from: usize) -> usize {
    let resumes = |&at: &usize| match text.as_bytes()[at..] {
        [b'`', b'`', b'`', ..] => true,
        [b'\n', b'{', ..] => text[..at].trim_end().ends_with(['.', '!', '?']),
        [b'\n', first, ..] => first.is_ascii_uppercase(),
        _ => false,
    };
    (from..text.len()).find(resumes).unwrap_or(text.len())
}

/// The key that the text ends with, as YAML would write it.
pub(super) fn trailing_key(before: &str) -> Option<&str> {
    label(before).map(|label| label.trim_start_matches([' ', '-']))
}

/// Whether prose says that what follows replaces what came before.
pub(super) fn corrects(prose: &str) -> bool {
    const STEMS: [&str; 12] = [
        "final", "correct", "actual", "instead", "revis", "updat", "wait", "mistake", "wrong",
        "oops", "sorry", "fixed",
    ];
    words(tail(prose)).any(|word| STEMS.iter().any(|stem| word.starts_with(stem)))
}

/// Whether prose says that what follows is only a first try.
pub(super) fn introduces_draft(before: &str) -> bool {
    const STEMS: [&str; 6] = ["draft", "first", "initial", "maybe", "perhaps", "guess"];
    words(tail(before)).rev().take(6).any(|word| STEMS.iter().any(|stem| word.starts_with(stem)))
}

/// Whether the text stops just where a correction was to come.
pub(super) fn announces_correction(prose: &str) -> bool {
    label(prose).is_some_and(corrects)
}

/// Whether the last word says that references follow.
pub(super) fn introduces_references(before: &str) -> bool {
    const STEMS: [&str; 6] = ["source", "ref", "citation", "cite", "see", "footnote"];
    words(tail(before))
        .next_back()
        .is_some_and(|word| STEMS.iter().any(|stem| word.starts_with(stem)))
}

/// Whether the last word says that a result follows.
pub(super) fn introduces_result(before: &str) -> bool {
    const VERBS: [&str; 7] = ["is", "are", "be", "was", "were", "gives", "get"];
    words(tail(before)).next_back().is_some_and(|word| VERBS.contains(&word.as_str()))
}
