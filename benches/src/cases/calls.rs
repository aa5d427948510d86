//! One request and its typed answer.

use std::rc::Rc;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use dpt::{Agent, Attachment, Mode};
use rig::extractor::ExtractorBuilder;
use rig::message::{ImageMediaType, Message, UserContent};
use rstructor::{LLMClient, MediaFile};

use super::runs::{TOOLS, dpt_tools, rig_tools};
use super::{KB, MB};
use crate::case::{Call, Case, Table, Who};
use crate::contenders::{Endpoint, PROMPT};
use crate::data::{self, Answer, Order, Person, json};
use crate::floor::Floor;
use crate::server::{Script, Server};
use crate::wire::{self, Wire};

pub fn typed() -> Table {
    let mut table = Table::new("Typed calls");
    table.add("3 fields", |server| {
        let case = plain(server, Wire::Chat, data::person())?.also_concurrent();
        Ok(case.target(1.35, Who::Floor))
    });
    table.add("60 fields over 8 types, 4 KB", |server| {
        Ok(plain(server, Wire::Chat, data::order())?.also_concurrent().target(0.25, Who::Rstructor))
    });
    table.add(format!("the same with {TOOLS} tools"), |server| {
        Ok(with_tools(server, data::order())?.also_concurrent().target(0.15, Who::Rig))
    });
    let reply = |server: &Server, bytes| plain(server, Wire::Chat, data::catalog(bytes));
    table.add("200 KB reply", move |server| {
        Ok(reply(server, 200 * KB)?.also_concurrent().target(0.8, Who::Rstructor))
    });
    table.add("2 MB reply", move |server| {
        Ok(reply(server, 2 * MB)?.beside(&reply(server, 200 * KB)?))
    });
    table.add("200 KB in one string", |server| plain(server, Wire::Chat, data::essay(200 * KB)));
    table.add("200 KB prompt", |server| {
        given(server, Wire::Chat, data::prose(200 * KB).leak(), data::person())
    });
    table.add("1 MB image", |server| {
        Ok(with_image(server, MB)?.also_concurrent().target(0.8, Who::Rstructor))
    });
    table.add("10 MB image", |server| {
        Ok(with_image(server, 10 * MB)?.beside(&with_image(server, MB)?))
    });
    table
}

pub fn wires_and_modes() -> Table {
    let mut table = Table::new("Other wires and modes");
    for wire in Wire::OTHERS {
        table.add(format!("{wire:?}, 3 fields"), move |server| plain(server, wire, data::person()));
        table.add(format!("{wire:?}, 60 fields"), move |server| plain(server, wire, data::order()));
        table.add(format!("{wire:?}, 200 KB"), move |server| {
            plain(server, wire, data::catalog(200 * KB))
        });
    }
    table.add("tool mode, 60 fields", |server| tool_mode(server, data::order()));
    table.add("tool mode, 200 KB", |server| tool_mode(server, data::catalog(200 * KB)));
    table.add("prompted mode, 60 fields", |server| {
        let (endpoint, value) = answering(server, Wire::Chat, data::order())?;
        beside_floor(endpoint.dpt().mode(Mode::Prompted).build()?, Wire::Chat, PROMPT, &value)
    });
    table.add("60 fields, with choices set on each ask", |server| {
        let (endpoint, value) = answering(server, Wire::Chat, data::order())?;
        let (agent, order) = (endpoint.dpt().build()?, Rc::clone(&value));
        let ask = move || agent.ask::<Order>(PROMPT).choices("currency", [&order.currency, "EUR"]);
        let floor = floor(Wire::Chat, ask().preview()?, &value)?;
        Ok(Case::new(Call::new(&value, async move || Ok(ask().await?))).with(Who::Floor, floor))
    });
    table.add("blocking, 3 fields", |server| blocking(server, data::person()));
    table.add("blocking, 200 KB", |server| blocking(server, data::catalog(200 * KB)));
    table
}

pub fn answering<T: Answer>(server: &Server, wire: Wire, value: T) -> Result<(Endpoint, Rc<T>)> {
    Ok((Endpoint::answering(server, wire, &json(&value))?, Rc::new(value)))
}

pub fn floor<T: Answer>(wire: Wire, request: dpt::model::Preview, value: &Rc<T>) -> Result<Call> {
    let floor = Floor::new(wire, request)?;
    Ok(Call::new(value, async move || floor.call().await))
}

fn beside_floor<T: Answer>(
    agent: Agent,
    wire: Wire,
    prompt: &'static str,
    value: &Rc<T>,
) -> Result<Case> {
    let floor = floor(wire, agent.ask::<T>(prompt).preview()?, value)?;
    let dpt = Call::new(value, async move || Ok(agent.ask::<T>(prompt).await?));
    Ok(Case::new(dpt).with(Who::Floor, floor))
}

fn rig<T: Answer>(agent: rig::Agent, prompt: &'static str, value: &Rc<T>) -> Call {
    Call::new(value, async move || Ok(agent.prompt_typed::<T>(prompt).await?.output))
}

fn plain<T: Answer>(server: &Server, wire: Wire, value: T) -> Result<Case> {
    given(server, wire, PROMPT, value)
}

fn given<T: Answer>(server: &Server, wire: Wire, prompt: &'static str, value: T) -> Result<Case> {
    let (endpoint, value) = answering(server, wire, value)?;
    let rstructor = endpoint
        .rstructor()?
        .map(|client| Call::new(&value, async move || Ok(client.materialize::<T>(prompt).await?)));
    let rig = endpoint.rig().ok().map(|agent| rig(agent.build(), prompt, &value));
    let case = beside_floor(endpoint.dpt().build()?, wire, prompt, &value)?;
    Ok(case.with(Who::Rstructor, rstructor).with(Who::Rig, rig))
}

fn blocking<T: Answer>(server: &Server, value: T) -> Result<Case> {
    let (endpoint, value) = answering(server, Wire::Chat, value)?;
    let agent = endpoint.dpt().build()?;
    let floor = floor(Wire::Chat, agent.ask::<T>(PROMPT).preview()?, &value)?;
    let blocking = Call::sync(&value, move || Ok(agent.ask::<T>(PROMPT).blocking()?));
    Ok(Case::new(blocking).with(Who::Floor, floor))
}

/// rstructor cannot end a tool loop in a typed answer.
fn with_tools<T: Answer>(server: &Server, value: T) -> Result<Case> {
    let (endpoint, value) = answering(server, Wire::Chat, value)?;
    let case =
        beside_floor(endpoint.dpt().tools(dpt_tools()).build()?, Wire::Chat, PROMPT, &value)?;
    Ok(case
        .with(Who::Rig, rig(endpoint.rig()?.dynamic_tools(rig_tools()?).build(), PROMPT, &value)))
}

fn tool_mode<T: Answer>(server: &Server, value: T) -> Result<Case> {
    // The name of rig's output tool, which dpt is told to use too.
    const NAME: &str = "submit";
    let script = Script::json(&wire::tool_call(0, NAME, &json(&value)).to_string());
    let (endpoint, value) = (Endpoint::new(server, Wire::Chat, &script)?, Rc::new(value));
    let agent = endpoint.dpt().mode(Mode::Tool).schema_name(NAME).response_schema::<T>().build()?;
    let extractor = ExtractorBuilder::<T>::new(endpoint.rig_model()?).build();
    let rig = Call::new(&value, async move || Ok(extractor.extract(PROMPT).await?.output));
    Ok(Case::new(Call::new(&value, async move || Ok(agent.run(PROMPT).await?))).with(Who::Rig, rig))
}

/// Each library starts from the raw bytes on every call. The floor's body is ready.
fn with_image(server: &Server, bytes: usize) -> Result<Case> {
    let (endpoint, value) = answering(server, Wire::Chat, data::person())?;
    let image: Rc<[u8]> = data::image(bytes).into();

    let (agent, png) = (endpoint.dpt().build()?, Rc::clone(&image));
    let ask = move || agent.ask::<Person>(PROMPT).attach(Attachment::bytes(&png));
    let floor = floor(Wire::Chat, ask().preview()?, &value)?;

    let (client, png) = (endpoint.rstructor_chat()?, Rc::clone(&image));
    let rstructor = Call::new(&value, async move || {
        Ok(client
            .materialize_with_media(PROMPT, &[MediaFile::from_bytes(&png, "image/png")])
            .await?)
    });

    let agent = endpoint.rig()?.build();
    let rig = Call::new(&value, async move || {
        let base64 = BASE64_STANDARD.encode(&image);
        let image = UserContent::image_base64(base64, Some(ImageMediaType::PNG), None);
        let message = Message::User { content: vec![UserContent::text(PROMPT), image] };
        Ok(agent.prompt_typed::<Person>(message).await?.output)
    });

    let case = Case::new(Call::new(&value, async move || Ok(ask().await?)));
    Ok(case.with(Who::Floor, floor).with(Who::Rstructor, rstructor).with(Who::Rig, rig))
}
