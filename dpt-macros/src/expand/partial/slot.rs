//! What one field of the user's type becomes in its partial.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{GenericArgument, Ident, Member, PathArguments, Type};

use super::{Writer, generated};
use crate::ast::Field;
use crate::syntax;

/// One field of a partial, as types and as expressions over its `binding`.
pub(super) struct Slot {
    pub member: Member,
    pub binding: Ident,
    pub ty: TokenStream,
    pub leaves: TokenStream,
    pub edit: TokenStream,
    pub show: TokenStream,
    pub copy: TokenStream,
}

impl Writer<'_> {
    pub(super) fn slot(&self, index: usize, field: &Field<'_>) -> Slot {
        let member = match &field.member {
            Member::Named(name) => Member::Named(generated(name)),
            Member::Unnamed(_) => Member::from(index),
        };
        let binding = format_ident!("__field{index}");
        if let Some(ty) = field.typed() {
            let ty = self.gated(ty);
            let position = if field.flatten { quote!(Flattened) } else { quote!(Field) };
            let ty = quote!(<<#ty as __dpt::Typed>::Growth as __dpt::partial::Growth>::#position);
            return Slot {
                leaves: quote!(<#ty as __dpt::partial::Grow>::Leaves),
                edit: quote!(__dpt::partial::Grow::edit(#binding, __path, __edit)),
                show: quote!(__dpt::partial::Shown(#binding)),
                copy: quote!(__dpt::partial::Grow::copy(#binding)),
                member,
                binding,
                ty,
            };
        }
        let held = inside_option(field.ty);
        let (whole, ty) = (self.spelt(field.ty), self.spelt(held.unwrap_or(field.ty)));
        let read = field.deserialize_with.as_ref().map_or_else(
            || quote!(<#whole as __dpt::Deserialize>::deserialize),
            |function| self.spelt(function),
        );
        let gated = self.gated(&ty);
        let wrap = held.is_none().then(|| quote!(.map(__dpt::Some)));
        Slot {
            leaves: self.gated(self.leaves_of_whole(&ty)),
            edit: quote!(__edit.opaque(#binding, __path, |__json| #read(__json) #wrap)),
            show: quote!(#binding.as_ref().map(__dpt::partial::Probe::<#ty>::show)),
            copy: quote!(#binding.as_ref().map(__dpt::partial::Probe::<#ty>::copy)),
            ty: quote!(__dpt::Option<#gated>),
            member,
            binding,
        }
    }
}

fn inside_option(ty: &Type) -> Option<&Type> {
    let segment = syntax::last_segment(ty).filter(|segment| segment.ident == "Option")?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(inside) => Some(inside),
        _ => None,
    }
}
