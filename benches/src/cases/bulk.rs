//! `ask_many`, beside the floor's calls made as many at a time.

use std::rc::Rc;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};
use tempfile::TempDir;

use super::calls::answering;
use crate::case::{Call, Case, Table, Who};
use crate::contenders::PROMPT;
use crate::data::{self, Order};
use crate::floor::Floor;
use crate::server::Server;
use crate::wire::Wire;

const CONCURRENCY: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Journal {
    None,
    New,
    /// It holds every answer already.
    Full,
}

pub fn jobs() -> Table {
    let mut table = Table::new("Bulk jobs, 4 KB answers");
    let kinds =
        [("", Journal::None), (", journalled", Journal::New), (", replayed", Journal::Full)];
    for (name, journal) in kinds {
        table.add(format!("5,000 asks{name}"), move |server| {
            Ok(job(server, 5000, journal)?.beside(&job(server, 500, journal)?))
        });
    }
    table
}

fn job(server: &Server, count: usize, journal: Journal) -> Result<Case> {
    let (endpoint, order) = answering(server, Wire::Chat, data::order())?;
    let agent = endpoint.dpt().build()?;

    let floor = Floor::new(Wire::Chat, agent.ask::<Order>(PROMPT).preview()?)?;
    let expected = Rc::clone(&order);
    let floor = Call::new(&Rc::new(count), async move || {
        let calls = stream::iter(0..count).map(|_| floor.call::<Order>());
        let right =
            calls.buffer_unordered(CONCURRENCY).map_ok(|found| usize::from(found == *expected));
        right.try_fold(0, async |sum, one| Ok(sum + one)).await
    });

    let kept = TempDir::new()?;
    let dpt = Call::new(&Rc::new(count), async move || {
        let inputs = (0..count).map(|key| (key.to_string(), PROMPT));
        let job = agent.ask_many::<Order>(inputs).concurrency(CONCURRENCY);
        let new = TempDir::new()?;
        let mut job = match journal {
            Journal::None => job,
            Journal::New => job.journal(new.path().join("journal")),
            Journal::Full => job.journal(kept.path().join("journal")),
        };
        let mut right = 0;
        while let Some(outcome) = job.next().await {
            right += usize::from(outcome?.result?.output == *order);
        }
        Ok(right)
    });
    Ok(Case::new(dpt).with(Who::Floor, floor))
}
