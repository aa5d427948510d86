//! Against the reference server, `@modelcontextprotocol/server-everything`.
//!
//! `DPT_MCP_EVERYTHING` is the path of its `dist/index.js`.

use std::process::Stdio;
use std::time::Duration;

use dpt::testing::Scripted;
use dpt::{Agent, DynamicTool, ErrorKind, McpServer, response_schema};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::call;
use crate::support::{KEY, Server, Wire};

/// The server has no option for its address, and does not say which port it was given.
const ON_LOOPBACK: &str = "--import=data:text/javascript,import {Server} from 'node:net';\
    const {listen} = Server.prototype;\
    Server.prototype.listen = function () {\
        return listen.call(this, 0, '127.0.0.1', () => console.log('port', this.address().port)) }";

/// Puts the process id where the server's `get-env` tool shows it.
const SHOW_PID: &str = "--import=data:text/javascript,process.env.PID = process.pid";

fn script() -> String {
    std::env::var("DPT_MCP_EVERYTHING").expect("DPT_MCP_EVERYTHING is not set")
}

fn over_stdio() -> McpServer {
    McpServer::stdio("node").args([SHOW_PID, &script(), "stdio"])
}

async fn over_http() -> (Child, McpServer) {
    let mut command = Command::new("node");
    command.args([ON_LOOPBACK, &script(), "streamableHttp"]).stdout(Stdio::piped());
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    let mut child = command.kill_on_drop(true).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    loop {
        if let Some(port) = lines.next_line().await.unwrap().unwrap().strip_prefix("port ") {
            tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
            return (child, McpServer::http(format!("http://127.0.0.1:{port}/mcp")));
        }
    }
}

async fn environment(tools: &[DynamicTool]) -> Value {
    serde_json::from_str(&call(tools, "get-env", json!({})).await.unwrap().0).unwrap()
}

#[response_schema]
struct Sum {
    total: i64,
}

/// On each wire, the model is offered every tool, calls one, and then gives a typed answer.
async fn adds(server: McpServer) {
    let tools = server.prefix("demo_").connect().await.unwrap();
    assert!(tools.len() > 10);
    for wire in Wire::ALL {
        let replies = [
            wire.tool_call("demo_get-sum", json!({"a": 4, "b": 9})),
            wire.text(r#"{"total": 13}"#),
        ];
        let model = Server::start(replies).await;
        let agent = Agent::builder(wire.model()).api_key(KEY).base_url(wire.base_url(&model));
        let agent = agent.tools(tools.clone()).build().unwrap();
        assert_eq!(agent.ask::<Sum>("Add 4 and 9.").await.unwrap().total, 13);
        assert!(model.requests()[1].text().contains("The sum of 4 and 9 is 13."), "{wire:?}");
    }
    let (image, _) = call(&tools, "demo_get-tiny-image", json!({})).await.unwrap();
    assert!(image.contains("[image/png left out]"), "{image}");
}

#[tokio::test]
#[ignore = "needs node and the MCP reference server at DPT_MCP_EVERYTHING"]
async fn tools_over_stdio_end_in_a_typed_answer() {
    adds(over_stdio()).await;
}

#[tokio::test]
#[ignore = "needs node and the MCP reference server at DPT_MCP_EVERYTHING"]
async fn tools_over_http_end_in_a_typed_answer() {
    let (_child, server) = over_http().await;
    adds(server).await;
}

#[tokio::test]
#[ignore = "needs node and the MCP reference server at DPT_MCP_EVERYTHING"]
async fn a_child_gets_only_the_variables_that_it_is_given() {
    assert!(std::env::var_os("DPT_MCP_EVERYTHING").is_some());
    let seen = environment(&over_stdio().env("GIVEN", "yes").connect().await.unwrap()).await;
    assert_eq!((&seen["GIVEN"], &seen["DPT_MCP_EVERYTHING"]), (&json!("yes"), &Value::Null));
}

async fn signal(pid: &Value, signal: &str) -> bool {
    let script = format!("kill {signal} {}", pid.as_str().unwrap());
    Command::new("sh").args(["-c", &script]).output().await.unwrap().status.success()
}

#[tokio::test]
#[cfg(unix)]
#[ignore = "needs node and the MCP reference server at DPT_MCP_EVERYTHING"]
async fn a_child_ends_with_the_agent() {
    let tools = over_stdio().connect().await.unwrap();
    let pid = environment(&tools).await["PID"].take();
    // Its timer keeps the server alive after its input is closed.
    call(&tools, "toggle-simulated-logging", json!({})).await.unwrap();
    let agent = Agent::builder(Scripted::new()).tools(tools).build().unwrap();
    assert!(signal(&pid, "-0").await);

    drop(agent);
    let ended = async {
        while signal(&pid, "-0").await {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), ended)
        .await
        .expect("the server is still running");
}

#[tokio::test]
#[cfg(unix)]
#[ignore = "needs node and the MCP reference server at DPT_MCP_EVERYTHING"]
async fn a_dead_server_is_a_tool_error() {
    let piped = over_stdio().connect().await.unwrap();
    assert!(signal(&environment(&piped).await["PID"], "-KILL").await);
    let (mut child, server) = over_http().await;
    let remote = server.connect().await.unwrap();
    child.kill().await.unwrap();

    for tools in [piped, remote] {
        let error = call(&tools, "echo", json!({"message": "hi"})).await.unwrap_err();
        assert!(
            error.kind() == ErrorKind::Tool && error.to_string().contains("MCP server"),
            "{error:?}"
        );
    }
}
