use dpt::tool;

#[tool(name = "math.add")]
fn add(a: i64, b: i64) -> i64 {
    a + b
}

fn main() {}
