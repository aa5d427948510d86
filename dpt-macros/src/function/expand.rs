//! Writes the function back without dpt's attributes, then its type and that type's impls.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{FnArg, ItemFn, LitStr, parse_quote};

use super::ast::{DESCRIPTIONS, Function, FunctionKind, INJECTIONS, Parameter};
use super::call;
use crate::diagnostics::Diagnostics;
use crate::expand::{optional, scoped};
use crate::{attr, syntax};

pub(super) fn function(
    written: &ItemFn,
    function: &Function<'_>,
    diagnostics: &Diagnostics,
) -> TokenStream {
    let item = plain(written);
    let errors = diagnostics.compile_errors();
    if function.is_associated() {
        return quote!(#errors #item);
    }
    let is_valid = diagnostics.error_count() == 0;
    let marker = marker(function);
    let input = (function.kind != FunctionKind::Dependency).then(|| input(function));
    let kind = match function.kind {
        FunctionKind::Schema => Some(response_schema(function, is_valid)),
        FunctionKind::Tool => Some(tool(function, is_valid)),
        FunctionKind::Dependency => None,
    };
    let is_dependency = function.kind == FunctionKind::Dependency
        || function.kind == FunctionKind::Tool
            && function.inputs().next().is_none()
            && syntax::is_nameable(&function.returns.value);
    let dependency = is_dependency.then(|| dependency(function, is_valid));
    let assertions = &diagnostics.assertions;
    let impls =
        scoped(&function.krate, &quote!(#input #kind #dependency #(const _: () = #assertions;)*));
    quote!(#errors #item #marker #impls)
}

pub(super) fn plain(item: &ItemFn) -> ItemFn {
    let mut item = item.clone();
    // The parameters are owned because dpt demands it.
    item.attrs.push(parse_quote!(#[allow(clippy::needless_pass_by_value)]));
    for input in &mut item.sig.inputs {
        if let FnArg::Typed(parameter) = input {
            let ours = || INJECTIONS.iter().chain(&DESCRIPTIONS);
            parameter.attrs.retain(|attr| !ours().any(|name| attr.path().is_ident(name)));
        }
    }
    item
}

fn marker(function: &Function<'_>) -> TokenStream {
    let (marker, visibility) = (&function.marker, &function.item.vis);
    let docs = format!(
        "The {} function `{}`, as a type.",
        function.kind.attribute(),
        function.item.sig.ident
    );
    quote! {
        #[doc = #docs]
        #[allow(dead_code, non_camel_case_types)]
        #[derive(::core::fmt::Debug, ::core::clone::Clone, ::core::marker::Copy)]
        #visibility struct #marker {}
    }
}

/// The struct of what the model writes. It leaves out what has been reported as wrong, so that the
/// derive still checks the rest.
pub(super) fn input(function: &Function<'_>) -> TokenStream {
    let generics = &function.item.sig.generics;
    let field = |input: &Parameter<'_>| {
        let ty = input.decoded();
        if syntax::borrows(&ty)
            || syntax::has_impl_trait(&ty)
            || syntax::is_generic(&ty, generics)
            || function.depends_on_impl(&ty)
        {
            return None;
        }
        let attrs = input.attrs(&DESCRIPTIONS).chain(input.attrs(&["cfg"]));
        if function.takes_bare_value() {
            return Some(quote!(#(#attrs)* #ty));
        }
        let (ident, name) = (input.ident?, input.name()?);
        let renamed = attr::serde_option(&input.original.attrs, "rename").is_some();
        let name = LitStr::new(&name, ident.span());
        let rename = (!renamed).then(|| quote!(#[serde(rename = #name)]));
        Some(quote!(#(#attrs)* #rename #ident: #ty))
    };
    let fields = function.inputs().filter_map(field);
    let body = if function.takes_bare_value() {
        quote!((#(#fields),*);)
    } else {
        quote!({ #(#fields),* })
    };

    let (krate, args) = (&function.krate, function.args);
    let name = &function.name.value;
    let header = if function.kind == FunctionKind::Schema {
        let docs = attr::named(&function.item.attrs, "doc");
        quote!(#[dpt_schema(#args)] #(#docs)*)
    } else {
        quote!(#[dpt_schema(crate = #krate)])
    };
    quote! {
        #[derive(__dpt::Typed)]
        #[dpt_parameters]
        #[serde(rename = #name)]
        #header
        pub struct __Input #body
    }
}

fn response_schema(function: &Function<'_>, is_valid: bool) -> TokenStream {
    let marker = &function.marker;
    let output = output(function);
    let waits = function.item.sig.asyncness.is_some();
    let needs = is_valid.then(|| needs(function));
    let finish = body(is_valid, || call::outcome(function, &quote!(__dpt::Ok(__value))));
    quote! {
        #[automatically_derived]
        impl __dpt::ResponseSchema for #marker {
            type Output = #output;
            type Input = __Input;

            const OPTIONS: __dpt::Options = <__Input as __dpt::Typed>::OPTIONS;
            const WAITS: __dpt::bool = #waits;

            #needs

            fn finish(__input: __Input, __context: impl ::core::ops::FnOnce() -> __dpt::Context) -> __dpt::CallResult<Self::Output> {
                let __context = &__context();
                #finish
            }
        }
    }
}

fn tool(function: &Function<'_>, is_valid: bool) -> TokenStream {
    let (marker, name) = (&function.marker, &function.name.value);
    let description = optional(function.description.as_ref());
    let (blocking, needs_approval) =
        (function.item.sig.asyncness.is_none(), function.needs_approval);
    let needs = is_valid.then(|| needs(function));
    let call = body(is_valid, || call::tool(function));
    quote! {
        #[automatically_derived]
        impl __dpt::Tool for #marker {
            const NAME: &'static __dpt::str = #name;
            const DESCRIPTION: __dpt::Option<&'static __dpt::str> = #description;
            const BLOCKING: __dpt::bool = #blocking;
            const NEEDS_APPROVAL: __dpt::bool = #needs_approval;

            type Input = __Input;

            #needs

            fn call(__input: __Input, __context: &__dpt::Context) -> __dpt::CallResult<__dpt::Rendered> {
                #call
            }
        }
    }
}

fn dependency(function: &Function<'_>, is_valid: bool) -> TokenStream {
    let marker = &function.marker;
    let output = output(function);
    let needs = is_valid.then(|| needs(function));
    let make = body(is_valid, || call::outcome(function, &quote!(__dpt::Ok(__value))));
    quote! {
        #[automatically_derived]
        impl __dpt::Dependency for #marker {
            type Output = #output;

            #needs

            fn make(__context: &__dpt::Context) -> __dpt::CallResult<Self::Output> {
                #make
            }
        }
    }
}

fn needs(function: &Function<'_>) -> TokenStream {
    let statements = call::needs(function);
    quote!(fn needs(__needs: &mut __dpt::Needs) { #statements })
}

/// The returned value's type, or one that does no harm beside the error about it.
fn output(function: &Function<'_>) -> TokenStream {
    let value = &function.returns.value;
    let nameable =
        syntax::is_nameable(value) && !syntax::is_generic(value, &function.item.sig.generics);
    if nameable { value.to_token_stream() } else { quote!(__dpt::String) }
}

fn body(is_valid: bool, write: impl FnOnce() -> TokenStream) -> TokenStream {
    if is_valid { write() } else { quote!(::core::unreachable!()) }
}
