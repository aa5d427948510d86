//! The macros on functions.
//!
//! The parameters that the model writes become a struct, which goes through the same derive as any
//! type. What is left to do here is the call.

mod ast;
mod call;
mod expand;
mod valid;

pub(crate) use ast::Role;

use proc_macro2::TokenStream;
use syn::ItemFn;

use crate::findings::Findings;

pub(crate) fn expand(role: Role, args: &TokenStream, item: &ItemFn) -> TokenStream {
    let mut findings = Findings::default();
    let function = ast::Function::new(role, args, item, &mut findings);
    valid::function(&function, &mut findings);
    expand::function(&function, &findings)
}
