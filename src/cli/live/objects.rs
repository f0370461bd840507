//! Naming objects: to people, to kubectl, and in what a cluster returns.

use std::collections::HashMap;

use crate::base::json::{Value, json};
use crate::k8s::{Kind, text};
use crate::status::WorkloadKind;

/// The most objects that a message names.
const MOST_NAMED: usize = 20;

/// Such as `JobSet train`.
pub fn title(object: &Value) -> String {
    format!("{} {}", text(&object["kind"]), text(&object["metadata"]["name"]))
}

/// The titles, each on an indented line of its own.
pub fn titles<'a>(objects: impl IntoIterator<Item = &'a Value>) -> String {
    indented(&Vec::from_iter(objects.into_iter().map(title)))
}

/// Lines to end a message with. A long list is cut short.
pub fn indented(lines: &[String]) -> String {
    let mut shown: String = lines.iter().take(MOST_NAMED).map(|line| format!("\n  {line}")).collect();
    if lines.len() > MOST_NAMED {
        shown += &format!("\n  and {} more", lines.len() - MOST_NAMED);
    }
    shown
}

/// As much of an object as kubectl needs to find it.
pub fn reference(kind: Kind, namespace: &str, name: &str) -> Value {
    json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"name": name, "namespace": namespace}})
}

/// The flag that selects the pods, Jobs or StatefulSets of these workloads. For many workloads it selects those of
/// every workload of the kind, since a selector has to fit in a URL.
pub fn selector(kind: WorkloadKind, names: &[&str]) -> String {
    const MOST_SELECTED: usize = 50;
    let label = kind.name_label();
    if names.len() > MOST_SELECTED {
        format!("--selector={label}")
    } else {
        format!("--selector={label} in ({})", names.join(","))
    }
}

/// Objects from a cluster, by kind and name.
pub struct LiveObjects<'a>(HashMap<String, Vec<&'a Value>>);

impl<'a> LiveObjects<'a> {
    pub fn new(live: &'a [Value]) -> Self {
        let mut by_title = HashMap::<_, Vec<_>>::new();
        for object in live {
            by_title.entry(title(object)).or_default().push(object);
        }
        Self(by_title)
    }

    /// Whether there is one of the same kind and name, in any namespace.
    pub fn has_namesake(&self, object: &Value) -> bool {
        self.0.contains_key(&title(object))
    }

    /// The live form of `object`. If that names no namespace, any will do.
    pub fn find(&self, object: &Value) -> Option<&'a Value> {
        let namespace = &object["metadata"]["namespace"];
        let mut namesakes = self.0.get(&title(object))?.iter().copied();
        namesakes.find(|live| namespace.is_null() || *namespace == live["metadata"]["namespace"])
    }
}
