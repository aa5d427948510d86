use dpt::response_schema;

#[response_schema(prompted = "Answer in JSON.")]
struct Review {
    stars: u8,
}

fn main() {}
