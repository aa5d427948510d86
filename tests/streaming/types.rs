//! The partial of each kind of type. Most of what is checked here is that it compiles.
#![deny(clippy::pedantic)]
#![allow(dead_code, reason = "only the partials of these types are read")]

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;
use std::ops::Range;

use dpt::{Partial, response_schema};

use crate::{seen, spelt};

async fn last<S: dpt::ResponseSchema>(text: &str) -> Partial<S>
where
    Partial<S>: Clone,
{
    let mut stream = spelt::<S>(text);
    while stream.next_partial().await.unwrap().is_some() {}
    assert_eq!(stream.resets(), 0);
    stream.partial().unwrap().clone()
}

#[response_schema]
#[derive(Debug, Clone, PartialEq)]
enum Colour {
    Red,
    Green,
}

#[response_schema]
#[derive(Debug, Clone, PartialEq)]
#[serde(untagged)]
enum Id {
    Number(u64),
    Name(String),
}

#[response_schema]
struct Point {
    x: i32,
}

#[response_schema]
struct Metres(f64);

#[response_schema]
#[serde(tag = "kind")]
enum Shape {
    Circle { radius: Metres },
    At(Point),
    Nothing,
}

#[response_schema]
struct Table {
    r#type: String,
    #[serde(alias = "n")]
    number: Option<u8>,
    colour: Colour,
    id: Id,
    #[field(opaque)]
    range: Option<Range<u8>>,
    address: Ipv4Addr,
    point: Point,
    shape: Shape,
    set: BTreeSet<String>,
    holes: Vec<Option<u8>>,
    map: Option<BTreeMap<u8, Point>>,
    boxed: Box<str>,
    pair: (String, Vec<Colour>),
    #[serde(flatten)]
    flat: Point,
    #[serde(skip)]
    _skipped: std::cell::Cell<u8>,
}

#[tokio::test]
async fn each_field_has_the_type_that_the_manual_gives() {
    let text = r#"{"type": "t", "n": 1, "colour": "Green", "id": "x", "range": {"start": 1, "end": 2},
        "address": "10.0.0.1", "point": {"x": 2}, "shape": {"radius": 1.5, "kind": "Circle"},
        "set": ["b", "a"], "holes": [null, 3], "map": {"7": {"x": 4}}, "boxed": "b",
        "pair": ["p", ["Red"]], "x": 5}"#;
    let table = last::<Table>(text).await;

    assert_eq!(table.r#type, Some("t".to_owned()));
    assert_eq!(table.number, Some(1));
    assert_eq!(table.colour, Some(Colour::Green));
    assert_eq!(table.id, Some(Id::Name("x".into())));
    assert_eq!(table.range, Some(1..2));
    assert_eq!(table.address, Some(Ipv4Addr::new(10, 0, 0, 1)));
    assert!(matches!(table.point, Some(Partial::<Point> { x: Some(2) })));
    assert!(matches!(table.shape, Some(Partial::<Shape>::Circle { radius: Some(1.5) })));
    assert_eq!(table.set, ["b", "a"]);
    assert_eq!(table.holes, [None, Some(3)]);
    assert!(matches!(table.map[..], [(7, Partial::<Point> { x: Some(4) })]));
    assert_eq!(table.boxed, Some("b".to_owned()));
    assert_eq!(table.pair, Some((Some("p".to_owned()), vec![Colour::Red])));
    assert_eq!(table.flat.x, Some(5));
}

#[tokio::test]
async fn a_tagged_enum_appears_once_its_tag_is_known() {
    let text = r#"{"data": [{"x": 1, "kind": "At"}, {"kind": "Nothing"}]}"#;
    let seen = seen(&mut spelt::<Vec<Shape>>(text)).await;
    assert_eq!(
        seen,
        ["[]", "[At(Some(Point { x: Some(1) }))]", "[At(Some(Point { x: Some(1) })), Nothing]"]
    );
}

#[tokio::test]
async fn types_need_be_neither_debug_nor_clone() {
    #[response_schema]
    enum Secret {
        Kept,
    }
    #[response_schema]
    struct Holder {
        secret: Secret,
    }
    let seen = seen(&mut spelt::<Holder>(r#"{"secret": "Kept"}"#)).await;
    assert_eq!(seen, ["Holder { secret: None }", "Holder { secret: Some(..) }"]);
}

#[response_schema]
struct Folder {
    entries: Vec<Entry>,
    parent: Option<Box<Self>>,
}

#[response_schema]
enum Entry {
    File(String, Colour),
    Folder(Folder),
}

#[tokio::test]
async fn mutually_recursive_partials_are_debug_and_clone() {
    let text = r#"{"entries": [{"Folder": {"entries": [{"File": ["a", "Red"]}]}}], "parent": {"entries": []}}"#;
    assert_eq!(
        format!("{:?}", last::<Folder>(text).await),
        "Folder { entries: [Folder(Some(Folder { entries: [File(Some(\"a\"), Some(Red))], \
         parent: None }))], parent: Some(Folder { entries: [], parent: None }) }"
    );
}

#[tokio::test]
async fn a_newtype_of_itself_appears_whole() {
    #[response_schema]
    #[derive(Debug, Clone, PartialEq)]
    struct Nest(Vec<Nest>);
    assert_eq!(last::<Nest>(r#"{"data": [[]]}"#).await, Nest(vec![Nest(vec![])]));
}

#[tokio::test]
async fn generic_types_have_partials() {
    #[response_schema]
    struct Page<T, Unused, const N: usize> {
        items: Vec<T>,
        next: Option<Box<Self>>,
        #[serde(skip)]
        _marker: std::marker::PhantomData<Unused>,
    }
    let page = last::<Page<Point, (), 1>>(r#"{"items": [{"x": 1}]}"#).await;
    assert_eq!((page.items[0].x, page.next.is_none()), (Some(1), true));
}

mod library {
    #[dpt::response_schema]
    struct Hidden {
        text: String,
    }

    #[dpt::response_schema]
    pub struct Wrapper(Hidden);

    #[dpt::response_schema]
    pub struct Name(String);

    #[dpt::response_schema]
    pub struct Open {
        pub name: Name,
        pub wrapper: Wrapper,
        hidden: Hidden,
    }
}

#[tokio::test]
async fn a_public_type_may_hold_private_ones() {
    let text = r#"{"name": "n", "wrapper": {"text": "a"}, "hidden": {"text": "b"}}"#;
    assert_eq!(last::<library::Open>(text).await.name.as_deref(), Some("n"));
}

#[tokio::test]
async fn a_function_streams_its_parameters() {
    #[response_schema]
    fn label(title: String, count: usize) -> String {
        title + &"!".repeat(count)
    }
    #[response_schema]
    fn length(text: &str) -> usize {
        text.len()
    }
    #[response_schema]
    fn norm(point: Point) -> i32 {
        point.x.abs()
    }
    let partial = last::<label>(r#"{"title": "a", "count": 2}"#).await;
    assert_eq!((partial.title.as_deref(), partial.count), (Some("a"), Some(2)));
    assert_eq!(last::<length>("abc").await, "abc");
    assert_eq!(last::<norm>(r#"{"x": -3}"#).await.x, Some(-3));
}

#[test]
fn streams_and_their_futures_can_be_spawned() {
    fn movable<T: Send + Unpin + 'static>(_: T) {}
    fn sendable(_: impl Send) {}

    let mut stream = spelt::<Table>("");
    sendable(stream.next_partial());
    movable(spelt::<Vec<Point>>("").items());
    movable(spelt::<Table>("").events());
    movable(spelt::<Table>(""));
    assert_eq!(stream.resets(), 0);
    sendable(stream.finish());
}

#[tokio::test]
async fn long_members_wait_for_a_late_tag() {
    #[response_schema]
    #[serde(tag = "kind")]
    enum Quote {
        Of { inner: Box<Quote> },
        Text { text: String },
    }
    let text = "東".repeat(5000);
    let json =
        format!(r#"{{"data": {{"inner": {{"text": "{text}", "kind": "Text"}}, "kind": "Of"}}}}"#);
    let Partial::<Quote>::Of { inner } = last::<Quote>(&json).await else { panic!("no `Of`") };
    assert!(
        matches!(*inner.unwrap(), Partial::<Quote>::Text { text: Some(found) } if found == text)
    );
}
