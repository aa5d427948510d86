use dpt::response_schema;

#[response_schema]
#[serde(untagged)]
enum Contact {
    Email(String),
    Phone(String),
}

fn main() {}
