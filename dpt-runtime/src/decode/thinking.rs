//! Think-tags, in which open models write their reasoning.

const NAMES: [&str; 6] = ["think", "thinking", "thought", "reasoning", "scratchpad", "reflection"];

/// An opening or closing think-tag.
#[derive(Clone, Copy)]
pub(crate) struct Tag {
    pub name: &'static str,
    pub closes: bool,
    pub length: usize,
}

impl Tag {
    /// The tag that the text starts with.
    pub fn starting(text: &str) -> Option<Self> {
        let rest = text.strip_prefix('<')?;
        let (closes, rest) = rest.strip_prefix('/').map_or((false, rest), |rest| (true, rest));
        let name = NAMES.into_iter().find(|name| {
            rest.split_at_checked(name.len()).is_some_and(|(head, tail)| {
                head.eq_ignore_ascii_case(name) && tail.starts_with('>')
            })
        })?;
        Some(Self { name, closes, length: name.len() + 2 + usize::from(closes) })
    }

    /// Whether its content is taken out of the text, where that of the others is only passed over.
    pub fn holds_reasoning(&self) -> bool {
        self.name.starts_with("think")
    }

    /// Splits the text that this tag opens into what is inside it and what follows its end.
    pub fn split<'a>(&self, text: &'a str) -> Option<(&'a str, &'a str)> {
        let text = &text[self.length..];
        let (at, end) = closing_tags(text).find(|(_, tag)| tag.name == self.name)?;
        Some((&text[..at], &text[at + end.length..]))
    }
}

pub(crate) fn closing_tags(text: &str) -> impl Iterator<Item = (usize, Tag)> {
    memchr::memchr_iter(b'<', text.as_bytes())
        .filter_map(|at| Some((at, Tag::starting(&text[at..]).filter(|tag| tag.closes)?)))
}

/// Splits text into the reasoning in its leading think-tags, and the rest. `None` when it has none.
///
/// Reasoning that never closes takes the whole text.
pub(crate) fn split_thinking(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let tag = Tag::starting(text).filter(|tag| !tag.closes && tag.holds_reasoning())?;
    let (reasoning, rest) = tag.split(text).unwrap_or((&text[tag.length..], ""));
    Some((reasoning.trim(), rest.trim_start()))
}
