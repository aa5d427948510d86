//! The options of an attribute, taken one by one. Whatever nobody takes is unknown.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::{Parse, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, LitStr, Meta, MetaNameValue, Path, Token, parse_quote};

use crate::findings::Findings;
use crate::syntax;

#[derive(Default)]
pub(crate) struct OptionList {
    left: Vec<Meta>,
    known: Vec<&'static str>,
}

impl OptionList {
    pub fn parse(tokens: TokenStream, findings: &mut Findings) -> Self {
        let parsed = Punctuated::<Meta, Token![,]>::parse_terminated.parse2(tokens);
        Self { left: findings.keep(parsed).into_iter().flatten().collect(), known: Vec::new() }
    }

    /// The options of every attribute called `name`.
    pub fn of(attrs: &[Attribute], name: &str, findings: &mut Findings) -> Self {
        let mut all = Self::default();
        for attr in super::named(attrs, name) {
            if let Some(list) = findings.keep(attr.meta.require_list()) {
                all.left.extend(Self::parse(list.tokens.clone(), findings).left);
            }
        }
        all
    }

    pub fn take_all(&mut self, name: &'static str) -> Vec<Meta> {
        self.known.push(name);
        self.left.extract_if(.., |option| option.path().is_ident(name)).collect()
    }

    pub fn take(&mut self, name: &'static str, findings: &mut Findings) -> Option<Meta> {
        let mut found = self.take_all(name).into_iter();
        let first = found.next();
        for repeat in found {
            findings.error(repeat, format!("`{name}` is given twice; remove one"));
        }
        first
    }

    /// `name = value`.
    pub fn assignment(
        &mut self,
        name: &'static str,
        findings: &mut Findings,
    ) -> Option<MetaNameValue> {
        match self.take(name, findings)? {
            Meta::NameValue(option) => Some(option),
            other => {
                findings.error(other, format!("`{name}` needs a value; write `{name} = …`"));
                None
            }
        }
    }

    pub fn expr(&mut self, name: &'static str, findings: &mut Findings) -> Option<Expr> {
        self.assignment(name, findings).map(|option| option.value)
    }

    pub fn string(&mut self, name: &'static str, findings: &mut Findings) -> Option<LitStr> {
        string(&self.expr(name, findings)?, name, findings)
    }

    /// A path, a type or a name, which may be in quotes as serde has them.
    pub fn code<T: Parse>(&mut self, name: &'static str, findings: &mut Findings) -> Option<T> {
        let value = self.expr(name, findings)?;
        findings.keep(match syntax::literal(&value) {
            Some(Lit::Str(quoted)) => quoted.parse(),
            _ => syn::parse2(value.into_token_stream()),
        })
    }

    /// `name`, `name = true` or `name = false`, with its tokens.
    pub fn switch(&mut self, name: &'static str, findings: &mut Findings) -> Option<(bool, Meta)> {
        let option = self.take(name, findings)?;
        let value = option.require_name_value().ok().and_then(|pair| syntax::literal(&pair.value));
        match (&option, value) {
            (Meta::Path(_), _) => Some((true, option)),
            (_, Some(Lit::Bool(value))) => Some((value.value, option)),
            _ => {
                findings.error(
                    option,
                    format!("`{name}` is on or off; write `{name}` or `{name} = false`"),
                );
                None
            }
        }
    }

    /// The tokens of a switch that is on.
    pub fn flag(&mut self, name: &'static str, findings: &mut Findings) -> Option<Meta> {
        self.switch(name, findings).and_then(|(on, option)| on.then_some(option))
    }

    /// A switch that is on unless it is turned off.
    pub fn enabled(&mut self, name: &'static str, findings: &mut Findings) -> bool {
        self.switch(name, findings).is_none_or(|(on, _)| on)
    }

    /// `name(…)`, as a list of its own.
    pub fn nested(&mut self, name: &'static str, findings: &mut Findings) -> Self {
        match self.take(name, findings) {
            Some(Meta::List(list)) => Self::parse(list.tokens, findings),
            Some(other) => {
                findings.error(other, format!("`{name}` takes a list; write `{name}(…)`"));
                Self::default()
            }
            None => Self::default(),
        }
    }

    /// The path of the runtime crate.
    pub fn krate(&mut self, findings: &mut Findings) -> Path {
        self.code("crate", findings).unwrap_or_else(|| parse_quote!(::dpt))
    }

    pub fn into_rest(self) -> Vec<Meta> {
        self.left
    }

    /// Reports what was not taken as an unknown `what`.
    pub fn finish(self, what: &str, findings: &mut Findings) {
        for option in &self.left {
            let name = syntax::text(option.path());
            let nearest = self
                .known
                .iter()
                .map(|known| (strsim::jaro(&name, known), known))
                .filter(|(likeness, _)| *likeness > 0.75)
                .max_by(|a, b| a.0.total_cmp(&b.0));
            let fix = match nearest {
                Some((_, known)) => format!("did you mean `{known}`?"),
                None => format!("use one of `{}`", self.known.join("`, `")),
            };
            findings.error(option.path(), format!("unknown {what} `{name}`; {fix}"));
        }
    }
}

pub(super) fn string(value: &Expr, name: &str, findings: &mut Findings) -> Option<LitStr> {
    if let Some(Lit::Str(text)) = syntax::literal(value) {
        return Some(text.clone());
    }
    findings.error(
        value,
        format!(
            "`{name}` is checked while compiling, so it must be a literal; write `{name} = \"…\"`"
        ),
    );
    None
}
