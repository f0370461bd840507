//! The fields in which pwc's choice replaces the manifest's. No key or patch restores them, and the notes list them.

use std::collections::HashSet;

use super::pathways;
use super::pathways_containers::is_component;
use super::pod_template::{EXCLUSIVE, NODE_TERMS, PodTemplate};
use super::workload::{PodDraft, WorkloadDraft};
use crate::base::json::Value;
use crate::hardware::TPU_RESOURCE;
use crate::import::json::{get, items, name, named, take, take_items};
use crate::k8s::labels::{ROLE, gke, kueue};

/// The manifest's pod, without those fields.
pub fn conceded_pod(pod: &PodDraft, built: &PodTemplate, is_pathways: bool, has_restart_keys: bool) -> PodTemplate {
    let mut wanted = pod.wanted.clone();
    if has_restart_keys {
        take(&mut wanted.job, &["podFailurePolicy"]);
    }
    // Without retries, a container that fails ends the Job under either policy.
    if wanted.job["backoffLimit"] == 0 && built.job["backoffLimit"] == 0 && wanted.spec["restartPolicy"] != "Always" {
        take(&mut wanted.spec, &["restartPolicy"]);
    }
    // An LWS keeps its pods in StatefulSets, which allow no other policy.
    if wanted.job.is_null() && wanted.spec["restartPolicy"] == "Always" {
        take(&mut wanted.spec, &["restartPolicy"]);
    }
    // Exclusive placement would make each one-host slice wait for a whole pool. Heads use anti-affinity instead.
    let is_lone_host = wanted.job["parallelism"] == 1 && wanted.amount(TPU_RESOURCE) > 0;
    if (is_lone_host && get(&wanted.replicated, &EXCLUSIVE) == gke::NODE_POOL)
        || (is_pathways && !wanted.has_accelerators())
    {
        take(&mut wanted.replicated, &EXCLUSIVE);
    }
    // pwc's node affinity may add a rule to the manifest's own, to keep the pods off spot nodes.
    let rules = wanted.node_rules();
    if !rules.is_empty() && rules.iter().all(|rule| built.node_rules().contains(rule)) {
        take(&mut wanted.spec, &NODE_TERMS);
    }
    // The kubelet skips a volume that no container mounts.
    let mounted: HashSet<_> = pod.wanted.containers().flat_map(|it| items(&it["volumeMounts"])).map(name).collect();
    take_items(&mut wanted.spec, &["volumes"], |it| {
        // GKE adds the FUSE sidecar later, and it mounts these by name.
        let is_used = mounted.contains(name(it)) || name(it).starts_with("gke-gcsfuse-");
        !is_used && (!it["emptyDir"].is_null() || !it["hostPath"].is_null())
    });
    // GKE reads this on pods only.
    take(&mut wanted.replicated, &["template", "metadata", "annotations", "gke-gcsfuse/volumes"]);
    if !is_pathways {
        return wanted;
    }

    for field in ["replicas", "groupName", "dependsOn"] {
        take(&mut wanted.replicated, &[field]);
    }
    let twins = built.containers_by_name();
    for container in wanted.containers_mut() {
        let twin = twins.get(name(container));
        let is_component = is_component(name(container));
        take_items(container, &["env"], |variable| {
            let is_replaced = is_component || named(&twin["env"], name(variable)).is_some();
            pathways::WIRING_VARIABLES.contains(&name(variable)) && is_replaced
        });
    }
    wanted
}

/// The manifest's JobSet or LWS, without those fields.
pub fn conceded_object(workload: &WorkloadDraft, is_pathways: bool, has_restart_keys: bool) -> Value {
    let mut object = workload.object.clone();
    for field in ["ownerReferences", "finalizers"] {
        take(&mut object, &["metadata", field]);
    }
    let is_queued = !object["metadata"]["labels"][kueue::QUEUE].is_null();
    let is_scaled = workload.companions.iter().any(|companion| companion.table == "autoscale");
    // The default restart strategy lets new workers meet an old head. Keep it only in pwc's own output, where the
    // user asked for it.
    let is_foreign = workload.pods.iter().all(|pod| pod.wanted.metadata["labels"][ROLE].is_null());
    let is_default = object["spec"]["failurePolicy"]["restartStrategy"] == "Recreate";
    let conceded: [(bool, &[&str]); 6] = [
        (is_pathways && is_foreign && is_default, &["spec", "failurePolicy", "restartStrategy"]),
        (is_queued, &["spec", "suspend"]),
        (is_scaled, &["spec", "replicas"]),
        (has_restart_keys, &["spec", "failurePolicy", "rules"]),
        (is_pathways, &["spec", "successPolicy"]),
        (is_pathways && !workload.is_lws(), &["spec", "startupPolicy"]),
    ];
    for (applies, path) in conceded {
        if applies {
            take(&mut object, path);
        }
    }
    object
}
