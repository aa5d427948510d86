use dpt::tool;

#[tool]
fn greet(#[variable] #[field(min_len = 1)] user: String) -> String {
    format!("Hello, {user}")
}

fn main() {}
