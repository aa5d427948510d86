//! Reads attributes. What serde's own attributes mean is left to `serde_derive_internals`.

mod field;
mod list;
mod schema;
mod schemars;

pub(crate) use field::{FieldOptions, Limit, Number};
pub(crate) use list::OptionList;
pub(crate) use schema::{Provider, SchemaOptions};
pub(crate) use schemars::Schemars;

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, Path, Token, parse_quote};

use crate::findings::Findings;
use crate::syntax;

/// Whether a `#[derive]` among `attrs` names this trait.
pub(crate) fn derives(attrs: &[Attribute], name: &str) -> bool {
    named(attrs, "derive")
        .filter_map(|attr| {
            attr.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated).ok()
        })
        .flatten()
        .any(|path| path.segments.last().is_some_and(|segment| segment.ident == name))
}

/// The tokens of one `#[serde(…)]` option, to point at.
pub(crate) fn serde_option(attrs: &[Attribute], name: &'static str) -> Option<Meta> {
    OptionList::of(attrs, "serde", &mut Findings::default()).take_all(name).pop()
}

/// The doc comment, as an expression of type `&'static str`.
pub(crate) fn docs(attrs: &[Attribute]) -> Option<Expr> {
    let parts: Vec<&Expr> = named(attrs, "doc")
        .filter_map(|attr| Some(&attr.meta.require_name_value().ok()?.value))
        .collect();
    let literals: Option<Vec<String>> = parts
        .iter()
        .map(|part| match syntax::literal(part) {
            Some(Lit::Str(text)) => Some(text.value()),
            _ => None,
        })
        .collect();
    let Some(literals) = literals else {
        return Some(parse_quote!(::core::concat!(#(#parts, "\n"),*).trim_ascii()));
    };
    let lines: Vec<&str> = literals
        .iter()
        .flat_map(|literal| literal.split('\n'))
        .map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end())
        .collect();
    let text = lines.join("\n");
    let text = text.trim();
    (!text.is_empty()).then(|| parse_quote!(#text))
}

/// Two descriptions as one. Only literals can be joined, so a constant stands alone.
pub(crate) fn paragraphs(first: Option<Expr>, second: Option<Expr>) -> Option<Expr> {
    match (first, second) {
        (Some(first), Some(second)) => Some(match [&first, &second].map(syntax::literal) {
            [Some(_), Some(_)] => parse_quote!(::core::concat!(#first, "\n\n", #second)),
            [Some(_), None] => second,
            [None, _] => first,
        }),
        (first, second) => first.or(second),
    }
}

pub(crate) fn named<'a>(
    attrs: &'a [Attribute],
    name: &'a str,
) -> impl Iterator<Item = &'a Attribute> {
    attrs.iter().filter(move |attr| attr.path().is_ident(name))
}
