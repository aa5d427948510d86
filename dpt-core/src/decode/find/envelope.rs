//! Takes the answer out of what it came in: `{"data": …}`, a tool call, a string, a named wrapper.

use super::AnswerShape;
use super::vocabulary::{LABELS, describes, is_envelope_key, is_payload_key, reports_error};
use crate::decode::align::{Aligner, is_pairs};
use crate::decode::read::SyntaxRepairs;
use crate::decode::tree::{Json, Token};
use crate::schema::{JsonType, Kind, same_but_for_style};

const MAX_LAYERS: usize = 6;

/// A value without its envelopes.
pub(in crate::decode) struct Unwrapped<'t> {
    pub json: Json<'t>,
    /// The value with its envelopes.
    pub outer: Json<'t>,
    /// The `{"data": …}` that it was in.
    pub wrapper: Option<Json<'t>>,
    pub repairs: Vec<&'static str>,
    /// The repairs of the JSON inside strings that were opened.
    pub syntax_repairs: SyntaxRepairs,
    /// Why the value is not an answer, even if it fits the shape.
    pub flaw: Option<NotAnAnswer>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::decode) enum NotAnAnswer {
    Schema,
    ErrorReport,
    TwoReadings,
    LoneItem,
}

impl NotAnAnswer {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Schema => "this is the schema itself; expected a value that fits it",
            Self::ErrorReport => "this is a report of an error, and no answer",
            Self::TwoReadings => "expected `data` to be the only key of the outer object",
            Self::LoneItem => "expected a list under `data`, found an object with no `data`",
        }
    }
}

impl<'t> AnswerShape<'t> {
    /// The aligner is only tried, never written to.
    pub fn open(self, json: Json<'t>, aligner: &mut Aligner<'t>) -> Unwrapped<'t> {
        let mut unwrapped = Unwrapped {
            json,
            outer: json,
            wrapper: None,
            repairs: Vec::new(),
            syntax_repairs: SyntaxRepairs::NONE,
            flaw: None,
        };
        // A map or any JSON takes every key, so a key such as `result` is data and not an envelope.
        if !self.wrapped && self.shapes.is_open(self.root) && json.token() != Token::Array {
            return unwrapped;
        }
        for _ in 0..MAX_LAYERS {
            let Some(inner) = self.peel(&mut unwrapped, aligner) else { break };
            unwrapped.json = inner;
        }
        if self.wrapped && unwrapped.wrapper.is_none() {
            unwrapped.repairs.push("took a value that was not under `data`");
            unwrapped.flaw = unwrapped.flaw.or_else(|| self.bare_flaw(unwrapped.json));
        }
        unwrapped
    }

    fn peel(self, unwrapped: &mut Unwrapped<'t>, aligner: &mut Aligner<'t>) -> Option<Json<'t>> {
        let json = unwrapped.json;
        let takes = |json_type| self.shapes.takes(self.root, json_type);
        if unwrapped.wrapper.is_some() && (json.get("data").is_none() || takes(JsonType::Object)) {
            return None;
        }
        let (inner, repair) = match json.token() {
            Token::Object => return self.peel_object(unwrapped, aligner),
            Token::Array if !takes(JsonType::Array) && !is_pairs(json) => {
                let item = json.only_item().filter(|item| item.token() == Token::Object)?;
                (item, "took the only item of a list")
            }
            _ if json.looks_encoded() => {
                let inner = json.decoded()?;
                if takes(JsonType::Text) && !(self.wrapped && inner.get("data").is_some()) {
                    return None;
                }
                unwrapped.syntax_repairs =
                    unwrapped.syntax_repairs.with(inner.all_syntax_repairs());
                (inner, "read the JSON inside a string")
            }
            _ => return None,
        };
        unwrapped.repairs.push(repair);
        Some(inner)
    }

    fn peel_object(
        self,
        unwrapped: &mut Unwrapped<'t>,
        aligner: &mut Aligner<'t>,
    ) -> Option<Json<'t>> {
        let json = unwrapped.json;
        if self.wrapped && unwrapped.wrapper.is_none() {
            let is_data = |(key, _): &(Json<'_>, _)| key.text().eq_ignore_ascii_case("data");
            if let Some((_, data)) = json.members().find(is_data) {
                return self.unwrap_data(data, unwrapped, aligner);
            }
        }
        let is_envelope = json.members().all(|(key, _)| is_envelope_key(key.text()));
        if is_envelope && self.is_schema(json) {
            unwrapped.flaw = Some(NotAnAnswer::Schema);
            return None;
        }
        let is_foreign = !self.shapes.is_open(self.item())
            && !json.members().any(|(key, _)| self.declares(key.text()))
            && !reports_error(json);
        if let Some(inner) =
            (is_envelope || is_foreign).then(|| self.payload(json, aligner)).flatten()
        {
            unwrapped.repairs.push("took the answer out of a tool call or a copy of the schema");
            return Some(inner);
        }
        let is_alone = sole(json.members()).is_some();
        if !is_alone && !is_foreign {
            return None;
        }
        let (key, value) = sole(json.members().filter(|(key, _)| self.is_label(key.text())))?;
        let is_wrapper = is_alone && self.wraps(json, key.text(), value, aligner)
            || is_foreign && self.is_attempt(value);
        is_wrapper.then(|| {
            unwrapped.repairs.push("took the answer out of an object that only wrapped it");
            value
        })
    }

    fn unwrap_data(
        self,
        data: Json<'t>,
        unwrapped: &mut Unwrapped<'t>,
        aligner: &mut Aligner<'t>,
    ) -> Option<Json<'t>> {
        let json = unwrapped.json;
        if data.size() + 2 != json.size() {
            // With other keys beside it, `data` may be a key of the bare value.
            let has_others = json.members().any(|(key, _)| key.text() != "data");
            let may_be_bare = self.shapes.is_open(self.root) || self.own_keys(json) > 0;
            if has_others && may_be_bare && aligner.fits(json, self.root) {
                let is_attempt = data.is_container() && self.shapes.is_open(self.root)
                    || self.own_keys(data) > 0;
                if aligner.fits(data, self.root) {
                    unwrapped.flaw = Some(NotAnAnswer::TwoReadings);
                } else if !is_attempt {
                    return None;
                }
            }
            let is_void = data.token() == Token::Null || data.is_container() && data.size() == 1;
            if is_void && reports_error(json) {
                unwrapped.flaw = Some(NotAnAnswer::ErrorReport);
            }
        }
        unwrapped.wrapper = Some(json);
        Some(data)
    }

    fn bare_flaw(self, json: Json<'t>) -> Option<NotAnAnswer> {
        if json.token() != Token::Object || !self.shapes.is_open(self.item()) {
            None
        } else if reports_error(json) {
            Some(NotAnAnswer::ErrorReport)
        } else {
            (self.item() != self.root).then_some(NotAnAnswer::LoneItem)
        }
    }

    /// Whether an object made of envelope keys is a JSON Schema.
    fn is_schema(self, json: Json<'t>) -> bool {
        match json.get("properties") {
            Some(properties) if properties.token() == Token::Object => {
                let is_foreign = |key| json.get(key).is_some() && !self.declares(key);
                properties.members().all(|(_, value)| describes(value))
                    && (is_foreign("properties") || is_foreign("required") && properties.size() > 1)
                    && (properties.size() > 1 || describes(json))
            }
            _ => describes(json) && self.own_keys(json) == 0,
        }
    }

    /// What a tool call, or a schema that was filled in, carries.
    fn payload(self, json: Json<'t>, aligner: &mut Aligner<'t>) -> Option<Json<'t>> {
        let (key, payload) = sole(json.members().filter(|(key, value)| {
            is_payload_key(key.text())
                && !self.declares(key.text())
                && (value.is_container() || value.looks_encoded())
        }))?;
        let inner = payload.looks_encoded().then(|| payload.decoded()).flatten().unwrap_or(payload);
        let is_call = |json: Json<'_>| json.members().any(|(key, _)| is_payload_key(key.text()));
        if self.is_attempt(inner) || is_call(inner.only_item().unwrap_or(inner)) {
            return Some(payload);
        }
        // The call's own `name` must not pass for a field, but another tool's arguments are no answer.
        let is_envelope = match key.text() {
            "arguments" | "parameters" => self.own_keys(json) > 0,
            "properties" => describes(json),
            _ => false,
        };
        let may_be_own = self.shapes.is_open(self.root) && aligner.fits(json, self.root);
        (is_envelope && !may_be_own).then_some(payload)
    }

    /// Whether a key is the type's name, the plural of its items' name, or a common word for an answer.
    pub(super) fn is_label(self, key: &str) -> bool {
        let plural = self.shapes[self.item()].name.as_ref().filter(|_| self.item() != self.root);
        let plural = plural.map(|item| format!("{item}s"));
        let names = [Some(self.name), self.shapes[self.root].name.as_deref(), plural.as_deref()];
        let mut labels = LABELS.iter().copied().chain(names.into_iter().flatten());
        labels.any(|label| same_but_for_style(label, key))
    }

    /// Whether an object's only key, a label, is no part of the answer.
    fn wraps(self, json: Json<'t>, key: &str, value: Json<'t>, aligner: &mut Aligner<'t>) -> bool {
        let (shapes, item) = (self.shapes, self.item());
        if !self.declares(key) {
            let may_be_own =
                shapes.takes(self.root, JsonType::Object) && aligner.fits(json, self.root);
            return !may_be_own || self.own_keys(value) > 0;
        }
        // A field that could hold an object makes this an outer value that lacks its other fields.
        let mut held = shapes.declared_keys(item, key, self.lowering).flat_map(|key| &key.values);
        let could_hold_it = held.any(|&shape| match shapes.core(shape) {
            Kind::List { item, .. } => shapes.takes(*item, JsonType::Object),
            Kind::Tuple(_) => value.get("item_0").is_some(),
            _ => shapes.takes(shape, JsonType::Object),
        });
        !could_hold_it && self.own_keys(value) > 0
    }
}

fn sole<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
