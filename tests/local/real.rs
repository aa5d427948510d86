//! The default model. These check the shape of its answers, not its judgement.

use dpt::{Agent, Limits, ToolChoice, response_schema, tool};

const MODEL: &str = "local/HuggingFaceTB/SmolLM2-360M-Instruct";

/// A person named in a text.
#[response_schema]
#[derive(Debug)]
struct Person {
    #[field(min_len = 1)]
    name: String,
    #[field(max = 130)]
    age: u8,
    #[field(max_len = 3)]
    hobbies: Vec<String>,
}

/// Add two integers.
#[tool]
fn add(a: i32, b: i32) -> i64 {
    i64::from(a) + i64::from(b)
}

#[tokio::test]
#[ignore = "needs the embedded model"]
async fn it_gives_a_typed_value_at_the_first_attempt() {
    let ask = Agent::new(MODEL).unwrap().ask::<Person>("Zoë is 36 and likes chess and rowing.");
    let reply = ask.reply().await.unwrap();
    assert!(
        !reply.output.name.is_empty() && reply.output.age <= 130 && reply.output.hobbies.len() <= 3
    );
    assert_eq!((reply.usage().requests, reply.repairs().len()), (1, 0));
}

#[tokio::test]
#[ignore = "needs the embedded model"]
async fn it_ends_plain_text_by_itself() {
    let text =
        Agent::new(MODEL).unwrap().ask::<String>("Say hello.").max_tokens(100).await.unwrap();
    assert!(!text.is_empty() && !text.contains("<|"), "{text}");
}

#[tokio::test]
#[ignore = "needs the embedded model"]
async fn it_calls_a_tool_and_then_gives_a_typed_answer() {
    let agent =
        Agent::builder(MODEL).tool::<add>().tool_choice(ToolChoice::Required).build().unwrap();
    let reply =
        agent.ask::<i64>("Add 4 and 9.").limits(Limits::new().requests(6)).reply().await.unwrap();
    assert_eq!(reply.messages()[1].tool_calls().next().unwrap().name, "add");
    assert!(reply.usage().requests >= 2);
}
