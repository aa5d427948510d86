use dpt::response_schema;

#[response_schema]
enum Status {}

fn main() {}
