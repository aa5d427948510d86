use dpt::response_schema;

#[response_schema]
struct Review {
    #[schemars(with = "String")]
    stars: u8,
}

fn main() {}
