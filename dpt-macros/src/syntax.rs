//! Questions about how the user wrote something.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use serde_derive_internals::ungroup;
use syn::{Expr, Generics, Lit, PathSegment, Type};

/// The last segment of a type that is a path: `Option<T>` of `std::option::Option<T>`.
pub(crate) fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match ungroup(ty) {
        Type::Path(ty) => ty.path.segments.last(),
        _ => None,
    }
}

pub(crate) fn is_named(ty: &Type, name: &str) -> bool {
    last_segment(ty).is_some_and(|segment| segment.ident == name)
}

pub(crate) fn literal(expr: &Expr) -> Option<&Lit> {
    match expr {
        Expr::Lit(expr) => Some(&expr.lit),
        Expr::Group(group) => literal(&group.expr),
        _ => None,
    }
}

/// Whether any token, at any depth, passes `test`.
pub(crate) fn any_token(tokens: TokenStream, test: &dyn Fn(&TokenTree) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => any_token(group.stream(), test),
        other => test(&other),
    })
}

pub(crate) fn mentions(tokens: impl ToTokens, name: &Ident) -> bool {
    any_token(
        tokens.into_token_stream(),
        &|token| matches!(token, TokenTree::Ident(ident) if ident == name),
    )
}

pub(crate) fn is_generic(tokens: impl ToTokens, generics: &Generics) -> bool {
    let types = generics.type_params().map(|param| &param.ident);
    let consts = generics.const_params().map(|param| &param.ident);
    types.chain(consts).any(|param| mentions(&tokens, param))
}

/// Whether the type holds a reference or names a lifetime.
pub(crate) fn borrows(ty: &Type) -> bool {
    any_token(
        ty.to_token_stream(),
        &|token| matches!(token, TokenTree::Punct(punct) if matches!(punct.as_char(), '&' | '\'')),
    )
}

pub(crate) fn has_impl_trait(ty: &Type) -> bool {
    mentions(ty, &Ident::new("impl", proc_macro2::Span::call_site()))
}

/// Tokens as they would be written, to quote in a message.
pub(crate) fn text(tokens: impl ToTokens) -> String {
    [(" :: ", "::"), (" < ", "<"), (" >", ">"), (" ,", ","), ("& ", "&"), ("- ", "-")]
        .iter()
        .fold(tokens.into_token_stream().to_string(), |text, (from, to)| text.replace(from, to))
}
