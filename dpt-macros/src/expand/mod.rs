//! Writes the impls of a type.
//!
//! They stand in an anonymous constant that imports the runtime's hidden module as `__dpt`, and
//! name everything through it, so nothing that the user has in scope can change their meaning.

mod bounds;
mod build;
mod deserialize;
mod form;
mod native;
mod options;
mod partial;
mod shape;

pub(crate) use form::{form_of, object_form};
pub(crate) use shape::{bound, rules};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Generics, Path, parse_quote};

use crate::ast::{Body, Data, Schema};
use crate::diagnostics::Diagnostics;
use crate::syntax;

pub(crate) fn schema(schema: &Schema<'_>, diagnostics: &Diagnostics) -> TokenStream {
    // An assertion that names a type parameter goes inside `shape`, where the parameter is known.
    let (late, early): (Vec<_>, Vec<_>) = diagnostics
        .assertions
        .iter()
        .partition(|assertion| syntax::is_generic(&assertion.condition, &schema.item.generics));

    let impls = if diagnostics.error_count() == 0 {
        let generics = bounds::typed(schema);
        let typed = typed(schema, &generics, &quote!(#(const { #late };)*));
        let key = map_key(schema, generics.clone());
        let deserialize = schema.supplies_deserialize.then(|| deserialize::supply(schema));
        let json_schema = schema.supplies_json_schema.then(|| json_schema(schema, &generics));
        let (outline, native) = (native::outline(schema), native::checks(schema));
        quote!(#outline #native #typed #key #deserialize #json_schema)
    } else {
        [fallback(schema, diagnostics), native::fallback(schema)].into_iter().collect()
    };
    let errors = diagnostics.compile_errors();
    scoped(&schema.options.krate.0, &quote!(#errors #impls #(const _: () = #early;)*))
}

pub(crate) fn scoped(krate: &Path, items: &TokenStream) -> TokenStream {
    quote! {
        const _: () = {
            use #krate::__private as __dpt;
            #items
        };
    }
}

pub(crate) fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(__dpt::None), |value| quote!(__dpt::Some(#value)))
}

/// What generated code calls the field at `index`.
fn binding(index: usize) -> syn::Ident {
    format_ident!("__field{index}")
}

fn typed(schema: &Schema<'_>, generics: &Generics, assertions: &TokenStream) -> TokenStream {
    let ident = &schema.item.ident;
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let options = options::of(schema);
    let form = form::of(schema);
    let shape = shape::of(schema);
    let build = build::of(schema);
    let partial::PartialCode { ty: partial_of, items: partial } = partial::of(schema, generics);
    let reads = reads(schema);
    quote! {
        #partial

        #[automatically_derived]
        impl #impl_generics __dpt::Typed for #ident #type_generics #where_clause {
            type PartialOf = #partial_of;

            const OPTIONS: __dpt::Options = #options;
            const FORM: __dpt::Form = #form;

            fn shape(__shapes: &mut __dpt::Shapes) -> __dpt::ShapeId {
                #assertions
                #reads
                #shape
            }

            fn build(__values: &mut __dpt::Values<'_>) -> __dpt::Option<Self> {
                #build
            }
        }
    }
}

/// Reads each field that the model writes, so that none is called dead: one such as `reasoning`
/// does its work by being in the schema.
fn reads(schema: &Schema<'_>) -> Option<TokenStream> {
    let arm = |path: TokenStream, body: &Body<'_>| {
        let members = body.fields.iter().map(|field| &field.member);
        let bindings = (0..body.fields.len()).map(binding);
        quote!(__dpt::Some(#path { #(#members: #bindings,)* .. }) => {})
    };
    let arms = match &schema.data {
        // A packed field cannot be borrowed.
        _ if schema.serde.is_packed() || schema.parameters || schema.is_plain_enum() => {
            return None;
        }
        Data::Struct(body) => arm(quote!(Self), body),
        Data::Enum(variants) => {
            let idents = variants.iter().map(|variant| (&variant.original.ident, &variant.body));
            idents.map(|(ident, body)| arm(quote!(Self::#ident), body)).collect()
        }
    };
    Some(quote! {
        match __dpt::None::<&Self> { #arms _ => {} }
    })
}

fn map_key(schema: &Schema<'_>, mut generics: Generics) -> Option<TokenStream> {
    let ident = &schema.item.ident;
    if !schema.is_plain_enum() {
        let inner = schema.inner()?;
        // With `for<…>`, rustc checks the bound where the impl is used. Without it, a false bound is an error here.
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(for<'__key> #inner: __dpt::MapKey));
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    Some(quote! {
        #[automatically_derived]
        impl #impl_generics __dpt::MapKey for #ident #type_generics #where_clause {}
    })
}

fn json_schema(schema: &Schema<'_>, generics: &Generics) -> TokenStream {
    let (ident, name) = (&schema.item.ident, &schema.name.value);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        __dpt::build::put_response_schema_above_derive_or_give_it_json_schema_false! {
            [#impl_generics __dpt::JsonSchema for #ident #type_generics #where_clause]
            fn inline_schema() -> __dpt::bool {
                __dpt::is_marking()
            }

            fn schema_name() -> __dpt::Name {
                __dpt::Name::Borrowed(#name)
            }

            fn schema_id() -> __dpt::Name {
                __dpt::Name::Borrowed(::core::any::type_name::<Self>())
            }

            fn json_schema(__generator: &mut __dpt::SchemaGenerator) -> __dpt::Schema {
                __dpt::json_schema::<Self>(__generator)
            }
        }
    }
}

/// Impls that can never run, beside an error, so that the type's users see no errors of their own.
fn fallback(schema: &Schema<'_>, diagnostics: &Diagnostics) -> TokenStream {
    // rustc shows a repeated error once, and nothing further about a type that holds it.
    let errors = diagnostics.compile_errors();
    let ident = &schema.item.ident;
    let mut generics = schema.item.generics.clone();
    generics.make_where_clause().predicates.push(parse_quote!(Self: 'static));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let deserialize = schema
        .supplies_deserialize
        .then(|| deserialize::implement(schema, &generics, &quote!(::core::unreachable!())));
    quote! {
        impl #impl_generics __dpt::Typed for #ident #type_generics #where_clause {
            type PartialOf = __dpt::partial::Using<__dpt::partial::Leaf<()>, [(); { #errors }]>;

            const FORM: __dpt::Form = __dpt::Form::Unknown;

            fn shape(_: &mut __dpt::Shapes) -> __dpt::ShapeId {
                ::core::unreachable!()
            }

            fn build(_: &mut __dpt::Values<'_>) -> __dpt::Option<Self> {
                ::core::unreachable!()
            }
        }
        impl #impl_generics __dpt::MapKey for #ident #type_generics #where_clause {}
        #deserialize
    }
}
