//! What the cluster does when a field of an existing object changes.
//!
//! Kueue copies a workload's pods into a Workload once, and admits by that copy. A change that the server accepts but
//! the copy never sees therefore needs recreating, just as one that is refused does.

use super::{Effect, FieldChange, PathSegment};
use crate::base::json::Value;
use crate::k8s::labels::kueue::{MAX_EXEC_TIME, PRIORITY_CLASS, QUEUE};
use crate::k8s::view::{self, Cursor};
use crate::k8s::{Kind, Versions, since};

pub fn effect(old: &Value, change: &FieldChange, versions: &Versions) -> Effect {
    let steps = change.path.0.iter().map(|step| match step {
        PathSegment::Field(name) => name.as_str(),
        PathSegment::Item(_) => "*",
    });
    let path: Vec<&str> = steps.collect();
    let old = Cursor::of(old);
    let is_frozen = match (old.kind(), path.as_slice()) {
        (Some(kind), ["metadata", table, key]) if kind.is_workload() => is_frozen_metadata(old, table, key, change),
        (Some(Kind::JobSet), ["spec", path @ ..]) => is_frozen_in_jobset(old, path),
        (Some(Kind::LeaderWorkerSet), ["spec", "leaderWorkerTemplate", "size"])
            if *versions.lws < since::lws::CHANGEABLE_SIZE =>
        {
            true
        }
        (Some(Kind::LeaderWorkerSet), ["spec", "leaderWorkerTemplate", path @ ..]) => {
            return if is_frozen_in_replica(old, path, change) { Effect::Recreate } else { Effect::Rolling };
        }
        (Some(Kind::LeaderWorkerSet), ["spec", "networkConfig", ..]) => return Effect::Rolling,
        (Some(Kind::ResourceFlavor), ["spec", field, ..]) => {
            old.at(&["spec", "topologyName"]).exists()
                && (*field != "nodeTaints" || *versions.kueue < since::kueue::CHANGEABLE_TAINTS)
        }
        (Some(Kind::Service), ["spec", "clusterIP" | "clusterIPs" | "loadBalancerClass", ..])
        | (Some(Kind::ResourceClaimTemplate | Kind::ComputeDomain), ["spec", ..])
        | (Some(Kind::PriorityClass), ["value" | "preemptionPolicy"])
        | (Some(Kind::LocalQueue), ["spec", "clusterQueue"])
        | (Some(Kind::AdmissionCheck), ["spec", "controllerName"])
        | (Some(Kind::Topology), ["spec", "levels", ..]) => true,
        _ => false,
    };
    if is_frozen { Effect::Recreate } else { Effect::InPlace }
}

fn is_suspended(workload: Cursor) -> bool {
    workload.at(&["spec", "suspend"]).is_true()
}

fn is_frozen_metadata(old: Cursor, table: &str, key: &str, change: &FieldChange) -> bool {
    let is_queued = view::queue(old).exists();
    match (table, key) {
        ("labels", QUEUE) => !is_suspended(old),
        ("labels", MAX_EXEC_TIME) => is_queued && !is_suspended(old),
        ("labels", PRIORITY_CLASS) => {
            // A Workload that took its priority from the pods never follows the label.
            let follows_pods = view::pod_sets(old).iter().any(|pods| pods.spec().get("priorityClassName").is_set());
            change.new.is_none() || change.old.is_none() && is_queued && (follows_pods || !is_suspended(old))
        }
        ("annotations", _) => is_queued && key.starts_with("provreq.kueue.x-k8s.io/"),
        _ => false,
    }
}

fn is_frozen_in_jobset(old: Cursor, path: &[&str]) -> bool {
    match path {
        ["replicatedJobs", "*", "template", "spec", "template", "metadata", "labels" | "annotations", ..]
        | [
            "replicatedJobs",
            "*",
            "template",
            "spec",
            "template",
            "spec",
            "nodeSelector" | "tolerations" | "schedulingGates",
            ..,
        ] => !is_suspended(old) || view::queue(old).exists(),
        ["suspend" | "ttlSecondsAfterFinished" | "coordinator", ..] => false,
        _ => true,
    }
}

/// `path` starts below `leaderWorkerTemplate`.
fn is_frozen_in_replica(old: Cursor, path: &[&str], change: &FieldChange) -> bool {
    match path {
        ["subGroupPolicy", ..] => true,
        _ if !view::queue(old).exists() => false,
        ["size"] => true,
        [_, "metadata", "annotations", key] => key.starts_with("kueue.x-k8s.io/podset-"),
        [_, "spec", "containers" | "initContainers", "*", container @ ..] => match container {
            [] | ["ports", ..] | ["resources", "requests", ..] => true,
            ["resources", "limits", resource] => !is_requested(old, change, resource),
            _ => false,
        },
        [_, "spec", "resources", "requests", ..] => true,
        [_, "spec", field, ..] => matches!(
            *field,
            "nodeSelector"
                | "affinity"
                | "tolerations"
                | "runtimeClassName"
                | "priority"
                | "priorityClassName"
                | "topologySpreadConstraints"
                | "overhead"
                | "resourceClaims"
        ),
        _ => false,
    }
}

/// Whether the container whose limit changes has a request of its own. Without one, Kueue counted the limit.
fn is_requested(old: Cursor, change: &FieldChange, resource: &str) -> bool {
    let to_container =
        change.path.0.iter().take_while(|step| !matches!(step, PathSegment::Field(it) if it == "limits"));
    let mut resources = old.value;
    for step in to_container {
        resources = match step {
            PathSegment::Field(name) => &resources[name],
            PathSegment::Item(name) => Cursor::of(resources).named(name).map_or(&Value::Null, |item| item.value),
        };
    }
    !resources["requests"][resource].is_null()
}
