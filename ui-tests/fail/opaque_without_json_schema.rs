use dpt::response_schema;

#[derive(serde::Deserialize)]
struct Author {
    name: String,
}

#[response_schema]
struct Review {
    #[field(opaque)]
    author: Author,
}

fn main() {}
