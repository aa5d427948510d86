use dpt::response_schema;

type Stars = u8;

#[response_schema]
struct Review {
    #[field(max = 300)]
    stars: Option<Stars>,
}

fn main() {}
