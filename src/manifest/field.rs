//! A place in an object, which knows its own JSON Pointer.

use serde_json::Value;

use super::{Pointer, PointerBuf};

/// A missing field is null, so a path can be followed without a check at each step.
#[derive(Debug, Clone)]
pub struct Field<'a> {
    pub pointer: PointerBuf,
    pub value: &'a Value,
}

impl<'a> Field<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { pointer: PointerBuf::root(), value }
    }

    pub fn get(&self, key: &str) -> Self {
        Self { pointer: self.pointer.with_trailing_token(key), value: &self.value[key] }
    }

    pub fn item(&self, index: usize) -> Self {
        Self { pointer: self.pointer.with_trailing_token(index), value: &self.value[index] }
    }

    /// The items of a list. Anything else has none.
    pub fn as_slice(&self) -> &'a [Value] {
        self.value.as_array().map_or(&[], Vec::as_slice)
    }

    /// Follows keys that are separated by dots.
    pub fn at(&self, path: &str) -> Self {
        path.split_terminator('.').fold(self.clone(), |mut field, key| {
            field.pointer.push_back(key);
            Self { value: &field.value[key], ..field }
        })
    }

    pub fn follow(&self, pointer: &Pointer) -> Self {
        let value = pointer.resolve(self.value).unwrap_or(&Value::Null);
        Self { pointer: self.pointer.concat(pointer), value }
    }

    /// The key or index that this is under.
    pub fn key(&self) -> String {
        self.pointer.last().map(|key| key.decoded().into_owned()).unwrap_or_default()
    }

    pub fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        let pointer = self.pointer.clone();
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(move |(index, value)| Self { pointer: pointer.with_trailing_token(index), value })
    }

    pub fn entries(&self) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let pointer = self.pointer.clone();
        self.value.as_object().into_iter().flatten().map(move |(key, value)| {
            (key.as_str(), Self { pointer: pointer.with_trailing_token(key.as_str()), value })
        })
    }

    /// The values of a map, or the items of a list.
    pub fn children(&self) -> impl Iterator<Item = Self> + use<'a> {
        self.entries().map(|(_, child)| child).chain(self.items())
    }

    /// This field and all below it, in the order in which they are written.
    pub fn descendants(&self) -> impl Iterator<Item = Self> + use<'a> {
        let mut pending = vec![self.clone()];
        std::iter::from_fn(move || {
            let field = pending.pop()?;
            pending.extend(Vec::from_iter(field.children()).into_iter().rev());
            Some(field)
        })
    }

    /// The item of this list whose `name` is `name`.
    pub fn item_named(&self, name: &str) -> Option<Self> {
        self.items().find(|item| item.value["name"] == name)
    }

    /// Whether the key is there, even if it holds null.
    pub fn has(&self, key: &str) -> bool {
        self.value.get(key).is_some()
    }

    /// Whether there is a field at `pointer`, even if it holds null.
    pub fn has_at(&self, pointer: &Pointer) -> bool {
        pointer.resolve(self.value).is_ok()
    }

    /// Whether it is an item of a list, or under a key that could be an index.
    pub fn is_item(&self) -> bool {
        self.pointer.last().is_some_and(|token| token.to_index().is_ok())
    }

    pub fn is_set(&self) -> bool {
        !self.value.is_null()
    }

    /// Whether it is more than null, `""`, `[]` or `{}`.
    pub fn has_content(&self) -> bool {
        match self.value {
            Value::Null => false,
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            Value::Object(map) => !map.is_empty(),
            _ => true,
        }
    }

    pub fn str(&self) -> Option<&'a str> {
        self.value.as_str()
    }

    /// A string, number or boolean as text.
    pub fn text(&self) -> Option<String> {
        match self.value {
            Value::String(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) => Some(self.value.to_string()),
            _ => None,
        }
    }
}
