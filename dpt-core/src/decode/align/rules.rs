//! Clamps a value and checks its constraints, on the way to the tape.

use std::cmp::Ordering;
use std::fmt::Display;

use super::Aligner;
use super::any::NO_RULES;
use crate::decode::number::{Decimal, WideInteger};
use crate::decode::tape::Cell;
use crate::decode::tree::Json;
use crate::decode::wording::Quoted;
use crate::schema::{Bound, Order, Rules};

impl<'t> Aligner<'t> {
    pub(super) fn rules_in_force<'r>(&self, rules: &'r Rules) -> &'r Rules {
        if self.as_serde && rules.declared { NO_RULES } else { rules }
    }

    #[inline]
    pub(super) fn checked_text(&mut self, text: &'t str, rules: &'t Rules) -> bool {
        if rules.constrains() {
            self.constrain_text(text, rules)
        } else {
            self.put(Cell::Text(text))
        }
    }

    #[inline(never)]
    fn constrain_text(&mut self, mut text: &'t str, rules: &'t Rules) -> bool {
        let (at, rules) = (self.here(), self.rules_in_force(rules));
        if let Some(max) = rules.clamped_length()
            && let Some((end, _)) = text.char_indices().nth(max)
        {
            let length = text.chars().count();
            self.note_change(at, None, format_args!("cut {length} characters to {max}"));
            text = &text[..end];
        }
        let mut valid = rules.min_len.or(rules.max_len).is_none()
            || self.check_length(at, text.chars().count(), "character", rules);
        for pattern in rules.unmatched_patterns(text) {
            let found = Quoted(text);
            self.note_problem(
                at,
                None,
                format_args!("expected a match for `{pattern}`, found {found}"),
            );
            valid = false;
        }
        let kept = match rules.order {
            Some(order) if valid => self.constrain_ordered(text, order, rules),
            _ => valid.then_some(text),
        };
        self.put(kept.map_or(Cell::Hole, Cell::Text))
    }

    /// Holds a date or a decimal to its bounds.
    fn constrain_ordered(
        &mut self,
        mut text: &'t str,
        order: Order,
        rules: &'t Rules,
    ) -> Option<&'t str> {
        let (at, found) = (self.here(), Quoted(text));
        let broken = |text| rules.limits.iter().find(|limit| limit.is_broken_by(text, order));
        // A field's bound and its newtype's can both be on one side.
        for _ in 0..rules.limits.len() {
            match broken(text) {
                Some(limit) if rules.clamp && limit.relation.is_inclusive() => text = &limit.value,
                _ => break,
            }
        }
        if let Some(limit) = broken(text) {
            let wanted = limit.in_words(order);
            self.note_problem(at, None, format_args!("must be {wanted}, and is {found}"));
            return None;
        }
        if text != found.0 {
            self.note_change(at, None, format_args!("clamped {found} to {text}"));
        }
        self.check_steps(&text, rules).then_some(text)
    }

    pub(super) fn check_length(&mut self, at: u32, found: usize, of: &str, rules: &Rules) -> bool {
        let Some((relation, limit)) = self.rules_in_force(rules).broken_length_limit(found) else {
            return true;
        };
        let plural = if limit == 1 { "" } else { "s" };
        let why = format_args!("expected {relation} {limit} {of}{plural}, found {found}");
        self.note_problem(at, None, why);
        false
    }

    pub(super) fn any_size_integer(
        &mut self,
        json: Json<'t>,
        number: Decimal,
        min: i128,
        max: u128,
        rules: &Rules,
    ) -> bool {
        let side = if number.negative { Ordering::Less } else { Ordering::Greater };
        self.checked_integer(number.whole().ok_or(side), &json, (min, max), rules)
    }

    /// An `Err` is a value beyond 128 bits, on that side of zero.
    #[inline]
    pub(super) fn checked_integer(
        &mut self,
        value: Result<WideInteger, Ordering>,
        found: &dyn Display,
        (min, max): (i128, u128),
        rules: &Rules,
    ) -> bool {
        let rules = self.rules_in_force(rules);
        let low = Bound::least_integer(rules.min, rules.gt).map_or(min, |low| low.max(min)).into();
        let max = WideInteger::new(false, max);
        let high =
            Bound::greatest_integer(rules.max, rules.lt).map_or(max, |high| max.min(high.into()));
        let within = value.and_then(|value| match value {
            _ if value < low => Err(Ordering::Less),
            _ if value > high => Err(Ordering::Greater),
            _ => Ok(value),
        });
        let value = match within {
            Ok(value) => value,
            Err(side) => {
                let (relation, bound) = if side.is_lt() { ("least", low) } else { ("most", high) };
                if !rules.clamp || low > high {
                    return self
                        .hole(format_args!("expected at {relation} {bound}, found {found}"));
                }
                self.note_change(self.here(), None, format_args!("clamped {found} to {bound}"));
                bound
            }
        };
        let valid = self.check_steps(&value, rules);
        self.put(if valid { Cell::Integer(value) } else { Cell::Hole })
    }

    /// `cell` holds `value`.
    pub(super) fn checked_float(
        &mut self,
        json: Json<'t>,
        cell: Cell<'t>,
        value: f64,
        rules: &Rules,
    ) -> bool {
        let single = matches!(cell, Cell::Single(_));
        let is_free = value.is_finite() && !rules.constrains();
        let kept =
            if is_free { Some(value) } else { self.constrain_float(json, value, single, rules) };
        self.put(match kept {
            None => Cell::Hole,
            Some(kept) if kept == value => cell,
            Some(kept) if single => Cell::Single(kept as f32),
            Some(kept) => Cell::Float(kept),
        })
    }

    #[inline(never)]
    fn constrain_float(
        &mut self,
        json: Json<'t>,
        mut value: f64,
        single: bool,
        rules: &Rules,
    ) -> Option<f64> {
        let (at, rules) = (self.here(), self.rules_in_force(rules));
        let limits = [
            (rules.min, "at least", Ordering::Less, true),
            (rules.max, "at most", Ordering::Greater, true),
            (rules.gt, "more than", Ordering::Less, false),
            (rules.lt, "less than", Ordering::Greater, false),
        ];
        for (bound, relation, beyond, inclusive) in limits {
            let Some(bound) = bound else { continue };
            // An `f32` of 0.1 is above the `f64` 0.1, and still has to meet `max = 0.1`.
            let limit = if single { f64::from(bound.as_f64() as f32) } else { bound.as_f64() };
            if value.partial_cmp(&limit) != Some(beyond) && (inclusive || value != limit) {
                continue;
            }
            if !(inclusive && rules.clamp) {
                self.note_problem(
                    at,
                    None,
                    format_args!("expected {relation} {bound}, found {json}"),
                );
                return None;
            }
            self.note_change(at, None, format_args!("clamped {json} to {bound}"));
            value = limit;
        }
        if !value.is_finite() {
            let bits = if single { 32 } else { 64 };
            self.note_problem(at, None, format_args!("{json} is too large for a {bits}-bit float"));
            return None;
        }
        let shown: &dyn Display = if single { &(value as f32) } else { &value };
        self.check_steps(shown, rules).then_some(value)
    }

    #[inline]
    fn check_steps(&mut self, value: &dyn Display, rules: &Rules) -> bool {
        let missed = rules.multiple_of.iter().find(|step| {
            let both = Decimal::of(value).zip(Decimal::of(step));
            !both.is_some_and(|(value, step)| value.is_multiple_of(step))
        });
        if let Some(step) = &missed {
            let why = format_args!("expected a multiple of {step}, found {value}");
            self.note_problem(self.here(), None, why);
        }
        missed.is_none()
    }
}
