//! The attribute macros of dpt, which `dpt-runtime` re-exports.
//!
//! A type goes through [`attr`], [`ast`], [`valid`] and [`expand`], in a hidden derive that
//! `#[response_schema]` puts on it: a derive sees the item after `#[cfg]` has been applied.

mod annotate;
mod ast;
mod attr;
mod expand;
mod findings;
mod syntax;
mod valid;

use proc_macro::TokenStream;
use syn::parse_macro_input;

use crate::findings::Findings;

/// Makes a struct, an enum or a function something that a model can be asked for.
#[proc_macro_attribute]
pub fn response_schema(args: TokenStream, item: TokenStream) -> TokenStream {
    match parse_macro_input!(item as syn::Item) {
        item @ (syn::Item::Struct(_) | syn::Item::Enum(_)) => annotate::item(&args.into(), &item),
        other => annotate::misplaced(
            &other,
            "`#[response_schema]` describes a struct, an enum or a function; \
             to describe another type, wrap it in a struct",
        ),
    }
    .into()
}

#[doc(hidden)]
#[proc_macro_derive(Typed, attributes(dpt_schema, dpt_parameters, field, schemars, serde))]
pub fn derive_typed(item: TokenStream) -> TokenStream {
    let mut item = parse_macro_input!(item as syn::DeriveInput);
    serde_derive_internals::replace_receiver(&mut item);

    let mut findings = Findings::default();
    let schema = ast::Schema::new(&item, &mut findings);
    valid::schema(&schema, &mut findings);
    expand::schema(&schema, &findings).into()
}
