use dpt::{Agent, DynamicTool, testing::Scripted};
use serde_json::json;

use crate::support::{KEY, Server, Wire};
use crate::{OSLO, Place, agent, oslo};

#[test]
fn it_needs_no_runtime() {
    let agent = agent(&Scripted::new().text(OSLO).text(OSLO));
    assert_eq!(agent.ask::<Place>("Where?").blocking().unwrap(), oslo());
    assert_eq!(agent.ask::<Place>("Where?").reply().blocking().unwrap().body(), OSLO);
}

#[test]
fn it_works_inside_a_runtime_that_holds_the_agents_connection() {
    let servers = tokio::runtime::Runtime::new().unwrap();
    let server = servers.block_on(Server::with(|_| Wire::Chat.text(OSLO)));
    let agent = Agent::builder(Wire::Chat.model())
        .base_url(Wire::Chat.base_url(&server))
        .api_key(KEY)
        .build()
        .unwrap();

    let single_thread = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    single_thread.block_on(async {
        assert_eq!(agent.ask::<Place>("Where?").await.unwrap(), oslo());
        assert_eq!(agent.ask::<Place>("Where?").blocking().unwrap(), oslo());
    });
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn it_works_inside_a_tool_of_a_blocking_ask() {
    let delay = std::time::Duration::from_millis(1);
    let inner = agent(&Scripted::new().text("Oslo").delay(delay));
    let consult = DynamicTool::new("consult", "", move |crate::Nothing {}| {
        std::future::ready(inner.ask::<String>("Which city?").blocking())
    });
    let model = Scripted::new().tool_call("consult", json!({})).text(OSLO);
    assert_eq!(agent(&model).ask::<Place>("Where?").tools([consult]).blocking().unwrap(), oslo());
    assert_eq!(crate::results(&crate::last_message(&model, 1))[0].content, "Oslo");
}
