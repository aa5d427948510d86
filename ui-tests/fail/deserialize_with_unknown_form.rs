use dpt::response_schema;

fn count_stars<'de, D: serde::Deserializer<'de>>(text: D) -> Result<usize, D::Error> {
    <String as serde::Deserialize>::deserialize(text).map(|stars| stars.len())
}

const _: fn(serde_json::Value) -> serde_json::Result<usize> = count_stars;

#[response_schema]
struct Review {
    #[serde(deserialize_with = "count_stars")]
    stars: usize,
}

fn main() {}
