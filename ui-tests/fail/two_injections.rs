use dpt::tool;

#[tool]
fn greet(#[inject] #[variable] user: &String) -> String {
    format!("Hello, {user}")
}

fn main() {}
