use dpt::response_schema;

fn not_empty(title: &str) -> bool {
    !title.is_empty()
}

#[response_schema]
struct Review {
    #[field(validate = not_empty)]
    title: String,
}

fn main() {}
