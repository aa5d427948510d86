use dpt::tool;

type Fallible<T> = Result<T, String>;

#[tool]
fn divide(a: i64, b: i64) -> Fallible<i64> {
    a.checked_div(b).ok_or_else(|| "division by zero".to_owned())
}

fn main() {}
