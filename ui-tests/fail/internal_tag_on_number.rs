use dpt::response_schema;

#[response_schema]
#[serde(tag = "type")]
enum Action {
    Wait(u32),
}

fn main() {}
