use dpt::response_schema;
use serde::Serialize;
use serde_json::json;

use crate::{faults, read};

#[response_schema]
#[derive(Debug, PartialEq, Serialize)]
struct Ticket {
    title: String,
}

/// What serde writes for each variant is what dpt reads.
macro_rules! round_trips {
    ($($test:ident: ($($tagging:tt)*) $(, $pair:ident)?;)*) => {$(
        #[test]
        fn $test() {
            #[response_schema]
            #[derive(Debug, PartialEq, Serialize)]
            #[serde(rename_all = "snake_case", rename_all_fields = "camelCase", $($tagging)*)]
            enum Action {
                #[serde(skip)]
                #[expect(dead_code)]
                Internal(std::cell::Cell<u8>),
                GiveUp,
                OpenTicket(Ticket),
                Search { #[field(min = 1)] most_hits: u32 },
                $($pair(u8, bool),)?
            }
            let all = [
                Action::GiveUp,
                Action::OpenTicket(Ticket { title: "Help".into() }),
                Action::Search { most_hits: 3 },
                $(Action::$pair(1, true),)?
            ];
            assert_eq!(read::<Vec<Action>>(json!({"data": all})), all);

            let broken = faults::<Action>(json!({"data": Action::Search { most_hits: 0 }}));
            assert_eq!(broken.len(), 1, "{broken:?}");
            assert!(!dpt::schema::<Action>().to_string().contains("internal"));
        }
    )*};
}

round_trips! {
    externally_tagged: (), Pair;
    internally_tagged: (tag = "type");
    adjacently_tagged: (tag = "type", content = "with"), Pair;
    untagged: (untagged), Pair;
}

#[test]
fn aliases_and_other_take_what_names_do_not() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    #[serde(tag = "kind")]
    enum Pet {
        /// It purrs.
        #[serde(alias = "Kitten")]
        Cat,
        #[serde(other)]
        Unknown,
    }
    assert_eq!(read::<Pet>(json!({"data": {"kind": "Kitten"}})), Pet::Cat);
    assert_eq!(read::<Pet>(json!({"data": {"kind": "Axolotl"}})), Pet::Unknown);
    assert!(dpt::schema::<Pet>().to_string().contains("It purrs."));
}

#[test]
fn one_variant_can_be_untagged() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    enum Limit {
        Unlimited,
        #[serde(untagged)]
        Exactly(u32),
    }
    assert_eq!(
        read::<Vec<Limit>>(json!({"data": ["Unlimited", 4]})),
        [Limit::Unlimited, Limit::Exactly(4)]
    );
}

#[test]
fn constraints_tell_untagged_variants_apart() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    #[serde(untagged)]
    enum Contact {
        Email(#[field(pattern = "@")] String),
        Name(String),
    }
    assert_eq!(
        read::<Vec<Contact>>(json!({"data": ["a@b.c", "Ada"]})),
        [Contact::Email("a@b.c".into()), Contact::Name("Ada".into())]
    );
}
