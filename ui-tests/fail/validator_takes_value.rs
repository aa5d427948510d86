use dpt::response_schema;

fn not_empty(title: String) -> Result<(), String> {
    if title.is_empty() { Err("is empty".into()) } else { Ok(()) }
}

#[response_schema]
struct Review {
    #[field(validate = not_empty)]
    title: String,
}

fn main() {}
