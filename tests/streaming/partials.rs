//! What the reader makes of a model's text.

use dpt::testing::Scripted;
use dpt::{ErrorKind, response_schema};

use crate::{Note, agent, letters, seen, spelt};

const NOTE: &str = r#"{"title": "Hi", "stars": 4}"#;
const NOTE_GROWING: [&str; 5] = [
    "Note { title: None, stars: None }",
    r#"Note { title: Some(""), stars: None }"#,
    r#"Note { title: Some("H"), stars: None }"#,
    r#"Note { title: Some("Hi"), stars: None }"#,
    r#"Note { title: Some("Hi"), stars: Some(4) }"#,
];

#[tokio::test]
async fn a_partial_is_lent_for_each_delta_that_changes_it() {
    let mut stream = spelt::<Note>(NOTE);
    assert_eq!(seen(&mut stream).await, NOTE_GROWING);
    assert!(stream.next_partial().await.unwrap().is_none());
    assert_eq!(stream.finish().await.unwrap().output, Note { title: "Hi".into(), stars: 4 });
}

#[tokio::test]
async fn a_number_appears_only_when_whole() {
    let mut stream = spelt::<Vec<f64>>(r#"{"data": [1234, -5.5e1 ]}"#);
    assert_eq!(seen(&mut stream).await, ["[]", "[1234.0]", "[1234.0, -55.0]"]);
}

#[tokio::test]
async fn what_stands_around_the_answer_does_not_disturb_it() {
    let schema =
        r#"{"type": "object", "title": "Note", "properties": {"title": {"type": "string"}}}"#;
    for (before, after) in [
        ("```json\n", "\n```"),
        ("Sure! It's {roughly} this [1], see [a link](x) and {} too: ", " Anything else?"),
        ("<think>{\"title\": \"no\"} <b> 1 < 2</think>\n", ""),
        (" \n<THINKING>{\"title\": \"no\"}</thinking>", ""),
        ("<scratchpad>{\"title\": \"no\"}</scratchpad>", ""),
        (&format!("The schema is {schema}, so:\n"), ""),
        ("", " {\"unrelated\": 1}"),
    ] {
        let mut stream = spelt::<Note>(&format!("{before}{NOTE}{after}"));
        assert_eq!(seen(&mut stream).await, NOTE_GROWING, "{before}");
        assert_eq!(stream.resets(), 0, "{before}");
    }
}

#[tokio::test]
async fn mistakes_that_leave_the_structure_plain_are_read_through() {
    for text in [
        "{title: 'Hi', stars: 4,}",
        "{\"title\": \"Hi\" // why\n /* and */ \"stars\": \"4\"}",
        r#"{"extra": {"title": ["]"]}, "Title": "Hi", "STARS": 4}"#,
    ] {
        let mut stream = spelt::<Note>(text);
        assert_eq!(seen(&mut stream).await, NOTE_GROWING, "{text}");
    }
}

#[tokio::test]
async fn escapes_are_read_wherever_they_are_split() {
    let text = r#"{"t\u0069tle": "a\"\\\/\n\u00f6\ud83d\ude00東", "stars": 1}"#;
    for at in (0..text.len()).filter(|&at| text.is_char_boundary(at)) {
        let model = Scripted::new().stream([&text[..at], &text[at..]]);
        let mut stream = agent(model).ask::<Note>("Go.").stream();
        seen(&mut stream).await;
        assert_eq!(stream.partial().unwrap().title.as_deref(), Some("a\"\\/\nö😀東"), "{at}");
    }
}

#[tokio::test]
async fn a_new_draft_starts_the_partial_again() {
    for draft in [
        r#"{"title": "Old", "stars": 1} No, wait: "#,
        "```json\n{\"title\": \"Old\"\n```\nAgain:\n",
    ] {
        let mut stream = spelt::<Note>(&format!("{draft}{NOTE}"));
        assert!(seen(&mut stream).await.ends_with(&NOTE_GROWING.map(String::from)), "{draft}");
        assert_eq!(stream.resets(), 1);
    }
}

#[tokio::test]
async fn an_answer_that_only_repair_can_read_is_shown_at_the_end() {
    let mut stream = spelt::<Note>(r#"{"title": "say "hi" now", "stars": 4}"#);
    let last = seen(&mut stream).await.pop().unwrap();
    assert_eq!(last, r#"Note { title: Some("say \"hi\" now"), stars: Some(4) }"#);
}

#[tokio::test]
async fn a_bare_scalar_is_shown_once_it_is_known_to_be_whole() {
    let model = Scripted::new().stream(letters("1234"));
    let mut stream = agent(model).ask::<u32>("Go.").embed(false).stream();
    assert_eq!(seen(&mut stream).await, ["1234"]);
}

#[tokio::test]
async fn a_list_is_followed_with_or_without_its_wrapper() {
    for text in [r#"{"data": ["a"]}"#, "```json\n[\"a\"]\n```"] {
        let seen = seen(&mut spelt::<Vec<String>>(text)).await;
        assert!(seen.ends_with(&[r#"[""]"#.into(), r#"["a"]"#.into()]), "{seen:?}");
    }
}

#[tokio::test]
async fn plain_text_grows_without_its_reasoning() {
    let mut stream = spelt::<String>("<think>hm</think>\n\n{a <");
    assert_eq!(seen(&mut stream).await, [r#""{""#, r#""{a""#, r#""{a ""#, r#""{a <""#]);
    assert_eq!(stream.finish().await.unwrap().output, "{a <");

    assert_eq!(seen(&mut spelt::<String>(" <thi")).await, [r#"" <thi""#]);
}

#[tokio::test]
async fn clamps_hold_in_the_partial() {
    #[response_schema]
    struct Clamped {
        #[field(max = 10, clamp)]
        level: u8,
        #[field(max_len = 2, clamp)]
        name: Option<String>,
        #[field(max_len = 1, clamp)]
        tags: Vec<u8>,
    }
    let mut stream = spelt::<Clamped>(r#"{"level": 300, "name": "äöü", "tags": [1, 2]}"#);
    let last = seen(&mut stream).await.pop().unwrap();
    assert_eq!(last, r#"Clamped { level: Some(10), name: Some("äö"), tags: [1] }"#);
    let Clamped { level, name, tags } = stream.finish().await.unwrap().output;
    assert_eq!((level, name.as_deref(), tags), (10, Some("äö"), vec![1]));
}

#[tokio::test]
async fn a_validator_never_sees_half_a_value() {
    static SEEN: std::sync::Mutex<Vec<String>> = std::sync::Mutex::new(Vec::new());
    fn record(text: &str) -> Result<(), String> {
        SEEN.lock().unwrap().push(text.into());
        Ok(())
    }
    #[response_schema]
    struct Checked {
        #[field(validate = record)]
        name: String,
    }
    let mut stream = spelt::<Checked>(r#"{"name": "whole"}"#);
    seen(&mut stream).await;
    assert_eq!(stream.finish().await.unwrap().output.name, "whole");
    assert_eq!(*SEEN.lock().unwrap(), ["whole"]);
}

#[tokio::test]
async fn nesting_past_the_limit_stops_the_partial_and_fails_the_ask() {
    #[response_schema]
    struct Chain {
        #[allow(dead_code)]
        next: Option<Box<Chain>>,
    }
    let text = format!("{}null{}", r#"{"next":"#.repeat(10_000), "}".repeat(10_000));
    let mut stream = agent(Scripted::new().text(text)).ask::<Chain>("Go.").retries(0).stream();
    let partial = stream.next_partial().await.unwrap().unwrap();
    assert_eq!(std::iter::successors(Some(partial), |link| link.next.as_deref()).count(), 128);
    assert_eq!(stream.next_partial().await.unwrap_err().kind(), ErrorKind::Invalid);
}
