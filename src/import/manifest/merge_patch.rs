//! Computes the patch that adds to a built value whatever the manifest has beyond it.

use std::collections::HashMap;

use crate::base::json::{Map, Value};
use crate::import::json::entries;
use crate::k8s::list_key;

/// Lists without keys whose order means nothing, and to which pwc adds items of its own.
const SETS: &[&str] = &["tolerations", "add", "requiredDuringSchedulingIgnoredDuringExecution"];

/// The patch that makes `built` hold all that `wanted` does. Null if it does already.
pub fn missing(wanted: &Value, built: &Value, field: &str) -> Value {
    match (wanted, built) {
        _ if wanted == built => Value::Null,
        (Value::Object(_), Value::Object(_)) => {
            let fields = entries(wanted).map(|(key, value)| (key.clone(), missing(value, &built[key], key)));
            let fields: Map = fields.filter(|(_, patch)| !patch.is_null()).collect();
            if fields.is_empty() { Value::Null } else { fields.into() }
        }
        (Value::Array(list), Value::Array(have)) if is_keyed(field, list) => {
            let keyed = have.iter().rev().filter_map(|item| Some((&item[list_key(field, item)?], item)));
            let twins: HashMap<&Value, &Value> = keyed.collect();
            let patch = |item: &Value| {
                let key = list_key(field, item)?;
                // A patch replaces a variable whole, instead of merging into it.
                let twin = twins.get(&item[key]).copied();
                let Some(twin) = twin.filter(|twin| field != "env" || *twin == item) else {
                    return Some(item.clone());
                };
                let Value::Object(fields) = missing(item, twin, "") else {
                    return None;
                };
                Some(Map::from_iter([(key.into(), item[key].clone())].into_iter().chain(fields)).into())
            };
            let patches: Vec<Value> = list.iter().filter_map(patch).collect();
            if patches.is_empty() { Value::Null } else { patches.into() }
        }
        (Value::Array(list), Value::Array(have)) if SETS.contains(&field) => {
            let lacking: Vec<_> = list.iter().filter(|item| !have.contains(item)).collect();
            if lacking.is_empty() { Value::Null } else { have.iter().chain(lacking).cloned().collect() }
        }
        _ => wanted.clone(),
    }
}

fn is_keyed(field: &str, list: &[Value]) -> bool {
    list.iter().all(|item| list_key(field, item).is_some_and(|key| !item[key].is_null()))
}
