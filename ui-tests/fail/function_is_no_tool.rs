struct Add;

fn main() {
    let _ = dpt::Agent::builder("openai/gpt-5").tool::<Add>();
}
