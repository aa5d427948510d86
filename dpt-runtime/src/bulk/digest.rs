//! Names that are the same in every run of a job, and give away nothing of what they stand for.

use std::sync::Arc;

use aws_lc_rs::digest::{Context, SHA256};

use crate::Model;

/// The SHA-256 of a list of pieces.
#[derive(Clone)]
pub(crate) struct Digest(Context);

impl Digest {
    pub fn new() -> Self {
        Self(Context::new(&SHA256))
    }

    /// With its length, so that no two lists of pieces run together into the same bytes.
    pub fn add(&mut self, piece: &[u8]) {
        self.0.update(&(piece.len() as u64).to_le_bytes());
        self.0.update(piece);
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0.finish().as_ref().to_vec()
    }

    /// 32 hexadecimal digits.
    #[inline]
    pub fn into_name(self) -> String {
        let half = self.into_bytes().into_iter().take(16);
        format!("{:032x}", half.fold(0, |all, byte| all << 8 | u128::from(byte)))
    }
}

/// Tells a model from every other. Two servers may give one id to different models.
#[inline]
pub(crate) fn identity(model: &Arc<dyn Model>) -> String {
    let mut digest = Digest::new();
    digest.add(model.id().as_bytes());
    if let Some(http) = Arc::clone(model).into_http() {
        digest.add(http.whereabouts().as_bytes());
    }
    digest.into_name()
}
