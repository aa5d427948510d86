//! Asks for a type from another crate.

use std::any::TypeId;
use std::marker::PhantomData;

use dpt_core::decode::{Problem, Values};
use dpt_core::schema::{Options, PerType, ShapeId, Shapes};
use dpt_core::typed::{Typed, check_embedded, import_type};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;

use super::validator::{self, Validator};
use crate::function::{CallResult, Context};
use crate::response_schema::ResponseSchema;

/// Asks for any type that has `JsonSchema` and `Deserialize`; the ask gives the `T` itself.
///
/// ```no_run
/// # async fn example(agent: dpt::Agent) -> dpt::Result<()> {
/// use std::ops::Range;
///
/// let years: Range<u16> = agent.ask::<dpt::Foreign<Range<u16>>>("When did Ada Lovelace live?").await?;
/// # Ok(()) }
/// ```
pub struct Foreign<T>(PhantomData<fn() -> T>);

/// A `T` whose JSON has passed the whole of its schema.
pub struct Validated<T>(T);

impl<T: JsonSchema + DeserializeOwned + Send + 'static> ResponseSchema for Foreign<T> {
    type Output = T;
    type Input = Validated<T>;

    const OPTIONS: Options = Options::DEFAULT;

    fn finish(input: Validated<T>, _: impl FnOnce() -> Context) -> CallResult<T> {
        CallResult::Ready(Ok(input.0))
    }
}

#[diagnostic::do_not_recommend]
impl<T: JsonSchema + DeserializeOwned + 'static> Typed for Validated<T> {
    type PartialOf = dpt_core::stream::Leaf<serde_json::Value>;

    fn shape(shapes: &mut Shapes) -> ShapeId {
        import_type::<T>(shapes, &validator::formats())
    }

    fn build(values: &mut Values<'_>) -> Option<Self> {
        static VALIDATORS: PerType<crate::Result<Validator>> = PerType::new();

        check_embedded::<T>(values)?;
        let at = values.position();
        let json = values.json()?;
        let compile = || Validator::new(&schema_of::<T>());
        let problems = match &*VALIDATORS.get(TypeId::of::<T>(), compile) {
            Ok(validator) => validator.problems(&json),
            Err(error) => vec![Problem::whole(error.to_string())],
        };
        if problems.is_empty() {
            values.rewind(at);
            return dpt_core::typed::build::deserialize(values).map(Self);
        }
        problems.into_iter().for_each(|problem| values.reject_inside(at, problem));
        None
    }
}

fn schema_of<T: JsonSchema>() -> serde_json::Value {
    SchemaSettings::draft2020_12().into_generator().into_root_schema_for::<T>().to_value()
}
