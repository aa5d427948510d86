use dpt::response_schema;

#[response_schema]
fn rating() -> u8 {
    5
}

fn main() {}
