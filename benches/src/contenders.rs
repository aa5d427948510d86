//! Each library's client for one scripted server, with its defaults, made once and reused.

use anyhow::{Result, bail};
use rig::operation::Completion;
use rig::providers::anthropic::AnthropicConfig;
use rig::providers::gemini::GeminiConfig;
use rig::providers::ollama::OllamaConfig;
use rig::providers::openai::OpenAIConfig;
use rig::{AgentBuilder, DynModel};
use rstructor::{AnthropicClient, AnyClient, GeminiClient, OpenAIClient};

use crate::server::{Script, Server};
use crate::wire::Wire;

pub const KEY: &str = "sk-bench-0123456789abcdef0123456789abcdef";
pub const PROMPT: &str =
    "Read the details out of this message: Ada Müller, 36, ordered from us again.";

pub struct Endpoint {
    pub wire: Wire,
    url: String,
}

impl Endpoint {
    pub fn new(server: &Server, wire: Wire, script: &Script) -> Result<Self> {
        Ok(Self { wire, url: server.host(script)? })
    }

    pub fn answering(server: &Server, wire: Wire, text: &str) -> Result<Self> {
        Self::new(server, wire, &Script::json(&wire.body(text).to_string()))
    }

    pub fn dpt(&self) -> dpt::AgentBuilder {
        let model = format!("{}/{}", self.wire.provider(), self.wire.model());
        dpt::Agent::builder(model).base_url(&self.url).api_key(KEY)
    }

    pub fn rstructor_chat(&self) -> Result<OpenAIClient> {
        Ok(OpenAIClient::new(KEY)?.base_url(&self.url).model(self.wire.model()))
    }

    /// `None` on the wires that it does not speak.
    pub fn rstructor(&self) -> Result<Option<AnyClient>> {
        let (url, model) = (&self.url, self.wire.model());
        Ok(match self.wire {
            Wire::Chat => Some(self.rstructor_chat()?.into()),
            Wire::Responses | Wire::Converse | Wire::Ollama => None,
            Wire::Anthropic => Some(AnthropicClient::new(KEY)?.base_url(url).model(model).into()),
            Wire::Gemini => Some(GeminiClient::new(KEY)?.base_url(url).model(model).into()),
        })
    }

    pub fn rig(&self) -> Result<AgentBuilder> {
        self.rig_model().map(AgentBuilder::new)
    }

    pub fn rig_model(&self) -> Result<DynModel<Completion>> {
        let (url, model) = (&self.url, self.wire.model());
        let openai = || OpenAIConfig::new(KEY).with_base_url(url).client();
        Ok(match self.wire {
            Wire::Chat => openai().chat(model).into(),
            Wire::Responses => openai().responses(model).into(),
            Wire::Anthropic => {
                AnthropicConfig::new(KEY).with_base_url(url).client().completion(model).into()
            }
            Wire::Gemini => {
                GeminiConfig::new(KEY).with_base_url(url).client().completion(model).into()
            }
            Wire::Ollama => {
                OllamaConfig::new().with_base_url(url).client().native_completion(model).into()
            }
            Wire::Converse => bail!("rig speaks Converse only through AWS's SDK"),
        })
    }
}
