//! The `live_form` example, in headless Chromium.

#[path = "../../examples/live_form/app.rs"]
mod app;

use std::io::{BufRead, BufReader};
use std::panic::{AssertUnwindSafe, resume_unwind};
use std::process::{Child, Command, Stdio};

use fantoccini::{Client, ClientBuilder, Locator};
use futures_util::FutureExt;
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::support::{KEY, Reply, Server, Wire};

const WIRE: Wire = Wire::Chat;
const MARKUP: &str = r#""><img src=x onerror="document.title='run'">"#;

/// Serves the example on a mock model, and gives its address.
async fn serve(model: &Server) -> std::net::SocketAddr {
    let agent = dpt::Agent::builder(WIRE.model()).api_key(KEY).base_url(WIRE.base_url(model));
    let router = app::router(agent.build().unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, router).into_future());
    address
}

struct Driver(Child);

impl Drop for Driver {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).expect("chromedriver ends");
    }
}

async fn browser() -> (Driver, Client) {
    let command = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
    let mut driver = Driver(command.expect("chromedriver is on the PATH"));
    let port = BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().find_map(|line| {
        Some(line.ok()?.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
    });

    let mut arguments = vec![
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--window-size=800,705",
    ];
    // Chromium's sandbox does not start for root.
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        arguments.push("--no-sandbox");
    }
    let capabilities = [("goog:chromeOptions".to_owned(), json!({"args": arguments}))];
    let client = ClientBuilder::new(HttpConnector::new())
        .capabilities(capabilities.into_iter().collect())
        .connect(&format!("http://127.0.0.1:{}", port.unwrap()))
        .await;
    (driver, client.unwrap())
}

/// Presses the button, waits for the `selector`, and gives the value of every input.
async fn read_until(page: &Client, selector: &str) -> Value {
    page.find(Locator::Id("read")).await.unwrap().click().await.unwrap();
    page.wait().for_element(Locator::Css(selector)).await.unwrap();
    let script = "return [...document.querySelectorAll('input')].map(input => input.value)";
    page.execute(script, Vec::new()).await.unwrap()
}

#[tokio::test]
#[ignore = "needs chromium and chromedriver"]
async fn the_form_fills_in_as_the_model_writes() {
    let unfinished = [
        r#"{"vendor": "Nordlicht Office Supply", "lines": [{"description": "Standing desk", "quan"#,
        r#"tity": 2, "unit_price": 349}, {"description": "LED desk lamp", "quantity": 4, "unit_pr"#,
        r#"ice": 39.5}, {"description": "Delivery wi"#,
    ];
    let invoice = |vendor: &str, quantities: &[u32]| {
        let line = |quantity| json!({"description": vendor, "quantity": quantity, "unit_price": 5});
        let lines: Vec<_> = quantities.iter().map(line).collect();
        WIRE.stream(&[&json!({"vendor": vendor, "lines": lines, "total": 10}).to_string()])
    };
    let model = Server::start([
        Reply::sse([WIRE.opening(), unfinished.map(|it| WIRE.delta(it)).to_vec()].concat()).stall(),
        invoice("Rejected", &[0, 0]),
        invoice(MARKUP, &[2]),
        WIRE.error(400, MARKUP),
    ])
    .await;
    let (address, (_driver, page)) = (serve(&model).await, browser().await);

    let checks = async {
        page.goto(&format!("http://{address}")).await.unwrap();
        let form = read_until(&page, "[data-state=writing] tr:nth-child(3)").await;
        assert_eq!(
            form.as_array().unwrap()[..4],
            ["Nordlicht Office Supply", "Standing desk", "2", "349"]
        );
        assert_eq!(form[10], "", "the total has not come");
        let screenshot = concat!(env!("CARGO_TARGET_TMPDIR"), "/streaming.png");
        std::fs::write(screenshot, page.screenshot().await.unwrap()).unwrap();

        page.refresh().await.unwrap();
        model.closed().await;
        let form = read_until(&page, "[data-state=checked]").await;
        assert_eq!(form, json!([MARKUP, MARKUP, "2", "5", "10"]));

        assert_eq!(read_until(&page, "[data-state=failed]").await, json!(["", ""]));
        let status = page.find(Locator::Id("status")).await.unwrap().text().await.unwrap();
        assert!(status.contains("<img src=x"), "{status}");
        assert!(page.find_all(Locator::Css("img")).await.unwrap().is_empty());
        assert_eq!(page.title().await.unwrap(), "Invoice reader");
    };
    // Only closing the session ends Chromium.
    let outcome = AssertUnwindSafe(checks).catch_unwind().await;
    page.close().await.unwrap();
    outcome.unwrap_or_else(|panic| resume_unwind(panic));
}

#[tokio::test]
async fn another_site_cannot_start_an_ask() {
    let model = Server::start([]).await;
    let address = serve(&model).await;
    for (host, kind, status) in
        [("site.test", "application/json", "403"), ("localhost", "text/plain", "415")]
    {
        let head = format!(
            "host: {host}\r\ncontent-type: {kind}\r\ncontent-length: 2\r\nconnection: close"
        );
        let (mut socket, mut answer) = (TcpStream::connect(address).await.unwrap(), String::new());
        socket
            .write_all(format!("POST /invoice HTTP/1.1\r\n{head}\r\n\r\n\"\"").as_bytes())
            .await
            .unwrap();
        socket.read_to_string(&mut answer).await.unwrap();
        assert!(answer.starts_with(&format!("HTTP/1.1 {status}")), "{answer}");
    }
    assert!(model.requests().is_empty());
}
