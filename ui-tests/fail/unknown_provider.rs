use dpt::response_schema;

#[response_schema(native(antropic))]
struct Review {
    stars: u8,
}

fn main() {}
