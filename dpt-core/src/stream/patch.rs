//! Small changes to the JSON of an answer.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::edit::{Edit, EditTarget, Location, Name, Op, Opening, Step, WholeValue};
use crate::decode::serialized_part;

/// A change to the JSON of the answer so far. A [`Mirror`] applies it.
///
/// The JSON is that of the type, with its wire names, whatever form the model was asked to write.
/// A patch says where it goes relative to the one before, so its size does not grow with depth.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Patch {
    /// A value starts. A string, an array or an object may then grow.
    Set {
        /// The length of its path: the first `depth - 1` keys of the last path, and then `key`.
        depth: usize,
        /// `None` for the root, whose depth is 0.
        key: Option<Key>,
        /// The value as it starts.
        value: Value,
    },
    /// The string that was set last grows.
    Append {
        /// What to add.
        text: String,
    },
}

/// One step of a path into JSON.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Key {
    /// A position in an array.
    Index(usize),
    /// A key of an object.
    Name(String),
}

/// The JSON that a run of [`Patch`]es builds. Start a new one at each reset.
#[derive(Debug, Clone, Default)]
pub struct Mirror {
    value: Value,
    path: Vec<Key>,
}

impl Mirror {
    /// Applies the next patch. One that does not fit those before it is ignored.
    pub fn apply(&mut self, patch: Patch) {
        match patch {
            Patch::Set { key: None, value, .. } => *self = Self { value, path: Vec::new() },
            Patch::Set { depth, key: Some(key), value } => {
                self.path.truncate(depth.saturating_sub(1));
                match (self.last_mut(), &key) {
                    (Some(Value::Object(members)), Key::Name(name)) => {
                        members.insert(name.clone(), value);
                    }
                    (Some(Value::Array(items)), &Key::Index(index)) => match items.get_mut(index) {
                        Some(site) => *site = value,
                        None => items.push(value),
                    },
                    _ => {}
                }
                self.path.push(key);
            }
            Patch::Append { text } => {
                if let Some(Value::String(string)) = self.last_mut() {
                    string.push_str(&text);
                }
            }
        }
    }

    /// The JSON so far; `null` before the first patch.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Where the last patch went.
    pub fn path(&self) -> &[Key] {
        &self.path
    }

    fn last_mut(&mut self) -> Option<&mut Value> {
        self.path.iter().try_fold(&mut self.value, |value, key| match key {
            // An item that could not be read leaves those after it one place early.
            &Key::Index(index) => {
                value.as_array_mut()?.iter_mut().take(index.saturating_add(1)).next_back()
            }
            Key::Name(name) => value.get_mut(name),
        })
    }
}

impl EditTarget for Mirror {
    fn edit(&mut self, _: &[Step], edit: &mut Edit<'_>) {
        Patch::with(edit, |whole| whole.decode(whole.declared).ok(), |patch| self.apply(patch));
    }

    fn retract(&mut self) {
        *self = Self::default();
    }
}

impl Patch {
    /// Gives the patches that say what `edit` does, but none for a field that is not serialised.
    #[doc(hidden)]
    pub fn of(edit: &Edit<'_>, emit: impl FnMut(Self)) {
        let json = |whole: &WholeValue<'_>| {
            serialized_part(whole.text, whole.declared, *whole.options, whole.prepared)
        };
        if !edit.is_hidden {
            Self::with(edit, json, emit);
        }
    }

    /// `json` reads a value that comes whole.
    fn with(
        edit: &Edit<'_>,
        json: impl Fn(&WholeValue<'_>) -> Option<Value>,
        mut emit: impl FnMut(Self),
    ) {
        let value = match edit.op {
            Op::Append(text) => return emit(Self::Append { text: text.to_owned() }),
            Op::Start(Opening::String) => Value::String(String::new()),
            Op::Start(Opening::Array(places)) => Value::Array(vec![Value::Null; places]),
            Op::Start(Opening::Object) | Op::CitedObject => Value::Object(Map::new()),
            Op::Label(text) => text.into(),
            Op::Whole(whole) => match whole.unchecked_scalar().or_else(|| json(&whole)) {
                Some(value) => value,
                None => return,
            },
            Op::Empty | Op::Variant(_) => return,
        };
        let Location { depth, name } = edit.location;
        let key = match name {
            Name::Root => None,
            Name::Key(name) => Some(Key::Name(name.to_owned())),
            Name::Index(index) => Some(Key::Index(index)),
            Name::Flattened => {
                let Value::Object(members) = value else { return };
                for (name, value) in members {
                    emit(Self::Set { depth: depth + 1, key: Some(Key::Name(name)), value });
                }
                return;
            }
        };
        emit(Self::Set { depth, key, value });
    }
}
