use dpt::response_schema;

#[response_schema]
struct Review {
    #[schemars(rename = "rating")]
    stars: u8,
}

fn main() {}
