//! Decides which of a text's candidates is the answer.
//!
//! The last attempt at the schema is, valid or not, so a draft that it retracted never comes back.
//! If a different answer comes before it, the text between them has to mark a correction.

use super::correction::{
    denies, hints_at_correction, introduces_correction, restates_number, retracts,
};
use super::prose;
use super::rank::{Rank, RankedCandidate, Ranker};
use super::scan::Candidate;
use super::{Found, NoAnswer};
use crate::decode::read::SyntaxErrorKind;
use crate::decode::tree::{Json, Token};

/// What an earlier candidate means for a later one.
enum Relation {
    /// The earlier one is taken back, with all that came before it.
    Replaced,
    /// The earlier one is no answer.
    Unrelated,
    /// Both say the same.
    Repeated,
    /// The later one is no answer.
    Stands,
    /// Either may be the answer, or a part of it.
    Conflicts,
}

impl<'t> Ranker<'_, 't> {
    pub fn choose(&mut self, candidates: &[Candidate]) -> Found<'t> {
        let winner = match self.winner(candidates) {
            Ok(winner) => winner,
            Err(found) => return *found,
        };
        let span = winner.candidate.span.clone();
        let (before, after) = (&self.text[..span.start], &self.text[span.end..]);
        let Ok(unwrapped) = &winner.unwrapped else { return self.found(winner) };
        if retracts(after) || restates_number(after, unwrapped.json) {
            return Found::none(NoAnswer::Retracted, span.end..span.end);
        }
        if holds_only_numbers(unwrapped.json) && prose::may_qualify_number(after) {
            // Text that follows with no space may be another text block, which qualifies nothing.
            let start = if after.starts_with(' ') { span.end } else { span.start };
            return Found::none(NoAnswer::Qualified, start..span.end);
        }
        if prose::introduces_example(before) {
            return Found::none(NoAnswer::Example, span);
        }
        self.found(winner)
    }

    fn winner<'c>(
        &mut self,
        candidates: &'c [Candidate],
    ) -> Result<RankedCandidate<'c, 't>, Box<Found<'t>>> {
        let mut ranked_candidates = self.ranked_candidates(candidates)?.into_iter();
        let mut last =
            ranked_candidates.next().ok_or_else(|| Found::none(NoAnswer::Nothing, 0..0))?;
        // Where the first of its repeats starts.
        let mut start = last.candidate.span.start;
        // A lone candidate is compared with none, so it need not be tried.
        let mut is_valid = ranked_candidates.len() > 0 && self.fits(&last);
        while let Some(earlier) = ranked_candidates.next() {
            let between = self.text.get(earlier.candidate.span.end..start).unwrap_or_default();
            let relation = if earlier.says_the_same_as(&last) {
                Relation::Repeated
            } else if is_valid {
                self.relation_to_valid(&earlier, between, &last, ranked_candidates.len() == 0)
            } else {
                relation_to_invalid(&earlier, between, &last)
            };
            match relation {
                Relation::Replaced => break,
                Relation::Unrelated => {}
                Relation::Repeated => {
                    (start, last.rank) =
                        (earlier.candidate.span.start, last.rank.max(earlier.rank));
                }
                Relation::Stands => {
                    (start, is_valid) = (earlier.candidate.span.start, self.fits(&earlier));
                    last = earlier;
                }
                Relation::Conflicts => {
                    return Err(Found::none(NoAnswer::Several, last.candidate.span.clone()).into());
                }
            }
        }
        Ok(last)
    }

    /// The candidates that may be the answer, last first. Fallbacks count only if there are no others.
    fn ranked_candidates<'c>(
        &mut self,
        candidates: &'c [Candidate],
    ) -> Result<Vec<RankedCandidate<'c, 't>>, Box<Found<'t>>> {
        let (mut strong, mut weak) = (Vec::new(), Vec::new());
        for (index, candidate) in candidates.iter().enumerate().rev() {
            let Some(ranked) = self.ranked(candidate) else { continue };
            let may_correct = || {
                let between =
                    || self.text.get(candidates[index - 1].span.end..candidate.span.start);
                strong.is_empty() && index > 0 && between().is_some_and(hints_at_correction)
            };
            let is_object = self.text[candidate.span.clone()].starts_with('{');
            match ranked.rank {
                Rank::Citation if may_correct() => {
                    return Err(Found::none(NoAnswer::Several, 0..0).into());
                }
                Rank::Citation => {}
                Rank::Fallback
                    if is_object && candidate.placement.stands_out() && may_correct() =>
                {
                    strong.push(RankedCandidate { rank: Rank::OwnKeys, ..ranked });
                }
                Rank::Fallback => weak.push(ranked),
                _ => strong.push(ranked),
            }
        }
        // Beside one item of a list, any other object may be a second item.
        let is_object = |it: &RankedCandidate<'_, '_>| {
            it.candidate.placement.stands_out()
                && self.text[it.candidate.span.clone()].starts_with('{')
        };
        if strong.first().is_some_and(|it| it.rank == Rank::Item) && weak.iter().any(is_object) {
            return Err(Found::none(NoAnswer::Several, 0..0).into());
        }
        Ok(if strong.is_empty() { weak } else { strong })
    }

    fn relation_to_valid(
        &mut self,
        earlier: &RankedCandidate<'_, 't>,
        between: &str,
        last: &RankedCandidate<'_, 't>,
        is_first: bool,
    ) -> Relation {
        let wanted = self.wanted;
        let introduces = |prose| introduces_correction(prose, &|word| wanted.is_label(word));
        // A heading that the first answer has too, as in "Updated: … Updated: …", corrects nothing.
        let is_heading = || is_first && introduces(&self.text[..earlier.candidate.span.start]);
        let is_marked = denies(between) || introduces(between) && !is_heading();
        match (earlier.rank, last.rank) {
            (_, Rank::Item) => Relation::Conflicts,
            _ if is_marked => Relation::Replaced,
            (Rank::OwnKeys, Rank::Numbers) if !hints_at_correction(between) => Relation::Stands,
            (Rank::OwnKeys, rank) if rank != Rank::OwnKeys => Relation::Conflicts,
            _ if self.is_answer(earlier, last.rank) => Relation::Conflicts,
            _ => Relation::Unrelated,
        }
    }

    /// Whether a candidate is meant as an answer, valid or not, beside a later one of that rank.
    fn is_answer(&mut self, ranked: &RankedCandidate<'_, 't>, later: Rank) -> bool {
        let is_presented = match ranked.rank {
            Rank::OwnKeys | Rank::Item => true,
            Rank::RightType => ranked.candidate.placement.stands_out(),
            _ => false,
        };
        match ranked.unwrapped {
            Ok(_) => is_presented || later != Rank::OwnKeys && self.fits(ranked),
            // A template is no answer, nor is JSON that was abandoned before its end.
            Err(error) => {
                let is_closed = self.text[ranked.candidate.span.clone()].ends_with(['}', ']']);
                is_presented && is_closed && error.kind != SyntaxErrorKind::Placeholder
            }
        }
    }

    fn fits(&mut self, ranked: &RankedCandidate<'_, 't>) -> bool {
        ranked
            .unwrapped
            .as_ref()
            .is_ok_and(|unwrapped| self.aligner.fits(unwrapped.json, self.wanted.root))
    }
}

/// An invalid attempt displaces a valid one. Only a mention within a sentence does not.
fn relation_to_invalid(
    earlier: &RankedCandidate<'_, '_>,
    between: &str,
    last: &RankedCandidate<'_, '_>,
) -> Relation {
    let is_attempt = match last.rank {
        Rank::OwnKeys | Rank::Item => true,
        Rank::Numbers => false,
        _ => last.candidate.placement.stands_out(),
    };
    if is_attempt || hints_at_correction(between) {
        Relation::Replaced
    } else if earlier.rank == Rank::OwnKeys {
        Relation::Stands
    } else {
        Relation::Unrelated
    }
}

/// Whether a value has numbers in it, and no other values but the arrays and objects around them.
fn holds_only_numbers(json: Json<'_>) -> bool {
    match json.token() {
        Token::Array => json.size() > 1 && json.items().all(holds_only_numbers),
        Token::Object => json.size() > 1 && json.members().all(|(_, it)| holds_only_numbers(it)),
        _ => json.text().parse::<f64>().is_ok(),
    }
}
