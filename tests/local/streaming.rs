use dpt::{Event, Mode};

use crate::asking::Paint;
use crate::tiny;

#[tokio::test]
async fn a_stream_grows_into_the_unstreamed_answer() {
    let (_folder, agent) = tiny::agent();
    for mode in [Mode::Native, Mode::Tool] {
        let ask = || agent.ask::<Paint>("Paint it.").mode(mode);
        let (mut stream, mut codes) = (ask().stream(), Vec::new());
        while let Some(partial) = stream.next_partial().await.unwrap() {
            codes.extend(partial.code.clone().filter(|code| !code.is_empty()));
        }
        codes.dedup();
        let streamed = stream.finish().await.unwrap().output;
        assert_eq!(codes, (1..=4).map(|end| &streamed.code[..end]).collect::<Vec<_>>(), "{mode:?}");
        assert_eq!(streamed, ask().await.unwrap());
    }
}

#[tokio::test]
async fn no_piece_splits_a_character() {
    #[dpt::response_schema]
    struct Word {
        #[field(pattern = "^[東京]{3}$")]
        word: String,
    }
    let (_folder, agent) = tiny::agent();
    let (mut events, mut text) = (agent.ask::<Word>("Write.").stream().events(), String::new());
    while let Some(event) = events.next().await {
        match event.unwrap() {
            Event::Text { text: piece, .. } => text += &piece,
            Event::Done { reply, .. } => assert!(text.contains(&reply.output.word), "{text}"),
            _ => {}
        }
    }
    assert!(text.ends_with('}') && !text.contains('\u{FFFD}'), "{text}");
}

#[tokio::test]
async fn a_stream_that_is_not_read_holds_up_no_other_ask() {
    let (_folder, agent) = tiny::agent();
    let mut paused = agent.ask::<Paint>("Paint it.").stream();
    paused.next_partial().await.unwrap();
    let whole = agent.ask::<Paint>("Paint it.").await.unwrap();
    assert_eq!(paused.finish().await.unwrap().output, whole);
}
