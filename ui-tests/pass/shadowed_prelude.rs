//! Generated code names nothing that the user can redefine.

#![no_implicit_prelude]
#![allow(dead_code, non_camel_case_types, unused_macros)]

macro_rules! shadow {
    ($($name:ident)*) => { $(struct $name;)* };
}

shadow!(Option Some None Result Ok Err Vec Box String Default Clone Copy Debug Send Sync Sized);
shadow!(From Into Future FnOnce Iterator Typed Deserialize JsonSchema Context Tool);

mod core {}
mod std {}

macro_rules! panic {
    () => {};
}
macro_rules! concat {
    () => {};
}
macro_rules! vec {
    () => {};
}

type Text = ::std::string::String;

const MOST: usize = 3;

fn any(_: &Note) -> ::std::io::Result<()> {
    ::std::io::Write::flush(&mut ::std::io::sink())
}

/// A note.
#[::llm::response_schema(crate = ::llm, validate = any, native(gemini))]
#[schemars(title = "Note")]
struct Note {
    #[field(max_len = MOST, examples = ["a"])]
    #[serde(default, alias = "body")]
    text: Text,
    #[field(min = 0, max = MOST)]
    rank: ::std::option::Option<u8>,
    mood: Mood,
}

#[::llm::response_schema(crate = ::llm)]
#[serde(tag = "kind")]
enum Mood {
    Calm,
    Loud { level: Level },
}

#[::llm::response_schema(crate = ::llm)]
struct Level(u8);

#[::llm::response_schema(crate = ::llm)]
fn length(reply: &str) -> usize {
    reply.len()
}

fn one() -> u8 {
    1
}

#[::llm::tool(crate = ::llm)]
fn file(note: Note, #[depends(one)] copies: u8, #[variable] shelf: u8) -> ::std::io::Result<u8> {
    any(&note).map(|()| copies + shelf)
}
