//! What in a namespace uses each ConfigMap, ResourceClaimTemplate or ComputeDomain.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::listing::Listing;
use crate::base::json::{Value, json};
use crate::k8s::{Kind, items, labels, text, view};

/// The kinds of controller whose pods need not be owners, because a template that is listed has the same needs.
const LISTED_CONTROLLERS: [&str; 4] = ["ReplicaSet", "StatefulSet", "DaemonSet", "Job"];

pub struct Users<'a> {
    /// By the kind and name of what they use.
    by_dependency: HashMap<(Kind, &'a str), Vec<&'a Value>>,
    /// The UIDs of the workloads that are about to be deleted.
    doomed: HashSet<&'a str>,
    is_complete: bool,
}

impl<'a> Users<'a> {
    /// The users that will be left once `doomed` are gone.
    pub fn new(listing: &'a Listing, doomed: &'a [Value]) -> Self {
        let doomed: HashSet<&str> = doomed.iter().map(uid).collect();
        let staying = || listing.objects.iter().filter(|object| !doomed.contains(uid(object)));
        let sets: HashSet<&str> = staying().filter(|it| it["kind"] == Kind::LeaderWorkerSet).map(name).collect();
        let mut by_dependency = HashMap::<_, Vec<_>>::new();
        for object in staying().filter(|object| is_user(object, &sets)) {
            for kind in Kind::DEPENDENCIES {
                for used in references(object, kind) {
                    by_dependency.entry((kind, used)).or_default().push(object);
                }
            }
        }
        // A controller's pods come and go, so they count only where nothing else does, as late in a rollout.
        for users in by_dependency.values_mut() {
            if !users.iter().all(|user| is_replaceable_pod(user)) {
                users.retain(|user| !is_replaceable_pod(user));
            }
        }
        Self { by_dependency, doomed, is_complete: listing.has_all_users }
    }

    pub fn of<'s>(&'s self, dependency: &'s Value) -> &'s [&'s Value] {
        let users = Kind::of(dependency).and_then(|kind| self.by_dependency.get(&(kind, name(dependency))));
        users.map_or(&[], Vec::as_slice)
    }

    /// The owner references that a dependency should have.
    pub fn as_owners(&self, dependency: &Value) -> Vec<Value> {
        let mut owners = BTreeMap::new();
        if !self.is_complete {
            // An owner that is not among the users may be of a kind that could not be listed.
            let old = items(&dependency["metadata"]["ownerReferences"]).iter();
            owners.extend(old.map(|owner| (text(&owner["uid"]), owner.clone())));
            owners.retain(|uid, _| !self.doomed.contains(uid));
        }
        for user in self.of(dependency) {
            let owner =
                json!({"apiVersion": user["apiVersion"], "kind": user["kind"], "name": name(user), "uid": uid(user)});
            owners.insert(uid(user), owner);
        }
        owners.into_values().collect()
    }
}

/// The objects of one kind that the pods in `object` name. A ComputeDomain of pwc's is named as its template is.
pub fn references(object: &Value, kind: Kind) -> Vec<&str> {
    if kind == Kind::ConfigMap {
        view::config_map_references(object).into_iter().map(|reference| text(&reference["name"])).collect()
    } else {
        view::claim_template_references(object)
    }
}

pub fn uid(object: &Value) -> &str {
    text(&object["metadata"]["uid"])
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

/// Whether an object keeps alive what it names. `sets` are the names of the LWSs that stay.
///
/// An LWS in a rollout still has pods of its old template, and makes more from its old revision, which it deletes once
/// the rollout is over. So those count, for as long as the LWS exists.
fn is_user(object: &Value, sets: &HashSet<&str>) -> bool {
    if let Some(kind) = Kind::of(object).filter(|kind| kind.is_workload() || kind.is_dependency()) {
        return kind.is_workload();
    }
    let is_revision = object["kind"] == "ControllerRevision";
    let Some(set) = object["metadata"]["labels"][labels::lws::NAME].as_str() else {
        return !is_revision;
    };
    let is_revision_of_set = is_revision && owner_kinds(object).any(|kind| kind == Kind::LeaderWorkerSet.name());
    sets.contains(set) && (object["kind"] == "Pod" || is_revision_of_set)
}

fn is_replaceable_pod(object: &Value) -> bool {
    object["kind"] == "Pod" && owner_kinds(object).any(|kind| LISTED_CONTROLLERS.contains(&kind))
}

fn owner_kinds(object: &Value) -> impl Iterator<Item = &str> {
    items(&object["metadata"]["ownerReferences"]).iter().map(|owner| text(&owner["kind"]))
}
