//! Reads one value from inside an answer, for a stream.

use super::{Problem, Reading, Values, align, path, read, tree};
use crate::schema::{ShapeId, Typed};

/// Decodes `json`, which is one value of `shape` and nothing else.
pub(crate) fn decode_part<T: Typed>(
    json: &str,
    shape: ShapeId,
    reading: Reading<'_>,
) -> Result<T, Vec<Problem>> {
    let arena = read::whole(json, reading.repair)
        .map_err(|fault| vec![Problem::whole(fault.describe(json))])?;
    let tree = tree::Tree::new(json, arena);
    let mut aligner =
        align::Aligner::new(&reading.contract.shapes, reading.lowering, reading.repair);
    aligner.value(tree.at(0), shape);
    let mut values = Values::new(&aligner.cells);
    let value = T::build(&mut values);
    aligner.problems.extend(values.rejected);
    value.filter(|_| aligner.problems.is_empty()).ok_or_else(|| {
        path::locate(&aligner.cells, aligner.problems, "", |path, message| Problem {
            path,
            message,
        })
    })
}
