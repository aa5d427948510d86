use dpt::response_schema;

#[response_schema]
#[field(max = 5)]
struct Stars(u8);

fn main() {}
