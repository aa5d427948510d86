use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(max = 5, examples = [4, 7])]
    stars: u8,
}

fn main() {}
