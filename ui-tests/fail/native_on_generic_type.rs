use dpt::response_schema;

#[response_schema(native(openai))]
struct Page<T> {
    items: Vec<T>,
}

fn main() {}
