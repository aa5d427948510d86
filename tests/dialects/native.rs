//! `native(…)` reaches the verdict that the dialects reach at run time.

use dpt::__private::Dialect;
use dpt::{Mode, response_schema};

use crate::providers::{FIREWORKS, GEMINI, OLDER_CLAUDE, OPENAI};
use crate::specimens;

#[test]
fn the_compiler_and_the_dialects_agree_on_the_zoo() {
    let pairs = [
        (OPENAI, Dialect::OpenAi),
        (OLDER_CLAUDE, Dialect::AnthropicLimited),
        (GEMINI, Dialect::Gemini),
        (FIREWORKS, Dialect::Grammar),
    ];
    for (provider, dialect) in pairs {
        let agent = provider.agent();
        for specimen in specimens::all().into_iter().chain(crate::limits::at_the_limits()) {
            let early = (specimen.misfit)(dialect);
            let late = (specimen.preview)(&agent, Mode::Native).err();
            let name = specimen.name;
            assert_eq!(early.is_some(), late.is_some(), "{name}, {dialect:?}: {early:?}, {late:?}");
        }
    }
}

/// Written out in full, this would have more than 8^40 fields.
#[response_schema(native(openai, gemini, fireworks))]
struct Dense {
    a: Vec<Dense>,
    b: Vec<Denser>,
    c: Option<Box<Dense>>,
    d: Option<Box<Denser>>,
    e: Vec<(Dense, Denser, Dense, Denser)>,
}

#[response_schema]
struct Denser {
    a: Vec<Dense>,
    b: Vec<Denser>,
    c: Option<Box<Dense>>,
    d: Option<Box<Denser>>,
    e: Vec<(Dense, Denser, Dense, Denser)>,
}

#[test]
fn a_densely_recursive_type_compiles_and_keeps_its_promise() {
    for provider in [OPENAI, GEMINI, FIREWORKS] {
        assert_eq!(provider.native::<Dense>().unwrap()["$defs"].as_object().unwrap().len(), 2);
    }
}
