//! `#[field(…)]`.

use std::cmp::Ordering;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, LitStr, Meta, MetaNameValue, Token, UnOp};

use super::OptionList;
use crate::findings::Findings;
use crate::syntax;

#[derive(Default)]
pub(crate) struct FieldOptions {
    pub min: Option<Limit>,
    pub max: Option<Limit>,
    pub gt: Option<Limit>,
    pub lt: Option<Limit>,
    pub multiple_of: Option<Limit>,
    pub min_len: Option<Limit>,
    pub max_len: Option<Limit>,
    pub pattern: Option<LitStr>,
    pub clamp: Option<Meta>,
    pub validate: Option<Expr>,
    pub description: Option<Expr>,
    pub examples: Vec<Expr>,
    pub opaque: Option<Meta>,
}

/// A number in an option: a literal, or any constant expression.
#[derive(Clone)]
pub(crate) struct Limit {
    pub value: Expr,
    pub literal: Option<Number>,
    /// The whole option, to quote and to point at.
    written: TokenStream,
}

#[derive(Clone, Copy)]
pub(crate) enum Number {
    Integer(i128),
    Float(f64),
}

impl FieldOptions {
    pub fn new(attrs: &[Attribute], findings: &mut Findings) -> Self {
        let mut list = OptionList::of(attrs, "field", findings);
        let options = Self {
            min: list.limit("min", findings),
            max: list.limit("max", findings),
            gt: list.limit("gt", findings),
            lt: list.limit("lt", findings),
            multiple_of: list.limit("multiple_of", findings),
            min_len: list.length("min_len", findings),
            max_len: list.length("max_len", findings),
            pattern: list.string("pattern", findings),
            clamp: list.flag("clamp", findings),
            validate: list.code("validate", findings),
            description: list.expr("description", findings),
            examples: list
                .take("examples", findings)
                .map_or_else(Vec::new, |e| examples(e, findings)),
            opaque: list.flag("opaque", findings),
        };
        list.finish("`#[field]` option", findings);
        options
    }

    pub fn bounds(&self) -> impl Iterator<Item = &Limit> {
        [&self.min, &self.max, &self.gt, &self.lt].into_iter().flatten()
    }

    pub fn numeric(&self) -> impl Iterator<Item = &Limit> {
        self.bounds().chain(&self.multiple_of)
    }

    pub fn lengths(&self) -> impl Iterator<Item = &Limit> {
        self.min_len.iter().chain(&self.max_len)
    }

    /// Whether the schema says more about the value than its type does.
    pub fn has_rules(&self) -> bool {
        self.numeric().chain(self.lengths()).next().is_some() || self.pattern.is_some()
    }
}

fn examples(option: Meta, findings: &mut Findings) -> Vec<Expr> {
    match option {
        Meta::NameValue(MetaNameValue { value: Expr::Array(array), .. }) => {
            array.elems.into_iter().collect()
        }
        Meta::NameValue(option) => vec![option.value],
        Meta::List(list) => {
            let parsed = list.parse_args_with(Punctuated::<Expr, Token![,]>::parse_terminated);
            findings.keep(parsed).into_iter().flatten().collect()
        }
        Meta::Path(path) => {
            findings.error(path, "`examples` needs values; write `examples = [\"…\"]`");
            Vec::new()
        }
    }
}

impl OptionList {
    pub(super) fn limit(&mut self, name: &'static str, findings: &mut Findings) -> Option<Limit> {
        let option = self.assignment(name, findings)?;
        let limit = Limit { written: option.to_token_stream(), ..Limit::bare(&option.value) };
        if limit.literal.is_none() && syntax::literal(&limit.value).is_some() {
            findings.error(limit, format!("`{name}` is a number; write one, or name a constant"));
            return None;
        }
        Some(limit)
    }

    pub(super) fn length(&mut self, name: &'static str, findings: &mut Findings) -> Option<Limit> {
        let limit = self.limit(name, findings)?;
        if let Some(Number::Float(_) | Number::Integer(..0)) = limit.literal {
            findings.error(limit, format!("`{name}` is a count; write a whole number, 0 or more"));
            return None;
        }
        Some(limit)
    }
}

impl Limit {
    pub fn bare(value: &Expr) -> Self {
        Self { value: value.clone(), literal: Number::of(value), written: value.to_token_stream() }
    }
}

impl ToTokens for Limit {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.written.to_tokens(tokens);
    }
}

impl std::fmt::Display for Limit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}`", syntax::text(self))
    }
}

impl Number {
    fn of(expr: &Expr) -> Option<Self> {
        match expr {
            Expr::Group(group) => Self::of(&group.expr),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                Some(match Self::of(&unary.expr)? {
                    Self::Integer(n) => Self::Integer(-n),
                    Self::Float(n) => Self::Float(-n),
                })
            }
            _ => {
                let digits = match syntax::literal(expr)? {
                    Lit::Int(n) => n.base10_digits(),
                    Lit::Float(n) => n.base10_digits(),
                    _ => return None,
                };
                let float = || digits.parse().ok().filter(|n: &f64| n.is_finite()).map(Self::Float);
                digits.parse().ok().map(Self::Integer).or_else(float)
            }
        }
    }

    pub fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a.cmp(&b),
            _ => self.float().partial_cmp(&other.float()).unwrap_or(Ordering::Equal),
        }
    }

    fn float(self) -> f64 {
        match self {
            Self::Integer(n) => n as f64,
            Self::Float(n) => n,
        }
    }
}
