//! Against a small MCP server on loopback, which can page, fail and die on cue.

use std::time::Duration;

use dpt::{DynamicTool, ErrorKind, McpServer};
use serde_json::{Value, json};

use crate::call;
use crate::support::{Received, Reply, Server};

fn tool(name: &str) -> Value {
    let properties =
        json!({"text": {"type": "string"}, "times": {"type": "integer", "minimum": 1}});
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties, "required": ["text"]}})
}

fn serve(request: &Received) -> Reply {
    if request.method != "POST" {
        return Reply::json(json!({})).status(405);
    }
    let message = request.json();
    let respond = |key: &str, value: Value| {
        Reply::json(json!({"jsonrpc": "2.0", "id": message["id"], key: value}))
    };
    let (params, name) = (&message["params"], message["params"]["name"].as_str());
    let result = match (message["method"].as_str().unwrap(), name) {
        _ if message["id"].is_null() => return Reply::json(json!({})).status(202),
        ("initialize", _) => json!({"protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}}, "serverInfo": {"name": "mock", "version": "1"}}),
        ("tools/list", _) if params["cursor"].is_null() => {
            json!({"tools": [tool("text.echo"), tool("complain"), tool("refuse")], "nextCursor": "2"})
        }
        ("tools/list", _) => json!({"tools": [tool("crash"), tool("hang"),
            {"name": "broken", "inputSchema": {"type": "object", "properties": {"a": {"$ref": "#/nowhere"}}}}]}),
        (_, Some("text.echo")) => json!({"content": [], "structuredContent": params["arguments"]}),
        (_, Some("complain")) => {
            json!({"content": [{"type": "text", "text": "Too long."}], "isError": true})
        }
        (_, Some("crash")) => return Reply::json(json!({})).status(500),
        (_, Some("hang")) => return Reply::json(json!({})).delay(Duration::from_secs(60)),
        _ => return respond("error", json!({"code": -32601, "message": "Not here."})),
    };
    respond("result", result)
}

fn usable(server: &Server) -> McpServer {
    McpServer::http(format!("{}/mcp?token=hush", server.url())).filter(|name| name != "broken")
}

#[tokio::test]
async fn every_page_is_listed_filtered_and_renamed() {
    let server = Server::with(serve).await;
    let tools = usable(&server)
        .prefix("my_")
        .header("Authorization", "Bearer abc")
        .connect()
        .await
        .unwrap();
    let names: Vec<_> = tools.iter().map(DynamicTool::name).collect();
    assert_eq!(names, ["my_text_echo", "my_complain", "my_refuse", "my_crash", "my_hang"]);
    assert!(
        server
            .requests()
            .iter()
            .all(|request| request.header("authorization") == Some("Bearer abc"))
    );

    let (result, _) =
        call(&tools, "my_text_echo", json!({"text": "hi", "times": null})).await.unwrap();
    assert_eq!(result, r#"{"text":"hi"}"#);
}

#[tokio::test]
async fn bad_arguments_and_the_servers_errors_go_to_the_model() {
    let server = Server::with(serve).await;
    let tools = usable(&server).connect().await.unwrap();
    let cases =
        [("text_echo", 0, "times"), ("complain", 1, "Too long."), ("refuse", 1, "Not here.")];
    for (name, times, words) in cases {
        let (result, is_error) =
            call(&tools, name, json!({"text": "hi", "times": times})).await.unwrap();
        assert!(is_error && result.contains(words), "{result}");
    }
    assert!(server.requests().iter().all(|request| !request.text().contains("text.echo")));
}

#[tokio::test]
async fn a_server_that_fails_or_falls_silent_is_a_tool_error() {
    let server = Server::with(serve).await;
    let tools = usable(&server).timeout(Duration::from_secs(2)).connect().await.unwrap();
    for (name, words) in [("crash", "500"), ("hang", "no answer within")] {
        let error = call(&tools, name, json!({"text": "hi"})).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Tool);
        let text = error.to_string();
        assert!(
            text.contains(words) && text.contains(server.url()) && !text.contains("hush"),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_server_that_hangs_up_is_a_tool_error_that_keeps_the_urls_token_secret() {
    let server = Server::with(|_| Reply::raw("").reset()).await;
    let error = usable(&server).connect().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Tool);
    assert!(!format!("{error:?} {:?}", usable(&server)).contains("hush"), "{error}");
    assert!(!error.to_string().contains("rmcp::"), "{error}");
}

#[tokio::test]
async fn mistakes_are_config_errors() {
    let server = Server::with(serve).await;
    let cases = [
        (McpServer::http(server.url()), "`broken` refers to `#/nowhere`"),
        (McpServer::http("localhost/mcp"), "http://"),
        (usable(&server).header("a b", "c"), "the header \"a b\""),
        (usable(&server).env("A", "b"), "no child process"),
        (McpServer::stdio("no-such-program --flag"), "cannot start"),
    ];
    for (server, words) in cases {
        let error = server.connect().await.unwrap_err();
        assert!(
            error.kind() == ErrorKind::Config && error.to_string().contains(words),
            "{error:?}"
        );
    }
}
