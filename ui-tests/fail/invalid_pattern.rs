use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(pattern = "[a-z")]
    title: String,
}

fn main() {}
