//! The where clauses of a generic type's impls.
//!
//! Bounds go on the type parameters, as with serde: a bound on a field's type would be circular
//! for a recursive type.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Generics, Type, WherePredicate, parse_quote};

use crate::ast::{Field, Schema, Source};
use crate::syntax;

/// For `Typed`, and for the impls that rest on it.
pub(crate) fn typed(schema: &Schema<'_>) -> Generics {
    let mut bounds = Bounds::new(schema);
    for param in schema.item.generics.type_params().map(|param| &param.ident) {
        bounds.push(parse_quote!(#param: 'static));
    }
    let readable = quote!(__dpt::DeserializeOwned);
    match &schema.source {
        Source::Fields => {}
        Source::Converted { from, .. } => bounds.parameters_of(from, &quote!(__dpt::Typed)),
        Source::OwnDeserialize { wire } => {
            wire.iter().for_each(|wire| bounds.parameters_of(wire, &quote!(__dpt::Typed)));
            bounds.itself(&readable);
        }
        Source::OwnSchema => bounds.itself(&quote!(#readable + __dpt::JsonSchema)),
    }
    for field in schema.written() {
        match field.typed() {
            Some(ty) => bounds.parameters_of(ty, &quote!(__dpt::Typed)),
            None => bounds.parameters_of(field.ty, &quote!(__dpt::JsonSchema)),
        }
        if field.is_opaque() {
            bounds.parameters_of(field.ty, &readable);
        }
    }
    bounds.generics
}

/// For the supplied `Deserialize<'de>`.
pub(super) fn deserialize(schema: &Schema<'_>) -> Generics {
    let mut bounds = Bounds::new(schema);
    let readable = quote!(__dpt::Deserialize<'de>);
    if let Some(own) = schema.serde.de_bound() {
        own.iter().for_each(|predicate| bounds.push(predicate.clone()));
    } else {
        read_by_serde(schema).iter().for_each(|ty| bounds.parameters_of(ty, &readable));
    }
    bounds.generics
}

/// The types whose `Deserialize` the supplied one calls.
pub(super) fn read_by_serde<'a>(schema: &'a Schema<'_>) -> Vec<&'a Type> {
    if let Some(from) = schema.serde.type_from().or(schema.serde.type_try_from()) {
        return vec![from];
    }
    let fields = schema.bodies().into_iter().flat_map(|body| &body.fields);
    fields.filter(|field| field.deserialize_with.is_none()).map(|field| field.ty).collect()
}

struct Bounds {
    generics: Generics,
}

impl Bounds {
    /// Starts from the user's bounds, and those that the defaults need.
    fn new(schema: &Schema<'_>) -> Self {
        let mut bounds = Self { generics: schema.item.generics.clone() };
        let all =
            schema.bodies().into_iter().flat_map(|body| body.fields.iter().chain(&body.skipped));
        for Field { ty, .. } in all.filter(|field| field.needs_default_impl) {
            if syntax::is_generic(ty, &bounds.generics) {
                bounds.push(parse_quote!(#ty: ::core::default::Default));
            }
        }
        if matches!(schema.serde.default(), serde_derive_internals::attr::Default::Default)
            && !bounds.generics.params.is_empty()
        {
            let (ident, (_, arguments, _)) =
                (&schema.item.ident, schema.item.generics.split_for_impl());
            bounds.push(parse_quote!(#ident #arguments: ::core::default::Default));
        }
        bounds
    }

    fn push(&mut self, predicate: WherePredicate) {
        self.generics.make_where_clause().predicates.push(predicate);
    }

    fn itself(&mut self, bound: &TokenStream) {
        if !self.generics.params.is_empty() {
            self.push(parse_quote!(Self: #bound));
        }
    }

    fn parameters_of(&mut self, ty: &Type, bound: &TokenStream) {
        if syntax::is_named(ty, "PhantomData") {
            return;
        }
        let params: Vec<_> = self.generics.type_params().map(|param| param.ident.clone()).collect();
        for param in params.iter().filter(|param| syntax::mentions(ty, param)) {
            // For `T::Item` it is the associated type that travels, not `T`.
            self.push(if syntax::is_projection(ty, param) {
                parse_quote!(#ty: #bound)
            } else {
                parse_quote!(#param: #bound)
            });
        }
    }
}
