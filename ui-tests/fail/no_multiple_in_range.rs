use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(min = 1, max = 4, multiple_of = 5)]
    stars: u8,
}

fn main() {}
