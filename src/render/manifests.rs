//! Objects as text: one YAML stream, one JSON `List`, or a file each.

use crate::base::digest;
use crate::base::json::{Value, json};
use crate::k8s::Object;
use crate::k8s::yaml;

pub const KUSTOMIZATION: &str = "kustomization.yaml";

pub fn yaml(objects: &[&Object]) -> String {
    // Joining would hold the whole text twice.
    let mut stream = String::new();
    for object in objects {
        if !stream.is_empty() {
            stream += "---\n";
        }
        stream += &document(object);
    }
    stream
}

pub fn json(objects: &[&Object]) -> String {
    let list = json!({ "apiVersion": "v1", "kind": "List", "items": items(objects) });
    format!("{list:#}\n")
}

/// The answer of a KRM function.
pub fn resource_list(objects: &[&Object]) -> String {
    yaml::write(&json!({
        "apiVersion": "config.kubernetes.io/v1",
        "kind": "ResourceList",
        "items": items(objects),
    }))
}

pub struct File {
    pub name: String,
    pub text: String,
}

/// A file for each object, then a kustomization that lists them.
pub fn files(objects: &[&Object]) -> Vec<File> {
    let file = |name: String, body: String| File { text: format!("{}\n{body}", signature(&name)), name };
    let mut files: Vec<_> = objects.iter().map(|object| file(file_name(object), document(object))).collect();
    let kustomization = yaml::write(&json!({
        "apiVersion": "kustomize.config.k8s.io/v1beta1",
        "kind": "Kustomization",
        "resources": files.iter().map(|file| &file.name).collect::<Vec<_>>(),
    }));
    files.push(file(KUSTOMIZATION.to_owned(), kustomization));
    files
}

/// The first line of each of [`files`]. It holds the file's name, so that a user's copy is not taken for pwc's.
pub fn signature(file_name: &str) -> String {
    format!("# pwc wrote {file_name} and will replace or remove it. Edit the spec instead.")
}

/// No name holds a `_`, so different objects get different files.
fn file_name(object: &Object) -> String {
    const LONGEST: usize = 200;
    let (kind, name) = (object.kind(), object.name());
    let stem = match object.namespace() {
        Some(namespace) => format!("{namespace}_{kind}_{name}"),
        None => format!("{kind}_{name}"),
    };
    let stem = stem.to_lowercase();
    let is_safe = |c: &char| c.is_ascii_alphanumeric() || "-._".contains(*c);
    let mut name: String = stem.chars().filter(is_safe).take(LONGEST).collect();
    if name != stem {
        name.push('_');
        name += &digest::hex(&stem, 8);
    }
    name + ".yaml"
}

fn document(object: &Object) -> String {
    yaml::write(&in_reading_order(&object.value))
}

fn items(objects: &[&Object]) -> Vec<Value> {
    let values = objects.iter().map(|object| &object.value);
    values.map(in_reading_order).collect()
}

/// Puts identifying fields first and large nested ones last. The others keep their order, in between.
fn in_reading_order(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(in_reading_order).collect(),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_cached_key(|(key, _)| rank(key));
            let ordered = fields.into_iter().map(|(key, value)| match key.as_str() {
                "labels" | "annotations" | "nodeSelector" | "nodeLabels" | "matchLabels" => {
                    (key.clone(), value.clone())
                }
                _ => (key.clone(), in_reading_order(value)),
            });
            Value::Object(ordered.collect())
        }
        scalar => scalar.clone(),
    }
}

fn rank(key: &str) -> usize {
    #[rustfmt::skip]
    const ORDER: &[&str] = &[
        "apiVersion", "kind", "name", "namespace", "labels", "annotations", "metadata",
        "image", "imagePullPolicy", "restartPolicy", "workingDir", "command", "args",
        "key", "operator", "value", "mountPath", "replicas", "size", "parallelism", "completions", "requests",
        OTHERS,
        "data", "binaryData", "volumeMounts", "initContainers", "containers", "volumes",
        "leaderTemplate", "workerTemplate", "leaderWorkerTemplate", "replicatedJobs", "template", "spec",
    ];
    const OTHERS: &str = "*";
    let position = |key| ORDER.iter().position(|known| *known == key);
    position(key).or_else(|| position(OTHERS)).unwrap_or(0)
}
