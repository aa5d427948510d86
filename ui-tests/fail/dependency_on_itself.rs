use dpt::tool;

#[tool]
fn day(#[depends(day)] today: u8) -> u8 {
    today
}

fn main() {}
