use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(min)]
    stars: u8,
}

fn main() {}
