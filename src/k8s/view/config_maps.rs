//! ConfigMaps: those that hold shipped files, and those that an object names.

use super::cursor::Cursor;
use crate::base::json::Value;
use crate::k8s::{Kind, labels};

pub fn is_shipped(object: &Value) -> bool {
    object["kind"] == Kind::ConfigMap && !object["metadata"]["labels"][labels::FILES].is_null()
}

/// Each reference to a ConfigMap from the pods in an object of any kind: a table with its `name`.
pub fn config_map_references(object: &Value) -> Vec<&Value> {
    let mut found = Vec::new();
    Cursor::of(object).walk(&mut |table| {
        if matches!(table.name, "configMap" | "configMapRef" | "configMapKeyRef") {
            found.push(table.value);
        }
    });
    found
}

pub fn names_config_map(object: &Value, name: &str) -> bool {
    config_map_references(object).iter().any(|reference| reference["name"] == name)
}
