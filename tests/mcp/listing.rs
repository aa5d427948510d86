//! Whatever a server lists can be offered and is checked, and whatever it answers reaches the model.

use dpt::{Agent, DynamicTool, McpServer};
use serde_json::{Value, json};

use crate::call;
use crate::support::{KEY, Reply, Server};

/// A server with these tools. A call gives its argument `result`, or else the tool's own name.
async fn connect(tools: &[(&str, Value)]) -> (Server, Vec<DynamicTool>) {
    let listed = |(name, schema): &(&str, Value)| json!({"name": name, "inputSchema": schema});
    let tools: Value = tools.iter().map(listed).collect();
    let server = Server::with(move |request| {
        if request.method != "POST" {
            return Reply::json(json!({})).status(405);
        }
        let message = request.json();
        let params = &message["params"];
        let (key, value) = match message["method"].as_str().unwrap() {
            _ if message["id"].is_null() => return Reply::json(json!({})).status(202),
            "initialize" => (
                "result",
                json!({"protocolVersion": params["protocolVersion"],
                "capabilities": {"tools": {}}, "serverInfo": {"name": "mock", "version": "1"}}),
            ),
            "tools/list" => ("result", json!({"tools": tools})),
            "tools/call" => {
                let name = json!({"content": [{"type": "text", "text": params["name"]}]});
                ("result", params["arguments"].get("result").cloned().unwrap_or(name))
            }
            _ => ("error", json!({"code": -32601, "message": "Not here."})),
        };
        Reply::json(json!({"jsonrpc": "2.0", "id": message["id"], key: value}))
    })
    .await;
    let tools = McpServer::http(server.url()).connect().await.unwrap();
    (server, tools)
}

#[tokio::test]
async fn names_that_would_collide_are_told_apart_and_reach_their_own_tools() {
    let long = |end: &str| "export_".repeat(10) + end;
    let names = [long("csv"), long("pdf"), "a.b".into(), "a/b".into(), "a_b".into(), "c.d".into()];
    let listed: Vec<_> = names.iter().map(|name| (&**name, json!({"type": "object"}))).collect();
    let (_server, tools) = connect(&listed).await;
    for (tool, name) in tools.iter().zip(&names) {
        assert!(tool.name().len() <= 64);
        assert_eq!(call(&tools, tool.name(), json!({})).await.unwrap().0, *name);
    }
    assert_eq!([tools[4].name(), tools[5].name()], ["a_b", "c_d"]);

    let (_server, reversed) = connect(&listed.into_iter().rev().collect::<Vec<_>>()).await;
    assert!(tools.iter().map(DynamicTool::name).eq(reversed.iter().rev().map(DynamicTool::name)));
}

#[tokio::test]
async fn parameters_always_list_properties() {
    let schemas = [
        json!({"type": "object"}),
        json!({"type": "object", "additionalProperties": {"type": "string"}}),
        json!({"type": "object", "additionalProperties": false}),
    ];
    for schema in schemas {
        let (_server, tools) = connect(&[("clock", schema)]).await;
        let agent =
            Agent::builder("openai-chat/gpt-4.1").api_key(KEY).tools(tools).build().unwrap();
        let body = agent.ask::<String>("Go.").preview().unwrap().json();
        assert_eq!(body["tools"][0]["function"]["parameters"]["properties"], json!({}));
    }
}

#[tokio::test]
async fn formats_patterns_and_conditions_are_enforced() {
    let schema = json!({"type": "object", "dependentRequired": {"to": ["from"]}, "properties": {
        "from": {"type": "string", "format": "date"},
        "to": {"type": "string"},
        "branch": {"type": "string", "pattern": "^(?!main$)"},
        "count": {"type": "integer", "not": {"const": 0}},
        "pair": {"type": "array", "items": [{"type": "string", "format": "uuid"}]},
    }});
    let (server, tools) = connect(&[("log", schema)]).await;
    let refused =
        json!([{"from": "today"}, {"to": "x"}, {"branch": "main"}, {"count": 0}, {"pair": ["x"]}]);
    for arguments in refused.as_array().unwrap() {
        assert!(call(&tools, "log", arguments.clone()).await.unwrap().1, "{arguments}");
    }
    assert!(server.requests().iter().all(|request| !request.text().contains("tools/call")));
    let valid = json!({"from": "2027-01-02", "to": "x", "branch": "dev", "count": 1});
    assert_eq!(call(&tools, "log", valid).await.unwrap(), ("log".into(), false));
}

#[tokio::test]
async fn a_schema_with_a_mistake_still_gives_a_tool_that_checks_its_bounds() {
    let schema = json!({"type": "object", "properties": {"n": {"maximum": 3, "required": true}}});
    let (_server, tools) = connect(&[("roll", schema)]).await;
    assert!(!call(&tools, "roll", json!({"n": 3})).await.unwrap().1);
    assert!(call(&tools, "roll", json!({"n": 4})).await.unwrap().1);
}

#[tokio::test]
async fn structured_content_is_shown_once() {
    let (_server, tools) = connect(&[("find", json!({"type": "object"}))]).await;
    let cases = [("Found one.", "{\"id\":7}\nFound one."), ("{ \"id\": 7 }", "{ \"id\": 7 }")];
    for ((text, shown), is_error) in cases.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let result = json!({"content": [{"type": "text", "text": text}],
            "structuredContent": {"id": 7}, "isError": is_error});
        let found = call(&tools, "find", json!({"result": result})).await.unwrap();
        assert!(found.0.ends_with(shown) && found.0.matches('7').count() == 1, "{found:?}");
        assert_eq!(found.1, is_error);
    }
}
