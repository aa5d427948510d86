use dpt::response_schema;

#[response_schema(prompted = "Answer in {language}: {schema}")]
struct Review {
    stars: u8,
}

fn main() {}
