use dpt::tool;

fn today() -> String {
    "Monday".to_owned()
}

#[tool]
fn day(#[depends(today)] day: u8) -> u8 {
    day
}

fn main() {}
