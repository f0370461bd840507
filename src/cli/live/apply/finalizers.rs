//! Objects that a finalizer would hold. Once deleted, they could be neither used for long nor made again.

use crate::base::json::Value;
use crate::cli::live::kubectl::Kubectl;
use crate::cli::live::objects::{LiveObjects, indented, title};
use crate::cli::{Failure, Result};
use crate::k8s::view::{self, uses};
use crate::k8s::{Kind, items, text};
use crate::status::is_being_deleted;

/// How the finalizers start whose controllers let go by themselves, once they have tidied up or nothing uses the object.
const SELF_CLEARING: [&str; 5] =
    ["kueue.x-k8s.io/", "service.kubernetes.io/", "gke.networking.io/", "networking.gke.io/", "foregroundDeletion"];

/// Kueue keeps a flavor or an admission check while a queue lists it, and a Topology while a flavor names it.
/// `frozen` has a line for each change that needs an object replaced, which starts with the object's title.
pub fn check_unused(kubectl: &Kubectl, doomed: &[Value], frozen: &[String]) -> Result {
    let mut kinds: Vec<Kind> = doomed.iter().filter_map(|object| view::user_kind(Kind::of(object)?)).collect();
    kinds.sort();
    kinds.dedup();
    if kinds.is_empty() {
        return Ok(());
    }
    let resources = Vec::from_iter(kinds.into_iter().map(Kind::resource)).join(",");
    let mut users = kubectl.get(&[&resources], &[])?;
    let going = LiveObjects::new(doomed);
    users.retain(|user| going.find(user).is_none());

    let mut lines = Vec::new();
    for object in doomed {
        if let Some(user) = users.iter().find(|user| uses(user, object)) {
            let changes = frozen.iter().filter(|line| line.starts_with(&format!("{}: ", title(object))));
            lines.extend(changes.map(|change| format!("{change}, in use by {}", title(user))));
        }
    }
    if lines.is_empty() {
        return Ok(());
    }
    let message = format!(
        "nothing was applied, as these fields cannot change, and Kueue lets no object go while it is in use:{}",
        indented(&lines)
    );
    Err(Failure::input(message).help("give the pool a new name, and delete its old objects once no queue lists them"))
}

/// Nothing says when another tool's finalizer will let go, or whether it will.
pub fn check_known(doomed: &[Value]) -> Result {
    let mut lines = Vec::new();
    for object in doomed.iter().filter(|object| !is_being_deleted(object)) {
        for finalizer in items(&object["metadata"]["finalizers"]).iter().map(text) {
            if !SELF_CLEARING.iter().any(|start| finalizer.starts_with(start)) {
                lines.push(format!("{}, by the finalizer {finalizer}", title(object)));
            }
        }
    }
    if lines.is_empty() {
        return Ok(());
    }
    let message = format!("nothing was deleted or applied, as these would be held:{}", indented(&lines));
    Err(Failure::input(message).help("give it a new `name`; or delete it yourself, and apply once it is gone"))
}
