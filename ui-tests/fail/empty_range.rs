use dpt::response_schema;

#[response_schema]
struct Review {
    #[field(gt = 1.0, lt = 1.0)]
    score: f64,
}

fn main() {}
