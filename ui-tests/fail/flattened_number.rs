use dpt::response_schema;

#[response_schema]
struct Review {
    #[serde(flatten)]
    stars: u8,
}

fn main() {}
