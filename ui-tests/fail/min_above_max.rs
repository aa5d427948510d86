use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(min = 5, max = 1)]
    stars: u8,
}

fn main() {}
