//! White space and comments between tokens.

use super::{Place, Read, Reader, Slips, Why};

impl Reader<'_> {
    #[inline(always)]
    pub(super) fn gap(&mut self, mut at: usize, place: Place) -> Read<usize> {
        loop {
            match self.byte(at) {
                Some(b'"') => return Ok(at),
                Some(b' ' | b'\n' | b'\r' | b'\t') => at += 1,
                _ if self.tolerant => return self.odd_gap(at, place),
                _ => return Ok(at),
            }
        }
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
            return Err(self.fault(Why::Syntax, at));
        }
        if stands_for_values(body, place == Place::Item || before.ends_with('\n')) {
            return Err(self.fault(Why::Placeholder, at));
        }
        self.slip(Slips::COMMENT, at)?;
        Ok(at + length)
    }
}

pub(super) fn starts_with_comment(text: &str) -> bool {
    matches!(text.as_bytes(), [b'#', ..] | [b'/', b'/' | b'*', ..])
}

pub(super) fn starts_with_ellipsis(text: &str) -> bool {
    text.starts_with("..") || text.starts_with('…')
}

/// Whether a comment says that something was left out. `in_slot`: a value could stand there.
fn stands_for_values(comment: &str, in_slot: bool) -> bool {
    const OMISSIONS: [&str; 12] = [
        "more",
        "etc",
        "omitted",
        "remaining",
        "rest",
        "truncated",
        "brevity",
        "continues",
        "continued",
        "others",
        "additional",
        "snip",
    ];
    let comment = comment.trim_start_matches(['/', '#', '*', ' ', '(', '[']);
    starts_with_ellipsis(comment)
        || in_slot
            && (["...", "…", "and so on"].iter().any(|sign| comment.contains(sign))
                || comment
                    .split(|letter: char| !letter.is_alphabetic())
                    .any(|word| OMISSIONS.iter().any(|known| known.eq_ignore_ascii_case(word))))
}
