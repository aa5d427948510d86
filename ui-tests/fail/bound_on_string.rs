use dpt::response_schema;

type Title = String;

#[response_schema]
struct Review {
    #[field(min = 1, max = 80)]
    title: Title,
}

fn main() {}
