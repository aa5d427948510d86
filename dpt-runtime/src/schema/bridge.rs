//! Between shapes and schemars, in both directions.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::Value;

use super::import::{Origin, import};
use super::{Contract, Kind, Options, ShapeId, Shapes, Typed};

/// The schema of `T` as serde reads it, for the `JsonSchema` impl that the macro supplies.
pub fn json_schema<T: Typed>(generator: &mut SchemaGenerator) -> Schema {
    let (shapes, root) = Shapes::of(T::shape);
    let contract = Contract::new(shapes, root, &Options { embed: false, ..T::OPTIONS });
    let mut schema = contract.document().to_value();

    if let Some(Value::Object(definitions)) =
        schema.as_object_mut().and_then(|root| root.remove("$defs"))
    {
        // schemars puts no `.` in its own names, so these cannot be overwritten by them.
        let mut prefix = format!("{}.", contract.name);
        while generator.definitions().keys().any(|name| name.starts_with(&prefix)) {
            prefix.insert(prefix.len() - 1, '_');
        }
        let path = generator.settings().definitions_path.trim_matches(['#', '/']);
        let base = format!("#/{path}/{prefix}");
        for (name, mut definition) in definitions {
            rebase(&mut definition, &base);
            generator.definitions_mut().insert(format!("{prefix}{name}"), definition);
        }
        rebase(&mut schema, &base);
    }
    schema.try_into().unwrap_or_default()
}

fn rebase(value: &mut Value, base: &str) {
    if let Some(Value::String(reference)) = value.get_mut("$ref")
        && let Some(name) = reference.strip_prefix("#/$defs/")
    {
        *reference = format!("{base}{name}");
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| rebase(item, base)),
        Value::Object(object) => object.values_mut().for_each(|inner| rebase(inner, base)),
        _ => {}
    }
}

/// The shape of a type that has only a `JsonSchema` impl.
pub fn foreign_shape<T: JsonSchema>(shapes: &mut Shapes) -> ShapeId {
    import_type::<T>(shapes, &[])
}

/// `formats` are those that a validator will enforce.
pub(crate) fn import_type<T: JsonSchema>(shapes: &mut Shapes, formats: &[&str]) -> ShapeId {
    let name = T::schema_name();
    let origin = Origin { rust_type: true, formats };
    let before = shapes.nodes.len();
    import(shapes, &schema_of::<T>(), &name, origin).unwrap_or_else(|flaw| {
        // The type's `Deserialize` still decides what is valid.
        tracing::warn!("the schema of `{name}` {flaw}; the model is asked for any JSON there");
        shapes.nodes.truncate(before);
        shapes.add(Kind::Any)
    })
}

pub(crate) fn schema_of<T: JsonSchema>() -> Value {
    SchemaSettings::draft2020_12().into_generator().into_root_schema_for::<T>().to_value()
}
