use dpt::response_schema;

#[response_schema]
#[derive(Default)]
#[serde(default)]
struct Six<T: Default> {
    a: T,
    b: T,
    c: T,
    d: T,
    e: T,
    f: T,
}

#[response_schema(native(anthropic))]
struct Settings {
    text: Six<String>,
    counts: Six<u32>,
    prices: Six<f64>,
    flags: Six<bool>,
}

fn main() {}
