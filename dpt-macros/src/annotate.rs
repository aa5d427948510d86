//! Hands a type that carries `#[response_schema]` over to the hidden derive.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Attribute, Item, ItemEnum, ItemStruct, parse_quote};

use crate::attr::{self, OptionList};
use crate::findings::Findings;

pub(crate) fn item(args: &TokenStream, item: &Item) -> TokenStream {
    // The derive reads the same options again, and reports what is wrong with them.
    let unreported = &mut Findings::default();
    let krate = OptionList::parse(args.clone(), unreported).krate(unreported);

    // dpt's attributes go last, so that an error about the whole item starts at the user's tokens.
    let mut item = item.clone();
    if let Item::Struct(ItemStruct { attrs, .. }) | Item::Enum(ItemEnum { attrs, .. }) = &mut item {
        if needs_serde_path(attrs) {
            let path = quote!(#krate::serde).to_string();
            attrs.push(parse_quote!(#[serde(crate = #path)]));
        }
        attrs.push(parse_quote!(#[dpt_schema(#args)]));
    }
    quote!(#[derive(#krate::__private::Typed)] #item)
}

/// The user's own serde derives must work in a crate that does not depend on serde.
fn needs_serde_path(attrs: &[Attribute]) -> bool {
    (attr::derives(attrs, "Serialize") || attr::derives(attrs, "Deserialize"))
        && attr::serde_option(attrs, "crate").is_none()
}

/// Keeps the item, so that its users see no further errors.
pub(crate) fn misplaced(item: &Item, message: &str) -> TokenStream {
    let error = syn::Error::new(Span::call_site(), message).into_compile_error();
    quote!(#error #item)
}
