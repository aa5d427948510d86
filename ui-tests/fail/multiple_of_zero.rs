use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(multiple_of = 0)]
    stars: u8,
}

fn main() {}
