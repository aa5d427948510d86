use dpt::response_schema;

#[response_schema]
struct Review<'a> {
    title: &'a str,
}

fn main() {}
