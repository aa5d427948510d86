use dpt::response_schema;

type Ten<T> = (T, T, T, T, T, T, T, T, T, T);

#[response_schema(native(openai))]
struct Grid {
    cells: Ten<Ten<Ten<(u8, u8, u8, u8)>>>,
}

fn main() {}
