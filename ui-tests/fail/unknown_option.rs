use dpt::response_schema;

#[response_schema(descripton = "A review.")]
struct Review {
    stars: u8,
}

fn main() {}
