//! The objects that have been read from a cluster, indexed so that each look-up takes constant time.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;

use super::fields::{label, name, namespace};
use super::holders::Holders;
use super::resource::Resource;
use super::summary::WorkloadKind;
use crate::base::json::Value;
use crate::k8s::{items, text, view};

/// A resource that has not been read is not an empty one: only a resource that was read can prove an object missing.
#[derive(Default)]
pub struct Snapshot {
    read: BTreeMap<Resource, Shelf>,
    /// Why each of these could not be read.
    hidden: BTreeMap<Resource, String>,
    holders: Holders,
}

struct Shelf {
    objects: Vec<Value>,
    index: HashMap<String, Vec<usize>>,
}

impl Snapshot {
    /// The objects of a file. A kind of which it has none counts as not read, since it may not have been asked for.
    /// Of an object that was saved twice, the later copy counts.
    pub fn of_file(objects: Vec<Value>) -> Self {
        let mut by_resource = BTreeMap::<_, IndexMap<_, _>>::new();
        for object in objects {
            if let Some(resource) = Resource::of(&object) {
                by_resource.entry(resource).or_default().insert(key_of(&object), object);
            }
        }
        let mut snapshot = Self::default();
        for (resource, objects) in by_resource {
            snapshot.add(resource, objects.into_values().collect());
        }
        snapshot
    }

    pub fn add(&mut self, resource: Resource, objects: Vec<Value>) {
        if matches!(resource, Resource::Admissions | Resource::AllAdmissions) {
            self.holders = Holders::new(&objects);
        }
        let mut index = HashMap::<_, Vec<_>>::new();
        for (position, object) in objects.iter().enumerate() {
            for key in keys(resource, object) {
                index.entry(key).or_default().push(position);
            }
        }
        self.read.insert(resource, Shelf { objects, index });
    }

    pub fn hide(&mut self, resource: Resource, why: String) {
        self.hidden.insert(resource, why);
    }

    pub fn is_read(&self, resource: Resource) -> bool {
        self.read.contains_key(&resource)
    }

    pub fn why_hidden(&self, resource: Resource) -> Option<&str> {
        self.hidden.get(&resource).map(String::as_str)
    }

    pub fn all(&self, resource: Resource) -> &[Value] {
        self.read.get(&resource).map_or(&[], |shelf| &shelf.objects)
    }

    /// The objects that are filed under a [`key`] or a UID. See [`keys`].
    pub(super) fn under(&self, resource: Resource, key: &str) -> Vec<&Value> {
        let Some(shelf) = self.read.get(&resource) else {
            return Vec::new();
        };
        shelf.index.get(key).into_iter().flatten().map(|&position| &shelf.objects[position]).collect()
    }

    pub(super) fn holders(&self) -> &Holders {
        &self.holders
    }
}

pub fn key(namespace: &str, kind: &str, name: &str) -> String {
    format!("{namespace}/{kind}/{name}")
}

pub fn key_of(object: &Value) -> String {
    key(namespace(object), text(&object["kind"]), name(object))
}

/// A workload's parts are filed under the workload, events under their object, and the rest under themselves.
fn keys(resource: Resource, object: &Value) -> Vec<String> {
    let beside = |kind: &str, name: &str| key(namespace(object), kind, name);
    let referred = |reference: &Value| beside(text(&reference["kind"]), text(&reference["name"]));
    match resource {
        Resource::Jobs | Resource::StatefulSets | Resource::Pods => {
            let owners = WorkloadKind::ALL.map(|kind| (kind.kind().name(), label(object, kind.name_label())));
            owners.into_iter().filter(|(_, name)| !name.is_empty()).map(|(kind, name)| beside(kind, name)).collect()
        }
        Resource::Admissions | Resource::AllAdmissions => {
            let owners = items(&object["metadata"]["ownerReferences"]).iter().map(referred);
            owners.chain([text(&object["metadata"]["uid"]).to_owned()]).collect()
        }
        Resource::Autoscalers => Vec::from_iter(view::target(object).map(|(kind, name)| beside(kind.name(), name))),
        // `events.k8s.io` calls the same field `regarding`.
        Resource::Events => vec![referred(object.get("involvedObject").unwrap_or(&object["regarding"]))],
        _ => vec![key_of(object)],
    }
}
