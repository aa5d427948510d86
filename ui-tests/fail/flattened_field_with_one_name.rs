use dpt::response_schema;

#[response_schema]
struct Author {
    id: u32,
}

#[response_schema]
struct Review {
    id: u32,
    #[serde(flatten)]
    author: Author,
}

fn main() {}
