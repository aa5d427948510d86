use dpt::response_schema;

#[response_schema(native(gemini))]
enum Formula {
    Number(f64),
    Negated { inner: Box<Formula> },
}

fn main() {}
