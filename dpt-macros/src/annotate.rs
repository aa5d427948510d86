//! Hands a type that carries `#[response_schema]` over to the hidden derive.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Attribute, Item};

use crate::attr::{self, OptionList};
use crate::findings::Findings;

pub(crate) fn item(args: &TokenStream, item: &Item) -> TokenStream {
    // The derive reads the same options again, and reports what is wrong with them.
    let unreported = &mut Findings::default();
    let krate = OptionList::parse(args.clone(), unreported).krate(unreported);

    let attrs = match item {
        Item::Struct(item) => &item.attrs[..],
        Item::Enum(item) => &item.attrs[..],
        _ => &[],
    };
    let serde = needs_serde_path(attrs).then(|| {
        let path = quote!(#krate::serde).to_string();
        quote!(#[serde(crate = #path)])
    });
    quote! {
        #[derive(#krate::__private::Typed)]
        #[dpt_schema(#args)]
        #serde
        #item
    }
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
