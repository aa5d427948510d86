use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(max_len = 5, examples = ["Wonderful"])]
    title: String,
}

fn main() {}
