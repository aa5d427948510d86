use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(clamp)]
    stars: u8,
}

fn main() {}
