use dpt::tool;

#[tool]
struct Add {
    a: i64,
}

fn main() {}
