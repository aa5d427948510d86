use dpt::response_schema;

#[response_schema(native(gemini, openai), embed = false)]
struct Names(Vec<String>);

fn main() {}
