//! The keys by which tool calls, schemas and error reports are known.

use crate::decode::tree::Json;

const PAYLOAD_KEYS: &str = "arguments parameters input args params properties function \
    function_call functionCall tool_call tool_calls toolCall toolCalls tool_use toolUse tool_input \
    action_input";

const CALL_KEYS: &str = "name id type tool tool_name call_id toolUseId index strict";

const SCHEMA_KEYS: &str = "title description required additionalProperties items anyOf oneOf \
    allOf enum const format pattern default examples definitions minimum maximum minLength \
    maxLength minItems maxItems";

fn is_among(keys: &str, key: &str) -> bool {
    keys.split(' ').any(|known| known == key)
}

pub(super) fn is_payload_key(key: &str) -> bool {
    is_among(PAYLOAD_KEYS, key)
}

pub(super) fn is_envelope_key(key: &str) -> bool {
    [PAYLOAD_KEYS, CALL_KEYS, SCHEMA_KEYS].iter().any(|keys| is_among(keys, key))
        || key.starts_with('$')
        || key.starts_with("x-")
}

/// Whether a value reads as a JSON Schema.
pub(super) fn describes(json: Json<'_>) -> bool {
    let is_type = |json: Json<'_>| {
        matches!(
            json.text(),
            "object" | "array" | "string" | "integer" | "number" | "boolean" | "null"
        )
    };
    json.members().any(|(key, value)| match key.text() {
        "type" => is_type(value) || value.items().next().is_some_and(is_type),
        key => matches!(key, "$ref" | "$schema" | "anyOf" | "oneOf" | "allOf" | "enum" | "const"),
    })
}

/// Whether an object has an `error` that says something.
pub(in crate::decode) fn reports_error(json: Json<'_>) -> bool {
    json.members().any(|(key, value)| {
        ["error", "errors", "refusal"].iter().any(|word| word.eq_ignore_ascii_case(key.text()))
            && (value.size() > 1 || value.is_string() && !value.text().is_empty())
    })
}
