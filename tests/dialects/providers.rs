//! One model of each dialect on each wire, and where its requests keep their schemas.

use dpt::{Agent, Mode};
use serde_json::Value;

use crate::rules::Rules;
use crate::support::{KEY, Wire};

pub const MODES: [Mode; 4] = [Mode::Auto, Mode::Native, Mode::Tool, Mode::Prompted];

#[derive(Clone, Copy)]
pub struct Provider {
    pub model: &'static str,
    pub wire: Wire,
    pub rules: Rules,
}

const fn provider(model: &'static str, wire: Wire, rules: Rules) -> Provider {
    Provider { model, wire, rules }
}

pub const OPENAI: Provider = provider("openai/gpt-6.1-terra", Wire::Responses, Rules::OpenAi);
pub const OPENAI_CHAT: Provider = provider("openai-chat/gpt-4.1", Wire::Chat, Rules::OpenAi);
pub const CLAUDE: Provider =
    provider("anthropic/claude-sonnet-5-6", Wire::Anthropic, Rules::Claude);
pub const OLDER_CLAUDE: Provider =
    provider("anthropic/claude-haiku-4-5", Wire::Anthropic, Rules::OlderClaude);
pub const GEMINI: Provider = provider("gemini/gemini-3.8-flash", Wire::Gemini, Rules::Gemini);
pub const FIREWORKS: Provider =
    provider("fireworks/accounts/fireworks/models/kimi-k3", Wire::Chat, Rules::Fireworks);

pub const ALL: [Provider; 6] = [OPENAI, OPENAI_CHAT, CLAUDE, OLDER_CLAUDE, GEMINI, FIREWORKS];

/// A schema in a request.
pub struct Sent {
    pub schema: Value,
    /// Set for a tool.
    pub tool: Option<String>,
    /// The provider will hold it to its dialect.
    pub strict: bool,
}

impl Provider {
    pub fn agent(self) -> Agent {
        Agent::builder(self.model).api_key(KEY).build().unwrap()
    }

    /// The schema of the answer in native mode.
    pub fn native<S: dpt::ResponseSchema>(self) -> dpt::Result<Value> {
        let preview = self.agent().ask::<S>("Go.").mode(Mode::Native).preview()?;
        Ok(self.sent(&preview.json()).remove(0).schema)
    }

    /// The response format, if any, and then the tools.
    pub fn sent(self, body: &Value) -> Vec<Sent> {
        let (format, tools, parameters) = match self.wire {
            Wire::Responses => ("/text/format/schema", "/tools", "parameters"),
            Wire::Chat => ("/response_format/json_schema/schema", "/tools", "parameters"),
            Wire::Anthropic => ("/output_config/format/schema", "/tools", "input_schema"),
            Wire::Gemini => (
                "/generationConfig/responseJsonSchema",
                "/tools/0/functionDeclarations",
                "parametersJsonSchema",
            ),
        };
        let format = body.pointer(format).cloned();
        let format = format.map(|schema| Sent { schema, tool: None, strict: true });
        let tools = body.pointer(tools).and_then(Value::as_array).into_iter().flatten();
        let tools = tools.map(|tool| tool.get("function").unwrap_or(tool)).map(|tool| Sent {
            schema: tool[parameters].clone(),
            tool: tool["name"].as_str().map(str::to_owned),
            strict: tool["strict"] == true || body["toolConfig"].to_string().contains("VALIDATED"),
        });
        format.into_iter().chain(tools).collect()
    }
}
