//! Finds the mistakes in a function's signature.

use quote::quote;
use syn::{Expr, Safety, Type};

use super::ast::{Function, Origin, Parameter, Role};
use crate::findings::Findings;
use crate::{syntax, valid};

pub(super) fn function(function: &Function<'_>, findings: &mut Findings) {
    let signature = &function.item.sig;
    let attribute = function.role.attribute();
    if function.is_method() {
        let message = format!(
            "{attribute} cannot go on a method, since dpt has no value to call it on; write a free function that takes that value as `#[inject] &T`"
        );
        return match signature.receiver() {
            Some(receiver) => findings.error(receiver, message),
            None => findings.error(&signature.ident, message),
        };
    }
    if !signature.generics.params.is_empty() {
        findings.error(&signature.generics, format!("a {attribute} function has one fixed signature, so it cannot be generic; write a concrete function that calls this one"));
    }
    if let Safety::Unsafe(keyword) = &signature.safety {
        findings.error(
            keyword,
            "dpt cannot uphold what an `unsafe` function asks of its caller; wrap it in a safe one",
        );
    }
    if function.role != Role::Dependency {
        valid::provider_name(&function.name, findings);
    }
    let unclear = function.parameters.iter().any(|each| matches!(each.origin, Origin::Unclear));
    if function.role == Role::Schema && function.inputs().next().is_none() && !unclear {
        findings.error(&signature.ident, "this function takes nothing from the model, so there is nothing to ask for; add a parameter, such as `reply: &str`");
    }
    for each in &function.parameters {
        match each.origin {
            Origin::Model => input(function, each, findings),
            _ => injected(function, each, findings),
        }
    }
    returns(function, findings);
}

fn input(function: &Function<'_>, input: &Parameter<'_>, findings: &mut Findings) {
    let (pattern, ty) = (&input.original.pat, input.ty);
    if function.role == Role::Dependency {
        return findings.error(pattern, "the model gives a dependency no arguments; mark this one `#[inject]`, `#[context]`, `#[variable]` or `#[depends(…)]`");
    }
    if input.ident.is_none() && !function.takes_bare_value() {
        findings.error(pattern, "the model writes each argument under its name, and a pattern has none; name the parameter");
    }
    if syntax::has_impl_trait(ty) {
        findings.error(ty, "`impl Trait` has no schema; name the type that the model writes");
    } else if syntax::borrows(&input.decoded()) {
        let fix = match input.referent().map(syntax::text) {
            Some(referent) if referent.ends_with("Context") => "mark it `#[context]`".to_owned(),
            Some(referent) if referent.starts_with(char::is_uppercase) => {
                format!("use `{referent}`, or mark it `#[inject]` if you provide it")
            }
            _ => valid::owned_instead(ty).to_owned(),
        };
        findings.error(
            ty,
            format!("arguments are decoded from the model's JSON, so they cannot borrow; {fix}"),
        );
    }
}

fn injected(function: &Function<'_>, parameter: &Parameter<'_>, findings: &mut Findings) {
    for attr in parameter.attrs(&["field", "serde", "schemars"]) {
        findings.error(
            attr,
            "the model never writes an injected parameter, so this has no effect; remove it",
        );
    }
    let ty = parameter.ty;
    match (&parameter.origin, parameter.referent()) {
        (Origin::Context, None) => {
            findings.error(ty, "the context is lent for the call; write `&Context`")
        }
        (Origin::Provided, None) => {
            let fix = match ty {
                Type::Reference(_) => "take `&T`, and keep what changes in a `Mutex`".to_owned(),
                _ => format!("write `&{}`", syntax::text(ty)),
            };
            findings.error(ty, format!("every call shares a provided value; {fix}"));
        }
        (Origin::Depends(Expr::Path(maker)), _)
            if maker.path.is_ident(&function.item.sig.ident) =>
        {
            findings.error(
                maker,
                "a function cannot depend on itself; name the one that makes this value",
            );
        }
        _ if syntax::has_impl_trait(ty) => {
            findings.error(ty, "an injected value is found by its type; name one, not `impl Trait`")
        }
        _ => {}
    }
}

fn returns(function: &Function<'_>, findings: &mut Findings) {
    let returns = &function.returns;
    let value = &returns.value;
    if function.role != Role::Tool && !syntax::is_nameable(value) {
        findings.error(value, "this value outlives the call, and its type has to be named; return an owned, concrete type");
    } else if syntax::is_nameable(value) && function.item.sig.generics.params.is_empty() {
        let message = match returns.error {
            None => format!("`{}` is a `Result` under another name, so an `Err` would count as a success; spell it `Result<…>`", syntax::text(value)),
            Some(_) => "an `Err` inside the `Ok` would count as a success; flatten the two `Result`s into one".to_owned(),
        };
        findings.assert(quote!({ #[allow(unused_imports)] use __dpt::NoResult as _; !<__dpt::Returned<#value>>::IS_RESULT }), value, message);
    }
}
