//! Digests of all that an outcome depends on.

use aws_lc_rs::digest::{Context, SHA256};
use serde_json::json;

use crate::message::Source;
use crate::run::Setup;
use crate::schema::Contract;
use crate::settings::Settings;
use crate::{Attachment, Result};

/// The default matches nothing.
#[derive(Clone, Default)]
pub(crate) struct Fingerprint {
    pub(super) answer: Vec<u8>,
    /// Also covers how hard the ask could try, so that a failure is asked again when that changes.
    pub(super) failure: Vec<u8>,
}

/// Makes the fingerprints of one job.
pub(super) struct Printer {
    job: Context,
    effort: String,
}

impl Printer {
    pub fn new(setup: &Setup) -> Self {
        let Setup { routes, settings, contract, options } = setup;
        // Every field is named, so that a new setting cannot be overlooked here.
        let Settings {
            instructions,
            tools,
            tool_choice,
            built_in,
            injected,
            mode,
            prompt_template,
            repair,
            max_tokens,
            temperature,
            reasoning,
            merge_reasoning,
            extra_headers,
            extra_body,
            retries,
            timeout,
            limits,
            // These have no bearing on what the model answers.
            transport_retries: _,
            cache: _,
            prices: _,
            trace_content: _,
            mistake: _,
            // Code cannot be compared.
            approver: _,
        } = &**settings;

        // The values may be credentials, which get rotated and must leave no trace.
        let mut headers: Vec<_> = extra_headers.keys().map(|name| name.as_str()).collect();
        headers.sort_unstable();
        let mut asked = json!({
            "model": routes[0].model.id(),
            "schema": described(contract),
            "options": [options.plain_text, options.prompted, options.template, options.repair],
            "instructions": instructions,
            "tools": tools.iter().map(|tool| described(tool.contract())).collect::<Vec<_>>(),
            "tool_choice": tool_choice,
            "built_in": built_in,
            "variables": injected.variables,
            "mode": mode,
            "prompt_template": prompt_template,
            "repair": repair,
            "max_tokens": max_tokens,
            "temperature": temperature,
            "reasoning": reasoning,
            "merge_reasoning": merge_reasoning,
            "headers": headers,
            "extra_body": extra_body,
        });
        // Another crate in the build may have turned on serde_json's `preserve_order`.
        asked.sort_all_objects();
        let mut job = Context::new(&SHA256);
        add(&mut job, asked.to_string().as_bytes());
        let caps = [limits.requests, limits.tool_calls, limits.tokens];
        Self { job, effort: json!([retries, timeout.as_secs_f64(), caps]).to_string() }
    }

    /// The attachments have been loaded, so it is their contents that count.
    pub fn of(&self, prompt: &str, attachments: &[Attachment]) -> Result<Fingerprint> {
        let mut digest = self.job.clone();
        add(&mut digest, prompt.as_bytes());
        for attachment in attachments {
            let content = attachment.content()?;
            add(&mut digest, content.media_type.as_bytes());
            add(&mut digest, content.name.as_bytes());
            match content.source {
                Source::Base64(data) => add(&mut digest, data),
                Source::Url(url) => add(&mut digest, url.as_bytes()),
            }
        }
        let answer = digest.clone().finish().as_ref().to_vec();
        add(&mut digest, self.effort.as_bytes());
        Ok(Fingerprint { answer, failure: digest.finish().as_ref().to_vec() })
    }
}

fn described(contract: &Contract) -> serde_json::Value {
    json!([contract.name, contract.description, contract.standard().wire.schema.get()])
}

/// With its length, so that no two lists of pieces run together into the same bytes.
fn add(digest: &mut Context, piece: &[u8]) {
    digest.update(&(piece.len() as u64).to_le_bytes());
    digest.update(piece);
}
