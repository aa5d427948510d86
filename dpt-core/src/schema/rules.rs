//! The constraints on one value.

use std::fmt;

use regex_lite::Regex;

use super::limit::{Limit, Order, Relation};

/// A limit on a number, kept exact.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Bound {
    Integer(i128),
    Float(f64),
}

/// What `#[field(…)]` or an imported schema demands of a value.
///
/// As in JSON Schema, a rule binds only the kind of value that it can apply to.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    pub gt: Option<Bound>,
    pub lt: Option<Bound>,
    /// Several when a field and its newtype each give one.
    pub multiple_of: Vec<Bound>,
    /// Characters of a string, items of a list, entries of a map.
    pub min_len: Option<usize>,
    pub max_len: Option<usize>,
    pub patterns: Vec<Regex>,
    /// A JSON Schema `format`, which the type's own parser enforces.
    pub format: Option<String>,
    /// Set for a type such as a date, whose bounds are in `limits`.
    pub order: Option<Order>,
    pub limits: Vec<Limit>,
    /// Pull a number to the nearer bound, and cut a string or list to `max_len`.
    pub clamp: bool,
    /// They are from a `#[field(…)]`, which no `Deserialize` enforces.
    pub declared: bool,
}

impl Bound {
    /// A constant of any numeric type, given as both of its casts.
    pub const fn of(integer: i128, float: f64) -> Self {
        if integer as f64 == float { Self::Integer(integer) } else { Self::Float(float) }
    }

    /// The nearest `f64`.
    pub const fn as_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    /// The integer that it equals, if any.
    pub const fn whole(self) -> Option<i128> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Float(float) if float as i128 as f64 == float => Some(float as i128),
            Self::Float(_) => None,
        }
    }

    /// The greatest integer that is not above it.
    const fn floor(self) -> i128 {
        match self {
            Self::Integer(integer) => integer,
            Self::Float(float) => float.floor() as i128,
        }
    }

    /// The least integer that is not below it.
    const fn ceiling(self) -> i128 {
        match self {
            Self::Integer(integer) => integer,
            Self::Float(float) => float.ceil() as i128,
        }
    }

    /// The least integer that is at least `min` and more than `gt`. `None` when neither is given.
    pub(crate) const fn least_integer(min: Option<Self>, gt: Option<Self>) -> Option<i128> {
        match (min, gt) {
            (Some(min), Some(gt)) if gt.floor() < min.ceiling() => Some(min.ceiling()),
            (_, Some(gt)) => Some(gt.floor().saturating_add(1)),
            (Some(min), None) => Some(min.ceiling()),
            (None, None) => None,
        }
    }

    /// The greatest integer that is at most `max` and less than `lt`. `None` when neither is given.
    pub(crate) const fn greatest_integer(max: Option<Self>, lt: Option<Self>) -> Option<i128> {
        match (max, lt) {
            (Some(max), Some(lt)) if max.floor() < lt.ceiling() => Some(max.floor()),
            (_, Some(lt)) => Some(lt.ceiling().saturating_sub(1)),
            (Some(max), None) => Some(max.floor()),
            (None, None) => None,
        }
    }

    pub const fn is_below(self, other: Self) -> bool {
        match (self.whole(), other.whole()) {
            (Some(own), Some(other)) => own < other,
            _ => self.as_f64() < other.as_f64(),
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => float.fmt(f),
        }
    }
}

impl Rules {
    /// The length that a longer string or list is cut to.
    pub(crate) fn clamped_length(&self) -> Option<usize> {
        self.max_len.filter(|_| self.clamp)
    }

    /// The limit that a length breaks, such as `("at most", 5)`.
    pub(crate) fn broken_length_limit(&self, length: usize) -> Option<(&'static str, usize)> {
        match (self.min_len, self.max_len) {
            (Some(min), _) if length < min => Some(("at least", min)),
            (_, Some(max)) if length > max => Some(("at most", max)),
            _ => None,
        }
    }

    /// The patterns that a string does not match.
    pub(crate) fn unmatched_patterns(&self, text: &str) -> impl Iterator<Item = &Regex> {
        self.patterns.iter().filter(move |pattern| !pattern.is_match(text))
    }

    /// Adds a field's rules to those of its type, so that a value must meet both.
    pub(crate) fn tighten(&mut self, field: &Self) {
        self.limits.extend_from_slice(&field.limits);
        if self.order.is_some() {
            use Relation::{Gt, Lt, Max, Min};
            let bounds = [(Min, field.min), (Gt, field.gt), (Max, field.max), (Lt, field.lt)];
            self.limits.extend(bounds.into_iter().filter_map(|(relation, bound)| {
                Some(Limit { relation, value: bound?.to_string() })
            }));
        } else {
            self.min = tighter(self.min, field.min, true);
            self.gt = tighter(self.gt, field.gt, true);
            self.max = tighter(self.max, field.max, false);
            self.lt = tighter(self.lt, field.lt, false);
        }
        self.min_len = self.min_len.max(field.min_len);
        self.max_len = self.max_len.min(field.max_len).or(self.max_len).or(field.max_len);
        self.multiple_of.extend(&field.multiple_of);
        self.patterns.extend_from_slice(&field.patterns);
        self.declared |= field.declared;

        // A value is never pulled to a bound whose author asked for it to be refused.
        if field.has_bound() || field.max_len.is_some() {
            self.clamp = field.clamp;
        }
    }

    /// Whether any value could break these rules. If not, the aligner checks none of them.
    pub(crate) fn constrains(&self) -> bool {
        self.has_bound()
            || self.min_len.is_some()
            || self.max_len.is_some()
            || !(self.multiple_of.is_empty() && self.patterns.is_empty())
    }

    /// Whether a number, a date or the like is limited on either side.
    pub(crate) fn has_bound(&self) -> bool {
        [&self.min, &self.max, &self.gt, &self.lt].iter().any(|bound| bound.is_some())
            || !self.limits.is_empty()
    }
}

/// The higher of two floors, or the lower of two ceilings.
pub(super) fn tighter(first: Option<Bound>, second: Option<Bound>, floors: bool) -> Option<Bound> {
    match (first, second) {
        (Some(first), Some(second)) if first.is_below(second) == floors => Some(second),
        _ => first.or(second),
    }
}
