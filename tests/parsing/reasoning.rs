//! Merging the model's reasoning into a field never breaks that field's constraints.

use dpt::testing::Scripted;
use dpt::{ResponseSchema, response_schema};

use crate::agent;

async fn merged<S: ResponseSchema>(json: &str) -> S::Output {
    let model = Scripted::new().text(format!("<think>Two and two.</think>{json}"));
    agent(&model).ask::<S>("Go.").merge_reasoning(true).retries(0).await.unwrap()
}

#[response_schema]
struct Free {
    steps: Vec<u8>,
    #[serde(rename = "Thoughts")]
    thoughts: Option<String>,
    sum: u8,
}

#[tokio::test]
async fn it_is_appended_under_a_heading() {
    let free = merged::<Free>(r#"{"steps": [2, 2], "Thoughts": "Easy.", "sum": 4}"#).await;
    assert_eq!(free.thoughts.unwrap(), "Easy.\n\n***Internal Reasoning:***\nTwo and two.");
    assert_eq!((free.steps, free.sum), (vec![2, 2], 4));
    let absent = merged::<Free>(r#"{"steps": [], "sum": 4}"#).await;
    assert_eq!(absent.thoughts.unwrap(), "***Internal Reasoning:***\nTwo and two.");
}

#[response_schema]
struct Short {
    #[field(max_len = 36)]
    reasoning: String,
}

#[response_schema]
struct Patterned {
    #[field(pattern = r"^[\w .]*$")]
    reasoning: String,
}

#[response_schema]
struct Validated {
    #[field(validate = one_line)]
    reasoning: String,
}

fn one_line(text: &str) -> Result<(), &'static str> {
    if text.contains('\n') { Err("must be one line") } else { Ok(()) }
}

#[tokio::test]
async fn it_gives_way_to_constraints_and_validators() {
    let (easy, long) = (r#"{"reasoning": "Easy."}"#, r#"{"reasoning": "Easy as can be."}"#);
    assert_eq!(merged::<Short>(easy).await.reasoning, "Easy.\n\n***Internal Reasoning:***\nTwo");
    assert_eq!(merged::<Short>(long).await.reasoning, "Easy as can be.");
    assert_eq!(merged::<Patterned>(easy).await.reasoning, "Easy.");
    assert_eq!(merged::<Validated>(easy).await.reasoning, "Easy.");
}
