//! Reads what `kubectl get -o json` prints. Each object is trimmed as it arrives, since most of a pod is never needed.

use serde::Deserialize;

use super::resource::Resource;
use crate::base::json::{Map, Value};

/// The objects in any number of JSON documents, each of which is an object or a list of them.
pub fn read(json: &str) -> serde_json::Result<Vec<Value>> {
    let mut objects = Vec::new();
    for document in serde_json::Deserializer::from_str(json).into_iter() {
        let Document { items, fields } = document?;
        let items = items.unwrap_or_else(|| vec![Trimmed::from(fields)]);
        objects.extend(items.into_iter().map(|item| item.0));
    }
    Ok(objects)
}

#[derive(Deserialize)]
#[serde(expecting = "an object or a List")]
struct Document {
    items: Option<Vec<Trimmed>>,
    #[serde(flatten)]
    fields: Map,
}

#[derive(Deserialize)]
#[serde(from = "Map")]
struct Trimmed(Value);

impl From<Map> for Trimmed {
    fn from(fields: Map) -> Self {
        let mut object = Value::Object(fields);
        remove(object.get_mut("metadata"), &["annotations", "managedFields"]);
        match Resource::of(&object) {
            Some(Resource::Pods) => trim_pod(&mut object),
            Some(Resource::Jobs | Resource::StatefulSets) => remove(object.get_mut("spec"), &["template"]),
            Some(Resource::Admissions) => remove(object.get_mut("spec"), &["podSets"]),
            Some(Resource::Nodes) => remove(object.get_mut("status"), &["images", "conditions", "nodeInfo"]),
            _ => {}
        }
        Self(object)
    }
}

fn trim_pod(pod: &mut Value) {
    remove(pod.get_mut("metadata"), &["ownerReferences", "finalizers"]);
    remove(pod.get_mut("spec"), &["volumes", "affinity"]);
    for list in ["/spec/containers", "/spec/initContainers", "/status/containerStatuses"] {
        for container in pod.pointer_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            remove(Some(container), &["env", "command", "args", "ports", "volumeMounts"]);
        }
    }
}

fn remove(table: Option<&mut Value>, fields: &[&str]) {
    if let Some(Value::Object(table)) = table {
        table.retain(|field, _| !fields.contains(&field.as_str()));
    }
}
