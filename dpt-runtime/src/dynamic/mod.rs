//! Schemas that are known only at run time, and types that only schemars describes.
//!
//! They are imported into shapes, so they travel through the same dialects, repairs and re-asks as
//! any other. A full validator then checks what shapes cannot hold.

mod foreign;
mod validator;

use std::sync::Arc;

pub use foreign::Foreign;
use serde::Serialize;
use serde_json::Value;
use validator::Validator;

use crate::ask::Target;
use crate::schema::{Contract, Origin};
use crate::{Agent, Ask, Error, Result};

impl<D> Agent<D> {
    /// Asks for a value that satisfies a JSON Schema, given as a JSON value or as its text.
    ///
    /// A `$ref` is looked up in the schema alone, and never fetched. An invalid schema is a
    /// `Config` error when the ask is awaited or previewed.
    ///
    /// ```no_run
    /// # async fn example(agent: dpt::Agent) -> dpt::Result<()> {
    /// let schema = dpt::serde_json::json!({
    ///     "type": "object",
    ///     "properties": { "city": { "type": "string" } },
    ///     "required": ["city"],
    /// });
    /// let place = agent.ask_dynamic(&schema, "Where is the Louvre?").await?;
    /// println!("{}", place["city"]);
    /// # Ok(()) }
    /// ```
    pub fn ask_dynamic(&self, schema: impl Serialize, prompt: impl Into<String>) -> Ask<Value, D> {
        match target(&schema) {
            Ok(target) => Ask::new(self.clone(), target, prompt.into()),
            Err(error) => {
                let mut ask = self.ask(prompt);
                Arc::make_mut(&mut ask.settings).note_mistake(error.to_string());
                ask
            }
        }
    }
}

fn target(schema: &impl Serialize) -> Result<Target<Value>> {
    let schema = match serde_json::to_value(schema) {
        Ok(Value::String(text)) => serde_json::from_str(text.trim_start_matches('\u{feff}')),
        other => other,
    };
    let schema = schema.map_err(|why| Error::config(format!("the schema is not JSON: {why}")))?;
    // The import comes first, since it refuses a schema that is too deep or too large to compile.
    let origin = Origin { rust_type: false, formats: &validator::formats(&schema) };
    let contract = Contract::imported("Answer", &schema, origin)?;
    let validator = Validator::new(&schema)?;
    Ok(Target::checked(contract, move |value| validator.problems(value)))
}
