//! Decides which of a text's candidates is the answer.
//!
//! The last attempt at the schema is, valid or not: a draft that it retracted never comes back.

use super::envelope::{Flaw, Opened};
use super::prose::{self, Setting};
use super::scan::Candidate;
use super::{Found, Grade, Miss, Subject};
use crate::decode::align::{Aligner, is_pairs};
use crate::decode::read::{Fault, Why};
use crate::decode::survey::Sort;
use crate::decode::tree::{Json, Token, Tree};
use crate::schema::Kind;

/// How strong a candidate's claim to be the answer is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Claim {
    /// It counts only when nothing else does: a scalar, or JSON of another type.
    Weak,
    /// A list of numbers that may be a citation.
    Numbers,
    /// One item where a list is wanted. With another candidate it may be one of several.
    Item,
    /// It is of the right type, but nothing in it shows that it is about the schema.
    Loose,
    /// It has the schema's own keys.
    Firm,
}

impl Claim {
    fn grade(self) -> Grade {
        if matches!(self, Self::Weak | Self::Numbers) { Grade::Weak } else { Grade::Attempt }
    }
}

struct Contender<'c, 't> {
    candidate: &'c Candidate,
    opened: Result<Opened<'t>, Fault>,
    claim: Claim,
}

pub(super) struct Chooser<'a, 't> {
    pub text: &'t str,
    pub tree: &'t Tree<'t>,
    pub subject: Subject<'t>,
    pub aligner: &'a mut Aligner<'t>,
}

impl<'t> Chooser<'_, 't> {
    /// A text that is one value is the answer, whatever its claim.
    pub fn sole(&mut self, json: Json<'t>) -> Found<'t> {
        let candidate = Candidate { span: json.span(), read: Ok(0), setting: Setting::Alone };
        let opened = self.subject.open(json, self.aligner);
        let grade = self.claim(&candidate, &opened).unwrap_or(Claim::Weak).grade();
        Found { answer: Ok(opened), span: candidate.span, grade }
    }

    pub fn choose(&mut self, candidates: &[Candidate]) -> Found<'t> {
        let (mut weak, mut last, mut rival) = (None, None, None);
        for (index, candidate) in candidates.iter().enumerate().rev() {
            let Some(contender) = self.weigh(candidate) else { continue };
            match contender.claim {
                Claim::Weak if last.is_none() && self.is_correction(&candidates[..=index]) => {
                    return self.found(Contender { claim: Claim::Firm, ..contender });
                }
                Claim::Weak => _ = weak.get_or_insert(contender),
                Claim::Firm if last.is_none() => return self.found(contender),
                Claim::Firm => {
                    rival = Some(contender);
                    break;
                }
                _ if last.is_none() => last = Some(contender),
                _ => _ = rival.get_or_insert(contender),
            }
        }
        match (last, rival) {
            (Some(last), Some(earlier)) => self.settle(earlier, last),
            (last, _) => {
                last.or(weak).map_or(Found::missed(Miss::Nothing), |only| self.found(only))
            }
        }
    }

    /// Whether the last candidate is an object that the text puts in the place of the one before.
    fn is_correction(&self, candidates: &[Candidate]) -> bool {
        let [.., earlier, last] = candidates else { return false };
        matches!(last.setting, Setting::Alone | Setting::Presented)
            && self.text[last.span.clone()].starts_with('{')
            && self.text.get(earlier.span.end..last.span.start).is_some_and(prose::corrects)
    }

    /// Between a candidate and a later one whose claim is not firm.
    fn settle(&mut self, earlier: Contender<'_, 't>, last: Contender<'_, 't>) -> Found<'t> {
        let (from, to) = (earlier.candidate.span.end, last.candidate.span.start);
        let corrects = self.text.get(from..to).is_some_and(prose::corrects)
            || last.claim == Claim::Loose
                && earlier.claim != Claim::Firm
                && prose::introduces_draft(&self.text[..earlier.candidate.span.start]);
        let is_presented = matches!(last.candidate.setting, Setting::Alone | Setting::Presented);
        let is_firm = earlier.claim == Claim::Firm;
        let Ok(opened) = &last.opened else {
            let retracts = corrects || is_presented || !is_firm;
            return self.found(if retracts { last } else { earlier });
        };
        let json = opened.json;
        let repeats = earlier.opened.as_ref().is_ok_and(|earlier| earlier.json.same(json));
        let is_valid = self.aligner.fits(json, self.subject.root);
        let winner = match last.claim {
            _ if repeats => Some(earlier),
            Claim::Item => None,
            _ if corrects => Some(last),
            Claim::Numbers if is_firm => Some(earlier),
            _ if !is_valid => Some(if is_presented || !is_firm { last } else { earlier }),
            _ if is_presented && (!is_firm || json.token() == Token::Array) => Some(last),
            _ => None,
        };
        winner.map_or(Found::missed(Miss::Several), |winner| self.found(winner))
    }

    fn found(&self, contender: Contender<'_, 't>) -> Found<'t> {
        let Contender { candidate, opened, claim } = contender;
        let slips = candidate.read.map(|index| self.tree.at(index).all_slips()).unwrap_or_default();
        Found {
            answer: opened
                .map(|opened| Opened { slips: opened.slips.with(slips), ..opened })
                .map_err(Miss::Broken),
            span: candidate.span.clone(),
            grade: claim.grade(),
        }
    }

    /// `None` for what has nothing to do with the answer.
    fn weigh<'c>(&mut self, candidate: &'c Candidate) -> Option<Contender<'c, 't>> {
        let opened = candidate.read.and_then(|index| {
            let opened = self.subject.open(self.tree.at(index), self.aligner);
            // Escaped JSON with no quotes around it is read as a string only so as to be opened.
            let is_unopened =
                opened.json.is_string() && opened.json.source().starts_with(['{', '[']);
            if is_unopened {
                Err(Fault::new(Why::Syntax, candidate.span.start))
            } else {
                Ok(opened)
            }
        });
        let claim = match &opened {
            Ok(opened) => self.claim(candidate, opened)?,
            Err(fault) => self.claim_of_broken(candidate, *fault)?,
        };
        let before = &self.text[..candidate.span.start];
        if prose::trailing_key(before).is_some_and(|key| self.subject.holds_container(key)) {
            // The reply is in YAML or the like, and this is one field of it.
            return Some(Contender {
                candidate,
                opened: Err(Fault::new(Why::Syntax, before.len())),
                claim,
            });
        }
        Some(Contender { candidate, opened, claim })
    }

    fn claim(&mut self, candidate: &Candidate, opened: &Opened<'t>) -> Option<Claim> {
        let (subject, json, setting) = (self.subject, opened.json, candidate.setting);
        let is_presented = matches!(setting, Setting::Alone | Setting::Presented);
        let takes = |sort| subject.shapes.takes(subject.root, sort);
        let is_own = opened.wrapper.is_some() || subject.is_attempt(json);
        Some(match json.token() {
            _ if opened.flaw == Some(Flaw::Schema) => Claim::Weak,
            Token::Object
                if is_own && opened.wrapper.is_none() && subject.item() != subject.root =>
            {
                Claim::Item
            }
            _ if is_own && setting == Setting::Code => Claim::Loose,
            _ if is_own => Claim::Firm,
            Token::Array if is_citation(json) => return self.claim_of_numbers(candidate, json),
            Token::Array
                if !is_presented && json.items().all(|item| item.token() == Token::Bare) =>
            {
                return None;
            }
            Token::Array if takes(Sort::Array) => Claim::Loose,
            Token::Array if is_pairs(json) && subject.shapes.is_open(subject.root) => Claim::Loose,
            Token::Object if json.size() == 1 && !is_presented => return None,
            Token::Object if subject.shapes.is_open(subject.root) => Claim::Loose,
            Token::Object if json.members().any(|(_, inner)| subject.is_attempt(inner)) => {
                Claim::Loose
            }
            Token::Object if json.get("item_0").is_some() && takes(Sort::Array) => Claim::Loose,
            // It was under a label such as `result`.
            _ if !json.is_container() && self.text[candidate.span.clone()].starts_with('{') => {
                Claim::Loose
            }
            Token::Array if setting != Setting::Alone => return None,
            _ => Claim::Weak,
        })
    }

    fn claim_of_numbers(&mut self, candidate: &Candidate, json: Json<'t>) -> Option<Claim> {
        let (shapes, before) = (self.subject.shapes, &self.text[..candidate.span.start]);
        let count = json.items().count();
        let wants_numbers = match shapes.core(self.subject.root) {
            Kind::List { item, .. } => count == 0 || shapes.takes(*item, Sort::Number),
            _ => shapes.takes(self.subject.root, Sort::Array),
        };
        match candidate.setting {
            Setting::Alone if !wants_numbers => Some(Claim::Weak),
            _ if !wants_numbers => None,
            Setting::Presented | Setting::Inline if prose::introduces_references(before) => None,
            Setting::Alone | Setting::Presented if count == 1 => Some(Claim::Numbers),
            Setting::Alone | Setting::Presented => Some(Claim::Loose),
            Setting::Inline if count > 2 || count == 2 && prose::introduces_result(before) => {
                Some(Claim::Numbers)
            }
            // Too like a citation to be the answer, but it may still retract one.
            Setting::Inline if prose::introduces_result(before) && prose::corrects(before) => {
                Some(Claim::Numbers)
            }
            Setting::Inline | Setting::Code => None,
        }
    }

    fn claim_of_broken(&self, candidate: &Candidate, fault: Fault) -> Option<Claim> {
        let (subject, source) = (self.subject, &self.text[candidate.span.clone()]);
        let is_presented = matches!(candidate.setting, Setting::Alone | Setting::Presented);
        let takes_lists = subject.shapes.takes(subject.root, Sort::Array);
        let is_cut_off = fault.why == Why::CutOff;
        let in_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
        let keys = source.split_inclusive(|letter| !in_word(letter));
        let names_own_key =
            keys.filter_map(|key| key.strip_suffix(['"', '\'', '”', '\\', ':', '=', ' '])).any(
                |key| subject.wrapped && key == "data" || subject.shapes.knows(subject.item(), key),
            ) && source.contains(['"', '\'', '”', ':', '=']);
        if source.contains('{') {
            let is_blank = !source.contains(char::is_alphanumeric);
            let is_own = names_own_key && candidate.setting != Setting::Code;
            return Some(if is_own || is_cut_off || is_blank && is_presented {
                Claim::Firm
            } else if subject.shapes.is_open(subject.item())
                && !is_blank
                && (is_presented || source.contains(':'))
            {
                Claim::Loose
            } else {
                Claim::Weak
            });
        }
        let is_numbers =
            source.chars().all(|letter| letter.is_ascii_digit() || "[], ".contains(letter));
        if is_cut_off && (takes_lists || is_presented) {
            Some(Claim::Firm)
        } else if is_numbers && (source.len() <= 4 || !is_presented) {
            None
        } else if takes_lists && (is_presented || source.contains(['"', '\''])) {
            Some(Claim::Loose)
        } else {
            is_presented.then_some(Claim::Weak)
        }
    }
}

/// Whether a list looks like `[1]` or `[2, 7]`. An empty one is as easily met in prose.
fn is_citation(json: Json<'_>) -> bool {
    json.items().all(|item| {
        item.token() == Token::Number
            && item.text().len() <= 3
            && item.text().bytes().all(|byte| byte.is_ascii_digit())
    })
}
