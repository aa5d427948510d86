use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(max_len = 5)]
    stars: u8,
}

fn main() {}
