//! The tree of a Kubernetes object. serde_json still reads and writes the text.
//!
//! It is used as `serde_json::Value` is. That type gives every object a hash table and every key an allocation, which
//! makes checking many specs slower.

mod convert;
mod deserializer;
mod serializer;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::{fmt, mem, ops};

use compact_str::CompactString;
pub use serde_json::Number;

use super::SmallMap;
pub use serializer::to_value;

pub type Map = SmallMap<CompactString, Value>;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(CompactString),
    Array(Vec<Value>),
    Object(Map),
}

/// Takes what `serde_json::json!` takes, and copies that macro's result.
macro_rules! json {
    ($($tree:tt)+) => {
        $crate::base::json::to_value(&serde_json::json!($($tree)+))
    };
}
pub(crate) use json;

impl Value {
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_object()?.get(key)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.as_object_mut()?.get_mut(key)
    }

    /// The value at a path with `/` before each step, such as `/spec/ports/0/name`. A step has no escapes.
    pub fn pointer(&self, path: &str) -> Option<&Self> {
        path.split('/').skip(1).try_fold(self, |value, step| match value {
            Self::Array(items) => items.get(step.parse::<usize>().ok()?),
            other => other.get(step),
        })
    }

    pub fn pointer_mut(&mut self, path: &str) -> Option<&mut Self> {
        path.split('/').skip(1).try_fold(self, |value, step| match value {
            Self::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
            other => other.get_mut(step),
        })
    }

    pub fn sort_all_objects(&mut self) {
        match self {
            Self::Array(items) => items.iter_mut().for_each(Self::sort_all_objects),
            Self::Object(fields) => {
                fields.sort_keys();
                fields.values_mut().for_each(Self::sort_all_objects);
            }
            _ => {}
        }
    }

    pub fn take(&mut self) -> Self {
        mem::take(self)
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(*truth) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.as_i64()
    }

    pub fn as_u64(&self) -> Option<u64> {
        self.as_number()?.as_u64()
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_array(&self) -> Option<&Vec<Self>> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_array_mut(&mut self) -> Option<&mut Vec<Self>> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    pub fn as_object(&self) -> Option<&Map> {
        if let Self::Object(fields) = self { Some(fields) } else { None }
    }

    pub fn as_object_mut(&mut self) -> Option<&mut Map> {
        if let Self::Object(fields) = self { Some(fields) } else { None }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self, Self::Bool(_))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }

    pub fn is_string(&self) -> bool {
        matches!(self, Self::String(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array(_))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }
}

/// Null where there is no such field.
impl<K: AsRef<str> + ?Sized> ops::Index<&K> for Value {
    type Output = Self;

    fn index(&self, key: &K) -> &Self {
        self.get(key.as_ref()).unwrap_or(&Self::Null)
    }
}

/// Adds the field if it is absent. Whatever is not an object becomes an empty one first.
impl<K: AsRef<str> + ?Sized> ops::IndexMut<&K> for Value {
    fn index_mut(&mut self, key: &K) -> &mut Self {
        if let Self::Object(fields) = self {
            return fields.entry(key.as_ref().into()).or_default();
        }
        *self = Self::Object(Map::new());
        &mut self[key]
    }
}

/// Null where there is no such item.
impl ops::Index<usize> for Value {
    type Output = Self;

    fn index(&self, position: usize) -> &Self {
        self.as_array().and_then(|items| items.get(position)).unwrap_or(&Self::Null)
    }
}

/// As in equality, the order of an object's fields does not count.
impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        mem::discriminant(self).hash(state);
        match self {
            Self::Null => {}
            Self::Bool(truth) => truth.hash(state),
            Self::Number(number) => number.hash(state),
            Self::String(text) => text.hash(state),
            Self::Array(items) => items.hash(state),
            Self::Object(fields) => BTreeMap::from_iter(fields).hash(state),
        }
    }
}

impl Eq for Value {}

/// As JSON, which `{:#}` indents.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let write = if f.alternate() { serde_json::to_string_pretty } else { serde_json::to_string };
        f.write_str(&write(self).map_err(|_| fmt::Error)?)
    }
}
