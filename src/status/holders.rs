//! Who holds the quota of each queue.

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::IndexMap;

use super::fields::{is, name, namespace};
use crate::base::json::Value;
use crate::base::units::Quantity;
use crate::k8s::view::Cursor;
use crate::k8s::{items, text};

/// The workload that one of Kueue's Workloads stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Owner {
    namespace: String,
    name: String,
}

impl Owner {
    pub fn of(admission: &Value) -> Self {
        // The pods of an LWS are owners too.
        let owner = items(&admission["metadata"]["ownerReferences"]).iter().find(|owner| owner["kind"] != "Pod");
        let name = owner.map_or(name(admission), |owner| text(&owner["name"]));
        Self { namespace: namespace(admission).into(), name: name.into() }
    }

    /// Its name, with its namespace if that is not `here`.
    pub fn seen_from(&self, here: &str) -> String {
        if self.namespace == here { self.name.clone() } else { format!("{}/{}", self.namespace, self.name) }
    }
}

/// By ClusterQueue, flavor and resource.
#[derive(Default)]
pub struct Holders(HashMap<[String; 3], IndexMap<Owner, Quantity>>);

impl Holders {
    pub fn new(admissions: &[Value]) -> Self {
        let mut holders = Self::default();
        for admission in admissions.iter().filter(|admission| !is(admission, "Finished")) {
            let grant = Cursor::of(admission).at(&["status", "admission"]);
            for pods in grant.get("podSetAssignments").items() {
                for amount in pods.get("resourceUsage").entries() {
                    let key =
                        [grant.get("clusterQueue").text(), pods.at(&["flavors", amount.name]).text(), amount.name];
                    let owners = holders.0.entry(key.map(str::to_owned)).or_default();
                    let held = owners.entry(Owner::of(admission)).or_default();
                    *held = held.saturating_add(amount.quantity().unwrap_or_default());
                }
            }
        }
        for owners in holders.0.values_mut() {
            owners.sort_by_cached_key(|_, amount| Reverse(amount.millis()));
        }
        holders
    }

    /// The largest first.
    pub fn of(&self, queue: &str, flavor: &str, resource: &str) -> Option<&IndexMap<Owner, Quantity>> {
        self.0.get(&[queue, flavor, resource].map(str::to_owned))
    }
}
