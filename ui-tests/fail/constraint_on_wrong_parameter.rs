use dpt::tool;

#[tool]
fn forecast(#[field(max = 7)] city: String) -> String {
    city
}

fn main() {}
