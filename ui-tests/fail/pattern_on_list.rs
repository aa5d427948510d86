use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(pattern = "^[a-z]+$")]
    tags: Vec<String>,
}

fn main() {}
