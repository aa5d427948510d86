//! Against a small MCP server on loopback, which can page, fail and die on cue.

use std::time::Duration;

use dpt::{DynamicTool, ErrorKind, McpServer};
use serde_json::{Value, json};

use crate::call;
use crate::support::{KEY, Received, Reply, Server, is_rerun, rerun, scratch};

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

#[tokio::test]
async fn an_error_quotes_little_of_what_the_server_says_and_no_credential() {
    let said = format!("who is {KEY}\nor url-secret? {}", "x".repeat(100_000));
    for refused in ["tools/list", "tools/call"] {
        let error = json!({"code": -32000, "message": said});
        let server = Server::with(move |request| match request.text().contains(refused) {
            true => {
                Reply::json(json!({"jsonrpc": "2.0", "id": request.json()["id"], "error": error}))
            }
            false => serve(request),
        })
        .await;
        let address = McpServer::http(format!("{}/mcp?token=url-secret", server.url()));
        let address = address.header("Authorization", format!("Bearer {KEY}"));
        let text = match address.filter(|name| name == "refuse").connect().await {
            Ok(tools) => call(&tools, "refuse", json!({"text": "hi"})).await.unwrap().0,
            Err(error) => error.to_string(),
        };
        assert!(text.matches("[redacted]").count() == 2 && text.len() < 5000, "{text:.700}");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn only_https_needs_the_systems_certificates() {
    if is_rerun() {
        let server = Server::with(serve).await;
        assert_eq!(usable(&server).connect().await.unwrap().len(), 5);
        let secure = McpServer::http(server.url().replace("http", "https"));
        return assert_eq!(secure.connect().await.unwrap_err().kind(), ErrorKind::Config);
    }
    let nowhere = scratch("nowhere");
    rerun(&["SSL_CERT_FILE", "SSL_CERT_DIR"].map(|name| (name, nowhere.to_str().unwrap()))).await;
}

#[tokio::test]
async fn a_redirect_is_followed_only_within_the_server() {
    let elsewhere = Server::with(serve).await;
    let away = elsewhere.url().to_owned();
    let server = Server::with(move |request| match request.path.as_str() {
        "/mcp" => Reply::new(307, "").header("location", "/mcp/"),
        "/away" => Reply::new(307, "").header("location", &away),
        _ => serve(request),
    })
    .await;
    let at = |path| McpServer::http(format!("{}{path}", server.url())).filter(|it| it == "hang");
    assert_eq!(at("/mcp").connect().await.unwrap().len(), 1);
    assert_eq!(at("/away").connect().await.unwrap_err().kind(), ErrorKind::Tool);
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_long_result_is_cut_and_the_model_is_told() {
    let server = Server::with(serve).await;
    let echo = async |address: McpServer, length| {
        let tools = address.connect().await.unwrap();
        call(&tools, "text_echo", json!({"text": "é".repeat(length)})).await.map(|it| it.0)
    };
    let note =
        |count| format!("\n[The result is cut off here: {count} more characters were left out.]");
    assert_eq!(echo(usable(&server).max_result_chars(14), 3).await.unwrap(), r#"{"text":"ééé"}"#);
    assert_eq!(
        echo(usable(&server).max_result_chars(11), 3).await.unwrap(),
        format!(r#"{{"text":"éé{}"#, note(3))
    );
    assert!(echo(usable(&server), 100_000).await.unwrap().ends_with(&note(11)));
}

#[tokio::test]
async fn an_endless_result_is_a_tool_error() {
    let cases = [
        ("application/json", "{\"result\":\"", "16777216"),
        ("text/event-stream", "data: ", "16 MiB"),
    ];
    for (kind, start, limit) in cases {
        let server = Server::with(move |request| match request.text().contains("tools/call") {
            true => Reply::new(200, start).header("content-type", kind).repeat("x".repeat(1 << 20)),
            false => serve(request),
        })
        .await;
        let tools = usable(&server).connect().await.unwrap();
        let error = call(&tools, "text_echo", json!({"text": "hi"})).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Tool);
        assert!(error.to_string().contains(limit), "{error}");
    }
}
