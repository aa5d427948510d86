use rstructor::{Instructor, LLMClient, OpenAIClient};

#[derive(Instructor, serde::Serialize, serde::Deserialize)]
struct Person {
    name: String,
    age: u32,
}

#[tokio::main]
async fn main() -> rstructor::Result<()> {
    let person: Person = OpenAIClient::from_env()?.materialize("Ada is 36.").await?;
    println!("{} is {}", person.name, person.age);
    Ok(())
}
