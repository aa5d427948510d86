use dpt::response_schema;

#[response_schema]
fn first_line(reply: &str) -> &str {
    reply.lines().next().unwrap_or_default()
}

fn main() {}
