use dpt::response_schema;

#[response_schema(name = "a review")]
struct Review {
    #[field(min = 5, max = 1)]
    stars: u8,
    #[field(patern = "x")]
    title: String,
    #[field(max = 1000)]
    helpful: u8,
}

#[response_schema]
struct Product {
    reviews: Vec<Review>,
}

fn main() {}
