use dpt::tool;

struct Store;

impl Store {
    #[tool]
    fn stock(&self, #[field(min_len = 1)] sku: String) -> usize {
        sku.len()
    }
}

fn main() {}
