use dpt::testing::Scripted;
use dpt::{Agent, ErrorKind, Message, Role};

use crate::{OSLO, Place, agent, oslo};

fn format_name(model: &Scripted, index: usize) -> Option<String> {
    model.requests()[index].format.as_ref().map(|format| format.name.clone())
}

#[tokio::test]
async fn an_ask_gives_the_value_and_a_reply_the_rest() {
    let model = Scripted::new().text(OSLO).usage(11, 7);
    let agent = Agent::builder(model.clone()).instructions("Be brief.").build().unwrap();
    let reply = agent.ask::<Place>("Where?").reply().await.unwrap();

    assert_eq!((&reply.output, reply.body()), (&oslo(), OSLO));
    let usage = reply.usage();
    assert_eq!((usage.input_tokens, usage.output_tokens, usage.requests), (11, 7, 1));
    assert_eq!(reply.messages(), [Message::user("Where?"), Message::assistant(OSLO)]);
    assert_eq!(
        (reply.attempts().len(), reply.repairs().len(), reply.reasoning_content()),
        (1, 0, None)
    );
    assert_eq!(model.requests()[0].instructions.as_deref(), Some("Be brief."));
}

#[tokio::test]
async fn a_string_is_plain_text_with_no_schema() {
    let model = Scripted::new().blocks([" {not json", "} \n"]);
    assert_eq!(agent(&model).ask::<String>("Say it.").await.unwrap(), " {not json} \n");
    let request = &model.requests()[0];
    assert!(
        request.format.is_none() && request.instructions.is_none() && request.reminder.is_none()
    );
}

#[tokio::test]
async fn an_override_lasts_one_turn() {
    let model = Scripted::new().text(OSLO).text(r#"{"data": true}"#).text(OSLO);
    let agent = Agent::builder(model.clone())
        .response_schema::<Place>()
        .schema_name("Home")
        .build()
        .unwrap();

    let first = agent.run("Where?").reply().await.unwrap();
    let second =
        first.ask::<bool>("Sure?").schema_name("Sure").temperature(0.5).reply().await.unwrap();
    let third = second.run("Again?").reply().await.unwrap();

    assert_eq!((second.output, &third.output), (true, &oslo()));
    let names: Vec<_> = (0..3).filter_map(|index| format_name(&model, index)).collect();
    assert_eq!(names, ["Home", "Sure", "Home"]);
    let temperatures: Vec<_> = model.requests().iter().map(|request| request.temperature).collect();
    assert_eq!(temperatures, [None, Some(0.5), None]);
    assert_eq!(third.messages().len(), 6);
}

#[tokio::test]
async fn the_agents_schema_name_is_for_its_default_schema_only() {
    let model = Scripted::new().text(OSLO);
    let agent = Agent::builder(model.clone())
        .response_schema::<bool>()
        .schema_name("Sure")
        .build()
        .unwrap();
    agent.ask::<Place>("Where?").await.unwrap();
    assert_eq!(format_name(&model, 0).unwrap(), "Place");
}

#[tokio::test]
async fn a_stored_history_continues() {
    let model = Scripted::new().text(OSLO).text("Norway");
    let agent = agent(&model);
    let reply = agent.ask::<Place>("Where?").reply().await.unwrap();
    let stored: Vec<Message> =
        serde_json::from_value(serde_json::to_value(reply.messages()).unwrap()).unwrap();

    agent.ask::<String>("Which country?").history(stored).await.unwrap();
    let sent: Vec<_> = model.requests()[1]
        .messages
        .iter()
        .map(|message| (message.role(), message.text()))
        .collect();
    let expected =
        [(Role::User, "Where?"), (Role::Assistant, OSLO), (Role::User, "Which country?")];
    assert_eq!(sent, expected.map(|(role, text)| (role, text.to_owned())));
}

#[tokio::test]
async fn asks_can_be_spawned() {
    let agent = agent(&Scripted::new().text(OSLO).text(OSLO));
    let value = tokio::spawn(agent.ask::<Place>("Where?").into_future());
    let reply = tokio::spawn(agent.ask::<Place>("Where?").reply());
    drop(agent);
    assert_eq!(value.await.unwrap().unwrap(), reply.await.unwrap().unwrap().output);
}

#[test]
fn a_preview_sends_nothing() {
    let model = Scripted::new();
    let preview = agent(&model).ask::<Place>("Where?").preview().unwrap();
    assert_eq!(
        preview.json()["format"]["schema"]["required"],
        serde_json::json!(["city", "people"])
    );
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn a_setting_that_cannot_work_is_named_before_any_request() {
    let model = Scripted::new();
    let ask = || agent(&model).ask::<Place>("Where?");
    let cases = [
        (ask().prompt_template("Use JSON."), "has no `{schema}`"),
        (ask().temperature(f64::NAN), "`temperature` is NaN"),
        (ask().max_tokens(0), "`max_tokens` is 0"),
        (ask().extra_header("x-team", "a\r\nb: c"), "header `x-team`"),
        (ask().schema_name("two words"), "two words"),
        (ask().tool_choice("add"), "names `add`"),
        (ask().built_in(dpt::BuiltIn::WebSearch), "no built-in tool `WebSearch`"),
        (ask().limits(dpt::Limits::new().cost(1.0)), "without prices"),
    ];
    for (ask, cause) in cases {
        let error = ask.await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config, "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert!(model.requests().is_empty());
}

#[test]
fn a_key_for_a_ready_model_is_not_ignored() {
    let error = Agent::builder(Scripted::new()).api_key("secret").build().unwrap_err();
    assert!(error.to_string().contains("apply to a model string"), "{error}");
}

#[test]
fn parse_names_what_is_wrong_with_the_text() {
    let kind = |text| dpt::parse::<Place>(text).unwrap_err().kind();
    assert_eq!(dpt::parse::<Place>(OSLO).unwrap(), oslo());
    assert_eq!(
        [" \n", r#"{"city": "Os"#, "{}"].map(kind),
        [ErrorKind::Empty, ErrorKind::Truncated, ErrorKind::Invalid]
    );
}
