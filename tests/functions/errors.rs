use std::error::Error;
use std::{fmt, io};

use anyhow::Context as _;
use dpt::testing::Scripted;
use dpt::{Abort, Agent, ErrorKind, Tool, response_schema, tool};
use serde_json::json;

use crate::{call, calling};

#[derive(Debug, thiserror::Error)]
enum StoreError {
    #[error("cannot read the store")]
    Read(#[source] io::Error),
    #[error(transparent)]
    Fatal(#[from] Abort),
}

fn broken() -> io::Error {
    io::Error::other("disk is gone")
}

macro_rules! failing_tools {
    ($($name:ident -> $error:ty = $result:expr;)*) => {$(
        #[tool]
        async fn $name() -> Result<u8, $error> {
            $result
        }
    )*};
}

failing_tools! {
    typed -> StoreError = Err(StoreError::Read(broken()));
    boxed -> Box<dyn Error> = Err(StoreError::Read(broken()).into());
    boxed_send -> Box<dyn Error + Send + Sync> = Err(StoreError::Read(broken()).into());
    layered -> anyhow::Error = Err(broken()).context("cannot read the store");
    text -> String = Err("cannot read the store: disk is gone".into());
    displayed -> fmt::Arguments<'static> = Err(format_args!("cannot read the store: disk is gone"));

    aborts -> Abort = Ok(Err(broken())?);
    aborts_boxed -> Box<dyn Error> = Err(Abort::new(broken()).into());
    aborts_layered -> anyhow::Error = Err(Abort::new(broken())).context("while reading");
    aborts_transparently -> StoreError = Err(Abort::new(broken()).into());
}

#[tokio::test]
async fn the_model_is_shown_an_error_with_its_causes() {
    async fn check<T: Tool>() {
        let result = call::<T>(json!({})).await;
        assert_eq!(
            (result.is_error, &*result.content),
            (true, "cannot read the store: disk is gone"),
            "{}",
            T::NAME
        );
    }
    check::<typed>().await;
    check::<boxed>().await;
    check::<boxed_send>().await;
    check::<layered>().await;
    check::<text>().await;
    check::<displayed>().await;
}

#[tokio::test]
async fn an_abort_ends_the_ask_however_it_is_wrapped() {
    async fn check<T: Tool>(why: &str) {
        let (agent, model) = calling::<T>(json!({}));
        let error = agent.build().unwrap().run("Go.").await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Tool);
        assert_eq!(error.to_string(), format!("`{}` aborted the ask: {why}", T::NAME));
        assert!(error.source().unwrap().is::<io::Error>());
        assert_eq!(model.requests().len(), 1);
    }
    check::<aborts>("disk is gone").await;
    check::<aborts_boxed>("disk is gone").await;
    check::<aborts_layered>("while reading: disk is gone").await;
    check::<aborts_transparently>("disk is gone").await;
}

#[tokio::test]
async fn a_schema_function_can_abort_too() {
    #[response_schema]
    fn saved(_reply: &str) -> Result<(), Abort> {
        Err("disk is gone".into())
    }
    let model = Scripted::new().text("one").text("two");
    let error = Agent::new(model.clone()).unwrap().ask::<saved>("Go.").await.unwrap_err();
    assert_eq!((error.kind(), model.remaining()), (ErrorKind::Tool, 1));
}
