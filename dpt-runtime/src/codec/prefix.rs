//! A running digest of a conversation, for reasoning that is tied to what came before it.
//!
//! Digests are stored with messages. One that no longer matches costs only a replay.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::model::Request;
use crate::{Message, Part};

#[derive(Clone)]
pub(super) struct Prefix(DefaultHasher);

impl Prefix {
    /// The digest of what comes before the first message.
    pub fn start(request: &Request) -> Self {
        let mut hasher = DefaultHasher::new();
        request.instructions.hash(&mut hasher);
        for tool in &request.tools {
            (&tool.name, &tool.description, tool.schema.get(), tool.strict).hash(&mut hasher);
        }
        request.built_in.hash(&mut hasher);
        for key in ["system", "tools"] {
            request.extra_body.get(key).hash(&mut hasher);
        }
        Self(hasher)
    }

    /// The digest of the whole request, to which its response is tied.
    pub fn of(request: &Request) -> String {
        let mut prefix = Self::start(request);
        request.messages.iter().for_each(|message| prefix.add(message));
        if let Some(reminder) = &request.reminder {
            reminder.hash(&mut prefix.0);
        }
        prefix.digest()
    }

    pub fn add(&mut self, message: &Message) {
        let hasher = &mut self.0;
        (message.role() as u8, message.parts().len()).hash(hasher);
        for part in message.parts() {
            match part {
                Part::Text(text) | Part::Feedback(text) => text.hash(hasher),
                Part::Reasoning(_) => {}
                Part::Attachment(attachment) => super::media::hash(attachment, hasher),
                Part::ToolCall(call) => (&call.id, &call.name, &call.arguments).hash(hasher),
                Part::ToolResult(result) => {
                    (&result.id, &result.content, result.is_error).hash(hasher);
                }
            }
        }
        message.replay().map(|replay| replay.json.len()).hash(hasher);
    }

    pub fn digest(&self) -> String {
        format!("{:016x}", self.0.finish())
    }
}
