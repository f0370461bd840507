//! How Kubernetes tells the items of a list apart.

use std::borrow::Cow;

use crate::base::json::Value;

/// The field by which Kubernetes merges the items of the list called `list`, if it does.
pub fn list_key(list: &str, item: &Value) -> Option<&'static str> {
    match list {
        "containers"
        | "initContainers"
        | "ephemeralContainers"
        | "env"
        | "volumes"
        | "imagePullSecrets"
        | "schedulingGates"
        | "resourceClaims"
        | "claims"
        | "replicatedJobs"
        | "dependsOn"
        | "flavors"
        | "resources" => Some("name"),
        "volumeMounts" => Some("mountPath"),
        "volumeDevices" => Some("devicePath"),
        "hostAliases" => Some("ip"),
        "topologySpreadConstraints" => Some("topologyKey"),
        "ports" if item.get("port").is_some() => Some("port"),
        "ports" => Some("containerPort"),
        _ => None,
    }
}

/// The step that names an item of a list without keys.
pub fn index_name(index: usize) -> Cow<'static, str> {
    "0123456789".get(index..=index).map_or_else(|| index.to_string().into(), Cow::Borrowed)
}

/// The step that names a list item in a path: its key's value, or its index in a list without keys.
pub fn item_name<'a>(list: &str, item: &'a Value, index: usize) -> Cow<'a, str> {
    match list_key(list, item).map(|key| &item[key]) {
        Some(Value::String(name)) => Cow::Borrowed(name),
        Some(Value::Null) | None => index_name(index),
        Some(other) => Cow::Owned(other.to_string()),
    }
}
