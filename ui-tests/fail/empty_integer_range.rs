use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(gt = 1, lt = 2)]
    stars: u8,
}

fn main() {}
