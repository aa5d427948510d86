use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(pattern = "^[A-Z]{3}$", examples = ["EUR", "usd"])]
    currency: String,
}

fn main() {}
