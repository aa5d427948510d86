use dpt::response_schema;

#[response_schema]
struct Review {
    #[serde(skip)]
    #[field(max = 5)]
    stars: u8,
}

fn main() {}
