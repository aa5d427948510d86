//! What a type is while it is streamed: its `Typed::Growth`, and the partial type that this names.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{GenericArgument, Generics, Ident, Member, PathArguments, Type, Visibility};

use super::bounds;
use crate::ast::{Body, Data, Field, Schema, Style, TagType, Variant};
use crate::syntax;

pub(super) struct Growth {
    pub ty: TokenStream,
    pub items: TokenStream,
}

pub(super) fn of(schema: &Schema<'_>) -> Growth {
    let item = schema.item;
    let (ident, (_, arguments, _)) = (&item.ident, item.generics.split_for_impl());
    let writer = Writer { schema, generics: bounds::typed(schema), own: quote!(#ident #arguments) };
    let is_recursive = |ty| syntax::mentions(writer.spelt(ty), ident);
    let has_fields = schema.bodies().iter().any(|body| !body.fields.is_empty());
    let is_tagged = |variants: &[Variant<'_>]| {
        !matches!(schema.serde.tag(), TagType::None) && variants.iter().all(|each| !each.untagged)
    };
    match (schema.inner(), &schema.data) {
        (Some(inner), _) if !is_recursive(inner) => writer.forward(inner),
        _ if !schema.is_structural() || schema.inner().is_some() => writer.whole(&[]),
        (_, Data::Struct(body)) if has_fields && body.style != Style::Newtype => {
            writer.partial(&[Case { variant: None, body }])
        }
        (_, Data::Enum(variants)) if is_tagged(variants) && has_fields => {
            let case = |each: &'_ Variant<'_>| Some(generated(&each.original.ident));
            let cases = variants.iter().map(|each| Case { variant: case(each), body: &each.body });
            writer.partial(&cases.collect::<Vec<_>>())
        }
        (_, Data::Enum(variants)) if is_tagged(variants) => writer.whole(variants),
        _ => writer.whole(&[]),
    }
}

struct Writer<'a> {
    schema: &'a Schema<'a>,
    generics: Generics,
    /// The user's type.
    own: TokenStream,
}

/// A struct, or one variant of an enum.
struct Case<'a> {
    variant: Option<Ident>,
    body: &'a Body<'a>,
}

/// One field of a partial, as types and as expressions over its `binding`.
struct Slot {
    member: Member,
    binding: Ident,
    ty: TokenStream,
    leaves: TokenStream,
    edit: TokenStream,
    show: TokenStream,
    copy: TokenStream,
}

impl Writer<'_> {
    /// A newtype is what it holds.
    fn forward(&self, inner: &Type) -> Growth {
        if matches!(self.schema.item.vis, Visibility::Inherited) {
            return Growth { ty: quote!(<#inner as __dpt::Typed>::Growth), items: quote!() };
        }
        // A where clause may name a private type, which an associated type may not.
        let mut generics = self.generics.clone();
        generics.params.push(syn::parse_quote!(__Growth: __dpt::partial::Growth));
        let bound = syn::parse_quote!(#inner: __dpt::Typed<Growth = __Growth>);
        generics.make_where_clause().predicates.push(bound);
        let (own, (parameters, _, bounds)) = (&self.own, generics.split_for_impl());
        let items = quote! {
            impl #parameters __dpt::partial::Forward for #own #bounds {
                type Growth = __Growth;
            }
        };
        Growth { ty: quote!(<Self as __dpt::partial::Forward>::Growth), items }
    }

    /// The type stands for itself. One of the `names` is built without the decoder.
    fn whole(&self, names: &[Variant<'_>]) -> Growth {
        let (own, (parameters, _, bounds)) = (&self.own, self.generics.split_for_impl());
        let leaves = self.leaves_of_whole(own);
        let names = names.iter().enumerate().filter(|(_, each)| each.body.skipped.is_empty());
        let arms = names.map(|(index, each)| {
            let ident = &each.original.ident;
            quote!(__dpt::Some(#index) => __dpt::Some(Self::#ident {}),)
        });
        let items = quote! {
            use __dpt::partial::Lacking as _;

            #[automatically_derived]
            impl #parameters __dpt::partial::Grow for #own #bounds {
                type Leaves = #leaves;

                fn start(__edit: &mut __dpt::partial::Edit<'_>) -> __dpt::Option<Self> {
                    match __edit.variant() { #(#arms)* _ => __edit.whole() }
                }

                fn show(&self, __out: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Debug::fmt(__dpt::partial::Probe::<Self>::show(self), __out)
                }

                fn copy(&self) -> Self {
                    __dpt::partial::Probe::<Self>::copy(self)
                }
            }
        };
        Growth { ty: quote!(__dpt::partial::Leaf<Self>), items }
    }

    fn partial(&self, cases: &[Case<'_>]) -> Growth {
        let name = format_ident!("__Partial{}", self.schema.item.ident, span = Span::call_site());
        let (parameters, arguments, bounds) = self.generics.split_for_impl();
        let (parameters, bounds) = (self.spelt(parameters), self.spelt(bounds));
        let mut slots: Vec<Vec<_>> = cases
            .iter()
            .map(|case| {
                (0..).zip(&case.body.fields).map(|(at, field)| self.slot(at, field)).collect()
            })
            .collect();
        let markers = self.generics.type_params().map(|parameter| &parameter.ident);
        let markers = quote!(#(::core::marker::PhantomData<#markers>,)*);
        if let Some(Slot { ty, .. }) =
            slots.iter_mut().flatten().next().filter(|_| !markers.is_empty())
        {
            *ty = quote!(__dpt::partial::Using<#ty, (#markers)>);
        }
        let leaves = slots.iter().flatten().map(|slot| &slot.leaves);
        let each = |write: &dyn Fn(&Case<'_>, &[Slot]) -> TokenStream| -> Vec<_> {
            cases.iter().zip(&slots).map(|(case, slots)| write(case, slots)).collect()
        };

        let layouts = each(&|case, slots| self.layout(case, slots));
        let empties =
            each(&|case, slots| case.with(slots, |_| quote!(::core::default::Default::default())));
        let patterns = each(&|case, slots| case.with(slots, |slot| slot.binding.to_token_stream()));
        let copies = each(&|case, slots| case.with(slots, |slot| slot.copy.clone()));
        let edits = each(&|case, slots| case.edit(slots));
        let shows = each(&|case, slots| case.show(slots, &self.schema.name.value));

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
                impl #parameters ::core::default::Default for #name #arguments #bounds {
                    fn default() -> Self { #(#empties)* }
                }
            };
            start = quote!(__edit.opens().then(::core::default::Default::default));
        }

        let lacking =
            cases.iter().flat_map(|case| &case.body.fields).any(|field| field.typed().is_none());
        let lacking = lacking.then(|| {
            quote!(
                use __dpt::partial::Lacking as _;
            )
        });
        let predicates = self.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let predicates = self.spelt(quote!(#(#predicates,)*));
        let items = quote! {
            #lacking

            #[doc(hidden)]
            #definition

            #[doc(hidden)]
            pub struct __Marker #parameters (::core::marker::PhantomData<(#(#leaves,)* fn(#markers))>) #bounds;

            impl #parameters __dpt::partial::Growth for __Marker #arguments #bounds {
                type Partial = #name #arguments;
                type Field = __dpt::Option<#name #arguments>;
                type Item = #name #arguments;
                type Flattened = #flattened;
                type Boxed = __dpt::partial::Boxed<Self>;
            }

            #[automatically_derived]
            impl #parameters __dpt::partial::Grow for #name #arguments #bounds {
                type Leaves = __Marker #arguments;

                fn start(__edit: &mut __dpt::partial::Edit<'_>) -> __dpt::Option<Self> {
                    #start
                }

                #[inline]
                fn edit(&mut self, __path: &[__dpt::partial::Step], __edit: &mut __dpt::partial::Edit<'_>) {
                    match self { #(#patterns => { #edits })* }
                }

                fn show(&self, __out: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    match self { #(#patterns => #shows,)* }
                }

                fn copy(&self) -> Self {
                    match self { #(#patterns => #copies,)* }
                }
            }

            #[automatically_derived]
            impl #parameters ::core::fmt::Debug for #name #arguments #bounds {
                fn fmt(&self, __out: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    __dpt::partial::Grow::show(self, __out)
                }
            }

            // The binder defers the bound, which would otherwise have to hold.
            #[automatically_derived]
            impl #parameters ::core::clone::Clone for #name #arguments
            where #predicates for<'__later> __Marker #arguments: __dpt::partial::Cloneable
            {
                fn clone(&self) -> Self {
                    __dpt::partial::Grow::copy(self)
                }
            }
        };
        Growth { ty: quote!(__Marker #arguments), items }
    }

    fn layout(&self, case: &Case<'_>, slots: &[Slot]) -> TokenStream {
        let fields = case.body.fields.iter().zip(slots).map(|(field, Slot { member, ty, .. })| {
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

    fn slot(&self, index: usize, field: &Field<'_>) -> Slot {
        let member = match &field.member {
            Member::Named(name) => Member::Named(generated(name)),
            Member::Unnamed(_) => Member::from(index),
        };
        let binding = format_ident!("__field{index}");
        if let Some(ty) = field.typed() {
            let ty = self.spelt(ty);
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
        let wrap = held.is_none().then(|| quote!(.map(__dpt::Some)));
        Slot {
            leaves: self.leaves_of_whole(&ty),
            edit: quote!(__edit.opaque(#binding, __path, |__json| #read(__json) #wrap)),
            show: quote!(#binding.as_ref().map(__dpt::partial::Probe::<#ty>::show)),
            copy: quote!(#binding.as_ref().map(__dpt::partial::Probe::<#ty>::copy)),
            ty: quote!(__dpt::Option<#ty>),
            member,
            binding,
        }
    }

    /// Generic code cannot find out whether a type is `Clone`, so it counts as not.
    fn leaves_of_whole(&self, ty: &TokenStream) -> TokenStream {
        if syntax::is_generic(ty, &self.generics) {
            return quote!(::core::marker::PhantomPinned);
        }
        quote!(__dpt::partial::Probe<#ty>)
    }

    /// The tokens with `Self` spelt out, since in the partial it would mean the partial.
    fn spelt(&self, tokens: impl ToTokens) -> TokenStream {
        let mut tokens = tokens.into_token_stream().into_iter().peekable();
        let mut spelt = TokenStream::new();
        while let Some(token) = tokens.next() {
            match token {
                TokenTree::Ident(ident) if ident == "Self" => {
                    let own = &self.own;
                    let starts_path = matches!(tokens.peek(), Some(TokenTree::Punct(next))
                        if next.as_char() == ':' && next.spacing() == proc_macro2::Spacing::Joint);
                    spelt.extend(if starts_path { quote!(<#own>) } else { quote!(#own) });
                }
                TokenTree::Group(group) => {
                    let mut copy = Group::new(group.delimiter(), self.spelt(group.stream()));
                    copy.set_span(group.span());
                    copy.to_tokens(&mut spelt);
                }
                other => other.to_tokens(&mut spelt),
            }
        }
        spelt
    }
}

impl Case<'_> {
    /// A pattern or an expression with these fields.
    fn with(&self, slots: &[Slot], value: impl Fn(&Slot) -> TokenStream) -> TokenStream {
        let variant = self.variant.iter();
        let (members, values) = (slots.iter().map(|slot| &slot.member), slots.iter().map(value));
        quote!(Self #(::#variant)* { #(#members: #values),* })
    }

    /// A variant's payload is one step below the enum, and its fields one more.
    fn edit(&self, slots: &[Slot]) -> TokenStream {
        let payload = self.variant.as_ref().map(|_| quote!(_,));
        let (steps, edits) = (0u32.., slots.iter().map(|slot| &slot.edit));
        let steps = steps.take(slots.len());
        match self.body.style {
            Style::Unit => quote!(),
            Style::Newtype => quote!(if let [_, __path @ ..] = __path { #(#edits)* }),
            Style::Named | Style::Tuple => quote! {
                if let [#payload __step, __path @ ..] = __path {
                    match *__step { #(#steps => #edits,)* _ => {} }
                }
            },
        }
    }

    fn show(&self, slots: &[Slot], type_name: &str) -> TokenStream {
        use syn::ext::IdentExt;

        let name =
            self.variant.as_ref().map_or_else(|| type_name.into(), |it| it.unraw().to_string());
        let names = slots.iter().filter_map(|slot| match &slot.member {
            Member::Named(name) => Some(name.unraw().to_string()),
            Member::Unnamed(_) => None,
        });
        let shows = slots.iter().map(|slot| &slot.show);
        quote!(__dpt::partial::show(__out, #name, &[#(#names),*], &[#(&#shows),*]))
    }
}

/// The user's name at its own place, but as generated code, which lints leave alone.
fn generated(ident: &Ident) -> Ident {
    let mut ident = ident.clone();
    ident.set_span(ident.span().resolved_at(Span::call_site()));
    ident
}

fn inside_option(ty: &Type) -> Option<&Type> {
    let segment = syntax::last_segment(ty).filter(|segment| segment.ident == "Option")?;
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(inside) => Some(inside),
        _ => None,
    }
}
