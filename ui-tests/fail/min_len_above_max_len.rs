use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(min_len = 10, max_len = 3)]
    title: String,
}

fn main() {}
