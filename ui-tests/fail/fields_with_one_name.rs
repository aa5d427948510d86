use dpt::response_schema;

#[response_schema]
struct Review {
    title: String,
    #[serde(rename = "title")]
    headline: String,
}

fn main() {}
