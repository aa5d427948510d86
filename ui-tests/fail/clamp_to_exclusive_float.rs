use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(gt = 0.0, clamp)]
    score: f64,
}

fn main() {}
