//! What a journal keeps, and how it gives that back.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use dpt::bulk::Input;
use dpt::testing::Scripted;
use dpt::{Agent, AskMany, Cited, Error, ErrorKind, Limits, Prices, response_schema};

use crate::echo::{Echo, Fake, SECOND, Scratch, echoed, numbers, one, right, run, saying};
use crate::support::{KEY, Server, Wire};

pub type Job = AskMany<'static, Echo>;

pub fn job(model: &Fake, count: u64, journal: &Path) -> Job {
    model.agent().ask_many(numbers(count)).journal(journal)
}

#[tokio::test]
async fn a_second_run_gives_every_outcome_and_pays_only_for_new_inputs() {
    let (scratch, model) = (Scratch::new(), Fake::new(right));
    run(job(&model, 50, &scratch.journal())).await.assert_complete(50);
    model.take_asked();

    let ran = run(job(&model, 52, &scratch.journal()).ordered()).await;
    ran.assert_complete(52);
    assert_eq!(
        (model.take_asked(), ran.indices(|it| !it.from_journal)),
        (vec![50, 51], vec![50, 51])
    );
    assert_eq!((ran.summary.from_journal, ran.summary.usage.requests), (50, 2));
}

#[tokio::test]
async fn a_stored_reply_is_the_same_as_the_first() {
    let scratch = Scratch::new();
    let model = Scripted::new()
        .tool_call("one", serde_json::json!({}))
        .text("{}")
        .blocks(["Here:", r#"{"number": "7"}"#]);
    let agent =
        Agent::builder(model).tool::<one>().prices(Prices::per_million(1.0, 2.0)).build().unwrap();
    let mut replies = Vec::new();
    for _ in 0..2 {
        let job = agent.ask_many::<Echo>([("k", "Count.", b"%PDF-1.7")]).journal(scratch.journal());
        replies.push(run(job).await.outcomes.remove(0).result.unwrap());
    }
    let [first, stored] = &replies[..] else { unreachable!() };
    assert_eq!((&stored.output, stored.repairs().len()), (&Echo { number: 7 }, 1));
    assert_eq!((stored.body(), stored.messages()), (first.body(), first.messages()));
    assert_eq!((stored.attempts(), stored.repairs()), (first.attempts(), first.repairs()));
    assert_eq!((stored.usage(), stored.cost()), (first.usage(), first.cost()));
}

#[tokio::test]
async fn a_stored_answer_is_validated_again() {
    static IS_STRICT: AtomicBool = AtomicBool::new(false);
    #[response_schema]
    fn checked(echo: Echo) -> Result<Echo, &'static str> {
        if IS_STRICT.load(SeqCst) && echo.number == 13 { Err("unlucky") } else { Ok(echo) }
    }
    let scratch = Scratch::new();
    let agent = Agent::new(Scripted::new().text(echoed(13)).text(echoed(14))).unwrap();
    let mut seen = Vec::new();
    for is_strict in [false, false, true, true] {
        IS_STRICT.store(is_strict, SeqCst);
        let job = agent.ask_many::<checked>([("k", "Pick.")]).journal(scratch.journal());
        let outcome = run(job).await.outcomes.remove(0);
        seen.push((outcome.result.unwrap().output.number, outcome.from_journal));
    }
    assert_eq!(seen, [(13, false), (13, true), (14, false), (14, true)]);
}

#[tokio::test]
async fn a_schema_function_that_hangs_on_a_stored_answer_times_out() {
    static HANGS: AtomicBool = AtomicBool::new(false);
    #[response_schema]
    async fn looked_up(echo: Echo) -> Echo {
        if HANGS.load(SeqCst) { std::future::pending().await } else { echo }
    }
    let (scratch, model) = (Scratch::new(), Fake::new(right));
    let job = || model.agent().ask_many::<looked_up>(numbers(1)).journal(scratch.journal());
    run(job()).await.assert_complete(1);
    HANGS.store(true, SeqCst);
    let running = run(job().timeout(SECOND / 100));
    let ran = tokio::time::timeout(10 * SECOND, running).await.expect("the job hangs");
    assert_eq!(ran.error_of(0).kind(), ErrorKind::Timeout);
    HANGS.store(false, SeqCst);
    assert!(run(job()).await.outcomes[0].from_journal);
}

#[tokio::test]
async fn a_quote_is_found_again_in_its_source() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Bill {
        total: Cited<u32>,
    }
    let scratch = Scratch::new();
    let agent =
        Agent::new(Scripted::new().text(r#"{"total": {"quote": "Total 12", "value": 12}}"#))
            .unwrap();
    let job =
        || agent.ask_many::<Bill>([("k", "Thanks. Total 12 EUR.")]).journal(scratch.journal());
    let (first, stored) =
        (run(job()).await.outcomes.remove(0), run(job()).await.outcomes.remove(0));
    assert!(stored.from_journal);
    assert_eq!(stored.result.unwrap().output, first.result.unwrap().output);
}

#[tokio::test]
async fn an_answer_that_was_corrected_in_part_comes_back_whole() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct List {
        items: Vec<Echo>,
    }
    let scratch = Scratch::new();
    let items: Vec<_> = (0..500)
        .map(|it| if it == 9 { r#"{"number":"many"}"#.into() } else { echoed(it) })
        .collect();
    let model =
        Scripted::new().text(format!(r#"{{"items":[{}]}}"#, items.join(","))).once(|request| {
            let schema: serde_json::Value =
                serde_json::from_str(request.format.as_ref().unwrap().schema.get()).unwrap();
            saying(format!("{{{}:9}}", schema["required"][0]))
        });
    let agent = Agent::new(model).unwrap();
    for from_journal in [false, true] {
        let job = agent.ask_many::<List>([("k", "List.")]).journal(scratch.journal());
        let outcome = run(job).await.outcomes.remove(0);
        let reply = outcome.result.unwrap();
        assert_eq!((outcome.from_journal, reply.attempts()[1].partial), (from_journal, true));
        assert!(reply.output.items.iter().map(|it| it.number).eq(0..500));
    }
}

#[tokio::test]
async fn failures_are_kept_listed_and_retried_alone() {
    let scratch = Scratch::new();
    let journal = scratch.journal();
    let faulty = Fake::new(|number| match number {
        2 | 4 => saying(r#"{"number": "some"}"#),
        6 => Err(Error::new(ErrorKind::Transport, "unreachable")),
        _ => right(number),
    });
    let first = run(job(&faulty, 8, &journal)).await;
    let failures = dpt::journal::failures(&journal).unwrap();
    assert_eq!(Vec::from_iter(failures.iter().map(|it| it.key.as_str())), ["k2", "k4", "k6"]);
    let (stored, error) = (&failures[0].error, first.error_of(2));
    assert_eq!(
        (stored.kind(), stored.to_string(), stored.body()),
        (error.kind(), error.to_string(), error.body())
    );
    assert_eq!((stored.problems(), stored.attempts()), (error.problems(), error.attempts()));

    // Only the failure that cost nothing is asked again unbidden.
    let model = Fake::new(|number| if number == 4 { saying("") } else { right(number) });
    let ran = run(job(&model, 8, &journal)).await;
    assert_eq!(
        (model.take_asked(), ran.failed(), ran.summary.from_journal),
        (vec![6], vec![2, 4], 7)
    );

    // An empty answer is asked for twice.
    let ran = run(job(&model, 9, &journal).only_failures().ordered()).await;
    assert_eq!((model.take_asked(), ran.done(), ran.failed()), (vec![2, 4, 4], vec![2], vec![4]));

    let ran = run(job(&model, 8, &journal).retry_failures()).await;
    assert_eq!((model.take_asked(), ran.done().len()), (vec![4, 4], 7));

    let model = Fake::new(right);
    run(job(&model, 8, &journal).retries(5)).await.assert_complete(8);
    assert_eq!(model.take_asked(), [4]);
    assert!(dpt::journal::failures(&journal).unwrap().is_empty());
}

#[tokio::test]
async fn a_job_that_was_stopped_goes_on_where_it_was() {
    let (scratch, model) = (Scratch::new(), Fake::new(right));
    let capped = job(&model, 30, &scratch.journal())
        .prices(Prices::per_million(5e3, 5e3))
        .limits(Limits::new().cost(10.0));
    let ran = run(capped).await;
    assert_eq!((ran.stop().kind(), ran.done().len()), (ErrorKind::Limit, 10));
    assert!(dpt::journal::failures(scratch.journal()).unwrap().is_empty());
    run(job(&model, 30, &scratch.journal())).await.assert_complete(30);
    assert_eq!(model.take_asked(), Vec::from_iter(0..30));
}

#[tokio::test]
async fn a_repeated_key_fails_and_leaves_the_first_alone() {
    let (scratch, model) = (Scratch::new(), Fake::new(right));
    for _ in 0..2 {
        let inputs = numbers(40).chain([("k1".to_owned(), "99".to_owned())]);
        let ran = run(model.agent().ask_many::<Echo>(inputs).journal(scratch.journal())).await;
        assert_eq!((ran.done().len(), ran.failed()), (40, vec![40]));
        assert!(
            ran.error_of(40).to_string().starts_with("an earlier input has the key \"k1\" too")
        );
    }
    assert_eq!(model.calls().len(), 40);
}

#[tokio::test]
async fn neither_secrets_nor_attachments_are_stored() {
    let (scratch, wire) = (Scratch::new(), Wire::Anthropic);
    let replies = [
        wire.error(400, &format!("what is {KEY}, or gateway-secret?")),
        wire.text(KEY),
        wire.text(&echoed(1)),
    ];
    let server = Server::start(replies).await;
    let agent =
        Agent::builder(wire.model()).api_key(KEY).base_url(wire.base_url(&server)).build().unwrap();
    let scan = [b"%PDF-1.7".as_slice(), &vec![7; 3_000_000]].concat();
    let job = agent.ask_many::<Echo>([
        Input::new("k0", "0"),
        Input::new("echo", "0"),
        Input::new("k1", "1").attach(scan),
    ]);
    let ran = run(job
        .extra_header("x-gateway-key", "gateway-secret")
        .concurrency(1)
        .journal(scratch.journal()))
    .await;
    assert_eq!((ran.failed(), ran.done()), (vec![0, 1], vec![2]));

    let files: Vec<_> = std::fs::read_dir(&scratch.0)
        .unwrap()
        .map(|it| std::fs::read(it.unwrap().path()).unwrap())
        .collect();
    let stored = String::from_utf8_lossy(&files.concat()).into_owned();
    assert!(stored.contains("what is") && stored.len() < 200_000);
    assert!(!stored.contains(KEY) && !stored.contains("gateway-secret"));
}
