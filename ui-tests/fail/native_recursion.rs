use dpt::response_schema;

#[response_schema(native(openai, anthropic))]
struct Thread {
    posts: Vec<Post>,
}

#[response_schema]
struct Post {
    text: String,
    replies: Vec<Post>,
}

fn main() {}
