//! Types on either side of each limit, and limits that are summed over a request.

use dpt::{Agent, DynamicTool, Mode, response_schema};

use crate::providers::{CLAUDE, GEMINI, OLDER_CLAUDE, OPENAI};
use crate::specimens::{Specimen, specimen};
use crate::zoo::{Bare, ElevenDeep, Expression, Four, Tree, Twelve};

/// Each `KIND` makes a type of its own, with the same contents.
#[response_schema]
#[derive(Debug, PartialEq)]
#[rustfmt::skip]
enum Ten<KIND> { A, B, C, D, E, F, G, H, I, J(KIND) }

#[response_schema]
#[derive(Debug, PartialEq)]
#[rustfmt::skip]
struct Eight {
    #[serde(default)] a: u8, #[serde(default)] b: u8, #[serde(default)] c: u8, #[serde(default)] d: u8,
    #[serde(default)] e: u8, #[serde(default)] f: u8, #[serde(default)] g: u8, #[serde(default)] h: u8,
}

#[response_schema]
#[derive(Debug, PartialEq)]
struct Again<T> {
    inner: T,
    #[serde(flatten)]
    flat: Eight,
}

type Unions15 = (Twelve, Option<u8>, Option<u8>, Ten<u8>);
type Unions16 = (Twelve, Four);
type SharedOnce = (Twelve, Twelve, Twelve);
type Defaults16 = Again<Again<u8>>;
type Defaults24 = Again<Defaults16>;

pub fn at_the_limits() -> Vec<Specimen> {
    vec![
        specimen::<Unions15>("Unions15"),
        specimen::<Unions16>("Unions16"),
        specimen::<SharedOnce>("SharedOnce"),
        specimen::<Defaults16>("Defaults16"),
        specimen::<Defaults24>("Defaults24"),
    ]
}

#[test]
fn older_claude_models_limit_unions_and_optionals() {
    let agent = OLDER_CLAUDE.agent();
    let fits = at_the_limits().into_iter().map(|each| (each.preview)(&agent, Mode::Native).is_ok());
    assert_eq!(fits.collect::<Vec<_>>(), [true, false, true, true, false]);
    assert!(CLAUDE.native::<(Unions16, Defaults24)>().is_ok());
}

#[test]
fn a_refusal_names_the_field() {
    let cases = [
        (CLAUDE.native::<Tree>(), "`children` makes `Tree` recursive"),
        (GEMINI.native::<Expression>(), "`left` makes `Expression` recursive through required"),
        (OPENAI.native::<ElevenDeep>(), "`inner` takes `Wrap` past the limit of 10 levels"),
        (OPENAI.native::<Bare>(), "`Bare` is not an object"),
        (OLDER_CLAUDE.native::<Unions16>(), "`d` takes `Answer` past the limit of 15 unions"),
    ];
    for (outcome, words) in cases {
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[response_schema]
struct Pick {
    code: String,
}

#[test]
fn openai_limits_enum_values_and_their_length() {
    let refusal = |count: usize, width: usize| {
        let values = (0..count).map(|index| format!("{index:0width$}"));
        let ask = OPENAI.agent().ask::<Pick>("Go.").choices("code", values).mode(Mode::Native);
        ask.preview().err().map(|error| error.to_string()).unwrap_or_default()
    };
    assert_eq!(refusal(1000, 4), "");
    assert!(refusal(1001, 4).contains("`code` takes `Pick` past the limit of 1000 enum values"));
    assert_eq!(refusal(250, 100), "");
    assert!(refusal(251, 100).contains("15000 characters in one large enum"));
    assert!(refusal(200, 700).contains("120000 characters"));
}

fn tools<A: dpt::Typed + Send>(count: usize) -> impl Iterator<Item = DynamicTool> {
    let call = |_: A| async { Ok::<_, String>(0) };
    (0..count).map(move |index| DynamicTool::new(format!("tool_{index}"), "Does it.", call))
}

#[test]
fn tools_stop_being_strict_when_a_request_passes_its_allowance() {
    let strict = |agent: Agent, tools: Vec<DynamicTool>| {
        let body = agent.ask::<Four>("Go.").tools(tools).preview().unwrap().json();
        OLDER_CLAUDE.sent(&body).iter().all(|sent| sent.strict)
    };
    assert!(strict(OLDER_CLAUDE.agent(), tools::<Four>(3).collect()));
    assert!(!strict(OLDER_CLAUDE.agent(), tools::<Four>(4).collect()));
    assert!(strict(OLDER_CLAUDE.agent(), tools::<Pick>(20).collect()));
    assert!(!strict(OLDER_CLAUDE.agent(), tools::<Pick>(21).collect()));
    assert!(strict(CLAUDE.agent(), tools::<Four>(21).collect()));
}
