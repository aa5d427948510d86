//! A streamed ask goes through the same loop as any other.

use dpt::model::{Finish, Request, Response};
use dpt::testing::Scripted;
use dpt::{ErrorKind, Mode, Part, Profile, ToolCall, tool};
use serde_json::json;

use crate::{Note, agent, letters, seen};

const GOOD: &str = r#"{"title": "Hi", "stars": 4}"#;
const BAD: &str = r#"{"title": "No", "stars": 9}"#;
const SHOWN: &str = r#"Note { title: Some("Hi"), stars: Some(4) }"#;

#[tool]
fn lookup(title: String) -> String {
    title
}

/// Streams the script, checks that it ends as it does unstreamed, and gives the number of resets.
async fn resets(mode: Mode, script: impl Fn() -> Scripted) -> usize {
    let ask = || agent(script()).ask::<Note>("Go.").mode(mode).tool::<lookup>();
    let mut stream = ask().stream();
    assert_eq!(seen(&mut stream).await.last().unwrap(), SHOWN);
    let resets = stream.resets();

    let (streamed, whole) = (stream.finish().await.unwrap(), ask().reply().await.unwrap());
    assert_eq!(streamed.output, whole.output);
    assert_eq!(streamed.body(), whole.body());
    assert_eq!(streamed.reasoning_content(), whole.reasoning_content());
    assert_eq!(streamed.usage(), whole.usage());
    assert_eq!(streamed.repairs(), whole.repairs());
    assert_eq!(streamed.messages(), whole.messages());
    resets
}

/// Calls the tool that takes the answer, after some prose.
fn answer_call(arguments: &'static str) -> impl Fn(&Request) -> dpt::Result<Response> {
    move |_| {
        let call = ToolCall { id: String::new(), name: "Note".into(), arguments: arguments.into() };
        Ok(Response::new(vec![Part::Text("Here.".into()), Part::ToolCall(call)], Finish::Stop))
    }
}

#[tokio::test]
async fn every_mode_streams() {
    for mode in [Mode::Auto, Mode::Native, Mode::Prompted, Mode::Tool] {
        assert_eq!(resets(mode, || Scripted::new().stream(letters(GOOD))).await, 0);
    }
    assert_eq!(resets(Mode::Tool, || Scripted::new().once(answer_call(GOOD))).await, 0);
}

#[tokio::test]
async fn a_re_ask_resets_the_partial() {
    assert_eq!(resets(Mode::Auto, || Scripted::new().text(BAD).text(GOOD)).await, 1);
    assert_eq!(resets(Mode::Auto, || Scripted::new().text("Nothing yet.").text(GOOD)).await, 0);
    let calls = || Scripted::new().once(answer_call(BAD)).once(answer_call(GOOD));
    assert_eq!(resets(Mode::Tool, calls).await, 1);
}

#[tokio::test]
async fn after_a_reset_the_partial_is_empty() {
    let model = Scripted::new().text(BAD).stream(letters(GOOD));
    let mut stream = agent(model).ask::<Note>("Go.").stream();
    assert_eq!(stream.next_partial().await.unwrap().unwrap().stars, Some(9));
    let partial = stream.next_partial().await.unwrap().unwrap();
    assert_eq!((&partial.title, partial.stars), (&None, None));
    assert_eq!(stream.resets(), 1);
}

#[tokio::test]
async fn the_arguments_of_other_tools_are_not_the_answer() {
    let mut tools_first = Profile::default();
    tools_first.tools_with_schema = false;
    let called = || Scripted::new().tool_call("lookup", json!({"title": "No"}));
    assert_eq!(resets(Mode::Auto, || called().text(GOOD)).await, 0);
    assert_eq!(resets(Mode::Tool, || called().once(answer_call(GOOD))).await, 0);
    let script = || called().text(BAD).text(GOOD).with_profile(tools_first.clone());
    assert_eq!(resets(Mode::Auto, script).await, 0);
}

#[tokio::test]
async fn blocks_are_joined_and_a_later_draft_wins() {
    assert_eq!(
        resets(Mode::Auto, || Scripted::new().blocks([&GOOD[..12], &GOOD[12..], "done"])).await,
        0
    );
    assert_eq!(resets(Mode::Auto, || Scripted::new().blocks([BAD, GOOD])).await, 1);
}

#[tokio::test]
async fn a_continuation_goes_on_where_a_longer_retry_starts_again() {
    let cut = |finish| Scripted::new().text(&GOOD[..12]).finish(finish);
    assert_eq!(
        resets(Mode::Auto, || cut(Finish::Continue("more".into())).text(&GOOD[12..])).await,
        0
    );

    let mut capped = Profile::default();
    (capped.default_max_tokens, capped.max_output_tokens) = (Some(10), Some(100));
    assert_eq!(
        resets(Mode::Auto, || cut(Finish::Length).text(GOOD).with_profile(capped.clone())).await,
        1
    );
}

#[tokio::test]
async fn a_corrected_answer_is_shown_whole() {
    let notes = |stars| {
        let note =
            |at| json!({"title": "long ".repeat(20), "stars": if at == 7 { stars } else { 1 }});
        json!({"data": (0..200).map(note).collect::<Vec<_>>()})
    };
    let model = Scripted::new().json(notes(9)).once(|request| {
        let schema = json!(request.format.as_ref().unwrap().schema);
        let field = schema["properties"].as_object().unwrap().keys().next().unwrap().clone();
        assert_ne!(field, "data");
        Ok(Response::text(json!({field: 5}).to_string()))
    });
    let mut stream = agent(model).ask::<Vec<Note>>("Go.").stream();
    seen(&mut stream).await;
    let partial = stream.partial().unwrap();
    assert_eq!((partial.len(), partial[7].stars, stream.resets()), (200, Some(5), 1));
}

#[tokio::test]
async fn finish_repeats_the_error_that_ended_the_stream() {
    let model = Scripted::new().stream(letters(&GOOD[..25])).finish(Finish::Length);
    let mut stream = agent(model).ask::<Note>("Go.").stream();
    let error = loop {
        match stream.next_partial().await {
            Ok(partial) => assert_eq!(partial.unwrap().stars, None),
            Err(error) => break error,
        }
    };
    assert!(stream.next_partial().await.unwrap().is_none());
    let again = stream.finish().await.unwrap_err();
    assert_eq!((error.kind(), again.kind()), (ErrorKind::Truncated, ErrorKind::Truncated));
    assert_eq!(error.to_string(), again.to_string());
}

#[tokio::test]
async fn finish_needs_no_partial_to_have_been_taken() {
    let stream = agent(Scripted::new().text(BAD).stream(letters(GOOD))).ask::<Note>("Go.").stream();
    assert_eq!(stream.finish().await.unwrap().output.stars, 4);
}

#[tokio::test]
async fn text_before_a_tool_call_is_taken_back_from_a_plain_answer() {
    let call = ToolCall { id: "1".into(), name: "lookup".into(), arguments: GOOD.into() };
    let first = Response::new(vec![Part::Text("Wait.".into()), Part::ToolCall(call)], Finish::Stop);
    let model = Scripted::new().response(first).text("Done.");
    let mut stream = agent(model).ask::<String>("Go.").tool::<lookup>().stream();
    assert_eq!(seen(&mut stream).await.last().unwrap(), r#""Done.""#);
    assert_eq!(stream.resets(), 1);
}
