//! Untagged variants that can never be chosen.
//!
//! Types are compared as written, so an alias can hide a shadowed variant, but never invent one.

use syn::Type;

use crate::ast::{Body, Field, Schema, Style, TagType, Variant};
use crate::diagnostics::Diagnostics;
use crate::syntax;

pub(super) fn check(schema: &Schema<'_>, variants: &[Variant<'_>], diagnostics: &mut Diagnostics) {
    let all_untagged = matches!(schema.serde.tag(), TagType::None);
    let untagged: Vec<_> =
        variants.iter().filter(|variant| all_untagged || variant.untagged).collect();
    let deny_unknown = schema.serde.deny_unknown_fields();

    for (index, later) in untagged.iter().enumerate() {
        let shadow = untagged[..index]
            .iter()
            .find(|earlier| covers(&earlier.body, &later.body, deny_unknown));
        let Some(earlier) = shadow else { continue };
        let (first, second) = (&earlier.original.ident, &later.original.ident);
        let fix = if covers(&later.body, &earlier.body, deny_unknown) {
            "tell them apart with `#[serde(tag = \"…\")]`".to_owned()
        } else {
            format!("move `{second}` above `{first}`")
        };
        diagnostics.error(second, format!("`{second}` is never chosen, since `{first}` comes first and accepts all that it does; {fix}"));
    }
}

fn covers(wide: &Body<'_>, narrow: &Body<'_>, deny_unknown: bool) -> bool {
    let is_any =
        |field: &Field<'_>| is_bare(field) && syntax::text(field.ty).ends_with("serde_json::Value");
    if wide.newtype().is_some_and(is_any) {
        return true;
    }
    if wide.style != narrow.style {
        return false;
    }
    if wide.style != Style::Named {
        return wide.fields.len() == narrow.fields.len()
            && wide.fields.iter().zip(&narrow.fields).all(|(wide, narrow)| accepts(wide, narrow));
    }
    let same_name = |field: &Field<'_>| narrow.fields.iter().find(|other| other.name == field.name);
    let shared = wide.fields.iter().filter_map(same_name).count();
    let takes_the_rest = shared == narrow.fields.len() || shared > 0 && !deny_unknown;
    takes_the_rest
        && wide.fields.iter().all(|field| match same_name(field) {
            Some(other) => accepts(field, other) && (is_optional(field) || !is_optional(other)),
            None => is_optional(field),
        })
}

fn is_bare(field: &Field<'_>) -> bool {
    !field.options.has_rules() && !field.flatten && field.wire.is_none()
}

fn is_optional(field: &Field<'_>) -> bool {
    field.default.is_some() || syntax::is_named(field.ty, "Option")
}

fn accepts(wide: &Field<'_>, narrow: &Field<'_>) -> bool {
    let same = syntax::text(wide.ty) == syntax::text(narrow.ty);
    let wider = range(wide.ty)
        .zip(range(narrow.ty))
        .is_some_and(|(wide, narrow)| wide.0 <= narrow.0 && narrow.1 <= wide.1);
    is_bare(wide) && narrow.wire.is_none() && (same || wider)
}

/// A primitive number's range in bits: `u8` gives `(0, 8)`, and `i8` gives `(-7, 7)`.
fn range(ty: &Type) -> Option<(i32, i32)> {
    let name = syntax::text(ty);
    let (family, bits) = name.split_at_checked(1)?;
    match (family, bits.parse::<i32>().ok()?) {
        ("u", bits) => Some((0, bits)),
        ("i", bits) => Some((1 - bits, bits - 1)),
        ("f", 32) => Some((-129, 129)),
        ("f", 64) => Some((-1024, 1024)),
        _ => None,
    }
}
