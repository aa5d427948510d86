//! Whether a value occurs in a quote.

use std::ops::Range;

use memchr::memmem;

use super::folded::Folded;
use crate::decode::number::Decimal;
use crate::decode::tape::Cell;
use crate::schema::Form;

/// What a quote has to show.
pub(super) enum Claim<'a> {
    Number(Decimal),
    Text(&'a str),
    /// The value is `None`, for which there may be nothing to quote.
    Absence,
    /// A value that has many spellings, such as a date, a variant or a struct.
    Other,
}

impl<'a> Claim<'a> {
    /// The claim of the value that the cells start with.
    pub fn of(cells: &[Cell<'a>], form: Form) -> Self {
        let is_wrapper = |cell: &&Cell<'_>| match **cell {
            Cell::Variant(of, index) => {
                of.untagged().any(|(at, _)| at == index as usize) && cell.parts() == 1
            }
            cell => matches!(cell, Cell::Some),
        };
        let number = match cells.iter().find(|cell| !is_wrapper(cell)) {
            Some(Cell::Text(text)) if matches!(form, Form::Text | Form::Union | Form::Unknown) => {
                return Self::Text(text);
            }
            Some(Cell::None | Cell::Absent) => return Self::Absence,
            Some(Cell::Text(decimal)) => Decimal::parse(decimal),
            Some(Cell::Integer(value)) => Decimal::of(value),
            Some(Cell::Float(value)) => Decimal::of(value),
            Some(Cell::Single(value)) => Decimal::of(value),
            _ => None,
        };
        number.map_or(Self::Other, Self::Number)
    }

    /// Whether the value stands, as a whole word or number, at `span` of the text.
    pub fn occurs_in(&self, text: &str, span: Range<usize>) -> bool {
        match *self {
            Self::Number(value) => has_number(text, span, value),
            Self::Text(value) => has_text(text, span, value),
            Self::Absence | Self::Other => true,
        }
    }
}

fn has_text(text: &str, span: Range<usize>, value: &str) -> bool {
    let (quote, needle) = (&text[span.clone()], Folded::of(value).bytes);
    let folded = Folded::of(quote);
    let splits_word = |at: usize| {
        let (before, after) = text.split_at(span.start + at);
        // Scripts without letter case mostly have no spaces between words either.
        let is_cased = |letter: char| letter.is_lowercase() || letter.is_uppercase();
        let after_escape = matches!(before.as_bytes(), [.., b'\\', _]);
        before.ends_with(is_cased) && after.starts_with(is_cased) && !after_escape
            || splits_number(text.as_bytes(), before.len())
    };
    !needle.is_empty()
        && memmem::find_iter(&folded.bytes, &needle).any(|at| {
            let found = folded.unfold(at..at + needle.len(), quote);
            !splits_word(found.start) && !splits_word(found.end)
        })
}

/// Whether an offset is between two digits, or beside a decimal point or a thousands separator.
fn splits_number(text: &[u8], at: usize) -> bool {
    let joins_digits = |at: usize| {
        let digits = text[at..].iter().skip(1).take(4).take_while(|byte| byte.is_ascii_digit());
        text[..at].last().is_some_and(u8::is_ascii_digit)
            && matches!((text.get(at), digits.count()), (Some(b'.'), 1..) | (Some(b','), 3))
    };
    at > 0
        && text.get(at).is_some_and(|next| {
            next.is_ascii_digit() && (text[at - 1].is_ascii_digit() || joins_digits(at - 1))
                || joins_digits(at)
        })
}

/// Marks that only ever group digits.
const GROUPERS: [char; 5] = ['\'', '’', '\u{a0}', '\u{202f}', '\u{2009}'];

fn has_number(text: &str, span: Range<usize>, value: Decimal) -> bool {
    const MAX_LENGTH: usize = 64;
    let in_number = |letter: char| {
        letter.is_ascii_digit() || ".,".contains(letter) || GROUPERS.contains(&letter)
    };
    let before = text[..span.start]
        .chars()
        .rev()
        .take(MAX_LENGTH)
        .take_while(|&letter| in_number(letter) || letter == ' ');
    let mut at = span.start - before.map(char::len_utf8).sum::<usize>();

    while let Some(skip) =
        text.get(at..span.end).and_then(|rest| rest.find(|letter: char| letter.is_ascii_digit()))
    {
        let start = at + skip;
        let run_end = |from: usize| {
            let run: usize = text[from..]
                .chars()
                .take(MAX_LENGTH)
                .take_while(|&letter| in_number(letter))
                .map(char::len_utf8)
                .sum();
            from + text[from..from + run]
                .trim_end_matches(|letter: char| !letter.is_ascii_digit())
                .len()
        };
        at = run_end(start);
        // A space may group digits too, or stand between two numbers.
        let ends = std::iter::successors(Some(at), |&end| {
            let goes_on = matches!(text.as_bytes()[end..], [b' ', b'0'..=b'9', ..]);
            (goes_on && end - start < MAX_LENGTH).then(|| run_end(end + 1))
        });
        let grouped = ends.clone().find(|&end| is_grouped_by_spaces(&text[start..end]));
        at = grouped.unwrap_or(at);
        let mut ends =
            ends.filter(|&end| end > span.start && grouped.is_none_or(|only| only == end));
        if ends.any(|end| reads_as(text, start..end, value)) {
            return true;
        }
    }
    false
}

/// Whether this is like `1 234,50`: where the decimal mark is a comma, spaces group digits.
fn is_grouped_by_spaces(digits: &str) -> bool {
    digits.split_once(',').is_some_and(|(whole, decimals)| {
        whole.contains(' ') && decimals.len() != 3 && plain(digits, ',').is_some()
    })
}

/// The text before a currency that it ends with, such as `$`, `R$ ` or `EUR `.
fn before_currency(text: &str) -> &str {
    let unit = text.strip_suffix([' ', '\u{a0}', '\u{202f}']).unwrap_or(text);
    let code = unit.strip_suffix(['$', '€', '£', '¥', '₹']).unwrap_or(unit);
    let letters = code.bytes().rev().take(3).take_while(u8::is_ascii_uppercase).count();
    if code.len() < unit.len() || letters == 3 { &code[..code.len() - letters] } else { text }
}

fn reads_as(text: &str, span: Range<usize>, value: Decimal) -> bool {
    let (mut before, digits, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    let mantissa = before.strip_suffix(['+', '-']).unwrap_or(before).strip_suffix(['e', 'E']);
    if mantissa.is_some_and(|rest| rest.ends_with(|letter: char| letter.is_ascii_digit())) {
        return false;
    }
    let is_fraction = before.strip_suffix('.').is_some_and(|rest| {
        rest.chars()
            .next_back()
            .is_none_or(|letter| !letter.is_alphanumeric() && !".)]".contains(letter))
    });
    let readings: Vec<String> = if is_fraction {
        before = &before[..before.len() - 1];
        vec![format!("0.{digits}")]
    } else {
        ['.', ','].into_iter().filter_map(|point| plain(digits, point)).collect()
    };

    let lead = before_currency(before);
    // After a letter or a digit, a dash is a hyphen.
    let has_minus = lead
        .strip_suffix(['-', '−', '–'])
        .is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
    let may_be_negative = has_minus
        || lead.ends_with('(') && after.starts_with(')')
        || after.strip_prefix('-').is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    if if value.negative { !may_be_negative } else { has_minus } {
        return false;
    }
    let exponent = exponent(after);
    let equals =
        |digits: &str| Decimal::parse(&format!("{digits}{exponent}")) == Some(value.magnitude());
    if readings.is_empty() && !digits.contains(' ') {
        // A date, a version or a list: each part is a number of its own.
        return digits.split(',').any(|part| match part.matches('.').count() {
            1 => equals(part),
            _ => part.split(|letter: char| !letter.is_ascii_digit()).any(equals),
        });
    }
    readings.iter().any(|reading| equals(reading))
}

/// The exponent, such as `e-3`, that the text after a number starts with.
fn exponent(after: &str) -> &str {
    let Some(signed) = after.strip_prefix(['e', 'E']) else { return "" };
    let digits = signed.strip_prefix(['+', '-']).unwrap_or(signed);
    let rest = digits.trim_start_matches(|letter: char| letter.is_ascii_digit());
    if rest.len() == digits.len() { "" } else { &after[..after.len() - rest.len()] }
}

/// The digits without their grouping, if they make a number that has `point` as its decimal mark.
fn plain(digits: &str, point: char) -> Option<String> {
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    let groups: Vec<_> = whole.split(|letter: char| !letter.is_ascii_digit()).collect();
    let is_grouped = match groups[..] {
        [] | [_] => true,
        // In India, all groups but the last have two digits.
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && [2, 3].iter().any(|size| middle.iter().all(|group| group.len() == *size))
        }
    };
    (is_grouped && fraction.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| format!("{}.{fraction}", groups.concat()))
}
