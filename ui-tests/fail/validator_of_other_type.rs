use dpt::response_schema;

fn even(number: &i64) -> Result<(), String> {
    if number % 2 == 0 { Ok(()) } else { Err("is odd".into()) }
}

#[response_schema]
struct Review {
    #[field(validate = even)]
    stars: u8,
}

fn main() {}
