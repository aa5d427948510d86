use dpt::response_schema;

struct City(String);

#[response_schema]
fn name(city: City) -> String {
    city.0
}

fn main() {}
