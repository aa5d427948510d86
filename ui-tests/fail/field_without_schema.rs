use dpt::response_schema;

struct Author {
    name: String,
}

#[response_schema]
struct Review {
    author: Option<Author>,
}

fn main() {}
