use dpt::response_schema;

#[response_schema]
struct Search {
    kind: String,
}

#[response_schema]
#[serde(tag = "kind")]
enum Action {
    Search(Search),
}

fn main() {}
