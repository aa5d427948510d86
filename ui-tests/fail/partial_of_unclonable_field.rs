use dpt::response_schema;

#[response_schema]
enum Verdict {
    Good,
    Bad,
}

#[response_schema]
struct Review {
    verdict: Verdict,
}

fn keep(review: &dpt::Partial<Review>) -> dpt::Partial<Review> {
    Clone::clone(review)
}

fn main() {}
