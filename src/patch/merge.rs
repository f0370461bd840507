//! Merges a patch into a value: tables by field, and lists by the key of their items.

use std::collections::HashMap;

use crate::base::json::{Map, Value};
use crate::base::units::Quantity;
use crate::k8s::list_key;

pub fn is_empty_list(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty)
}

/// `field` is the name of the field that holds `target`, or of the list that it is an item of.
pub fn merge(target: &mut Value, patch: &Value, field: &str) {
    match (target, patch) {
        // An empty selector matches everything, so merging nothing into pwc's would turn its meaning round.
        (Value::Object(fields), Value::Object(patch))
            if patch.is_empty() && matches!(field, "namespaceSelector" | "labelSelector") =>
        {
            *fields = Map::new();
        }
        (Value::Object(fields), Value::Object(patch)) => merge_fields(fields, patch, field),
        (Value::Array(items), Value::Array(patch))
            if patch.first().is_some_and(|item| list_key(field, item).is_some()) =>
        {
            merge_items(items, patch, field);
        }
        (target, patch) => *target = settled(patch, field),
    }
}

fn merge_fields(fields: &mut Map, patch: &Map, parent: &str) {
    if let Some(is_alternative) = alternatives(parent)
        && patch.keys().any(|name| is_alternative(name))
    {
        fields.retain(|name, _| !is_alternative(name) || patch.contains_key(name));
    }
    for (name, value) in patch {
        let field = if holds_quantities(parent) { QUANTITY } else { name };
        if is_empty_list(value) {
            fields.shift_remove(name);
        } else {
            merge(fields.entry(name.clone()).or_default(), value, field);
        }
    }
}

/// Items merge only into those that were there before, so that `verify` still sees the patch's own duplicates.
fn merge_items(items: &mut Vec<Value>, patch: &[Value], list: &str) {
    let identity = |item: &Value| {
        let key = item.get(list_key(list, item)?)?.to_string();
        Some((key, item["protocol"].as_str().unwrap_or("TCP").to_owned()))
    };
    let mut unmatched: HashMap<_, _> =
        items.iter().enumerate().filter_map(|(index, item)| Some((identity(item)?, index))).collect();
    for item in patch {
        match identity(item).and_then(|identity| unmatched.remove(&identity)).and_then(|index| items.get_mut(index)) {
            Some(existing) => merge(existing, item, list),
            None => items.push(settled(item, list)),
        }
    }
}

/// The fields of which an object may have only one, so that a patch's choice replaces pwc's.
fn alternatives(parent: &str) -> Option<fn(&str) -> bool> {
    match parent {
        "env" | "volumes" | "valueFrom" => Some(|field| field != "name"),
        "startupProbe" | "readinessProbe" | "livenessProbe" => {
            Some(|field| matches!(field, "exec" | "httpGet" | "tcpSocket" | "grpc"))
        }
        _ => None,
    }
}

/// Stands for the name of a field whose name is a resource's.
const QUANTITY: &str = "sizeLimit";

fn holds_quantities(field: &str) -> bool {
    matches!(field, "limits" | "requests" | "overhead")
}

/// A new value as the cluster would store it: quantities in canonical form, and no empty lists.
fn settled(value: &Value, field: &str) -> Value {
    match value {
        Value::Object(patch) => {
            let mut fields = Map::with_capacity(patch.len());
            merge_fields(&mut fields, patch, field);
            fields.into()
        }
        Value::Array(items) => items.iter().map(|item| settled(item, field)).collect(),
        Value::String(text)
            if matches!(field, QUANTITY | "averageValue" | "nominalQuota" | "borrowingLimit" | "lendingLimit") =>
        {
            text.parse::<Quantity>().map_or_else(|_| value.clone(), |quantity| quantity.to_string().into())
        }
        other => other.clone(),
    }
}
