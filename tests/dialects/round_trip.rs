//! An answer that follows the schema as it was sent comes back as the value that it means.

use dpt::Agent;
use fastrand::Rng;

use crate::answers::answer;
use crate::providers::{self, MODES, Provider};
use crate::specimens;
use crate::support::{KEY, Server};

const ANSWERS_PER_CASE: u64 = 6;

async fn round_trips(provider: Provider) {
    let (replies, queue) = std::sync::mpsc::channel();
    let queue = std::sync::Mutex::new(queue);
    let server = Server::with(move |_| queue.lock().unwrap().try_recv().unwrap()).await;
    let base_url = provider.wire.base_url(&server);
    let agent = Agent::builder(provider.model).api_key(KEY).base_url(base_url).build().unwrap();

    let (mut failures, mut asked) = (Vec::new(), 0);
    for specimen in specimens::all() {
        for mode in MODES {
            let Ok(preview) = (specimen.preview)(&agent, mode) else { continue };
            let sent = provider.sent(&preview.json()).pop();
            let (schema, tool) =
                sent.map_or(((specimen.schema)(), None), |sent| (sent.schema, sent.tool));
            #[cfg(feature = "contracts")]
            let validator = jsonschema::validator_for(&schema).unwrap();
            for _ in 0..ANSWERS_PER_CASE {
                asked += 1;
                let answer = answer(&schema, &mut Rng::with_seed(asked));
                let text = answer.written.to_string();
                #[cfg(feature = "contracts")]
                assert!(validator.is_valid(&answer.written), "{text} does not follow {schema}");
                let reply = match &tool {
                    Some(name) => provider.wire.tool_call(name, answer.written),
                    None => provider.wire.text(&text),
                };
                replies.send(reply).unwrap();
                let outcome = (specimen.ask)(&agent, mode).await.map_err(|error| error.to_string());
                if let Err(why) = outcome.and_then(|compare| compare(answer.meant)) {
                    failures.push(format!(
                        "{} in {mode:?}, seed {asked}: {text}: {why}",
                        specimen.name
                    ));
                    break;
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(asked > 900, "only {asked} answers were tried");
}

macro_rules! on {
    ($($test:ident: $provider:ident,)*) => {$(
        #[tokio::test]
        async fn $test() {
            round_trips(providers::$provider).await;
        }
    )*};
}

on! {
    on_openai: OPENAI,
    on_openai_chat: OPENAI_CHAT,
    on_claude: CLAUDE,
    on_older_claude: OLDER_CLAUDE,
    on_gemini: GEMINI,
    on_fireworks: FIREWORKS,
}
