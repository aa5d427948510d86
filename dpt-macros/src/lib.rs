//! The attribute macros of dpt, which `dpt-runtime` re-exports.
