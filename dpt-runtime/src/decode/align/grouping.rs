//! Lists such as `[1,250, 2,500]`, whose spacing shows that some commas group digits.

use super::Aligner;
use crate::decode::tree::Json;

impl<'t> Aligner<'t> {
    /// Writes a hole for such a list, and gives whether it was one.
    pub(super) fn refuse_grouped(&mut self, list: Json<'t>) -> bool {
        let neighbours = || list.items().zip(list.items().skip(1));
        let is_tight =
            |(left, right): &(Json<'_>, Json<'_>)| left.span().end + 1 == right.span().start;
        // A line break says nothing, since compact lists are wrapped too.
        let is_spaced = |(left, right): (Json<'_>, Json<'_>)| {
            let start = list.span().start;
            let gap = &list.source()[left.span().end - start..right.span().start - start];
            gap.contains(", ") && !gap.contains('\n')
        };
        if !neighbours().any(|pair| !is_tight(&pair) && is_spaced(pair)) {
            return false;
        }
        let mut tight =
            neighbours().filter(is_tight).map(|(left, right)| (left.source(), right.source()));
        tight.find(|(left, right)| may_be_one(left, right)).is_some_and(|(left, right)| {
            let right = &right[..3];
            self.hole(format_args!(
                "`{left},{right}` may be one number or two; write no thousands separators, \
                 and a space after every comma"
            ))
        })
    }
}

fn may_be_one(left: &str, right: &str) -> bool {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let left = left.strip_prefix('-').unwrap_or(left);
    left != "0" && (1..=3).contains(&left.len()) && digits(left) == left.len() && digits(right) == 3
}
