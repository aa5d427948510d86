use dpt::response_schema;
use serde_json::json;

use crate::{problems, read};

fn trimmed(text: &str) -> Result<(), &'static str> {
    if text.trim() == text { Ok(()) } else { Err("has spaces around it") }
}

fn sorted<T: Ord>(items: &[T]) -> Result<(), &'static str> {
    if items.is_sorted() { Ok(()) } else { Err("is not sorted") }
}

fn ends_after_start(stay: &Stay) -> Result<(), String> {
    if stay.from < stay.to {
        Ok(())
    } else {
        Err(format!("day {} is not after day {}", stay.to, stay.from))
    }
}

#[response_schema(validate = ends_after_start)]
#[derive(Debug, PartialEq)]
struct Stay {
    from: u8,
    to: u8,
}

#[response_schema]
#[derive(Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Booking {
    #[field(validate = trimmed)]
    guest_name: String,
    #[field(validate = trimmed)]
    note: Option<String>,
    #[field(max = 4)]
    guests: u8,
    #[serde(default)]
    #[field(validate = sorted)]
    rooms: Vec<u8>,
    stays: Vec<Stay>,
}

#[test]
fn a_valid_answer_passes_and_a_none_is_not_checked() {
    let booking =
        read::<Booking>(json!({"guestName": "Ada", "guests": 1, "stays": [{"from": 1, "to": 2}]}));
    assert_eq!((booking.note, booking.stays), (None, vec![Stay { from: 1, to: 2 }]));
}

#[test]
fn all_problems_are_reported_together() {
    let stays = json!([{"from": 3, "to": 1}, {"from": "soon", "to": 2}, {"from": 2, "to": 2}]);
    let found = problems::<Booking>(
        json!({"guestName": " Ada", "note": "hi ", "guests": 5, "rooms": [2, 1], "stays": stays}),
    );
    for expected in [
        "guestName: has spaces around it",
        "note: has spaces around it",
        "guests: ",
        "rooms: is not sorted",
        "stays[0]: day 1 is not after day 3",
        "stays[1].from: ",
        "stays[2]: day 2 is not after day 2",
    ] {
        assert!(
            found.iter().any(|problem| problem.starts_with(expected)),
            "{expected} in {found:#?}"
        );
    }
    assert_eq!(found.len(), 7);
}

#[test]
fn a_validator_sees_the_clamped_value_and_can_take_the_option() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Score {
        #[field(max = 10, clamp, validate = is_ten)]
        points: Option<u8>,
    }
    fn is_ten(points: &Option<u8>) -> Result<(), String> {
        if *points == Some(10) { Ok(()) } else { Err(format!("is {points:?}")) }
    }
    assert_eq!(read::<Score>(json!({"points": 11})).points, Some(10));
    assert_eq!(problems::<Score>(json!({"points": null})), ["points: is None"]);
}
