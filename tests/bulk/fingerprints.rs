//! The changes after which a journal's answer is asked again.

use dpt::{Agent, Effort, Error, ErrorKind, Limits, Mode, Prices, response_schema};

use crate::echo::{Echo, Fake, SECOND, Scratch, echoed, numbers, one, right, run};
use crate::journal::{Job, job};
use crate::support::{KEY, Server, Wire};

#[tokio::test]
async fn an_answer_is_reused_only_if_it_would_be_asked_the_same_way() {
    type Case = (&'static str, fn(Job) -> Job, bool);
    let cases: [Case; 16] = [
        ("instructions", |job| job.instructions("Be brief."), false),
        ("schema name", |job| job.schema_name("Other"), false),
        ("description", |job| job.schema_description("Other."), false),
        ("tools", |job| job.tool::<one>(), false),
        ("variable", |job| job.variable("rate", 2), false),
        ("mode", |job| job.mode(Mode::Prompted), false),
        ("temperature", |job| job.temperature(0.5), false),
        ("max_tokens", |job| job.max_tokens(99), false),
        ("reasoning", |job| job.reasoning(Effort::High), false),
        ("extra body", |job| job.extra_body("seed", 1), false),
        ("extra header", |job| job.extra_header("x-beta", "1"), false),
        ("repair", |job| job.repair(false), false),
        ("concurrency", |job| job.concurrency(3), true),
        ("retries", |job| job.retries(9).transport_retries(9), true),
        ("timeout", |job| job.timeout(99 * SECOND), true),
        (
            "cap",
            |job| job.prices(Prices::per_million(1.0, 1.0)).limits(Limits::new().cost(9.0)),
            true,
        ),
    ];
    for (name, change, is_reused) in cases {
        let (scratch, model) = (Scratch::new(), Fake::new(right));
        run(job(&model, 1, &scratch.journal()).variable("rate", 1)).await.assert_complete(1);
        let ran = run(change(job(&model, 1, &scratch.journal()).variable("rate", 1))).await;
        ran.assert_complete(1);
        assert_eq!(
            (ran.outcomes[0].from_journal, model.calls().len() == 1),
            (is_reused, is_reused),
            "{name}"
        );
    }
}

#[tokio::test]
async fn a_change_of_prompt_file_schema_or_model_is_asked_again() {
    #[response_schema(name = "Echo")]
    struct Bounded {
        #[field(max = 9)]
        number: u64,
    }
    let (scratch, model) = (Scratch::new(), Fake::new(right));
    let (scan, journal) = (scratch.0.join("scan.pdf"), scratch.journal());
    let reused = async |model: &Fake, prompt: &str| {
        let job = model.agent().ask_many::<Echo>([("k0", prompt, &scan)]).journal(&journal);
        run(job).await.outcomes[0].from_journal
    };
    std::fs::write(&scan, "%PDF-1.7 a").unwrap();
    assert_eq!([reused(&model, "0").await, reused(&model, "0").await], [false, true]);
    assert!(!reused(&model, "0 please").await);
    std::fs::write(&scan, "%PDF-1.7 b").unwrap();
    assert!(!reused(&model, "0 please").await);

    // A file that is missing for one run does not cost its answer.
    std::fs::remove_file(&scan).unwrap();
    assert!(!reused(&model, "0 please").await);
    assert_eq!(dpt::journal::failures(&journal).unwrap().len(), 1);
    std::fs::write(&scan, "%PDF-1.7 b").unwrap();
    assert!(reused(&model, "0 please").await);
    assert!(dpt::journal::failures(&journal).unwrap().is_empty());

    let other = model.named("fake/two");
    assert!(!reused(&other, "0 please").await);
    let job = other.agent().ask_many::<Bounded>([("k0", "0 please", &scan)]).journal(&journal);
    let outcome = run(job).await.outcomes.remove(0);
    assert_eq!((outcome.from_journal, outcome.result.unwrap().output.number), (false, 0));
}

#[tokio::test]
async fn one_servers_answer_is_not_given_for_anothers() {
    let wire = Wire::Chat;
    let (one, two) = (
        Server::start([wire.text(&echoed(1))]).await,
        Server::start([wire.text(&echoed(2))]).await,
    );
    let broke = Fake::new(|_| Err(Error::new(ErrorKind::Quota, "no credit")));
    let cases = [("llamacpp/any", (2, false)), ("openai-chat/gpt-4.1", (1, true))];
    for ((model, on_another_port), is_fallback) in
        cases.into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let (scratch, mut seen) = (Scratch::new(), Vec::new());
        for (url, key) in [
            (wire.base_url(&one), KEY),
            (wire.base_url(&one) + "/", "a-rotated-key"),
            (wire.base_url(&two), KEY),
            (wire.base_url(&two) + "/elsewhere", KEY),
        ] {
            let mut agent = Agent::builder(model).api_key(key).base_url(url).build().unwrap();
            if is_fallback {
                agent = Agent::builder(broke.clone()).fallback(agent).build().unwrap();
            }
            let job = agent.ask_many::<Echo>(numbers(1)).journal(scratch.journal());
            let outcome = run(job).await.outcomes.remove(0);
            seen.push((outcome.result.unwrap().output.number, outcome.from_journal));
        }
        assert_eq!(seen, [(1, false), (1, true), on_another_port, (2, false)], "{model}");
    }
}
