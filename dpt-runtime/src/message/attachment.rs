//! Images and PDFs in a prompt.

use serde::{Deserialize, Serialize};

/// An image or a PDF. Cheap to clone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attachment {}

impl Attachment {
    /// Reads a file that was given by path and settles its kind, before the first request.
    pub(crate) async fn load(self) -> crate::Result<Self> {
        unimplemented!()
    }

    /// [`Self::load`], for callers that cannot wait.
    pub(crate) fn load_now(self) -> crate::Result<Self> {
        unimplemented!()
    }
}
