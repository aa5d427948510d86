use dpt::response_schema;

#[response_schema]
type Stars = u8;

fn main() {}
