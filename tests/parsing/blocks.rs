//! Responses with several text blocks.

use dpt::testing::Scripted;

use crate::ask_once;
use crate::support::Logs;
use crate::types::{Answer, Tree};

const DRAFT: &str = r#"{"answer": "draft", "confidence": 0.5}"#;
const LAST: &str = r#"{"answer": "last", "confidence": 1}"#;

fn model(blocks: &[&str]) -> Scripted {
    Scripted::new().blocks(blocks.iter().copied())
}

#[tokio::test]
async fn the_last_attempt_decides() {
    let cases: [(&[&str], bool); 18] = [
        (&[DRAFT, LAST], true),
        (&[DRAFT, LAST, "done"], true),
        (&[LAST, "\"done\"", " ", "[1]", r#"{"sample": 1}"#], true),
        (&["Here it is:", LAST], true),
        (&[&LAST[..14], &LAST[14..]], true),
        (&[DRAFT, "No: ", &LAST[..20], &LAST[20..], " Done."], true),
        (&["```json\n", LAST, "\n```"], true),
        (&[&DRAFT[..14], LAST], true),
        (&[&DRAFT[..19], LAST, "done"], true),
        (&[r#"{"answer": "draft"}"#, LAST], true),
        (&["Hm <think>", DRAFT, "</think>", LAST], true),
        (&["Hm <think>", DRAFT, "</think>", "No idea."], false),
        (&["Hm <think>", DRAFT], false),
        (&[DRAFT, r#"{"answer": "last", "confidence": 7}"#], false),
        (&[DRAFT, r#"{"answer": "last"}"#, "done"], false),
        (&[DRAFT, &LAST[..20]], false),
        (&[DRAFT, "Wait, that is wrong."], false),
        (&[DRAFT, &LAST[..5], &LAST[5..20]], false),
    ];
    for (blocks, is_valid) in cases {
        let found = ask_once::<Answer>(model(blocks)).await.map(|reply| reply.output.answer);
        assert_eq!(found.as_deref().ok(), is_valid.then_some("last"), "{blocks:?}: {found:?}");
    }
}

#[tokio::test]
async fn the_body_is_the_block_that_was_taken_and_rivals_are_counted() {
    let logs = Logs::capture();
    let reply = ask_once::<Answer>(model(&[DRAFT, DRAFT, LAST, "done"])).await.unwrap();
    assert_eq!(reply.body(), LAST);
    assert!(reply.repairs().is_empty());
    assert!(logs.warnings().concat().contains("3 text blocks"), "{:?}", logs.warnings());
}

#[tokio::test]
async fn a_block_inside_a_split_answer_is_not_the_answer() {
    let (head, leaf) =
        (r#"{"label": "root", "children": ["#, r#"{"label": "leaf", "children": []}"#);
    let whole = ask_once::<Tree>(model(&[head, leaf, "]}"])).await.unwrap();
    assert_eq!(serde_json::json!(whole.output)["label"], "root");
    for blocks in [&[head, leaf, "]"][..], &[head, leaf]] {
        assert!(ask_once::<Tree>(model(blocks)).await.is_err(), "{blocks:?}");
    }
}

#[tokio::test]
async fn a_scalar_block_counts_only_when_it_stands_alone() {
    let cases: [(&[&str], Option<i64>); 4] = [
        (&["41", "42", "done"], Some(42)),
        (&[r#"{"data": 41}"#, "42"], Some(41)),
        (&["I searched.", "42"], Some(42)),
        (&["I cannot, as page ", "3", " is missing."], None),
    ];
    for (blocks, expected) in cases {
        assert_eq!(
            ask_once::<i64>(model(blocks)).await.ok().map(|reply| reply.output),
            expected,
            "{blocks:?}"
        );
    }
}
