use dpt::response_schema;

#[response_schema(name = "film review")]
struct Review {
    stars: u8,
}

fn main() {}
