//! White space and comments between tokens.

use super::{Place, Read, Reader, Slips, Why, space_end};

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn gap(&mut self, at: usize, place: Place) -> Read<usize> {
        let at = space_end(self.text.as_bytes(), at);
        if self.tolerant { self.odd_gap(at, place) } else { Ok(at) }
    }

    #[cold]
    fn odd_gap(&mut self, mut at: usize, place: Place) -> Read<usize> {
        loop {
            let rest = &self.text[at..];
            match rest.chars().next() {
                Some(' ' | '\n' | '\r' | '\t') => at += 1,
                Some(space)
                    if space.is_whitespace() || matches!(space, '\u{feff}' | '\u{200b}') =>
                {
                    self.slip(Slips::SPACE, at)?;
                    at += space.len_utf8();
                }
                _ if starts_with_comment(rest) => at = self.comment(at, place)?,
                _ => return Ok(at),
            }
        }
    }

    fn comment(&mut self, at: usize, place: Place) -> Read<usize> {
        let (before, rest) = self.text.split_at(at);
        let (body, length) = match rest.strip_prefix("/*") {
            Some(block) => block.find("*/").map(|end| (&block[..end], end + 4)),
            None => rest.find('\n').map(|end| (&rest[..end], end)),
        }
        .ok_or_else(|| self.fault(Why::CutOff, self.text.len()))?;

        let before = before.trim_end_matches([' ', '\t']);
        // The quote before it may have been an inner one, and this the rest of its string.
        if before.ends_with('"') && body.matches('"').count() % 2 == 1 {
            return Err(self.fault(Why::Syntax, at).found_after(length));
        }
        let is_last_item = place == Place::Item
            && before.ends_with(['\n', '['])
            && rest[length..].trim_start().starts_with(']');
        if stands_for_values(body, place == Place::Item || before.ends_with('\n'))
            || is_last_item && !ends_list(body)
        {
            return Err(self.fault(Why::Placeholder, at).found_after(length));
        }
        self.slip(Slips::COMMENT, at)?;
        Ok(at + length)
    }
}

pub(crate) fn starts_with_comment(text: &str) -> bool {
    matches!(text.as_bytes(), [b'#', ..] | [b'/', b'/' | b'*', ..])
}

pub(in crate::decode) fn starts_with_ellipsis(text: &str) -> bool {
    text.starts_with("..") || text.starts_with('…')
}

/// Whether a comment that has the place of a list's last item says that no item belongs there.
fn ends_list(comment: &str) -> bool {
    const WORDS: [&str; 8] = ["no", "none", "not", "nothing", "empty", "leaf", "end", "done"];
    let mut words = comment.split(|letter: char| !letter.is_alphanumeric());
    words.any(|word| WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)))
}

/// Whether a comment says that something was left out. `in_slot`: a value could stand there.
fn stands_for_values(comment: &str, in_slot: bool) -> bool {
    const PLAIN: [&str; 7] =
        ["etc", "omitted", "truncated", "brevity", "snip", "elided", "skipped"];
    const VAGUE: [&str; 8] =
        ["more", "rest", "remaining", "other", "others", "additional", "continues", "continued"];
    let comment = comment.trim_start_matches(['/', '#', '*', ' ', '(', '[']);
    let words: Vec<_> = (comment.split(|letter: char| !letter.is_alphanumeric()))
        .filter(|word| !word.is_empty())
        .map(str::to_ascii_lowercase)
        .collect();
    // "More" compares in "the more common one", and counts in "40 more" or "more rows".
    let compares = |at: usize| {
        at > 0
            && words[at] != "rest"
            && words[at] != "remaining"
            && matches!(&*words[at - 1], "the" | "a" | "is")
    };
    let names_omission = words.iter().enumerate().any(|(at, word)| {
        PLAIN.contains(&word.as_str()) || VAGUE.contains(&word.as_str()) && !compares(at)
    });
    starts_with_ellipsis(comment)
        || in_slot
            && (names_omission
                || ["...", "…", "and so on"].iter().any(|sign| comment.contains(sign)))
}
