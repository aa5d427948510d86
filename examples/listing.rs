//! A function's parameters as the schema: the model writes them, and the function builds the answer.
//!
//! `cargo run --example listing --features local`

use dpt::{Agent, response_schema};

struct Listing {
    title: String,
    price_cents: u64,
    in_stock: bool,
}

/// A product that is for sale.
#[response_schema]
fn extract_listing(
    /// Product name
    #[field(min_len = 1, max_len = 80)]
    title: String,
    /// Price in US dollars
    #[field(min = 0.0, max = 1e6)]
    price_usd: f64,
    in_stock: bool,
) -> Listing {
    Listing { title, price_cents: (price_usd * 100.0).round() as u64, in_stock }
}

#[tokio::main]
async fn main() -> dpt::Result<()> {
    let advert = "For sale: Oak desk lamp, $24.50. In stock now.";
    let Listing { title, price_cents, in_stock } =
        Agent::from_env()?.ask::<extract_listing>(advert).await?;
    println!("{title}: {price_cents} cents, in stock: {in_stock}");
    Ok(())
}
