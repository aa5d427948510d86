//! The settings come from the environment, so each ask here runs in a child process.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use dpt::Agent;
use tempfile::TempDir;

use crate::asking::Paint;
use crate::support::{KEY, Received, Reply, Server, is_rerun, rerun};
use crate::tiny;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const WEIGHTS: &str = "model.safetensors";
/// Sets the result apart from what the test harness prints.
const MARK: char = '§';

/// A stand-in for the hub, which sends each file through `serve`.
async fn hub(serve: impl Fn(&Received, &[u8]) -> Reply + Send + Sync + 'static) -> Server {
    let files = tiny::files(1);
    Server::with(move |request| {
        let name = request.path.rsplit('/').next().unwrap();
        match files.get(name) {
            None => Reply::new(404, ""),
            Some(bytes) if request.method == "HEAD" => Reply::new(200, "")
                .header("x-repo-commit", COMMIT)
                .header("x-linked-etag", format!("\"etag-{name}\""))
                .header("x-linked-size", bytes.len()),
            Some(bytes) => serve(request, bytes),
        }
    })
    .await
}

fn ranged(request: &Received, bytes: &[u8]) -> Reply {
    let start = request.header("range").map(|range| range["bytes=".len()..range.len() - 1].parse());
    match start {
        Some(start) => Reply::new(206, &bytes[start.unwrap()..]),
        None => Reply::new(200, bytes),
    }
}

fn downloads_of_weights(hub: &Server) -> Vec<Received> {
    let is_download =
        |request: &Received| request.method == "GET" && request.path.ends_with(WEIGHTS);
    hub.requests().into_iter().filter(is_download).collect()
}

/// What the ask of a child gave.
async fn ask(hub: &Server, home: &Path, variables: &[(&str, &str)]) -> String {
    let places = [("HF_ENDPOINT", hub.url()), ("HF_HOME", home.to_str().unwrap())];
    let printed = rerun(&[&places, variables].concat()).await;
    printed.split(MARK).nth(1).unwrap().to_owned()
}

async fn be_the_child() {
    let agent = Agent::builder("local/acme/tiny").transport_retries(0).build().unwrap();
    print!("{MARK}{:?}{MARK}", agent.ask::<Paint>("Paint it.").await);
}

#[tokio::test]
async fn an_offline_ask_says_what_is_missing() {
    if is_rerun() {
        return be_the_child().await;
    }
    let (hub, home) = (hub(ranged).await, TempDir::new().unwrap());
    let printed = ask(&hub, home.path(), &[("HF_HUB_OFFLINE", "1")]).await;
    assert!(
        printed.starts_with("Err(Config") && printed.contains("unset `HF_HUB_OFFLINE`"),
        "{printed}"
    );
    assert!(hub.requests().is_empty());
}

#[tokio::test]
async fn two_processes_download_once_and_a_third_needs_no_network() {
    if is_rerun() {
        return be_the_child().await;
    }
    let (hub, home) = (hub(ranged).await, TempDir::new().unwrap());
    let (first, second) = tokio::join!(ask(&hub, home.path(), &[]), ask(&hub, home.path(), &[]));
    assert!(first.starts_with("Ok(Paint") && first == second, "{first}\n{second}");
    assert_eq!(downloads_of_weights(&hub).len(), 1);
    let snapshot = home.path().join("hub/models--acme--tiny/snapshots").join(COMMIT);
    assert_eq!(std::fs::read(snapshot.join(WEIGHTS)).unwrap(), tiny::files(1)[WEIGHTS]);

    let before = hub.requests().len();
    assert_eq!(ask(&hub, home.path(), &[]).await, first);
    assert_eq!(hub.requests().len(), before);
}

#[tokio::test]
async fn an_interrupted_download_resumes() {
    if is_rerun() {
        return be_the_child().await;
    }
    let broke = AtomicBool::new(false);
    let hub = hub(move |request, bytes| {
        let breaks = request.path.ends_with(WEIGHTS) && !broke.swap(true, Ordering::Relaxed);
        if breaks { ranged(request, bytes).truncate(5000).close() } else { ranged(request, bytes) }
    })
    .await;
    let home = TempDir::new().unwrap();
    let printed = ask(&hub, home.path(), &[]).await;
    assert!(printed.starts_with("Err(Transport") && printed.contains(WEIGHTS), "{printed}");
    let printed = ask(&hub, home.path(), &[]).await;
    assert!(printed.starts_with("Ok(Paint"), "{printed}");
    assert_eq!(downloads_of_weights(&hub)[1].header("range"), Some("bytes=5000-"));
}

#[tokio::test]
async fn a_file_that_misses_its_checksum_is_not_kept() {
    if is_rerun() {
        return be_the_child().await;
    }
    let hub = Server::with(|request| {
        Reply::new(200, if request.method == "HEAD" { "" } else { "{}" })
            .header("x-repo-commit", COMMIT)
            .header("x-linked-etag", "0".repeat(64))
            .header("x-linked-size", 2)
    })
    .await;
    let home = TempDir::new().unwrap();
    let printed = ask(&hub, home.path(), &[]).await;
    assert!(printed.contains("it arrived damaged"), "{printed}");
    assert_eq!(home.path().join("hub/models--acme--tiny/blobs").read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn the_token_goes_to_the_hub_and_not_to_its_storage() {
    if is_rerun() {
        return be_the_child().await;
    }
    let storage = hub(ranged).await;
    let elsewhere = storage.url().to_owned();
    let hub = hub(move |request, _| {
        Reply::new(302, "").header("location", format!("{elsewhere}{}", request.path))
    })
    .await;
    let printed = ask(&hub, TempDir::new().unwrap().path(), &[("HF_TOKEN", KEY)]).await;
    assert!(printed.starts_with("Ok(Paint"), "{printed}");
    assert_eq!(
        downloads_of_weights(&hub)[0].header("authorization"),
        Some(&*format!("Bearer {KEY}"))
    );
    assert_eq!(downloads_of_weights(&storage)[0].header("authorization"), None);
}
