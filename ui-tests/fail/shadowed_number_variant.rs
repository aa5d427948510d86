use dpt::response_schema;

#[response_schema]
#[serde(untagged)]
enum Amount {
    Exact(f64),
    Whole(i64),
}

fn main() {}
