//! A real llama.cpp server, on each of its three wires. Its model is small, so only shapes are checked.

use dpt::{
    Agent, AgentBuilder, AttemptOutcome, DynamicTool, ErrorKind, Limits, Mode, Part, ToolChoice,
    response_schema,
};

#[response_schema]
#[derive(Debug)]
struct Home {
    #[field(min_len = 1, max_len = 40, clamp)]
    town: String,
}

const PROMPT: &str =
    r#"Ola lives in Oslo. Reply only with JSON like {"town": "Paris"}. Where does Ola live?"#;

/// Only Chat Completions enforces a schema there.
fn wires() -> [(AgentBuilder, Mode); 3] {
    let url = std::env::var("DPT_LLAMA_URL").expect("DPT_LLAMA_URL is set");
    let on =
        |model| Agent::builder(model).base_url(format!("{url}/v1")).temperature(0.0).max_tokens(96);
    [
        (on("llamacpp/smol"), Mode::Native),
        (on("openai/smol").mode(Mode::Prompted).retries(4), Mode::Prompted),
        (on("anthropic/smol").mode(Mode::Prompted).retries(4), Mode::Prompted),
    ]
}

#[tokio::test]
#[ignore = "needs llama.cpp at DPT_LLAMA_URL"]
async fn a_typed_answer_comes_on_every_wire() {
    for (builder, mode) in wires() {
        let reply = builder.build().unwrap().ask::<Home>(PROMPT).reply().await.unwrap();
        assert!((1..=40).contains(&reply.output.town.chars().count()));
        assert_eq!(reply.attempts().last().unwrap().mode, Some(mode));
        assert!(reply.usage().input_tokens > 0 && reply.usage().output_tokens > 0);
    }
}

#[tokio::test]
#[ignore = "needs llama.cpp at DPT_LLAMA_URL"]
async fn a_forced_tool_is_followed_by_a_typed_answer_on_every_wire() {
    #[response_schema]
    struct Terms {
        a: i64,
        b: i64,
    }

    #[response_schema]
    #[derive(Debug)]
    struct Sum {
        total: i64,
    }

    for (builder, mode) in wires() {
        let add = DynamicTool::new("add", "Adds two integers.", |Terms { a, b }| async move {
            a.checked_add(b).ok_or("too large")
        });
        let builder = builder.tools([add]).tool_choice(ToolChoice::Named("add".into()));
        // Shown only a schema, so small a model tends to write the schema back.
        let builder =
            builder.prompt_template(r#"Schema: {schema} A final answer looks like {"total": 25}."#);
        let agent = builder.limits(Limits::new().requests(8)).build().unwrap();
        // The server lets the model talk before a forced call, so the prompt asks for it too.
        let reply = agent.ask::<Sum>("Use the add tool to add 4 and 9.").reply().await.unwrap();
        assert_eq!(reply.attempts()[0].outcome, AttemptOutcome::ToolCalls);
        let mut parts = reply.messages().iter().flat_map(|message| message.parts());
        assert!(parts.any(|part| matches!(part, Part::ToolResult(result) if !result.is_error)));
        assert_eq!(reply.attempts().last().unwrap().mode, Some(mode), "{}", reply.output.total);
    }
}

#[tokio::test]
#[ignore = "needs llama.cpp at DPT_LLAMA_URL"]
async fn an_answer_streams_on_every_wire() {
    for (builder, _) in wires() {
        let mut stream = builder.build().unwrap().ask::<Home>(PROMPT).stream();
        let mut last = None;
        while let Some(partial) = stream.next_partial().await.unwrap() {
            last.clone_from(&partial.town);
        }
        let reply = stream.finish().await.unwrap();
        assert!(last.unwrap().starts_with(&reply.output.town));
        assert!(reply.usage().output_tokens > 0);
    }
}

#[tokio::test]
#[ignore = "needs llama.cpp at DPT_LLAMA_URL"]
async fn cut_off_text_is_truncated_on_every_wire() {
    for (builder, _) in wires() {
        let ask = builder.max_tokens(16).build().unwrap().ask::<String>("Write a long story.");
        assert_eq!(ask.await.unwrap_err().kind(), ErrorKind::Truncated);
    }
}
