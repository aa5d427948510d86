//! The partial of a struct or of a tagged enum, and its impls.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, Member};

use super::field::PartialField;
use super::{PartialCode, PartialWriter};
use crate::ast::{Body, Field, Style};
use crate::expand::binding;
use crate::syntax;

/// A struct, or one variant of an enum.
pub(super) struct Case<'a> {
    pub variant: Option<Ident>,
    /// Its place among the variants.
    pub index: usize,
    pub body: &'a Body<'a>,
}

impl PartialWriter<'_> {
    pub(super) fn partial(&self, cases: &[Case<'_>]) -> PartialCode {
        let name = format_ident!("__Partial{}", self.schema.item.ident, span = Span::call_site());
        let (parameters, arguments, bounds) = self.generics.split_for_impl();
        let (parameters, bounds) = (self.without_self(parameters), self.without_self(bounds));
        let fields: Vec<Vec<_>> = cases
            .iter()
            .map(|case| {
                let partial_field =
                    |(at, field)| self.partial_field(at, field, case.variant.is_some());
                case.body.fields.iter().enumerate().map(partial_field).collect()
            })
            .collect();
        let markers = syntax::distinct(fields.iter().flatten().map(|field| &field.marker));
        let each = |write: &dyn Fn(&Case<'_>, &[PartialField]) -> TokenStream| -> Vec<_> {
            cases.iter().zip(&fields).map(|(case, fields)| write(case, fields)).collect()
        };

        let layouts = each(&|case, fields| self.layout(case, fields));
        let empties =
            each(&|case, fields| case.with(fields, |_| quote!(__dpt::Default::default())));
        let on_self = |write: &dyn Fn(&Case<'_>, &[PartialField]) -> TokenStream| {
            let bodies = each(write);
            if cases[0].variant.is_none() {
                return quote!(#(#bodies)*);
            }
            let patterns =
                each(&|case, fields| case.with(fields, |at| binding(at).into_token_stream()));
            quote!(match self { #(#patterns => { #bodies })* })
        };
        let copy = on_self(&|case, fields| case.with(fields, |at| fields[at].copy.clone()));
        let edit = on_self(&|case, fields| case.edit(fields));
        let snapshot = on_self(&|case, fields| case.snapshot(fields));
        let own = &self.own;
        let show = on_self(&|case, fields| case.show(fields, &self.schema.name.value));

        let (flattened, definition, start);
        if cases[0].variant.is_some() {
            let indices = 0..cases.len();
            flattened = quote!(Self::Field);
            definition = quote!(pub enum #name #parameters #bounds { #(#layouts,)* });
            start = quote! {
                match __edit.variant()? { #(#indices => __dpt::Some(#empties),)* _ => __dpt::None }
            };
        } else {
            let shape = match cases[0].body.style {
                Style::Named => quote!(#bounds #(#layouts)*),
                _ => quote!(#(#layouts)* #bounds;),
            };
            flattened = quote!(Self::Partial);
            definition = quote! {
                pub struct #name #parameters #shape

                #[automatically_derived]
                impl #parameters __dpt::Default for #name #arguments #bounds {
                    fn default() -> Self { #(#empties)* }
                }
            };
            start = quote!(__edit.opens().then(__dpt::Default::default));
        }

        let lacking = self.schema.written().any(|field| field.typed().is_none());
        let lacking = lacking.then(|| quote! { use __dpt::partial::Lacking as _; });
        let predicates = self.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let predicates = self.without_self(quote!(#(#predicates,)*));
        let schema_check = self.schema_check(self.schema.written().filter_map(Field::typed));
        let items = quote! {
            #lacking
            #schema_check

            #[doc(hidden)]
            #definition

            #[doc(hidden)]
            pub struct __Marker #parameters (#(#markers),*) #bounds;

            impl #parameters __dpt::partial::PartialOf for __Marker #arguments #bounds {
                type Partial = #name #arguments;
                type Field = __dpt::Option<#name #arguments>;
                type Item = #name #arguments;
                type Flattened = #flattened;
                type Boxed = __dpt::partial::Boxed<Self>;
                type Leaves = Self;
            }

            #[automatically_derived]
            impl #parameters __dpt::Grow for #name #arguments #bounds {
                fn start(__edit: &mut __dpt::partial::Edit<'_>) -> __dpt::Option<Self> {
                    #start
                }

                fn edit(&mut self, __path: &[__dpt::partial::Step], __edit: &mut __dpt::partial::Edit<'_>) {
                    #edit
                }

                fn snapshot(&self) -> __dpt::partial::Snapshot {
                    #snapshot
                }

                fn show(&self, __out: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #show
                }

                fn copy(&self) -> Self {
                    #copy
                }
            }

            #[automatically_derived]
            impl #parameters ::core::fmt::Debug for #name #arguments #bounds {
                fn fmt(&self, __out: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    __dpt::Grow::show(self, __out)
                }
            }

            // With `for<…>`, rustc checks the bound where the impl is used. Without it, a false bound is an error here.
            #[automatically_derived]
            impl #parameters ::core::clone::Clone for #name #arguments
            where #predicates for<'__later> __Marker #arguments: __dpt::partial::Cloneable
            {
                fn clone(&self) -> Self {
                    __dpt::Grow::copy(self)
                }
            }

            #[automatically_derived]
            impl #parameters __dpt::serde::Serialize for #name #arguments
            where #predicates for<'__later> #own: __dpt::serde::Serialize
            {
                fn serialize<__S: __dpt::serde::Serializer>(&self, __out: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                    __dpt::partial::serialize::<#own, __S>(self, __out)
                }
            }
        };
        PartialCode { ty: quote!(__Marker #arguments), items }
    }

    fn layout(&self, case: &Case<'_>, fields: &[PartialField]) -> TokenStream {
        let fields =
            case.body.fields.iter().zip(fields).map(|(field, PartialField { member, ty, .. })| {
                let public = self.schema.parameters.then(|| quote!(pub));
                let visibility = public.unwrap_or_else(|| field.original.vis.to_token_stream());
                match member {
                    Member::Named(name) => quote!(#visibility #name: #ty),
                    Member::Unnamed(_) => quote!(#visibility #ty),
                }
            });
        let variant = &case.variant;
        match case.body.style {
            Style::Named => quote!(#variant { #(#fields),* }),
            Style::Tuple | Style::Newtype => quote!(#variant(#(#fields),*)),
            Style::Unit => quote!(#variant),
        }
    }
}

impl Case<'_> {
    /// A pattern or an expression with these fields.
    fn with(&self, fields: &[PartialField], value: impl Fn(usize) -> TokenStream) -> TokenStream {
        let variant = self.variant.iter();
        let (members, values) =
            (fields.iter().map(|field| &field.member), (0..fields.len()).map(value));
        quote!(Self #(::#variant)* { #(#members: #values),* })
    }

    /// A variant's payload is one step below the enum, and its fields one more.
    fn edit(&self, fields: &[PartialField]) -> TokenStream {
        let payload = self.variant.as_ref().map(|_| quote!(_,));
        let (steps, edits) = (0u32.., fields.iter().map(|field| &field.edit));
        let steps = steps.take(fields.len());
        match self.body.style {
            Style::Unit => quote!(),
            Style::Newtype => quote!(if let [_, __path @ ..] = __path { #(#edits)* }),
            Style::Named | Style::Tuple => quote! {
                if let [#payload __step, ref __path @ ..] = *__path {
                    match __step { #(#steps => #edits,)* _ => {} }
                }
            },
        }
    }

    fn snapshot(&self, fields: &[PartialField]) -> TokenStream {
        let parts = fields.iter().map(|field| &field.snapshot);
        let held = match self.body.style {
            Style::Newtype => quote!(#(#parts)*),
            _ => quote!(__dpt::partial::Snapshot::Parts(::std::vec![#(#parts),*])),
        };
        let index = self.index;
        if self.variant.is_some() { quote!(#held.in_variant(#index)) } else { held }
    }

    fn show(&self, fields: &[PartialField], type_name: &str) -> TokenStream {
        let name =
            self.variant.as_ref().map_or_else(|| type_name.into(), |it| it.unraw().to_string());
        let names = fields.iter().filter_map(|field| match &field.member {
            Member::Named(name) => Some(name.unraw().to_string()),
            Member::Unnamed(_) => None,
        });
        let shows = fields.iter().map(|field| &field.show);
        quote!(__dpt::partial::show(__out, #name, &[#(#names),*], &[#(#shows),*]))
    }
}
