//! What Kueue writes into a JobSet that it admits: a flavor's labels and tolerations, among the pods' own.

use std::collections::{BTreeMap, HashMap};

use crate::base::json::Value;
use crate::cli::live::kubectl::{Kubectl, KubectlError};
use crate::cli::live::objects::title;
use crate::cli::live::say;
use crate::k8s::view::{Cursor, PLACEMENT_FIELDS, may_hold_additions, pod_sets};
use crate::k8s::{items, kueue, text};

/// The server treats each of those fields as one value, so leaving Kueue's additions out would be a conflict.
pub fn keep(live: &Value, object: &mut Value) {
    let jobs = object.pointer_mut("/spec/replicatedJobs").and_then(Value::as_array_mut);
    for (job, old) in jobs.into_iter().flatten().zip(items(&live["spec"]["replicatedJobs"])) {
        for field in PLACEMENT_FIELDS.into_iter().filter(|field| may_hold_additions(live, text(&old["name"]), field)) {
            let path = format!("/template/spec/template/spec/{field}");
            if let (Some(ours), Some(theirs)) = (job.pointer_mut(&path), old.pointer(&path)) {
                ours.clone_from(theirs);
            }
        }
    }
}

/// Kueue's Workloads, by the UID of their JobSets. Each has the pods as they were before admission.
pub struct Originals(HashMap<String, Value>);

impl Originals {
    /// Asks only where Kueue has added something, and once for each namespace.
    pub fn read(kubectl: &Kubectl, live: &[Value]) -> Result<Self, KubectlError> {
        let has_additions = |jobset: &&Value| {
            let mut jobs = items(&jobset["spec"]["replicatedJobs"]).iter();
            jobs.any(|job| PLACEMENT_FIELDS.iter().any(|field| may_hold_additions(jobset, text(&job["name"]), field)))
        };
        let admitted = live.iter().filter(has_additions);
        let one_in_each: BTreeMap<_, _> = admitted.map(|it| (text(&it["metadata"]["namespace"]), it)).collect();
        let mut by_owner = HashMap::new();
        for jobset in one_in_each.into_values() {
            let workloads = match kubectl.beside(jobset).get(&[&format!("workloads.{}", kueue::GROUP)], &[]) {
                Err(KubectlError::NoSuchKind(_)) => Vec::new(),
                Err(error) if error.is_forbidden() => {
                    say("warning: you may not list Kueue's Workloads, so a removed selector or toleration goes unseen");
                    Vec::new()
                }
                found => found?,
            };
            for workload in workloads {
                by_owner.insert(text(&workload["metadata"]["ownerReferences"][0]["uid"]).to_owned(), workload);
            }
        }
        Ok(Self(by_owner))
    }

    /// The selectors and tolerations that `live` was submitted with and `object` lacks, as lines of a message.
    pub fn removals(&self, live: &Value, object: &Value) -> Vec<String> {
        let Some(workload) = live["metadata"]["uid"].as_str().and_then(|uid| self.0.get(uid)) else {
            return Vec::new();
        };
        let mut removals = Vec::new();
        for pods in pod_sets(Cursor::of(object)) {
            let Some(original) = Cursor::of(workload).at(&["spec", "podSets"]).named(pods.name) else { continue };
            let (before, now) = (original.at(&["template", "spec"]), pods.spec());
            let place = format!("{}: spec.replicatedJobs[{}].template.spec.template.spec", title(object), pods.name);
            for label in before.get("nodeSelector").entries() {
                if !now.at(&["nodeSelector", label.name]).exists() {
                    removals.push(format!("{place}.nodeSelector.{}", label.name));
                }
            }
            for key in before.get("tolerations").items().map(|toleration| toleration.get("key").text_or("*")) {
                if !now.get("tolerations").items().any(|toleration| toleration.get("key").text_or("*") == key) {
                    removals.push(format!("{place}.tolerations[{key}]"));
                }
            }
        }
        removals
    }
}
