use dpt::tool;

struct City(String);

#[tool]
fn forecast(city: City) -> String {
    city.0
}

fn main() {}
