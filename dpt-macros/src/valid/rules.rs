//! Constraints that contradict each other, their examples, or the type of their field.

use proc_macro2::TokenStream;
use quote::quote;
use regex_lite::Regex;
use syn::{Expr, Lit, LitStr, Type, parse_quote};

use crate::attr::{FieldOptions, Limit, Number};
use crate::expand::{self, bound, form_of};
use crate::findings::Findings;
use crate::syntax;

/// `typed` is the field's type, unless the field is opaque.
pub(super) fn check(options: &FieldOptions, typed: Option<&Type>, findings: &mut Findings) {
    let errors_before = findings.error_count();
    ranges(options, findings);
    let pattern = options.pattern.as_ref().and_then(|pattern| compile(pattern, findings));
    if findings.error_count() > errors_before {
        return;
    }
    for example in &options.examples {
        match syntax::literal(example) {
            Some(Lit::Str(text)) => text_example(text, options, pattern.as_ref(), findings),
            _ => number_example(example, options, findings),
        }
    }
    if let Some(ty) = typed {
        let (form, ty) = (form_of(ty), syntax::text(ty));
        applicable(options, &ty, &form, findings);
        representable(options, &ty, &form, findings);
    }
}

/// Demands `low < high`, or `low <= high`: now for literals, else of the compiler.
fn order(
    low: &Limit,
    strict: bool,
    high: &Limit,
    at: &Limit,
    message: String,
    findings: &mut Findings,
) {
    match low.literal.zip(high.literal).map(|(low, high)| low.compare(high)) {
        Some(order) if order.is_lt() || order.is_eq() && !strict => {}
        Some(_) => findings.error(at, message),
        None => {
            let (low, high) = (bound(low), bound(high));
            let holds =
                if strict { quote!(#low.is_below(#high)) } else { quote!(!#high.is_below(#low)) };
            findings.assert(holds, at, message);
        }
    }
}

fn ranges(options: &FieldOptions, findings: &mut Findings) {
    let FieldOptions { min, max, gt, lt, min_len, max_len, .. } = options;
    for (inclusive, exclusive) in [(min, gt), (max, lt)] {
        if let (Some(inclusive), Some(exclusive)) = (inclusive, exclusive) {
            findings.error(
                exclusive,
                format!("{inclusive} already limits this side; keep one of the two"),
            );
        }
    }
    for (low, high) in [(min, max), (min_len, max_len)] {
        if let (Some(low), Some(high)) = (low, high) {
            order(
                low,
                false,
                high,
                low,
                format!("{low} is above {high}, so no value fits; swap them"),
                findings,
            );
        }
    }
    for (low, high) in [(gt, max), (min, lt), (gt, lt)] {
        if let (Some(low), Some(high)) = (low, high) {
            order(
                low,
                true,
                high,
                low,
                format!("no value meets both {low} and {high}; widen the range"),
                findings,
            );
        }
    }
    if let Some(step) = &options.multiple_of {
        let message = format!("{step} is no step between values; use a number above 0");
        order(&Limit::bare(&parse_quote!(0)), true, step, step, message, findings);
    }
    if let Some(clamp) = &options.clamp
        && options.bounds().chain(max_len).next().is_none()
    {
        findings
            .error(clamp, "`clamp` has no bound to pull a value to; add `min`, `max` or `max_len`");
    }
}

fn compile(pattern: &LitStr, findings: &mut Findings) -> Option<Regex> {
    Regex::new(&pattern.value())
        .map_err(|why| {
            findings.error(
                pattern,
                format!("invalid `pattern`: {why}; correct it, or check the text with `validate`"),
            );
        })
        .ok()
}

fn broken(rule: impl std::fmt::Display) -> String {
    format!("this example breaks {rule}, so it teaches a wrong answer; change one of the two")
}

fn text_example(
    text: &LitStr,
    options: &FieldOptions,
    pattern: Option<&Regex>,
    findings: &mut Findings,
) {
    let count = text.value().chars().count();
    let length = Limit::bare(&parse_quote!(#count));
    let at = Limit::bare(&parse_quote!(#text));
    if let Some(min) = &options.min_len {
        order(min, false, &length, &at, broken(min), findings);
    }
    if let Some(max) = &options.max_len {
        order(&length, false, max, &at, broken(max), findings);
    }
    if pattern.is_some_and(|pattern| !pattern.is_match(&text.value())) {
        findings.error(text, broken("the `pattern`"));
    }
}

fn number_example(example: &Expr, options: &FieldOptions, findings: &mut Findings) {
    let example = Limit::bare(example);
    let Some(number) = example.literal else { return };
    for (low, strict) in [(&options.min, false), (&options.gt, true)] {
        low.iter().for_each(|low| order(low, strict, &example, &example, broken(low), findings));
    }
    for (high, strict) in [(&options.max, false), (&options.lt, true)] {
        high.iter()
            .for_each(|high| order(&example, strict, high, &example, broken(high), findings));
    }
    if let Some(step) = &options.multiple_of
        && let (Number::Integer(number), Some(Number::Integer(divisor))) = (number, step.literal)
        && number % divisor != 0
    {
        findings.error(&example, broken(step));
    }
}

fn applicable(options: &FieldOptions, ty: &str, form: &TokenStream, findings: &mut Findings) {
    if let Some(first) = options.numeric().next() {
        let message = format!(
            "{first} limits a number, and `{ty}` is not one; use `min_len` and `max_len` for a length, or `validate`"
        );
        findings.assert(quote!(#form.is_number()), first, message);
    }
    if let Some(first) = options.lengths().next() {
        let message = format!(
            "{first} limits a string, a list or a map, and `{ty}` is none of them; use `min` and `max` for a number, or `validate`"
        );
        findings.assert(quote!(#form.has_length()), first, message);
    }
    if let Some(pattern) = &options.pattern {
        let message = format!(
            "`pattern` matches a string, and `{ty}` is not one; put it on a newtype of `String`, or use `validate`"
        );
        findings.assert(quote!(#form.is_text()), pattern, message);
    }
    let Some(clamp) = &options.clamp else { return };
    if options.max_len.is_some() {
        let message = format!("cutting a `{ty}` short would change what it means; remove `clamp`");
        findings.assert(quote!(!#form.spoils_when_cut()), clamp, message);
    }
    if let Some(exclusive) = options.gt.as_ref().or(options.lt.as_ref()) {
        let message = format!(
            "no `{ty}` is nearest to {exclusive}, so `clamp` has nothing to pull a value to; use `min` and `max`"
        );
        findings.assert(quote!(!#form.is_float()), clamp, message);
    }
}

fn representable(options: &FieldOptions, ty: &str, form: &TokenStream, findings: &mut Findings) {
    for limit in options.numeric() {
        let value = bound(limit);
        let message = format!("`{ty}` cannot hold {limit}; change the bound or the type");
        findings.assert(quote!(#form.holds(#value)), limit, message);
    }
    if let Some(first) = options.gt.iter().chain(&options.lt).chain(&options.multiple_of).next() {
        let rules = expand::rules(options);
        let all: Vec<String> = options.numeric().map(Limit::to_string).collect();
        let message = format!("no `{ty}` meets {}; widen the range", all.join(" and "));
        findings.assert(quote!(#form.has_value_within(&#rules)), first, message);
    }
    for example in &options.examples {
        let number = Limit::bare(example);
        let fits = match syntax::literal(example) {
            Some(Lit::Str(_)) => quote!(#form.may_be_text()),
            _ if number.literal.is_some() => {
                let value = bound(&number);
                quote!(#form.may_be(#value))
            }
            _ => continue,
        };
        findings.assert(
            fits,
            example,
            format!("this example is no `{ty}`; give one that the field can hold"),
        );
    }
}
