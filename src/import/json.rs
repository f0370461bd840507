//! Reads and edits the JSON trees that hold a manifest and the spec being drafted.

use std::collections::HashMap;

use compact_str::CompactString;

use crate::base::json::Value;
use crate::base::wording::quoted;
pub use crate::k8s::{items, text};

pub fn entries(table: &Value) -> impl Iterator<Item = (&CompactString, &Value)> {
    table.as_object().into_iter().flatten()
}

pub fn texts(list: &Value) -> Vec<&str> {
    items(list).iter().map(text).collect()
}

pub fn name(item: &Value) -> &str {
    text(&item["name"])
}

/// An object as notes and errors name it, such as ``JobSet `train` ``.
pub fn title(object: &Value) -> String {
    match text(&object["kind"]) {
        "" => "a document that is not a Kubernetes object".into(),
        kind => format!("{} {}", kind.escape_debug(), quoted(name(&object["metadata"]))),
    }
}

pub fn named<'a>(list: &'a Value, wanted: &str) -> Option<&'a Value> {
    items(list).iter().find(|item| name(item) == wanted)
}

/// For looking up many items of one list.
pub fn by_name(list: &Value) -> HashMap<&str, &Value> {
    items(list).iter().rev().map(|item| (name(item), item)).collect()
}

pub fn items_mut<'a>(value: &'a mut Value, field: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    (value.get_mut(field).and_then(Value::as_array_mut)).into_iter().flatten()
}

pub fn get<'a>(value: &'a Value, path: &[&str]) -> &'a Value {
    path.iter().fold(value, |value, step| &value[*step])
}

/// The value at `path`. Anything on the way that is not a table is replaced by one.
pub fn entry<'a>(value: &'a mut Value, path: &[&str]) -> &'a mut Value {
    path.iter().fold(value, |value, step| &mut value[*step])
}

/// Sets the value at `path`, unless it is null.
pub fn put(value: &mut Value, path: &[&str], new: impl Into<Value>) {
    let new = new.into();
    if !new.is_null() {
        *entry(value, path) = new;
    }
}

pub fn push(value: &mut Value, path: &[&str], item: impl Into<Value>) {
    match entry(value, path) {
        Value::Array(list) => list.push(item.into()),
        other => *other = vec![item.into()].into(),
    }
}

/// Removes the value at `path`, and the tables that this empties. Null if there is none.
pub fn take(value: &mut Value, path: &[&str]) -> Value {
    let (Some(table), Some((&step, rest))) = (value.as_object_mut(), path.split_first()) else {
        return Value::Null;
    };
    let Some(child) = table.get_mut(step) else {
        return Value::Null;
    };
    if rest.is_empty() {
        return table.shift_remove(step).unwrap_or_default();
    }
    let taken = take(child, rest);
    if !taken.is_null() && is_empty(child) {
        table.shift_remove(step);
    }
    taken
}

/// Removes the items of the list at `path` that `unwanted` picks, and returns them.
pub fn take_items(value: &mut Value, path: &[&str], mut unwanted: impl FnMut(&Value) -> bool) -> Vec<Value> {
    let list = items(get(value, path)).iter().cloned();
    let (taken, kept): (Vec<_>, Vec<_>) = list.partition(|item| unwanted(item));
    if kept.is_empty() {
        take(value, path);
    } else {
        put(value, path, kept);
    }
    taken
}

/// The value that all the items share. `None` if they differ, or if there are none.
pub fn common<T: PartialEq>(mut values: impl Iterator<Item = T>) -> Option<T> {
    let first = values.next()?;
    values.all(|other| other == first).then_some(first)
}

pub fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(list) => list.is_empty(),
        Value::Object(table) => table.is_empty(),
        _ => false,
    }
}

/// Whether a table holds nothing but these fields.
pub fn has_only(table: &Value, fields: &[&str]) -> bool {
    entries(table).all(|(field, _)| fields.contains(&field.as_str()))
}
