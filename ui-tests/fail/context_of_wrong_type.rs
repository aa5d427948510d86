use dpt::tool;

struct Store(u32);

#[tool]
fn stock(#[context] store: &Store) -> u32 {
    store.0
}

fn main() {}
