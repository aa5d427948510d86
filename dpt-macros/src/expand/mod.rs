//! Writes the impls of a type.
//!
//! They stand in an anonymous constant that imports the runtime's hidden module as `__dpt`, and
//! name everything through it, so nothing that the user has in scope can change their meaning.

mod bounds;
mod build;
mod deserialize;
mod native;
mod partial;
mod shape;

pub(crate) use shape::{bound, rules};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Path, parse_quote};

use crate::ast::{Body, Data, Field, Schema, Source, Style};
use crate::attr::{self, SchemaOptions};
use crate::findings::Findings;
use crate::syntax;

pub(crate) fn schema(schema: &Schema<'_>, findings: &Findings) -> TokenStream {
    // A generic type's assertions wait for its parameters, inside `shape`.
    let (late, early): (Vec<_>, Vec<_>) = findings
        .assertions
        .iter()
        .partition(|assertion| syntax::is_generic(&assertion.condition, &schema.item.generics));

    let impls = if findings.error_count() == 0 {
        let typed = typed(schema, &quote!(#(const { #late };)*));
        let key = map_key(schema);
        let deserialize = schema.supplies_deserialize.then(|| deserialize::supply(schema));
        let json_schema = schema.supplies_json_schema.then(|| json_schema(schema));
        let (outline, native) = (native::outline(schema), native::checks(schema));
        quote!(#outline #native #typed #key #deserialize #json_schema)
    } else {
        [fallback(schema, findings), native::fallback(schema)].into_iter().collect()
    };
    let errors = findings.compile_errors();
    scoped(&schema.options.krate, &quote!(#errors #impls #(const _: () = #early;)*))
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

/// How the schema is asked for.
fn options(schema: &Schema<'_>) -> TokenStream {
    let SchemaOptions { embed, prompted, repair, template, .. } = &schema.options;
    let template = optional(template.as_ref());
    let own = quote!(embed: #embed, prompted: #prompted, template: #template, repair: #repair);
    let only_input =
        schema.bodies().first().and_then(|body| body.newtype()).filter(|_| schema.parameters);
    let Some(input) = only_input else {
        return quote!(__dpt::Options { #own, ..__dpt::Options::DEFAULT });
    };
    // The shape is the parameter's, so the function's name and description travel here.
    let name = &schema.name.value;
    let description =
        optional(attr::paragraphs(schema.description.clone(), input.options.description.clone()));
    let over = input
        .typed()
        .filter(|_| !input.is_opaque())
        .map(|ty| quote!(.over(<#ty as __dpt::Typed>::OPTIONS)));
    quote! {
        __dpt::Options { name: __dpt::Some(#name), description: #description, plain_text: false, #own } #over
    }
}

fn typed(schema: &Schema<'_>, assertions: &TokenStream) -> TokenStream {
    let ident = &schema.item.ident;
    let generics = bounds::typed(schema);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let options = options(schema);
    let form = form(schema);
    let shape = shape::of(schema);
    let build = build::of(schema);
    let partial::Growth { ty: growth, items: partial } = partial::of(schema);
    let reads = reads(schema);
    quote! {
        #partial

        #[automatically_derived]
        impl #impl_generics __dpt::Typed for #ident #type_generics #where_clause {
            type Growth = #growth;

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
        let bindings = (0..body.fields.len()).map(|index| format_ident!("__field{index}"));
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

fn form(schema: &Schema<'_>) -> TokenStream {
    match (schema.inner(), &schema.data) {
        (Some(inner), _) if matches!(schema.source, Source::Fields) => {
            quote!(<#inner as __dpt::Typed>::FORM)
        }
        (Some(inner), _) => quote!(<#inner as __dpt::Typed>::FORM.parsed()),
        _ if !schema.is_structural() => quote!(__dpt::Form::Unknown),
        (_, Data::Struct(body)) => match body.style {
            Style::Named => object_form(&body.fields, None),
            Style::Newtype => quote!(__dpt::Form::Unknown),
            Style::Tuple | Style::Unit => quote!(__dpt::Form::Other),
        },
        _ if schema.is_plain_enum() => quote!(__dpt::Form::Other),
        (_, Data::Enum(_)) => quote!(__dpt::Form::Union),
    }
}

/// The `Form` of an object that has these fields, and a tag beside them.
pub(crate) fn object_form<'a>(
    fields: impl IntoIterator<Item = &'a Field<'a>>,
    tag: Option<&String>,
) -> TokenStream {
    let (flattened, own): (Vec<_>, Vec<_>) = fields.into_iter().partition(|field| field.flatten);
    let keys = own.iter().map(|field| &field.name.value).chain(tag);
    let flattened = flattened.iter().filter_map(|field| field.typed());
    quote!(__dpt::Form::Object(&[#(#keys),*], &[#(<#flattened as __dpt::Typed>::FORM),*]))
}

fn map_key(schema: &Schema<'_>) -> Option<TokenStream> {
    let ident = &schema.item.ident;
    let mut generics = bounds::typed(schema);
    if !schema.is_plain_enum() {
        let inner = schema.inner()?;
        // The binder defers the bound, which would otherwise have to hold.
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

fn json_schema(schema: &Schema<'_>) -> TokenStream {
    let (ident, name) = (&schema.item.ident, &schema.name.value);
    let generics = bounds::typed(schema);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #impl_generics __dpt::JsonSchema for #ident #type_generics #where_clause {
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
fn fallback(schema: &Schema<'_>, findings: &Findings) -> TokenStream {
    // rustc shows a repeated error once, and nothing further about a type that holds it.
    let errors = findings.compile_errors();
    let ident = &schema.item.ident;
    let mut generics = schema.item.generics.clone();
    generics.make_where_clause().predicates.push(parse_quote!(Self: 'static));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let deserialize = schema
        .supplies_deserialize
        .then(|| deserialize::implement(schema, &generics, &quote!(::core::unreachable!())));
    quote! {
        impl #impl_generics __dpt::Typed for #ident #type_generics #where_clause {
            type Growth = __dpt::partial::Using<__dpt::partial::Leaf<()>, [(); { #errors }]>;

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
