//! Finds the mistakes in a type. Once it finds none, expansion cannot fail.

mod names;
mod rules;
mod shadowing;

pub(crate) use names::provider_name;

use quote::{ToTokens, quote};
use syn::{Attribute, Type};

use crate::ast::{Body, Data, Field, Schema, Source, Style, TagType, Variant};
use crate::diagnostics::Diagnostics;
use crate::expand::form_of;
use crate::{attr, syntax};

pub(crate) fn schema(schema: &Schema<'_>, diagnostics: &mut Diagnostics) {
    item(schema, diagnostics);
    for body in schema.bodies() {
        if !schema.is_structural() {
            body.fields.iter().for_each(|field| unwritten_field(schema, field, diagnostics));
            continue;
        }
        for field in &body.skipped {
            let message = "the model never writes a skipped field, so `#[field]` has no effect; remove one of the two";
            refuse_field_attr(&field.original.attrs, message, diagnostics);
        }
        body.fields.iter().for_each(|each| field(each, diagnostics));
        if body.style == Style::Named {
            names::fields(schema, body, diagnostics);
        }
    }
    match &schema.data {
        _ if !schema.is_structural() => {}
        Data::Struct(body) => names::inlined(body, None, diagnostics),
        Data::Enum(variants) => enumeration(schema, variants, diagnostics),
    }
}

fn item(schema: &Schema<'_>, diagnostics: &mut Diagnostics) {
    let item = schema.item;
    // The name of a type is made legal if it is ever sent.
    if schema.options.name.is_some() && !schema.parameters {
        provider_name(&schema.name, diagnostics);
    }
    names::template(&schema.options, diagnostics);
    refuse_field_attr(
        &item.attrs,
        "`#[field]` constrains a field; move it onto one, as in `struct Rating(#[field(max = 5)] u8);`",
        diagnostics,
    );
    for name in ["remote", "field_identifier", "variant_identifier"] {
        if let Some(option) = attr::serde_option(&item.attrs, name) {
            diagnostics.error(option, format!("a `#[serde({name})]` type is no value that a model can write; remove `#[response_schema]` from it"));
        }
    }
    if let (Some(provider), false) = (schema.native.first(), item.generics.params.is_empty()) {
        diagnostics.error(&provider.written, "the size of a generic type is not known, so `native` cannot check it; put `native` on a concrete type that holds this one");
    }
    let field_borrows =
        |body: &&Body<'_>| body.fields.iter().any(|field| syntax::borrows(field.ty));
    if let Some(lifetime) = item.generics.lifetimes().next()
        && !(schema.is_structural() && schema.bodies().iter().any(field_borrows))
    {
        diagnostics.error(lifetime, "an answer outlives the text that it was read from, so it cannot borrow; remove the lifetime");
    }
}

/// A field of a type that the model writes in another form.
fn unwritten_field(schema: &Schema<'_>, field: &Field<'_>, diagnostics: &mut Diagnostics) {
    let why = match schema.source {
        Source::OwnSchema => "the schema is your own `JsonSchema` impl",
        _ => "the model writes another type, which is then converted",
    };
    let message = |what| {
        format!("{what} has no effect here, since {why}; use `#[response_schema(validate = …)]`")
    };
    let pattern = &field.options.pattern;
    // schemars' derive reads the constraints of other crates' attributes from the fields.
    let is_in_own_schema = matches!(schema.source, Source::OwnSchema)
        && schema.derives_json_schema
        && schema.serde.type_from().or(schema.serde.type_try_from()).is_none();
    if attr::named(&field.original.attrs, "field").next().is_some() {
        refuse_field_attr(&field.original.attrs, &message("`#[field]`"), diagnostics);
    } else if !is_in_own_schema {
        let limits = field.options.numeric().chain(field.options.lengths());
        let all =
            limits.map(ToTokens::to_token_stream).chain(pattern.as_ref().map(|it| quote!(#it)));
        all.take(1).for_each(|rule| diagnostics.error(rule, message("this constraint")));
    }
}

fn refuse_field_attr(attrs: &[Attribute], message: &str, diagnostics: &mut Diagnostics) {
    attr::named(attrs, "field").for_each(|attr| diagnostics.error(attr, message));
}

fn field(field: &Field<'_>, diagnostics: &mut Diagnostics) {
    let ty = field.ty;
    if syntax::borrows(ty) && field.deserialize_with.is_none() {
        let fix = owned_instead(ty);
        return diagnostics.error(
            ty,
            format!("fields are decoded from the model's JSON, so they cannot borrow; {fix}"),
        );
    }
    match (&field.deserialize_with, &field.wire) {
        (Some(function), None) => diagnostics.error(
            function,
            format!(
                "the schema cannot tell what this function reads; name that type with `#[schemars(with = \"…\")]`, even if it is `{}`",
                syntax::text(ty)
            ),
        ),
        (None, Some(wire)) if !field.is_opaque() => diagnostics.error(
            wire,
            "`#[schemars(with)]` would change the schema but not the parser; add `#[serde(deserialize_with = \"…\")]`, or `#[field(opaque)]` if the type's `Deserialize` reads this form",
        ),
        _ => {}
    }
    if let Some(form) = field.typed().filter(|_| field.flatten).map(form_of) {
        let message = format!(
            "`{}` has no keys to flatten; remove `flatten`, or use a struct or a map",
            syntax::text(ty)
        );
        diagnostics.assert(quote!(#form.has_keys()), ty, message);
    }
    let options = &field.options;
    if let Some(option) = &options.drop_invalid {
        if field.flatten {
            diagnostics.error(option, "a flattened field has no value of its own to leave out; remove `flatten` or `drop_invalid`");
        }
        let ty = field.typed().unwrap_or(ty);
        // The message is empty, since `Droppable` supplies the compiler's error.
        diagnostics.assert(quote!(<#ty as __dpt::Droppable>::IS_DROPPABLE), option, "");
    }
    if options.has_rules() || options.clamp.is_some() || !options.examples.is_empty() {
        rules::check(options, field.typed(), diagnostics);
    }
}

fn enumeration(schema: &Schema<'_>, variants: &[Variant<'_>], diagnostics: &mut Diagnostics) {
    if variants.is_empty() {
        diagnostics.error(
            &schema.item.ident,
            "this enum has no variant that a model could choose; add one",
        );
    }
    for variant in variants {
        let attrs = &variant.original.attrs;
        refuse_field_attr(
            attrs,
            "`#[field]` constrains a field; move it onto one, and describe a variant with a doc comment",
            diagnostics,
        );
        for option in
            ["with", "deserialize_with"].iter().filter_map(|name| attr::serde_option(attrs, name))
        {
            diagnostics.error(option, "the schema cannot tell what this function reads; move it onto the variant's field, beside `#[schemars(with = \"…\")]`");
        }
        let tag = match schema.serde.tag() {
            TagType::Internal { tag } if !variant.untagged => Some(tag),
            _ => None,
        };
        names::inlined(&variant.body, tag, diagnostics);
        if let Some(tag) = tag
            && let Some(ty) = variant.body.newtype().and_then(Field::typed)
        {
            let form = form_of(ty);
            let message = format!(
                "`{}` has no keys for the tag `{tag}` to stand among; give the variant a named field, or add `content = \"…\"` beside `tag`",
                syntax::text(ty)
            );
            diagnostics.assert(quote!(#form.has_keys()), ty, message);
        }
    }
    names::variants(schema, variants, diagnostics);
    shadowing::check(schema, variants, diagnostics);
}

/// What to write in place of a type that borrows.
pub(crate) fn owned_instead(ty: &Type) -> &'static str {
    match syntax::text(ty) {
        text if text.ends_with("str") || text.ends_with("str>") => "use `String`",
        text if text.ends_with(']') => "use a `Vec`",
        _ => "use an owned type",
    }
}
