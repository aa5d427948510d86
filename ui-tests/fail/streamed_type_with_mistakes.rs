use dpt::response_schema;

struct Author;

#[response_schema]
struct Review {
    title: String,
    author: Author,
}

#[response_schema]
struct Rating {
    #[field(maximum = 5)]
    stars: u8,
}

fn draw(review: &dpt::Partial<Review>, rating: &dpt::Partial<Rating>) {
    println!("{:?} {:?}", review.title.as_deref(), rating.stars);
}

fn main() {}
