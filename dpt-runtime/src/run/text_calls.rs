//! Finds a tool call that a server failed to parse, and passed on as text.
//!
//! Such a call is only ever recognised, never read: it may have been quoted from a document.

use std::cell::LazyCell;

use serde::de::IgnoredAny;

/// What stands just before the tool's name in the markup of each model family.
const MARKUP: &[&str] = &[
    "<tool_call>",
    "<function=",
    "<function name=",
    "<invoke name=",
    "<tool_name>",
    "[TOOL_CALLS]",
    "to=functions.",
    "<|tool_call_begin|>functions.",
    "<|python_tag|>",
    "<｜tool▁sep｜>",
    "<｜tool▁call▁begin｜>",
    "call>call:",
    "```tool_code",
];

/// A call in JSON has the tool's name under one of these keys, and one of [`ARGUMENT_KEYS`].
const NAME_KEYS: &[&str] = &["\"name\"", "\"tool\"", "\"tool_name\"", "\"function\""];
const ARGUMENT_KEYS: &[&str] = &["\"arguments\"", "\"parameters\"", "\"args\"", "\"input\""];

/// The first of `tools` that `text` calls. `schema` is the answer's, whose own keys prove nothing.
pub(super) fn called_in<'a>(
    text: &str,
    mut tools: impl Iterator<Item = &'a str>,
    schema: &str,
) -> Option<&'a str> {
    let has_arguments = LazyCell::new(|| {
        text.contains("<tool_call>")
            || ARGUMENT_KEYS.iter().any(|key| text.contains(key) && !schema.contains(key))
    });
    // In a text that is all JSON, markup can only be inside a string, where it is data.
    let is_json = LazyCell::new(|| serde_json::from_str::<IgnoredAny>(text).is_ok());

    tools.find(|tool| {
        memchr::memmem::find_iter(text.as_bytes(), tool).any(|at| {
            let after = &text[at + tool.len()..];
            if after.starts_with(|next: char| next.is_alphanumeric() || next == '_' || next == '-')
            {
                return false;
            }
            let before = text[..at].trim_end_matches(['"', '\'']).trim_end();
            let ends_with = |text: &str, ends: &[&str]| ends.iter().any(|end| text.ends_with(end));
            match before.strip_suffix(':').filter(|key| ends_with(key.trim_end(), NAME_KEYS)) {
                Some(_) => after.starts_with('"') && *has_arguments,
                None if matches!(before, "" | "[") => is_python_call(after),
                None => ends_with(before, MARKUP) && !*is_json,
            }
        })
    })
}

/// Llama writes `[rate(town="Oslo")]`, and nothing else.
fn is_python_call(after_name: &str) -> bool {
    after_name.starts_with('(') && after_name.trim_end().trim_end_matches(']').ends_with(')')
}
