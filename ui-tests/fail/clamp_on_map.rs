use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(max_len = 3, clamp)]
    scores: std::collections::BTreeMap<String, u8>,
}

fn main() {}
