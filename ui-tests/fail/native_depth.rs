use dpt::response_schema;

#[response_schema]
struct Level<T> {
    inner: Option<Vec<T>>,
}

type Five<T> = Level<Level<Level<Level<Level<T>>>>>;

#[response_schema(native(openai))]
struct Deep {
    levels: Five<Five<u8>>,
}

fn main() {}
