use dpt::model::{Finish, Response};
use dpt::testing::Scripted;
use dpt::{Agent, Error, ErrorKind, Part, Profile};
use serde_json::json;

use crate::{Sum, THIRTEEN, add, watch};

fn agent(model: &Scripted) -> Agent {
    Agent::builder(model.clone()).tool::<add>().build().unwrap()
}

#[tokio::test]
async fn a_script_goes_through_the_real_loop() {
    let model = Scripted::new()
        .tool_calls([("add", json!({"a": 4, "b": 9})), ("add", json!({"a": 1, "b": 1}))])
        .usage(10, 1)
        .json(json!({"working": "", "total": -13}))
        .text(format!("Here you are:\n```json\n{THIRTEEN}\n```"))
        .usage(20, 2);
    let reply = agent(&model).ask::<Sum>("Add 4 and 9.").reply().await.unwrap();
    assert_eq!((reply.output.total, model.remaining()), (13, 0));
    assert_eq!((reply.usage().requests, reply.usage().input_tokens), (3, 30));

    let requests = model.requests();
    assert_eq!(requests[0].messages[0].text(), "Add 4 and 9.");
    assert_eq!(
        (&*requests[0].tools[0].name, &*requests[0].format.as_ref().unwrap().name),
        ("add", "Sum")
    );
    let [Part::ToolResult(first), Part::ToolResult(second)] = requests[1].messages[2].parts()
    else {
        panic!("{requests:#?}")
    };
    assert_eq!(
        [&first.id, &first.content, &second.id, &second.content],
        ["call_1", "13", "call_2", "2"]
    );
    assert!(requests[2].messages.last().unwrap().text().contains("total"));
}

#[tokio::test(start_paused = true)]
async fn each_ending_can_be_scripted() {
    let down = || Error::new(ErrorKind::Transport, "down");
    let cases = [
        (Scripted::new().blocks(["Let me see.", THIRTEEN, "Done."]), Ok(13)),
        (Scripted::new().error(down().retryable(None)).text(THIRTEEN), Ok(13)),
        (Scripted::new().error(down()).text(THIRTEEN), Err(ErrorKind::Transport)),
        (Scripted::new().text("{").finish(Finish::Length), Err(ErrorKind::Truncated)),
        (Scripted::new().text("").finish(Finish::Refused("no".into())), Err(ErrorKind::Refused)),
        (Scripted::new().usage(1, 1).text(THIRTEEN), Err(ErrorKind::Config)),
    ];
    for (index, (model, expected)) in cases.into_iter().enumerate() {
        let outcome = agent(&model).ask::<Sum>("?").await;
        assert_eq!(
            outcome.map(|sum| sum.total).map_err(|error| error.kind()),
            expected,
            "case {index}"
        );
    }
}

#[tokio::test]
async fn a_stream_comes_in_the_chosen_pieces() {
    let pieces = [r#"{"working":"4"#, " +", r#" 9","total":13}"#];
    let broken = Error::new(ErrorKind::Transport, "down").retryable(None);
    let model = Scripted::new().stream(pieces).stream(pieces[..2].to_vec()).interrupted(broken);
    let (seen, total) = watch(&agent(&model), "?").await;
    assert_eq!((seen.join("|"), total.unwrap()), ("4|4 +|4 + 9".to_owned(), 13));
    let (seen, total) = watch(&agent(&model), "?").await;
    assert_eq!(
        (seen.join("|"), total.unwrap_err().kind()),
        ("4|4 +".to_owned(), ErrorKind::Transport)
    );
}

#[tokio::test]
async fn a_closure_answers_concurrent_asks() {
    let model = Scripted::new()
        .always(|request| Ok(Response::text(request.messages[0].text().to_uppercase())));
    let agent = agent(&model);
    let asks = ["a", "b", "c"].map(|prompt| agent.ask::<String>(prompt).into_future());
    assert_eq!(futures_util::future::try_join_all(asks).await.unwrap(), ["A", "B", "C"]);
}

#[tokio::test]
async fn the_profile_chooses_the_mode() {
    let mut profile = Profile::default();
    (profile.native_schema, profile.tools) = (false, false);
    let model = Scripted::new().text(THIRTEEN).with_profile(profile);
    Agent::new(model.clone()).unwrap().ask::<Sum>("?").await.unwrap();
    let request = &model.requests()[0];
    assert!(
        request.format.is_none() && request.instructions.as_ref().unwrap().contains("\"total\"")
    );
}

#[tokio::test]
async fn running_out_of_script_says_what_was_asked() {
    let error = agent(&Scripted::new()).ask::<Sum>("Add 4 and 9.").await.unwrap_err();
    assert_eq!(
        format!("{error:?}"),
        "Config: the script has no turn left for request 1, which ends with \
         [Text(\"Add 4 and 9.\")]; add a turn, or answer the rest with `always`"
    );
}
