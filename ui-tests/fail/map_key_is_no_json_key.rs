use dpt::response_schema;

#[response_schema]
struct Review {
    votes: std::collections::BTreeMap<(u8, u8), u32>,
}

fn main() {}
