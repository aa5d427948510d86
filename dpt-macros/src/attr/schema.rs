//! The options of `#[response_schema(…)]` that types and functions share.

use syn::{Expr, Ident, LitStr, Meta, Path};

use super::{OptionList, list};
use crate::findings::Findings;

/// What `native(…)` can name, each with its `Dialect` and its title.
const PROVIDERS: [(&str, &str, &str); 4] = [
    ("openai", "OpenAi", "OpenAI"),
    // The promise has to hold on every Claude model.
    ("anthropic", "AnthropicLimited", "Anthropic"),
    ("gemini", "Gemini", "Gemini"),
    ("fireworks", "Grammar", "Fireworks"),
];

pub(crate) struct Provider {
    pub written: Ident,
    pub dialect: &'static str,
    pub title: &'static str,
}

pub(crate) struct SchemaOptions {
    pub krate: Path,
    pub name: Option<LitStr>,
    pub description: Option<Expr>,
    pub embed: bool,
    pub repair: bool,
    pub prompted: bool,
    pub template: Option<LitStr>,
    /// The providers that must accept the schema natively.
    pub native: Vec<Provider>,
}

impl SchemaOptions {
    pub fn new(options: &mut OptionList, findings: &mut Findings) -> Self {
        let prompted = options.take("prompted", findings);
        Self {
            name: options.string("name", findings),
            description: options.expr("description", findings),
            embed: options.enabled("embed", findings),
            repair: options.enabled("repair", findings),
            prompted: prompted.is_some(),
            template: prompted.and_then(|option| template(option, findings)),
            native: providers(options.nested("native", findings), findings),
            krate: options.krate(findings),
        }
    }
}

fn template(option: Meta, findings: &mut Findings) -> Option<LitStr> {
    match option {
        Meta::Path(_) => None,
        Meta::NameValue(option) => list::string(&option.value, "prompted", findings),
        Meta::List(option) => {
            findings
                .error(option, "`prompted` takes a template; write `prompted = \"… {schema}\"`");
            None
        }
    }
}

fn providers(mut names: OptionList, findings: &mut Findings) -> Vec<Provider> {
    let named = |(name, dialect, title)| {
        let written = names.flag(name, findings)?.path().get_ident()?.clone();
        Some(Provider { written, dialect, title })
    };
    let providers = PROVIDERS.into_iter().filter_map(named).collect();
    names.finish("provider", findings);
    providers
}
