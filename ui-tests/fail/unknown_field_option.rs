use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(max_length = 80)]
    title: String,
}

fn main() {}
