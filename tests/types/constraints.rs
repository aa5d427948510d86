use std::collections::BTreeMap;

use dpt::response_schema;
use serde_json::json;

use crate::{faults, read};

const MOST_TAGS: usize = 2;
const HIGHEST: f64 = 99.5;

#[response_schema]
#[derive(Debug, PartialEq)]
struct Listing {
    #[field(min = 0, max = HIGHEST)]
    price: f64,
    #[field(gt = -1, lt = 100, multiple_of = 5)]
    discount: Option<Box<i32>>,
    #[field(min_len = 3, pattern = "^[A-Z]+$", description = "Its code.", examples = ["ABC"])]
    sku: String,
    #[field(max_len = MOST_TAGS)]
    tags: Vec<String>,
    #[field(min_len = 1)]
    stock: BTreeMap<String, u8>,
}

#[test]
fn every_option_is_in_the_schema() {
    let schema = dpt::schema::<Listing>();
    let fields = &schema["properties"];
    assert_eq!(fields["price"], json!({"type": "number", "minimum": 0, "maximum": 99.5}));
    assert_eq!(
        fields["sku"],
        json!({"type": "string", "minLength": 3, "pattern": "^[A-Z]+$", "description": "Its code.", "examples": ["ABC"]})
    );
    assert_eq!(fields["tags"]["maxItems"], 2);
    assert_eq!(fields["stock"]["minProperties"], 1);
    let discount = fields["discount"].to_string();
    for keyword in [r#""exclusiveMinimum":-1"#, r#""exclusiveMaximum":100"#, r#""multipleOf":5"#] {
        assert!(discount.contains(keyword), "{keyword} in {discount}");
    }
}

#[test]
fn every_option_is_enforced_at_any_depth() {
    let good =
        json!({"price": 99.5, "discount": 95, "sku": "ABC", "tags": ["a", "b"], "stock": {"a": 1}});
    assert_eq!(read::<Listing>(good.clone()).discount, Some(Box::new(95)));

    let breaks = [
        ("price", json!(-0.5)),
        ("price", json!(99.6)),
        ("discount", json!(-5)),
        ("discount", json!(100)),
        ("discount", json!(7)),
        ("sku", json!("AB")),
        ("sku", json!("abc")),
        ("tags", json!(["a", "b", "c"])),
        ("stock", json!({})),
    ];
    for (field, value) in breaks {
        let mut bad = good.clone();
        bad[field] = value;
        let paths = faults::<BTreeMap<String, Vec<Option<Listing>>>>(
            json!({"data": {"shop": [good, bad]}}),
        );
        assert!(
            matches!(&paths[..], [path] if path.ends_with(&format!("[1].{field}"))),
            "{paths:?}"
        );
    }
}

#[response_schema]
#[derive(Debug, PartialEq)]
struct Stars(#[field(min = 1, max = 5, clamp)] u8);

#[test]
fn clamp_pulls_numbers_in_and_cuts_strings_and_lists() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Clamped {
        stars: Vec<Stars>,
        #[field(gt = 0, lt = 10, clamp)]
        count: i8,
        #[field(max_len = 2, clamp)]
        city: String,
        #[field(max_len = 1, clamp)]
        best: Vec<u8>,
    }
    assert_eq!(
        read::<Clamped>(
            json!({"stars": [300, -1, 3], "count": -4, "city": "東京都", "best": [1, 2]})
        ),
        Clamped {
            stars: vec![Stars(5), Stars(1), Stars(3)],
            count: 1,
            city: "東京".into(),
            best: vec![1]
        }
    );
}

#[test]
fn a_field_adds_to_the_rules_of_its_newtype_alone() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Ratings {
        #[field(max = 3)]
        modest: Stars,
        #[field(min = 0, max = 4, clamp)]
        pulled: Stars,
        free: Stars,
    }
    assert_eq!(
        read::<Ratings>(json!({"modest": 3, "pulled": 0, "free": 9})),
        Ratings { modest: Stars(3), pulled: Stars(1), free: Stars(5) }
    );
    assert_eq!(faults::<Ratings>(json!({"modest": 4, "pulled": 9, "free": 4})), ["modest"]);
}

#[test]
fn rules_reach_a_type_that_is_still_being_described() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Forest(#[field(max_len = 3)] Vec<Tree>);
    #[response_schema]
    #[derive(Debug, PartialEq)]
    struct Tree {
        #[field(max_len = 1)]
        children: Option<Forest>,
    }
    let leaf = json!({"children": []});
    assert_eq!(read::<Forest>(json!({"data": [leaf, {"children": [leaf]}]})).0.len(), 2);
    assert_eq!(faults::<Forest>(json!({"data": [{"children": [leaf, leaf]}]})).len(), 1);
    assert_eq!(
        faults::<Tree>(json!({"children": [{"children": [leaf, leaf]}]})),
        ["children[0].children"]
    );
}

#[test]
fn schemars_constraints_are_enforced_too() {
    #[response_schema]
    #[derive(Debug, PartialEq)]
    #[schemars(title = "Code", description = "A short code.")]
    struct Code {
        #[schemars(length(equal = 2), regex(pattern = "^[a-z]*$"), example = "ab")]
        letters: String,
        #[schemars(range(min = 1, max = 9))]
        digit: u8,
    }
    assert_eq!(dpt::schema::<Code>()["description"], "Code\n\nA short code.");
    assert_eq!(faults::<Code>(json!({"letters": "abc", "digit": 0})), ["digit", "letters"]);
    assert_eq!(faults::<Code>(json!({"letters": "AB", "digit": 9})), ["letters"]);
}
