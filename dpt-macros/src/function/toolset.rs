//! `#[toolset]`: each `#[tool]` method goes through the stages of a function, and becomes a closure
//! in `Toolset::tools`.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Generics, ImplItem, ImplItemFn, ItemFn, ItemImpl, Meta, Path, parse_quote};

use super::ast::{Function, FunctionKind};
use super::{call, expand, valid, without_lifetimes};
use crate::attr::{self, DependencyOptions};
use crate::diagnostics::Diagnostics;
use crate::expand::{optional, scoped};

pub(crate) fn toolset(args: &TokenStream, mut block: ItemImpl) -> TokenStream {
    let mut diagnostics = Diagnostics::default();
    let options = attr::split(args, &mut diagnostics);
    let DependencyOptions { krate } =
        attr::parse(&options, "`#[toolset]` option", &mut diagnostics);

    let mut toolset = Toolset { krate: &krate.0, generics: &block.generics, names: HashSet::new() };
    let methods = block.items.iter_mut().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(method),
        _ => None,
    });
    let tools: Vec<_> = methods.filter_map(|method| toolset.tool(method)).collect();
    if tools.is_empty() {
        diagnostics.error(
            &block.self_ty,
            "this toolset has no tools; put `#[tool]` on each method that the model may call",
        );
    }

    let (ty, mut generics) = (&block.self_ty, block.generics.clone());
    if !generics.params.is_empty() {
        let shared = parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static);
        generics.make_where_clause().predicates.push(shared);
    }
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let implementation = quote! {
        #[automatically_derived]
        impl #impl_generics __dpt::Toolset for #ty #where_clause {
            fn tools(self: __dpt::Arc<Self>) -> __dpt::Vec<__dpt::DynamicTool> {
                let mut __tools = __dpt::Vec::new();
                #(#tools)*
                __tools
            }
        }
    };
    let (errors, implementation) =
        (diagnostics.compile_errors(), scoped(&krate.0, &implementation));
    quote!(#errors #block #implementation)
}

struct Toolset<'a> {
    krate: &'a Path,
    generics: &'a Generics,
    /// The names of the tools seen so far.
    names: HashSet<String>,
}

impl Toolset<'_> {
    /// Takes dpt's attributes off a `#[tool]` method, and gives the statement that adds it to `__tools`.
    fn tool(&mut self, method: &mut ImplItemFn) -> Option<TokenStream> {
        let mut diagnostics = Diagnostics::default();
        let position = method.attrs.iter().position(is_tool)?;
        let args = match method.attrs.remove(position).meta {
            Meta::Path(_) => TokenStream::new(),
            other => diagnostics
                .keep(other.require_list().map(|list| list.tokens.clone()))
                .unwrap_or_default(),
        };
        let ImplItemFn { attrs, sig, .. } = &*method;
        let written: ItemFn = parse_quote!(#(#attrs)* #sig {});
        ItemFn { attrs: method.attrs, sig: method.sig, .. } = expand::plain(&written);

        let called = without_lifetimes(&written);
        let function = Function {
            krate: self.krate.clone(),
            toolset: Some(self.generics),
            ..Function::new(FunctionKind::Tool, &args, &called, &mut diagnostics)
        };
        valid::function(&function, &mut diagnostics);
        let cfgs: Vec<_> = attr::named(&written.attrs, "cfg").collect();
        let name = &function.name;
        if cfgs.is_empty() && !self.names.insert(name.value.clone()) {
            diagnostics.error(name, format!("two tools are named `{}`; rename one", name.value));
        }
        if function.marker != written.sig.ident {
            diagnostics
                .error(&function.marker, "a method gets no type of its own; remove `type_name`");
        }

        let errors = diagnostics.compile_errors();
        // An item cannot name the block's parameters, and an inline constant fails later than an item does.
        let assertions = diagnostics.assertions.iter().map(|assertion| {
            match function.depends_on_impl(&assertion.condition) {
                true => quote!(const { #assertion };),
                false => quote!(const _: () = #assertion;),
            }
        });
        let input = expand::input(&function);
        let push = (diagnostics.error_count() == 0).then(|| push(&function));
        Some(quote!(#(#cfgs)* { #errors #input #(#assertions)* #push }))
    }
}

fn is_tool(attr: &Attribute) -> bool {
    attr.path().segments.last().is_some_and(|segment| segment.ident == "tool")
}

fn push(function: &Function<'_>) -> TokenStream {
    let name = &function.name.value;
    let description = optional(function.description.as_ref());
    let (blocks, needs_approval) = (function.item.sig.asyncness.is_none(), function.needs_approval);
    let (needs, call) = (call::needs(function), call::tool(function));
    quote! {
        let __declaration = __dpt::Declaration {
            name: #name,
            description: #description,
            blocks: #blocks,
            needs_approval: #needs_approval,
            needs: |__needs| { #needs },
        };
        let __toolset = __dpt::Arc::clone(&self);
        __tools.push(__dpt::DynamicTool::declared(__declaration, move |__input: __Input, __context| {
            let __toolset = __dpt::Arc::clone(&__toolset);
            #call
        }));
    }
}
