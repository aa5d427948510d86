use dpt::response_schema;

#[response_schema]
#[serde(untagged)]
enum Place {
    City { city: String },
    Address { city: String, street: String },
}

fn main() {}
