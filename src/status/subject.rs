//! The workload under diagnosis, and the way from it to the objects around it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::fields::event_time;
use super::resource::Resource;
use super::snapshot::{Snapshot, key, key_of};
use super::summary::Summary;
use crate::base::json::Value;
use crate::k8s::view::{Cursor, PodSet, pod_sets};
use crate::k8s::{items, text};

pub struct Subject<'a> {
    pub summary: &'a Summary,
    pub object: &'a Value,
    snapshot: &'a Snapshot,
    consulted: RefCell<BTreeSet<Resource>>,
}

impl<'a> Subject<'a> {
    pub fn new(summary: &'a Summary, snapshot: &'a Snapshot) -> Self {
        let key = key(&summary.namespace, summary.kind.kind().name(), &summary.name);
        let object = snapshot.under(summary.kind.listed_as(), &key).pop().unwrap_or(&Value::Null);
        Self { summary, object, snapshot, consulted: RefCell::default() }
    }

    /// The snapshot, for a look at `resource`. Every look goes through here, and so is on record.
    pub fn consult(&self, resource: Resource) -> &'a Snapshot {
        self.consulted.borrow_mut().insert(resource);
        self.snapshot
    }

    pub fn into_consulted(self) -> BTreeSet<Resource> {
        self.consulted.into_inner()
    }

    pub fn can_see(&self, resource: Resource) -> bool {
        self.consult(resource).is_read(resource)
    }

    /// Its pods, Jobs, StatefulSets, autoscalers or Kueue Workloads.
    pub fn parts(&self, resource: Resource) -> Vec<&'a Value> {
        let mut parts = self.consult(resource).under(resource, &key_of(self.object));
        // What an earlier workload of the same name left behind is not its own.
        let is_earlier = |owner: &Value| {
            owner["kind"] == self.object["kind"] && differ(&owner["uid"], &self.object["metadata"]["uid"])
        };
        parts.retain(|part| !items(&part["metadata"]["ownerReferences"]).iter().any(is_earlier));
        parts
    }

    /// An object of its namespace, or of none.
    pub fn find(&self, resource: Resource, kind: &str, name: &str) -> Option<&'a Value> {
        let snapshot = self.consult(resource);
        let namespaces = [self.summary.namespace.as_str(), ""];
        namespaces.into_iter().find_map(|namespace| snapshot.under(resource, &key(namespace, kind, name)).pop())
    }

    /// The events of one object, the latest first.
    pub fn events(&self, object: &Value) -> Vec<&'a Value> {
        let mut events = self.consult(Resource::Events).under(Resource::Events, &key_of(object));
        events.retain(|event| !differ(&event["involvedObject"]["uid"], &object["metadata"]["uid"]));
        events.sort_by_cached_key(|event| event_time(event));
        events.reverse();
        events
    }

    pub fn latest_event(&self, object: &Value, reasons: &[&str]) -> Option<&'a Value> {
        self.events(object).into_iter().find(|event| reasons.contains(&text(&event["reason"])))
    }

    pub fn pod_sets(&self) -> Vec<PodSet<'a>> {
        pod_sets(Cursor::of(self.object))
    }
}

/// Whether two UIDs are both known, and not the same.
fn differ(one: &Value, other: &Value) -> bool {
    one.is_string() && other.is_string() && one != other
}
