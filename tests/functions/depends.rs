use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use dpt::testing::Scripted;
use dpt::{Abort, Agent, Context, ErrorKind, dependency, response_schema, tool};
use serde_json::json;

use crate::{call, calling, shown};

#[derive(Default)]
struct Counter(AtomicU32);

impl Counter {
    fn next(&self) -> u32 {
        self.0.fetch_add(1, Ordering::Relaxed) + 1
    }
}

fn constant() -> u32 {
    10
}

async fn attempt(context: &Context, _: &Counter) -> Result<u32, String> {
    tokio::time::sleep(Duration::from_millis(1)).await;
    Ok(context.attempt())
}

mod elsewhere {
    #[dpt::dependency]
    pub async fn scaled(#[depends(super::constant)] base: u32, #[variable] scale: u32) -> u32 {
        base * scale
    }
}

#[tool]
fn scale(#[variable] scale: u32) -> Result<u32, String> {
    Ok(scale)
}

#[tool]
fn gather(
    #[depends(constant)] a: u32,
    #[depends(attempt)] b: u32,
    #[depends(elsewhere::scaled)] c: u32,
    #[depends(scale)] d: u32,
    #[depends(Counter::next)] e: u32,
    #[depends(|| 7)] f: u32,
) -> [u32; 6] {
    [a, b, c, d, e, f]
}

#[tokio::test]
async fn every_kind_of_dependency_is_made_once_per_call() {
    let model =
        Scripted::new().tool_call("gather", json!({})).tool_call("gather", json!({})).text("done");
    let agent = Agent::builder(model.clone())
        .tool::<gather>()
        .provide(Counter::default())
        .variable("scale", 3);
    agent.build().unwrap().run("Go.").await.unwrap();
    assert_eq!(shown(&model).content, "[10,1,30,3,2,7]");
}

#[tokio::test]
async fn the_needs_of_a_dependency_are_checked_before_the_first_request() {
    let (agent, model) = calling::<gather>(json!({}));
    let agent = agent.build().unwrap();
    let plain = agent.run("Go.").variable("scale", 3).await.unwrap_err();
    let declared = agent.run("Go.").provide(Counter::default()).await.unwrap_err();

    assert!(plain.to_string().contains("Counter` was provided"), "{plain}");
    assert!(declared.to_string().contains("`scale` is not set"), "{declared}");
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn a_dependency_fails_like_its_function() {
    fn busy() -> Result<u8, Box<dyn std::error::Error>> {
        Err("the pool is busy".into())
    }
    async fn gone() -> Result<u8, Abort> {
        Err("the pool is gone".into())
    }
    #[tool]
    async fn retried(#[depends(busy)] pool: u8) -> u8 {
        pool
    }
    #[response_schema]
    fn ended(_reply: &str, #[depends(gone)] pool: u8) -> u8 {
        pool
    }
    assert_eq!(call::<retried>(json!({})).await.content, "the pool is busy");
    let error = dpt::parse_async::<ended>("text").await.unwrap_err();
    assert_eq!(error.to_string(), "`gone` aborted the ask: the pool is gone");
}

#[tokio::test]
async fn a_cycle_is_a_config_error() {
    #[dependency]
    fn egg(#[depends(hen)] age: u8) -> u8 {
        age
    }
    #[tool]
    fn hen(#[depends(egg)] age: u8) -> u8 {
        age
    }
    let error = calling::<hen>(json!({})).0.build().unwrap().run("Go.").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Config);
    assert!(error.to_string().contains("egg` depends on itself"), "{error}");
}

/// The runtime has one thread, and the tool returns only when a task on that thread answers it.
#[tokio::test]
async fn a_sync_tool_with_an_async_dependency_leaves_the_runtime_free() {
    struct Line(tokio::sync::mpsc::UnboundedSender<()>, Mutex<mpsc::Receiver<u32>>);

    #[tool]
    fn wait(
        #[depends(attempt)] attempt: u32,
        #[inject] line: &Line,
    ) -> Result<u32, mpsc::RecvTimeoutError> {
        line.0.send(()).unwrap();
        Ok(attempt + line.1.lock().unwrap().recv_timeout(Duration::from_secs(30))?)
    }
    let (ring, mut rings) = tokio::sync::mpsc::unbounded_channel();
    let (answer, answers) = mpsc::channel();
    tokio::spawn(async move { rings.recv().await.map(|()| answer.send(41)) });

    let (agent, model) = calling::<wait>(json!({}));
    let agent = agent.provide(Line(ring, Mutex::new(answers))).provide(Counter::default());
    agent.build().unwrap().run("Go.").await.unwrap();
    assert_eq!(shown(&model).content, "42");
}
