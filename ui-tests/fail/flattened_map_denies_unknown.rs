use dpt::response_schema;

#[response_schema]
#[serde(deny_unknown_fields)]
struct Review {
    #[serde(flatten)]
    rest: std::collections::HashMap<String, String>,
}

fn main() {}
