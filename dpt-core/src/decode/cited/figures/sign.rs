//! Whether a number is negative.

use super::currency::before_currency;
use crate::decode::cited::characters::{MINUS, is_digit, is_word_letter, last_word};

pub(super) struct Sign {
    /// What may stand before the digits of the JSON number.
    pub prefixes: &'static [&'static str],
    /// Whether the first of `prefixes` is certainly the number's sign.
    pub is_certain: bool,
    /// How far the sign reaches to each side of the number.
    pub bytes_before: usize,
    pub bytes_after: usize,
}

const POSITIVE: Sign = Sign { prefixes: &[""], is_certain: true, bytes_before: 0, bytes_after: 0 };
const NEGATIVE: Sign = Sign { prefixes: &["-"], ..POSITIVE };
/// A field such as `net_loss` may well hold `(1,234.00)` without its sign, so that is not refused.
const ACCOUNTING: Sign = Sign { prefixes: &["-", ""], ..POSITIVE };
const EITHER: Sign = Sign { is_certain: false, ..ACCOUNTING };

impl Sign {
    /// The sign of a number between these texts. `has_marks` if its digits have a point or a comma.
    pub fn read(before: &str, after: &str, has_marks: bool) -> Self {
        let currency = before_currency(before);
        let lead = currency.unwrap_or(before);
        let is_amount = has_marks || currency.is_some();
        match Self::leading(lead, is_amount) {
            Some(sign) if sign.is_certain => {
                let start = lead.trim_end().trim_end_matches(['-', MINUS]).len();
                Self { bytes_before: before.len() - start, ..sign }
            }
            Some(sign) => sign,
            None => Self::trailing(lead, after, has_marks, currency.is_some()),
        }
    }

    /// The sign that `lead`, the text before a number and its currency, ends with.
    fn leading(lead: &str, is_amount: bool) -> Option<Self> {
        if let Some(rest) = lead.strip_suffix(['-', MINUS]) {
            // A range, such as `10-20`, `5%-9%` or `5€-9€`, or a line of dashes.
            let unit = before_currency(rest).filter(|_| !rest.ends_with([' ', '\t']));
            if unit.unwrap_or(rest).ends_with(|it| is_digit(it) || "%)-".contains(it)) {
                return None;
            }
            let is_hyphen = lead.ends_with('-') && rest.ends_with(is_word_letter) && unit.is_none();
            // `A-100` is a code, and `Discount-5.00` is unclear.
            return if is_hyphen { is_amount.then_some(EITHER) } else { Some(NEGATIVE) };
        }
        let spaced = lead.strip_suffix([' ', '\t']).unwrap_or(lead);
        let word = last_word(spaced.strip_suffix('.').unwrap_or(spaced));
        let before_word = spaced.trim_end_matches('.').strip_suffix(word).unwrap_or(spaced);
        // As `-zl 50`, with a currency that dpt does not know.
        let is_before_word = (1..=4).contains(&word.chars().count())
            && before_word
                .strip_suffix(['-', MINUS])
                .is_some_and(|rest| !rest.ends_with(char::is_alphanumeric));
        // The dash of `Tea - 4.00` only separates. That of `Change: - 4.00` may not.
        let is_loose_dash = spaced.strip_suffix('-').is_some_and(|rest| {
            !rest.trim_end_matches(' ').ends_with(|it: char| it.is_alphanumeric() || it == '-')
        });
        let is_unclear = is_before_word
            || is_loose_dash && is_amount
            || spaced.ends_with([MINUS, '▲', '△'])
            || matches!(word, "minus" | "negative");
        is_unclear.then_some(EITHER)
    }

    /// The sign of `0.02-` or `(1,234.00)`.
    fn trailing(lead: &str, after: &str, has_marks: bool, has_currency: bool) -> Self {
        if let Some(rest) = after.strip_prefix(['-', MINUS])
            && !rest.starts_with(|it: char| it.is_alphanumeric() || it == '-')
            && !super::starts_with_currency(rest)
        {
            // `5- and 10-year bonds` has no minus.
            let bytes_after = after.len() - rest.len();
            return if has_marks { Self { bytes_after, ..ACCOUNTING } } else { EITHER };
        }
        let unit = after.find(')').map(|end| after.split_at(end));
        let Some((unit, rest)) = unit.filter(|_| lead.trim_end_matches(' ').ends_with('(')) else {
            return POSITIVE;
        };
        // Prose has brackets too: `thirty (30) days`, `a fee ($500)`, `(1,000) shares`.
        let is_prose = rest[1..].strip_prefix(' ').is_some_and(|it| it.starts_with(is_word_letter));
        match unit.trim() {
            "" if has_marks && !has_currency && !is_prose => ACCOUNTING,
            "" | "%" => EITHER,
            unit if super::starts_with_currency(unit) => EITHER,
            _ => POSITIVE,
        }
    }
}
