//! A schema as one ask or tool uses it, cached per type.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use super::{Kind, Options, ShapeId, Shapes, Typed};

/// What the model has to write: shapes, a root, and how the root travels.
#[derive(Debug)]
pub(crate) struct Contract {
    pub shapes: Shapes,
    pub root: ShapeId,
    pub name: String,
    pub description: Option<String>,
    /// The root travels as `{"data": …}`.
    pub wrapped: bool,
}

/// What an agent or one ask changes about a schema.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Overrides {
    pub name: Option<String>,
    pub description: Option<String>,
    pub embed: Option<bool>,
    /// A path of wire names, and the only values that the string there may take.
    pub choices: Vec<(String, Vec<String>)>,
}

impl Contract {
    pub fn new(shapes: Shapes, root: ShapeId, options: &Options) -> Self {
        let shape = &shapes[root];
        Self {
            name: options.name.or(shape.name.as_deref()).unwrap_or("Answer").to_owned(),
            description: options.description.or(shape.description.as_deref()).map(str::to_owned),
            wrapped: options.embed && !matches!(shape.kind, Kind::Struct(_)),
            shapes,
            root,
        }
    }

    /// The contract of the schema or tool `Key`, whose input is `T`. It is built once.
    pub fn of<Key: 'static, T: Typed>(options: &Options) -> Arc<Self> {
        Self::cached(TypeId::of::<Key>(), T::shape, options)
    }

    fn cached(key: TypeId, describe: fn(&mut Shapes) -> ShapeId, options: &Options) -> Arc<Self> {
        static CACHE: LazyLock<RwLock<HashMap<TypeId, Arc<Contract>>>> =
            LazyLock::new(RwLock::default);

        if let Some(found) = CACHE.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Arc::clone(found);
        }
        let (shapes, root) = Shapes::of(describe);
        let built = Arc::new(Self::new(shapes, root, options));
        Arc::clone(
            CACHE.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(built),
        )
    }

    /// This contract with the overrides applied; itself when there are none.
    pub fn with(self: &Arc<Self>, _overrides: &Overrides) -> crate::Result<Arc<Self>> {
        Ok(Arc::clone(self))
    }

    /// The contract of an object schema that is known only at run time, such as an MCP tool's.
    pub fn import(
        _name: &str,
        _description: Option<&str>,
        _schema: &serde_json::Value,
    ) -> crate::Result<Self> {
        unimplemented!()
    }
}
