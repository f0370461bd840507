//! Who has set which fields of a live object. Applying leaves another manager's fields as they are.

use super::FIELD_MANAGER;
use crate::base::json::Value;
use crate::diff::PathSegment;
use crate::k8s::{items, text};

/// The manager, other than pwc, that holds the field at `path`.
pub fn other_owner<'a>(live: &'a Value, path: &[PathSegment]) -> Option<&'a str> {
    let is_metadata = matches!(path.first(), Some(PathSegment::Field(name)) if name == "metadata");
    let owner = managers(live).find(|entry| {
        let (name, fields) = (text(&entry["manager"]), &entry["fieldsV1"]);
        // Fields that Kueue set should stay, and so should metadata from a manager that sets nothing else.
        let is_bystander = name.starts_with("kueue") || (is_metadata && fields["f:spec"].is_null());
        name != FIELD_MANAGER && !is_bystander && holds(fields, own_fields(live), path)
    });
    owner.map(|entry| text(&entry["manager"]))
}

/// The tree of the fields that pwc has set.
pub fn own_fields(live: &Value) -> &Value {
    let entry = managers(live).find(|entry| entry["manager"] == FIELD_MANAGER);
    entry.map_or(&Value::Null, |entry| &entry["fieldsV1"])
}

fn managers(live: &Value) -> impl Iterator<Item = &Value> {
    let entries = items(&live["metadata"]["managedFields"]).iter();
    entries.filter(|entry| entry["subresource"].is_null())
}

fn holds(theirs: &Value, ours: &Value, path: &[PathSegment]) -> bool {
    let (Some(fields), Some((step, rest))) = (theirs.as_object(), path.split_first()) else {
        return theirs.is_object();
    };
    if fields.is_empty() {
        // `{}` means that they own the whole value. If pwc owns parts of it, they set only an empty table.
        return ours.as_object().is_none_or(|parts| parts.is_empty());
    }
    fields.iter().any(|(key, inner)| names(key, step) && holds(inner, &ours[key], rest))
}

/// The server writes `f:NAME` for a field, and `k:{"name":"NAME"}` for an item.
fn names(key: &str, step: &PathSegment) -> bool {
    match (step, key.split_once(':')) {
        (PathSegment::Field(name), Some(("f", field))) => field == name,
        (PathSegment::Item(name), Some(("k", keys))) => {
            let keys: Value = serde_json::from_str(keys).unwrap_or_default();
            let mut values = keys.as_object().into_iter().flat_map(|keys| keys.values());
            values.any(|value| value == name || value.as_u64().is_some_and(|it| name.parse() == Ok(it)))
        }
        _ => false,
    }
}
