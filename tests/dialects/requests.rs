//! Every type gives a request that its provider accepts, or a `Config` error in a forced mode.

use dpt::{ErrorKind, Mode};
use serde_json::Value;

use crate::providers::{self, MODES, Provider};
use crate::rules::{Rules, faults};
use crate::specimens;

fn each_request(provider: Provider, mut check: impl FnMut(&str, &Value)) {
    let agent = provider.agent();
    for specimen in specimens::all() {
        for mode in MODES {
            let case = format!("{} on {} in {mode:?}", specimen.name, provider.model);
            match (specimen.preview)(&agent, mode) {
                Ok(preview) => check(&case, &preview.json()),
                Err(error) => assert!(
                    error.kind() == ErrorKind::Config && matches!(mode, Mode::Native | Mode::Tool),
                    "{case}: {error}"
                ),
            }
        }
    }
}

#[test]
fn every_schema_is_in_the_providers_dialect() {
    for provider in providers::ALL {
        each_request(provider, |case, body| {
            for sent in provider.sent(body) {
                assert!(sent.tool.is_none() || sent.schema["type"] == "object", "{case}");
                let faults = faults(provider.rules, &sent.schema);
                assert!(!sent.strict || faults.is_empty(), "{case}: {faults:?} in {}", sent.schema);
            }
        });
    }
}

#[test]
fn only_what_a_provider_cannot_say_is_refused_in_native_mode() {
    let recursive = ["Tree", "Chain", "Folder", "Expression", "Nest", "Vec<Tree>"];
    for provider in providers::ALL {
        let mut expected = match provider.rules {
            Rules::OpenAi => vec!["TaggedMap", "ElevenDeep", "Vec<TenDeep>", "Bare"],
            Rules::Claude => [&recursive[..], &["TaggedMap", "Bare"]].concat(),
            Rules::OlderClaude => [&recursive[..], &["TaggedMap", "Bare", "Sixteen"]].concat(),
            Rules::Gemini => vec!["Expression", "Nest"],
            Rules::Fireworks => vec![],
        };
        let agent = provider.agent();
        let all = specimens::all().into_iter();
        let refused = all.filter(|specimen| (specimen.preview)(&agent, Mode::Native).is_err());
        let mut refused: Vec<_> = refused.map(|specimen| specimen.name).collect();
        refused.sort_unstable();
        expected.sort_unstable();
        assert_eq!(refused, expected, "{}", provider.model);
    }
}

#[test]
#[cfg(feature = "contracts")]
#[ignore = "needs ../shared"]
fn every_request_passes_the_providers_contract() {
    let contracts = [
        (providers::OPENAI, "openai-responses"),
        (providers::OPENAI_CHAT, "openai-chat"),
        (providers::CLAUDE, "anthropic-messages"),
        (providers::OLDER_CLAUDE, "anthropic-messages"),
        (providers::GEMINI, "gemini-generate-content"),
        (providers::FIREWORKS, "fireworks-chat"),
    ];
    for (provider, name) in contracts {
        let path = crate::support::shared(&format!("providers/specs/{name}.request.json"));
        let contract = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let contract = jsonschema::validator_for(&contract).unwrap();
        each_request(provider, |case, body| {
            contract.validate(body).unwrap_or_else(|fault| panic!("{case}: {fault}"));
        });
    }
}

/// Where a grammar does not compile, the server fails or lets the model write prose. A fence is
/// part of its grammar.
#[tokio::test]
#[ignore = "needs llama.cpp at DPT_LLAMA_URL"]
async fn llama_cpp_compiles_every_schema() {
    let url = std::env::var("DPT_LLAMA_URL").unwrap() + "/v1";
    let agent = dpt::Agent::builder("llamacpp/any").base_url(url).max_tokens(1).temperature(0.0);
    // Reading each schema in the prompt would be most of the model's work.
    let agent = agent.profile(|profile| profile.sees_schema = true).transport_retries(0);
    let agent = agent.build().unwrap();
    let mut failures = Vec::new();
    // llama.cpp takes the property named `$ref` in `Renamed` for a reference.
    for specimen in specimens::all().iter().filter(|specimen| specimen.name != "Renamed") {
        let Err(error) = (specimen.ask)(&agent, Mode::Native).await else { continue };
        let text = error.body().unwrap_or_default().trim_start();
        if error.kind() != ErrorKind::Truncated || !text.starts_with(['{', '[', '`']) {
            failures.push(format!("{}: {error}: {text}", specimen.name));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
