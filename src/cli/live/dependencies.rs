//! Keeps each of pwc's ConfigMaps, ResourceClaimTemplates and ComputeDomains for just as long as something uses it.
//!
//! Its users become its owners, so Kubernetes' garbage collector removes it with the last of them, as after `ttl`. One
//! that has no user already is deleted here.

mod listing;
mod users;

use std::collections::{BTreeMap, BTreeSet};

use super::kubectl::{Kubectl, KubectlError};
use super::objects::{LiveObjects, title, titles};
use super::{FIELD_MANAGER, removal, say};
use crate::base::json::{Value, json};
use crate::cli::{Failure, Result, streams};
use crate::k8s::{Kind, items, labels, text};
use crate::status::is_being_deleted;
use listing::{Lister, Listing};
use users::{Users, references, uid};

/// Not [`FIELD_MANAGER`], whose next apply would drop the owners that it does not state.
const OWNERS_MANAGER: &str = "pwc-owners";
/// How often to start again, since another pwc or the garbage collector may change the same objects.
const ATTEMPTS: usize = 4;

/// The dependencies in one namespace.
pub struct Dependencies {
    kubectl: Kubectl,
    lister: Lister,
    /// Objects to make again if they prove to be used and missing: those that are applied, and those that pwc deleted.
    spares: Vec<Value>,
}

impl Dependencies {
    /// One for each namespace in which `built` has dependencies, or replaces a `live` object that had some.
    pub fn of_apply(kubectl: &Kubectl, built: &[Value], live: &[Value]) -> Vec<Self> {
        let live = LiveObjects::new(live);
        let mut by_namespace = BTreeMap::<Option<&str>, (BTreeSet<Kind>, Vec<Value>)>::new();
        for object in built {
            let (kinds, spares) = by_namespace.entry(object["metadata"]["namespace"].as_str()).or_default();
            if let Some(kind) = Kind::of(object).filter(|kind| kind.is_dependency()) {
                kinds.insert(kind);
                spares.push(object.clone());
            } else if let Some(old) = live.find(object) {
                kinds.extend(kinds_used_by(old));
            }
        }
        by_namespace.retain(|_, (kinds, _)| !kinds.is_empty());
        let in_namespace = |(namespace, (kinds, spares)): (Option<&str>, _)| {
            let kubectl = Kubectl { namespace: namespace.map(str::to_owned), ..kubectl.clone() };
            Self { kubectl, lister: Lister::new(kinds), spares }
        };
        by_namespace.into_iter().map(in_namespace).collect()
    }

    /// `None` if these live workloads name no ConfigMap and no claim template.
    pub fn of_workloads(kubectl: &Kubectl, workloads: &[Value]) -> Option<Self> {
        let kinds: BTreeSet<Kind> = workloads.iter().flat_map(kinds_used_by).collect();
        if kinds.is_empty() {
            return None;
        }
        Some(Self { kubectl: kubectl.clone(), lister: Lister::new(kinds), spares: Vec::new() })
    }

    /// Must come before `doomed` are deleted, or the garbage collector could take with them what is still needed.
    pub fn protect(&mut self, doomed: &[Value]) -> Result {
        let outcome = until_done(|| self.try_protect(doomed));
        outcome.map_err(|error| {
            failure("nothing was deleted, as pwc could not protect the files and claims in use", &error)
        })
    }

    /// `done` is what has happened to the workloads, such as "applied".
    pub fn settle(mut self, done: &str) -> Result {
        let what = format!("the workloads were {done}, but pwc could not tidy up their files and claims");
        until_done(|| self.try_settle()).map_err(|error| failure(&what, &error))
    }

    /// Adds the users that are not owners yet, and removes the doomed as owners of what is about to be applied again.
    /// Were a ComputeDomain to go with them, NVIDIA's finalizer could hold it too long for it to be made anew.
    fn try_protect(&mut self, doomed: &[Value]) -> Result<Progress, KubectlError> {
        let listing = self.lister.list(&self.kubectl, &self.spares)?;
        let users = Users::new(&listing, doomed);
        let applied = LiveObjects::new(&self.spares);
        let is_at_risk = |dependency: &&Value| {
            let owners = items(&dependency["metadata"]["ownerReferences"]);
            let is_owner = |user: &&Value| owners.iter().any(|owner| owner["uid"] == uid(user));
            applied.has_namesake(dependency) || !users.of(dependency).iter().all(is_owner)
        };
        self.set_owners(own_dependencies(&listing).filter(is_at_risk), &users)?;
        Ok(Progress::Done)
    }

    /// Restores what is used and missing, makes users owners, and deletes what is unused.
    fn try_settle(&mut self) -> Result<Progress, KubectlError> {
        let listing = self.lister.list(&self.kubectl, &self.spares)?;
        let users = Users::new(&listing, &[]);

        // Another pwc, or the garbage collector, may have removed one just before its new user arrived.
        let present = LiveObjects::new(&listing.objects);
        let mut lost = Vec::new();
        for spare in self.spares.iter().filter(|spare| !users.of(spare).is_empty()) {
            match present.find(spare) {
                None => lost.push(spare.clone()),
                Some(live) if is_being_deleted(live) => {
                    say(&format!(
                        "warning: {} is in use, but is being deleted; apply it again once it is gone",
                        title(live)
                    ));
                }
                Some(_) => {}
            }
        }
        if !lost.is_empty() {
            self.write(FIELD_MANAGER, &lost)?;
            return Ok(Progress::LookAgain);
        }

        let (mut unused, used): (Vec<_>, Vec<_>) = own_dependencies(&listing).partition(|it| users.of(it).is_empty());
        self.set_owners(used, &users)?;
        if !listing.has_all_users {
            // The garbage collector sees to those that have owners.
            unused.retain(|it| items(&it["metadata"]["ownerReferences"]).is_empty());
            if !unused.is_empty() {
                say(&format!(
                    "warning: these seem unused, but stay, as you may not list all kinds of workload:{}",
                    titles(unused)
                ));
            }
            return Ok(Progress::Done);
        }
        if unused.is_empty() {
            return Ok(Progress::Done);
        }
        let unused = Vec::from_iter(unused.into_iter().map(as_applied));
        let reply = removal::delete(&self.kubectl, &["--dry-run=none"], &unused);
        // Output that cannot be written has been reported by now, and must not keep a lost object from its user.
        streams::print(&reply.stdout).ok();
        let deleted = LiveObjects::new(&unused);
        self.spares.retain(|spare| !deleted.has_namesake(spare));
        self.spares.extend(unused);
        reply.outcome.map(|()| Progress::LookAgain)
    }

    fn set_owners<'a>(
        &self,
        dependencies: impl IntoIterator<Item = &'a Value>,
        users: &Users,
    ) -> Result<(), KubectlError> {
        let patches = dependencies.into_iter().filter_map(|dependency| owners_patch(dependency, users));
        self.write(OWNERS_MANAGER, &Vec::from_iter(patches))
    }

    fn write(&self, manager: &str, objects: &[Value]) -> Result<(), KubectlError> {
        if objects.is_empty() {
            return Ok(());
        }
        self.kubectl.apply(manager, "--dry-run=none", objects).outcome
    }
}

enum Progress {
    Done,
    LookAgain,
}

/// A refusal may be a conflict with another writer, so it is tried again too.
fn until_done(mut attempt: impl FnMut() -> Result<Progress, KubectlError>) -> Result<(), KubectlError> {
    let mut outcome = Ok(());
    for _ in 0..ATTEMPTS {
        outcome = match attempt() {
            Ok(Progress::Done) => return Ok(()),
            Ok(Progress::LookAgain) => Ok(()),
            Err(error @ KubectlError::Refused(_)) => Err(error),
            Err(error) => return Err(error),
        };
    }
    outcome
}

fn failure(what: &str, error: &KubectlError) -> Failure {
    let message = format!("{what}: {error}");
    Failure::with_status(error.exit_status(), message)
}

fn kinds_used_by(object: &Value) -> impl Iterator<Item = Kind> {
    Kind::DEPENDENCIES.into_iter().filter(|&kind| !references(object, kind).is_empty())
}

/// Those that `pwc apply` made. What another tool applies is that tool's to remove.
fn own_dependencies(listing: &Listing) -> impl Iterator<Item = &Value> {
    listing.objects.iter().filter(|object| {
        let metadata = &object["metadata"];
        Kind::of(object).is_some_and(Kind::is_dependency)
            && [labels::FILES, labels::CLAIMS].iter().any(|label| !metadata["labels"][label].is_null())
            && items(&metadata["managedFields"]).iter().any(|entry| entry["manager"] == FIELD_MANAGER)
            && !is_being_deleted(object)
    })
}

/// What to apply to give a dependency its users as owners, unless it has just those.
fn owners_patch(dependency: &Value, users: &Users) -> Option<Value> {
    let metadata = &dependency["metadata"];
    let owners = users.as_owners(dependency);
    let uids = |owners: &[Value]| BTreeSet::from_iter(owners.iter().map(|owner| text(&owner["uid"]).to_owned()));
    if uids(&owners) == uids(items(&metadata["ownerReferences"])) {
        return None;
    }
    // With the version that was read, the server refuses this if anyone has changed or removed it since.
    Some(json!({
        "apiVersion": dependency["apiVersion"],
        "kind": dependency["kind"],
        "metadata": {
            "name": metadata["name"],
            "namespace": metadata["namespace"],
            "uid": metadata["uid"],
            "resourceVersion": metadata["resourceVersion"],
            "ownerReferences": owners,
        },
    }))
}

/// A live object without what the server and its owners added.
fn as_applied(live: &Value) -> Value {
    let mut object = live.clone();
    if let Some(fields) = object.as_object_mut() {
        fields.shift_remove("status");
    }
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|field, _| matches!(field.as_str(), "name" | "namespace" | "labels" | "annotations"));
    }
    object
}
