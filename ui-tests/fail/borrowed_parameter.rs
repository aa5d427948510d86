use dpt::tool;

#[tool]
async fn forecast(city: &str) -> String {
    format!("Sunny in {city}")
}

fn main() {}
