use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(examples = ["five"])]
    stars: u8,
}

fn main() {}
