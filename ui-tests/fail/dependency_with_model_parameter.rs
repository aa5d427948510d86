use dpt::dependency;

#[dependency]
fn after(days: u8) -> u8 {
    days + 1
}

fn main() {}
