use dpt::tool;

#[tool]
fn divide(a: i64, b: i64) -> Result<i64, ()> {
    a.checked_div(b).ok_or(())
}

fn main() {}
