use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(min = 0.5)]
    stars: u8,
}

fn main() {}
