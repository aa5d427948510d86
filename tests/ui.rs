//! Each file in `ui-tests/fail` makes a mistake, and its `.stderr` holds what `cargo check` says.
//!
//! After changing a message, run `TRYBUILD=overwrite cargo test --test ui` and read the difference.

// trybuild would check the embedded model's dependencies again, in a directory of its own.
#![cfg(not(feature = "local"))]

#[test]
fn mistakes_fail_to_compile() {
    trybuild::TestCases::new().compile_fail("ui-tests/fail/*.rs");
}
