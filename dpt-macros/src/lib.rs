//! The attribute macros of dpt, which `dpt-runtime` re-exports.
//!
//! A type goes through [`attr`], [`ast`], [`valid`] and [`expand`], in a hidden derive that
//! `#[response_schema]` puts on it: a derive sees the item after `#[cfg]` has been applied.

mod annotate;
mod ast;
mod attr;
mod expand;
mod findings;
mod function;
mod syntax;
mod valid;

use proc_macro::TokenStream;
use syn::parse_macro_input;

use crate::findings::Findings;
use crate::function::Role;

/// Makes a struct, an enum or a function something that a model can be asked for.
#[proc_macro_attribute]
pub fn response_schema(args: TokenStream, item: TokenStream) -> TokenStream {
    match parse_macro_input!(item as syn::Item) {
        item @ (syn::Item::Struct(_) | syn::Item::Enum(_)) => annotate::item(&args.into(), &item),
        syn::Item::Fn(item) => function::expand(Role::Schema, &args.into(), &item),
        other => annotate::misplaced(
            &other,
            "`#[response_schema]` describes a struct, an enum or a function; \
             to describe another type, wrap it in a struct",
        ),
    }
    .into()
}

/// Makes a function a tool that a model can call.
#[proc_macro_attribute]
pub fn tool(args: TokenStream, item: TokenStream) -> TokenStream {
    on_function(Role::Tool, args, item)
}

/// Lets a function that `#[depends(…)]` names have injected parameters of its own.
#[proc_macro_attribute]
pub fn dependency(args: TokenStream, item: TokenStream) -> TokenStream {
    on_function(Role::Dependency, args, item)
}

fn on_function(role: Role, args: TokenStream, item: TokenStream) -> TokenStream {
    match parse_macro_input!(item as syn::Item) {
        syn::Item::Fn(item) => function::expand(role, &args.into(), &item),
        other => annotate::misplaced(
            &other,
            &format!(
                "{} goes on a function; for a type, use `#[response_schema]`",
                role.attribute()
            ),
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
