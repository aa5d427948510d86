//! The types that every contender asks for, and seeded values of them.

use fastrand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A type that all the contenders can ask for.
pub trait Answer:
    dpt::Typed
    + rstructor::Instructor
    + schemars::JsonSchema
    + Serialize
    + DeserializeOwned
    + PartialEq
    + Send
    + Sync
{
}

trait Sample {
    fn sample(random: &mut Rng) -> Self;
}

/// Declares a type for every library at once, with a way to make values of it.
macro_rules! answers {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $($kind:ident)+ $(<$item:ident>)?),* $(,)? })*) => {$(
        #[dpt::response_schema]
        $(#[$doc])*
        #[derive(PartialEq, Serialize, serde::Deserialize, schemars::JsonSchema, rstructor::Instructor)]
        pub struct $name { $(pub $field: $($kind)+ $(<$item>)?),* }

        impl Answer for $name {}

        impl Sample for $name {
            fn sample(random: &mut Rng) -> Self {
                Self { $($field: Sample::sample(random)),* }
            }
        }
    )*};
}

answers! {
    /// A person named in a text.
    Person { name: String, age: u32, is_customer: bool }

    /// A purchase order, as read from a document.
    Order {
        number: String, issued: String, currency: String, status: Status, buyer: Party,
        seller: Party, lines: Vec<Line>, totals: Totals, payment: Payment, shipping: Shipping,
        notes: Option<String>, tags: Vec<String>,
    }
    /// A company on either side of an order.
    Party {
        name: String, legal_form: String, tax_id: Option<String>, email: String, phone: String,
        contact: String, address: Address, is_verified: bool,
    }
    /// A postal address.
    Address {
        street: String, number: u32, unit: Option<String>, city: String, region: String,
        postcode: String, country: String,
    }
    /// One ordered product.
    Line {
        sku: String, description: String, quantity: u32, unit: String, unit_price: f64,
        discount: Option<f64>, tax_rate: f64, total: f64, is_backordered: bool,
    }
    /// The sums at the foot of an order.
    Totals { net: f64, tax: f64, shipping: f64, discount: f64, gross: f64, paid: f64, due: f64 }
    /// How an order is to be paid.
    Payment {
        method: String, iban: Option<String>, bic: Option<String>, reference: String,
        due_date: String, days: u32, is_prepaid: bool, late_fee: f64,
    }
    /// How an order travels.
    Shipping {
        carrier: String, service: String, tracking: Option<String>, address: Address,
        weight_kg: f64, parcels: u32, is_insured: bool, incoterm: String, expected: String,
    }

    /// The rows of a price list.
    Catalog { title: String, lines: Vec<Line> }

    /// A long piece of writing.
    Essay { title: String, body: String }
}

/// Where an order stands.
#[dpt::response_schema]
#[derive(PartialEq, Serialize, serde::Deserialize, schemars::JsonSchema, rstructor::Instructor)]
pub enum Status {
    Draft,
    Confirmed,
    Shipped,
}

/// A heading and those below it.
#[dpt::response_schema]
#[derive(PartialEq, Serialize, serde::Deserialize)]
pub struct Outline {
    pub heading: String,
    pub below: Vec<Outline>,
}

const WORDS: [&str; 16] = [
    "steel", "bracket", "north", "invoice", "blue", "cable", "Müller", "spare", "kit", "for",
    "the", "outdoor", "sensor", "pack", "of", "large",
];

fn words(random: &mut Rng, count: usize) -> String {
    (0..count).map(|_| WORDS[random.usize(..WORDS.len())]).collect::<Vec<_>>().join(" ")
}

impl Sample for String {
    fn sample(random: &mut Rng) -> Self {
        let count = random.usize(1..=4);
        words(random, count)
    }
}

impl Sample for u32 {
    fn sample(random: &mut Rng) -> Self {
        random.u32(1..500)
    }
}

impl Sample for f64 {
    fn sample(random: &mut Rng) -> Self {
        f64::from(random.u32(..100_000)) / 100.0
    }
}

impl Sample for bool {
    fn sample(random: &mut Rng) -> Self {
        random.bool()
    }
}

impl Sample for Status {
    fn sample(_: &mut Rng) -> Self {
        Self::Confirmed
    }
}

impl<T: Sample> Sample for Option<T> {
    fn sample(random: &mut Rng) -> Self {
        random.bool().then(|| T::sample(random))
    }
}

impl<T: Sample> Sample for Vec<T> {
    fn sample(random: &mut Rng) -> Self {
        (0..12).map(|_| T::sample(random)).collect()
    }
}

fn random() -> Rng {
    Rng::with_seed(1)
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("these types serialise")
}

/// As many values as take `bytes` of JSON.
fn about<T: Serialize>(bytes: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let (mut random, mut size) = (random(), 0);
    let values = std::iter::repeat_with(|| make(&mut random));
    let fits = |value: &T| {
        size += json(value).len() + 1;
        size <= bytes
    };
    values.take_while(fits).collect()
}

/// 3 fields.
pub fn person() -> Person {
    Person::sample(&mut random())
}

/// 60 fields over 8 types, in about 4 KB.
pub fn order() -> Order {
    Order::sample(&mut random())
}

pub fn catalog(bytes: usize) -> Catalog {
    Catalog { title: "Price list".into(), lines: about(bytes, Line::sample) }
}

pub fn prose(bytes: usize) -> String {
    about(bytes, |random| format!("{} \"{}\".\n", words(random, 12), words(random, 2))).concat()
}

pub fn essay(bytes: usize) -> Essay {
    Essay { title: "Notes".into(), body: prose(bytes) }
}

/// Chains of 50 headings, which is 100 levels of JSON.
pub fn outline(bytes: usize) -> Outline {
    let chain = |random: &mut Rng| {
        let mut wrap = |below| Outline { heading: String::sample(random), below };
        (1..50).fold(wrap(Vec::new()), |inner, _| wrap(vec![inner]))
    };
    Outline { heading: "Contents".into(), below: about(bytes, chain) }
}

/// Noise behind a PNG signature, since no contender decodes it.
pub fn image(bytes: usize) -> Vec<u8> {
    let mut image = vec![0; bytes];
    random().fill(&mut image);
    image[..8].copy_from_slice(b"\x89PNG\r\n\x1a\n");
    image
}
