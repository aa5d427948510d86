use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(min = 1, gt = 0)]
    stars: u8,
}

fn main() {}
