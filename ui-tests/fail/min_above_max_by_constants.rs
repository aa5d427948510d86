use dpt::response_schema;

const WORST: u8 = 1;
const BEST: u8 = 5;

#[response_schema]
struct Review {
    #[field(min = BEST, max = WORST)]
    stars: u8,
}

fn main() {}
