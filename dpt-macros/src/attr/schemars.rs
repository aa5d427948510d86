//! `#[schemars(…)]`: what maps onto dpt's own options is honoured, and the rest is refused.

use quote::ToTokens;
use syn::{Attribute, Expr, Meta, Type};

use super::{FieldOptions, OptionList, list};
use crate::findings::Findings;
use crate::syntax;

/// Options that only steer schemars' own derive, and say nothing about the values.
const LAYOUT: [&str; 4] = ["crate", "bound", "inline", "title"];

/// Options that schemars shares with serde, and applies to the schema alone.
const SHARED_WITH_SERDE: [&str; 14] = [
    "rename",
    "rename_all",
    "rename_all_fields",
    "tag",
    "content",
    "untagged",
    "default",
    "skip",
    "skip_deserializing",
    "flatten",
    "deny_unknown_fields",
    "transparent",
    "from",
    "try_from",
];

pub(crate) struct Schemars(OptionList);

impl Schemars {
    pub fn new(attrs: &[Attribute], findings: &mut Findings) -> Self {
        Self(OptionList::of(attrs, "schemars", findings))
    }

    /// The description, or else the doc comment, under the title if there is one.
    pub fn description(&mut self, attrs: &[Attribute], findings: &mut Findings) -> Option<Expr> {
        let body = self.0.expr("description", findings).or_else(|| super::docs(attrs));
        super::paragraphs(self.0.expr("title", findings), body)
    }

    /// The type that stands in for this one on the wire.
    pub fn with(&mut self, findings: &mut Findings) -> Option<Type> {
        self.0.code("with", findings)
    }

    /// Moves constraints and examples into `options`.
    pub fn rules(&mut self, options: &mut FieldOptions, findings: &mut Findings) {
        let mut range = self.0.nested("range", findings);
        fill(&mut options.min, range.limit("min", findings), findings);
        fill(&mut options.max, range.limit("max", findings), findings);
        range.finish("`range` option", findings);

        let mut length = self.0.nested("length", findings);
        let equal = length.length("equal", findings);
        fill(&mut options.min_len, length.length("min", findings).or(equal.clone()), findings);
        fill(&mut options.max_len, length.length("max", findings).or(equal), findings);
        length.finish("`length` option", findings);

        let mut regex = self.0.nested("regex", findings);
        fill(&mut options.pattern, regex.string("pattern", findings), findings);
        regex.finish("`regex` option", findings);

        if let Some(option) = self.0.take("pattern", findings) {
            let value = findings.keep(option.require_list().and_then(|list| list.parse_args()));
            let pattern = value.and_then(|value| list::string(&value, "pattern", findings));
            fill(&mut options.pattern, pattern, findings);
        }
        for example in self.0.take_all("example") {
            let example = findings.keep(example.require_name_value());
            options.examples.extend(example.map(|example| example.value.clone()));
        }
    }

    pub fn finish(self, findings: &mut Findings) {
        for option in self.0.into_rest() {
            refuse(&option, findings);
        }
    }
}

fn fill<T: ToTokens>(slot: &mut Option<T>, value: Option<T>, findings: &mut Findings) {
    match value {
        Some(value) if slot.is_some() => {
            findings.error(value, "this constraint is given twice; keep the one in `#[field]`");
        }
        Some(value) => *slot = Some(value),
        None => {}
    }
}

fn refuse(option: &Meta, findings: &mut Findings) {
    let name = syntax::text(option.path());
    if LAYOUT.contains(&&*name) {
        return;
    }
    let fix = if SHARED_WITH_SERDE.contains(&&*name) {
        format!("write `#[serde({})]`, which changes both", syntax::text(option))
    } else {
        "state constraints on fields, with `#[field(…)]` or a validator".to_owned()
    };
    findings.error(
        option,
        format!("`#[schemars({name})]` would change the schema but not the parser; {fix}"),
    );
}
