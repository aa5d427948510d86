//! The constraints on one value.

/// A limit on a number, kept exact.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Bound {
    Integer(i128),
    Float(f64),
}

/// What `#[field(…)]` or an imported schema demands of a value.
///
/// As in JSON Schema, a rule binds only the kind of value that it can apply to.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    pub gt: Option<Bound>,
    pub lt: Option<Bound>,
    /// Several when a field and its newtype each give one.
    pub multiple_of: Vec<Bound>,
    /// Characters of a string, items of a list, entries of a map.
    pub min_len: Option<usize>,
    pub max_len: Option<usize>,
    pub patterns: Vec<regex_lite::Regex>,
    /// A JSON Schema `format`, which the type's own parser enforces.
    pub format: Option<String>,
    /// Pull a number to the nearer bound, and cut a string or list to `max_len`.
    pub clamp: bool,
}
