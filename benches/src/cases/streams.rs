//! Answers that arrive in 4-byte pieces. The floor only decodes the events and joins their text.

use std::hint::black_box;
use std::rc::Rc;

use anyhow::{Context, Result};
use dpt::Typed;
use rstructor::LLMClient;
use serde::Serialize;

use super::{KB, MB};
use crate::case::{Call, Case, Table, Who};
use crate::contenders::{Endpoint, PROMPT};
use crate::data::{self, Catalog, Line, json};
use crate::floor::Floor;
use crate::server::{Script, Server};
use crate::wire::Wire;

type Shape = fn(&Server, usize) -> Result<Case>;

pub fn streams() -> Table {
    let shapes: [(&str, Shape); 3] = [
        ("many fields", |server, bytes| partials(server, Wire::Chat, data::catalog(bytes))),
        ("one long string", |server, bytes| partials(server, Wire::Chat, data::essay(bytes))),
        ("deep nesting", |server, bytes| partials(server, Wire::Chat, data::outline(bytes))),
    ];
    let mut table = Table::new("Streams");
    table.add("partials, many fields, 10 KB", |server| with_rstructor(server, 10 * KB));
    for (name, shape) in shapes {
        table.add(format!("partials, {name}, 100 KB"), move |server| {
            Ok(shape(server, 100 * KB)?.target(1.6, Who::Floor))
        });
        table.add(format!("partials, {name}, 1 MB"), move |server| {
            let case = shape(server, MB)?.beside(&shape(server, 100 * KB)?);
            Ok(case.target(1.6, Who::Floor).target(12.0, Who::Tenth))
        });
    }
    for wire in Wire::OTHERS {
        table.add(format!("partials, {wire:?}, 100 KB"), move |server| {
            Ok(partials(server, wire, data::catalog(100 * KB))?.target(1.6, Who::Floor))
        });
    }
    table.add("partials, 100 KB, all events in one HTTP chunk", |server| {
        let value = data::catalog(100 * KB);
        let script = Script::events(Wire::Chat, [Wire::Chat.events(&json(&value)).concat()]);
        partials_from(&Endpoint::new(server, Wire::Chat, &script)?, value)
    });
    table.add("items, 100 KB", |server| items(server, 100 * KB));
    table.add("events, 100 KB", |server| events(server, 100 * KB));
    table
}

fn streaming(server: &Server, wire: Wire, text: &str) -> Result<Endpoint> {
    Endpoint::new(server, wire, &Script::events(wire, wire.events(text)))
}

fn floor(endpoint: &Endpoint, text: String) -> Result<Call> {
    let request = endpoint.dpt().build()?.ask::<Catalog>(PROMPT).preview()?;
    let floor = Floor::new(endpoint.wire, request)?;
    Ok(Call::new(&Rc::new(text), async move || floor.stream().await))
}

trait Streamed: Typed + Serialize + PartialEq + Send {}

impl<T: Typed + Serialize + PartialEq + Send> Streamed for T {}

fn partials<T: Streamed>(server: &Server, wire: Wire, value: T) -> Result<Case> {
    partials_from(&streaming(server, wire, &json(&value))?, value)
}

/// Takes a partial value after every piece, and then the checked value.
fn partials_from<T: Streamed>(endpoint: &Endpoint, value: T) -> Result<Case> {
    let (floor, agent) = (floor(endpoint, json(&value))?, endpoint.dpt().build()?);
    let dpt = Call::new(&Rc::new(value), async move || {
        let mut stream = agent.ask::<T>(PROMPT).stream();
        while let Some(partial) = stream.next_partial().await? {
            black_box(partial);
        }
        Ok(stream.finish().await?.output)
    });
    Ok(Case::new(dpt).with(Who::Floor, floor))
}

/// Small, because rstructor's time grows with the square of the size.
fn with_rstructor(server: &Server, bytes: usize) -> Result<Case> {
    let endpoint = streaming(server, Wire::Chat, &json(&data::catalog(bytes)))?;
    let client = endpoint.rstructor_chat()?;
    let rstructor = Call::new(&Rc::new(data::catalog(bytes)), async move || {
        let (mut stream, mut whole) = (client.materialize_stream::<Catalog>(PROMPT), None);
        while let Some(object) = futures_util::StreamExt::next(&mut stream).await {
            whole = object?.complete();
        }
        whole.context("no whole value")
    });
    Ok(partials_from(&endpoint, data::catalog(bytes))?.with(Who::Rstructor, rstructor))
}

/// Each library wraps a list under a key of its own.
fn items(server: &Server, bytes: usize) -> Result<Case> {
    let lines = Rc::new(data::catalog(bytes).lines);
    let wrapped = |key: &str| format!("{{\"{key}\":{}}}", json(&*lines));

    let endpoint = streaming(server, Wire::Chat, &wrapped("data"))?;
    let (floor, agent) = (floor(&endpoint, wrapped("data"))?, endpoint.dpt().build()?);
    let dpt = Call::new(&lines, async move || {
        let items = agent.ask::<Vec<Line>>(PROMPT).stream().items();
        Ok(futures_util::TryStreamExt::try_collect(items).await?)
    });

    let client = streaming(server, Wire::Chat, &wrapped("items"))?.rstructor_chat()?;
    let rstructor = Call::new(&lines, async move || {
        Ok(futures_util::TryStreamExt::try_collect(client.materialize_iter(PROMPT)).await?)
    });
    Ok(Case::new(dpt).with(Who::Floor, floor).with(Who::Rstructor, rstructor))
}

fn events(server: &Server, bytes: usize) -> Result<Case> {
    let value = Rc::new(data::catalog(bytes));
    let endpoint = streaming(server, Wire::Chat, &json(&*value))?;
    let (floor, agent) = (floor(&endpoint, json(&*value))?, endpoint.dpt().build()?);
    let dpt = Call::new(&value, async move || {
        let (mut events, mut whole) = (agent.ask::<Catalog>(PROMPT).stream().events(), None);
        while let Some(event) = events.next().await {
            if let dpt::Event::Done { reply, .. } = black_box(event?) {
                whole = Some(reply.output);
            }
        }
        whole.context("no reply")
    });
    Ok(Case::new(dpt).with(Who::Floor, floor))
}
