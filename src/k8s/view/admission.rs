//! What Kueue does to live objects: the fields that it adds to a JobSet, and the objects that it keeps while in use.

use super::cursor::Cursor;
use super::workload::queue;
use crate::base::json::{Value, json};
use crate::k8s::{Kind, items, text};

/// The fields of a pod to which Kueue adds a flavor's labels and tolerations, which then look like the user's own.
pub const PLACEMENT_FIELDS: [&str; 2] = ["nodeSelector", "tolerations"];

/// Whether Kueue may have added to one of the [`PLACEMENT_FIELDS`] of a replicated job, in a live JobSet.
pub fn may_hold_additions(jobset: &Value, job: &str, field: &str) -> bool {
    // Kueue takes its additions back when it suspends a job.
    if !queue(Cursor::of(jobset)).exists() || jobset["spec"]["suspend"] == true {
        return false;
    }
    let managers = items(&jobset["metadata"]["managedFields"]);
    let (item, field) = (format!("k:{}", json!({"name": job})), format!("f:{field}"));
    let has_edited = |manager: &Value| {
        let job = &manager["fieldsV1"]["f:spec"]["f:replicatedJobs"][&item];
        (manager["operation"] != "Apply" || text(&manager["manager"]).starts_with("kueue"))
            && !job["f:template"]["f:spec"]["f:template"]["f:spec"][&field].is_null()
    };
    managers.is_empty() || managers.iter().any(has_edited)
}

/// The kind whose objects keep one of this kind from being deleted, for as long as they name it.
pub fn user_kind(kind: Kind) -> Option<Kind> {
    match kind {
        Kind::ResourceFlavor | Kind::AdmissionCheck => Some(Kind::ClusterQueue),
        Kind::Topology => Some(Kind::ResourceFlavor),
        _ => None,
    }
}

/// Whether `user` keeps `object` from being deleted.
pub fn uses(user: &Value, object: &Value) -> bool {
    let (spec, name) = (Cursor::of(user).get("spec"), text(&object["metadata"]["name"]));
    match (Kind::of(user), Kind::of(object)) {
        (Some(Kind::ClusterQueue), Some(Kind::ResourceFlavor)) => {
            spec.get("resourceGroups").items().any(|group| group.get("flavors").named(name).is_some())
        }
        (Some(Kind::ClusterQueue), Some(Kind::AdmissionCheck)) => {
            spec.at(&["admissionChecksStrategy", "admissionChecks"]).named(name).is_some()
                || spec.get("admissionChecks").items().any(|check| check.text() == name)
        }
        (Some(Kind::ResourceFlavor), Some(Kind::Topology)) => spec.get("topologyName").text() == name,
        _ => false,
    }
}
