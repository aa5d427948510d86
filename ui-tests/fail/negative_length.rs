use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(min_len = -1)]
    title: String,
}

fn main() {}
