//! The differences between two normalised objects, with keyed lists matched by key.

use indexmap::IndexMap;

use super::{Effect, FieldChange, FieldPath, PathSegment};
use crate::base::json::Value;
use crate::k8s::view::references;
use crate::k8s::{item_name, list_key};

/// Every change comes back as `InPlace`, for the caller to judge.
pub fn compare(old: &Value, new: &Value) -> Vec<FieldChange> {
    let mut walk = Walk::default();
    walk.values("", Some(old), Some(new));
    walk.changes
}

#[derive(Default)]
struct Walk {
    path: Vec<PathSegment>,
    changes: Vec<FieldChange>,
}

impl Walk {
    fn values(&mut self, name: &str, old: Option<&Value>, new: Option<&Value>) {
        if old == new {
            return;
        }
        // A table or list that appears is reported by its parts, each of which has an effect of its own.
        let is_field = matches!(self.path.last(), Some(PathSegment::Field(_)));
        let has_parts = |value: &Value| is_field && value.as_object().is_some_and(|fields| !fields.is_empty());
        match (old, new) {
            (Some(Value::Object(_)), Some(Value::Object(_))) => self.tables(old, new),
            (Some(only), None) | (None, Some(only)) if has_parts(only) => self.tables(old, new),
            (None | Some(Value::Array(_)), None | Some(Value::Array(_))) => self.lists(name, old, new),
            _ => self.record(old.cloned(), new.cloned(), false),
        }
    }

    fn tables(&mut self, old: Option<&Value>, new: Option<&Value>) {
        let (old, new) = (old.and_then(Value::as_object), new.and_then(Value::as_object));
        let removed = (old.into_iter().flatten()).filter(|(name, _)| !new.is_some_and(|new| new.contains_key(*name)));
        for (name, _) in removed.chain(new.into_iter().flatten()) {
            let [before, after] = [old, new].map(|table| table?.get(name));
            self.below(PathSegment::Field(name.to_string()), name, before, after);
        }
    }

    fn lists(&mut self, name: &str, old: Option<&Value>, new: Option<&Value>) {
        let [before, after] = [old, new].map(|list| list.and_then(Value::as_array).map_or(&[][..], Vec::as_slice));
        if let (Some(before), Some(after)) = (by_key(name, before), by_key(name, after)) {
            self.keyed(name, &before, &after);
        } else if name == "tolerations" {
            self.set(before, after);
        } else if before.len() == after.len() {
            for (index, (before, after)) in before.iter().zip(after).enumerate() {
                self.below(PathSegment::Item(index.to_string()), "", Some(before), Some(after));
            }
        } else {
            self.record(old.cloned(), new.cloned(), false);
        }
    }

    fn keyed(&mut self, name: &str, old: &IndexMap<String, &Value>, new: &IndexMap<String, &Value>) {
        for key in (old.keys().filter(|key| !new.contains_key(*key))).chain(new.keys()) {
            self.below(PathSegment::Item(key.clone()), "", old.get(key).copied(), new.get(key).copied());
        }
        let shared = |list: &IndexMap<String, &Value>| -> Value {
            let keys = list.keys().filter(|key| old.contains_key(*key) && new.contains_key(*key));
            keys.cloned().collect()
        };
        let is_reordered = match name {
            "initContainers" | "replicatedJobs" | "flavors" => shared(old) != shared(new),
            "env" => new.keys().any(|key| old.contains_key(key) && reorders_a_reference(key, old, new)),
            _ => false,
        };
        if is_reordered {
            self.record(Some(shared(old)), Some(shared(new)), true);
        }
    }

    /// A list whose order means nothing, and whose items have no key.
    fn set(&mut self, old: &[Value], new: &[Value]) {
        let step = |item: &Value| PathSegment::Item(item["key"].as_str().unwrap_or("*").to_owned());
        for item in old.iter().filter(|item| !new.contains(item)) {
            self.below(step(item), "", Some(item), None);
        }
        for item in new.iter().filter(|item| !old.contains(item)) {
            self.below(step(item), "", None, Some(item));
        }
    }

    fn below(&mut self, step: PathSegment, name: &str, old: Option<&Value>, new: Option<&Value>) {
        self.path.push(step);
        self.values(name, old, new);
        self.path.pop();
    }

    fn record(&mut self, old: Option<Value>, new: Option<Value>, is_order: bool) {
        let (path, effect) = (FieldPath(self.path.clone()), Effect::InPlace);
        self.changes.push(FieldChange { path, old, new, is_order, is_handover: false, effect });
    }
}

/// The items by name, if each has one of its own.
fn by_key<'a>(list: &str, items: &'a [Value]) -> Option<IndexMap<String, &'a Value>> {
    let mut named = IndexMap::new();
    for (index, item) in items.iter().enumerate() {
        item.get(list_key(list, item)?)?;
        if named.insert(item_name(list, item, index).into_owned(), item).is_some() {
            return None;
        }
    }
    Some(named)
}

/// Whether a variable and one that it refers to have swapped order. Kubernetes expands only earlier variables.
fn reorders_a_reference(name: &str, old: &IndexMap<String, &Value>, new: &IndexMap<String, &Value>) -> bool {
    let text = new.get(name).and_then(|variable| variable["value"].as_str()).unwrap_or_default();
    references(text).any(|other| {
        let is_before = |list: &IndexMap<String, &Value>| Some(list.get_index_of(other)? < list.get_index_of(name)?);
        is_before(old).zip(is_before(new)).is_some_and(|(was, is)| was != is)
    })
}
