use dpt::tool;

fn after(days: u8) -> u8 {
    days + 1
}

#[tool]
fn day(#[depends(after)] day: u8) -> u8 {
    day
}

fn main() {}
