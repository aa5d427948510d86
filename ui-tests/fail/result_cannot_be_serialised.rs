use dpt::tool;

struct Forecast;

#[tool]
fn forecast() -> Forecast {
    Forecast
}

fn main() {}
