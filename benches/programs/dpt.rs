#[dpt::response_schema]
struct Person {
    name: String,
    age: u32,
}

#[tokio::main]
async fn main() -> dpt::Result<()> {
    let person = dpt::Agent::new("openai/gpt-4.1")?.ask::<Person>("Ada is 36.").await?;
    println!("{} is {}", person.name, person.age);
    Ok(())
}
