use dpt::response_schema;

#[response_schema]
struct Four<T> {
    a: Option<T>,
    b: Option<T>,
    c: Option<T>,
    d: Option<T>,
}

#[response_schema(native(anthropic))]
struct Form {
    text: Four<String>,
    counts: Four<u32>,
    prices: Four<f64>,
    flags: Four<bool>,
}

fn main() {}
