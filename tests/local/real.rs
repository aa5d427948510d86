//! The default model. These check the shape of its answers, not its judgement.

use dpt::{Agent, ErrorKind, Limits, ToolChoice, response_schema, tool};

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

/// llama.cpp is an independent implementation of the same network, template and tokenizer.
#[tokio::test]
#[ignore = "needs the embedded model, and llama.cpp at DPT_LLAMA_URL"]
async fn it_writes_what_llama_cpp_writes() {
    let url = std::env::var("DPT_LLAMA_URL").unwrap();
    let llama = Agent::builder("llamacpp/any").base_url(format!("{url}/v1")).temperature(0.0);
    // Long enough to be read in two batches.
    let filler = "The order left the warehouse on a wet morning. ".repeat(26);
    let prompt = format!("{filler}\n\nWrite the letters from A to Z, separated by commas.");
    let mut seen = Vec::new();
    for builder in [Agent::builder(MODEL), llama] {
        let agent = builder.instructions("Be brief.").max_tokens(12).build().unwrap();
        let cut = agent.ask::<String>(&prompt).await.unwrap_err();
        assert_eq!(cut.kind(), ErrorKind::Truncated, "{cut}");
        seen.push((cut.usage().input_tokens, cut.body().unwrap().to_owned()));
    }
    assert_eq!(seen[0], seen[1]);
}
