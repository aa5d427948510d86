use dpt::tool;

#[tool]
async fn forecast(city: &mut str) -> String {
    format!("Sunny in {city}")
}

fn main() {}
