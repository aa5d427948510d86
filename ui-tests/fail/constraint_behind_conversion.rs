use dpt::response_schema;

#[response_schema]
#[serde(from = "u8")]
struct Stars(#[field(max = 5)] u8);

impl From<u8> for Stars {
    fn from(stars: u8) -> Self {
        Self(stars)
    }
}

fn main() {}
