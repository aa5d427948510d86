//! A schema as one ask or tool uses it, cached per type.

use std::any::TypeId;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use serde_json::Value;

use super::choices::{Miss, narrow};
use super::import::{Origin, import};
use super::naming::{check_name, legal_name, root_name};
use super::{Kind, Options, ResponseSchema, ShapeId, Shapes, Typed};
use crate::decode::Keys;
use crate::dialect::Written;
use crate::{Error, Result};

/// The JSON Schema of what a model writes for `S`, with the `{"data": …}` around a root that is no
/// struct.
///
/// It is standard JSON Schema (draft 2020-12), with every constraint as its keyword. A
/// [`Value`] sorts its keys; an ask's `preview()` shows the order, and the dialect, that a provider
/// is sent.
///
/// ```
/// let schema = dpt::schema::<Vec<u8>>();
/// assert_eq!(schema["properties"]["data"]["items"]["maximum"], 255);
/// ```
pub fn schema<S: ResponseSchema>() -> Value {
    let options = Options { embed: S::OPTIONS.embed && !S::OPTIONS.plain_text, ..S::OPTIONS };
    let (shapes, root) = Shapes::of(S::Input::shape);
    Contract::new(shapes, root, &options).document().to_value()
}

/// What the model has to write: shapes, a root, and how the root travels.
#[derive(Debug)]
pub(crate) struct Contract {
    pub shapes: Shapes,
    pub root: ShapeId,
    pub name: String,
    pub description: Option<String>,
    /// The root travels as `{"data": …}`.
    pub wrapped: bool,
    /// It is a tool's, so its description travels beside the schema and not in it.
    pub is_tool: bool,
    pub written: Written,
    pub keys: Keys,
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
            name: options.name.map_or_else(|| root_name(&shapes, root), legal_name),
            description: options.description.or(shape.description.as_deref()).map(str::to_owned),
            wrapped: options.embed && !matches!(shape.kind, Kind::Struct(_)),
            shapes,
            root,
            is_tool: false,
            written: Written::default(),
            keys: Keys::default(),
        }
    }

    /// The contract of the schema `Key`, whose input is `T`. It is built once.
    pub fn of<Key: 'static, T: Typed>(options: &Options) -> Arc<Self> {
        Self::cached(TypeId::of::<Key>(), T::shape, options, false)
    }

    /// The same for the tool `Key`.
    pub fn of_tool<Key: 'static, T: Typed>(options: &Options) -> Arc<Self> {
        Self::cached(TypeId::of::<Key>(), T::shape, options, true)
    }

    fn cached(
        key: TypeId,
        describe: fn(&mut Shapes) -> ShapeId,
        options: &Options,
        is_tool: bool,
    ) -> Arc<Self> {
        static CACHE: LazyLock<RwLock<HashMap<TypeId, Arc<Contract>>>> =
            LazyLock::new(RwLock::default);

        if let Some(found) = CACHE.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Arc::clone(found);
        }
        let (shapes, root) = Shapes::of(describe);
        let built = Arc::new(Self { is_tool, ..Self::new(shapes, root, options) });
        Arc::clone(
            CACHE.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(built),
        )
    }

    /// This contract with the overrides applied; itself when there are none.
    pub fn with(self: &Arc<Self>, overrides: &Overrides) -> Result<Arc<Self>> {
        if *overrides == Overrides::default() {
            return Ok(Arc::clone(self));
        }
        overrides.name.as_deref().map(check_name).transpose()?;
        let (mut shapes, mut root) = (self.shapes.clone(), self.root);
        for (path, values) in &overrides.choices {
            let refuse = |why: &str| {
                Error::config(format!("cannot set choices for `{path}` of `{}`: {why}", self.name))
            };
            if values.is_empty() {
                return Err(refuse("the list is empty, so no answer could be valid"));
            }
            root = narrow(&mut shapes, root, path, values).map_err(|miss| match miss {
                Miss::NoSuchField => refuse(
                    "there is no such field; give its path in wire names, such as `lines[].sku`",
                ),
                Miss::NotAString => refuse("it is not a string, or it has choices already"),
            })?;
        }
        let is_struct = matches!(shapes[root].kind, Kind::Struct(_));
        Ok(Arc::new(Self {
            name: overrides.name.as_ref().unwrap_or(&self.name).clone(),
            description: overrides.description.as_ref().or(self.description.as_ref()).cloned(),
            wrapped: overrides.embed.map_or(self.wrapped, |embed| embed && !is_struct),
            shapes,
            root,
            is_tool: self.is_tool,
            written: Written::default(),
            keys: Keys::default(),
        }))
    }

    /// The contract of a tool's parameters that are known only at run time, such as an MCP tool's.
    pub fn import(name: &str, description: Option<&str>, schema: &Value) -> Result<Self> {
        check_name(name)?;
        let mut contract = Self::imported(name, schema, Origin::default())?;
        (contract.name, contract.is_tool) = (name.to_owned(), true);
        contract.description = description.map(str::to_owned).or(contract.description);
        contract.wrapped &= !matches!(contract.shapes[contract.root].kind, Kind::Map { .. });
        Ok(contract)
    }

    /// The contract of any JSON Schema. `name` stands in for a missing `title`.
    pub fn imported(name: &str, schema: &Value, origin: Origin<'_>) -> Result<Self> {
        let mut shapes = Shapes::default();
        let root = import(&mut shapes, schema, name, origin)
            .map_err(|flaw| Error::config(format!("the schema of `{name}` {flaw}")))?;
        Ok(Self::new(shapes, root, &Options::DEFAULT))
    }
}
