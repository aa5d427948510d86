//! Punctuation in strict JSON.

use crate::decode::read::space_end;

/// Takes a mark with the white space on both sides of it.
#[inline(always)]
pub(super) fn after(bytes: &[u8], mark: u8, at: usize) -> Option<usize> {
    Some(space_end(bytes, closer(bytes, mark, at)?))
}

/// Takes a mark with the white space before it.
#[inline(always)]
pub(super) fn closer(bytes: &[u8], mark: u8, at: usize) -> Option<usize> {
    if bytes.get(at) == Some(&mark) {
        return Some(at + 1);
    }
    let at = space_end(bytes, at);
    (bytes.get(at) == Some(&mark)).then_some(at + 1)
}
