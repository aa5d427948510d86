use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(max = 5, max = 10)]
    stars: u8,
}

fn main() {}
