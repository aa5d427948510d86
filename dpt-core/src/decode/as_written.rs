//! Leaves alone an answer that an imported JSON Schema accepts.
//!
//! Shapes only approximate such a schema. `{"minimum": 2}` is imported as a number, though it
//! accepts `"7"` too, which aligning would turn into `7`. So where a contract has a validator, and the
//! model was sent the standard dialect, the validator judges first, and what it accepts is read as
//! any JSON. Only a key that looks like a misspelling, such as `emial`, sends it back to the shapes.

use super::align::Aligner;
use super::cited::Sources;
use super::find::{AnswerShape, Unwrapped};
use super::tree::{Json, Token};
use super::values::Values;
use super::{DecodeOptions, Rejection};
use crate::dialect::Lowering;
use crate::schema::ShapeId;

/// The shape to read an answer by. It goes back into its envelope if that is a valid answer too.
pub(super) fn shape_for<'t>(
    unwrapped: &mut Unwrapped<'t>,
    options: DecodeOptions<'t>,
    sources: &Sources<'_>,
) -> Result<ShapeId, Rejection> {
    let contract = options.contract;
    // Undoing a lowering and appending the reasoning are changes that the user asked for.
    let is_untouched = options.lowering == Lowering::default() && options.reasoning.is_none();
    let Some(validator) = contract.validator.as_ref().filter(|_| is_untouched) else {
        return Ok(contract.root);
    };
    let align = |json, shape| {
        let mut aligner = Aligner::new(&contract.shapes, options.lowering, true);
        aligner.value(json, shape);
        aligner
    };
    let accepts = |json: Json<'t>| {
        // A schema without a `type` accepts any stray number, but the model was asked for an object.
        let is_as_asked = contract.wrapped || json.token() == Token::Object;
        let Aligner { cells, problems, .. } = align(json, validator.any);
        let value = Values::new(&cells, sources).json();
        is_as_asked && problems.is_empty() && value.is_some_and(|it| validator.schema.accepts(&it))
    };

    if !contract.wrapped && !unwrapped.repairs.is_empty() && accepts(unwrapped.outer) {
        // In `{"name": "Person", "arguments": {"name": "Ann"}}`, either may be the answer.
        let wanted = AnswerShape::new(contract, options.lowering);
        if wanted.is_attempt(unwrapped.outer) && wanted.is_attempt(unwrapped.json) {
            return Err(Rejection::whole("the answer is inside a tool call; give only the answer"));
        }
        (unwrapped.json, unwrapped.repairs) = (unwrapped.outer, Vec::new());
    } else if !accepts(unwrapped.json) {
        return Ok(contract.root);
    }
    let has_suspect_key = align(unwrapped.json, contract.root).has_suspect_key;
    Ok(if has_suspect_key { contract.root } else { validator.any })
}
