use dpt::response_schema;

#[response_schema]
#[serde(tag = "kind")]
enum Action {
    Search { kind: String },
}

fn main() {}
