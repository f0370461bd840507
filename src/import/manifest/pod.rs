//! Writes keys for whatever the manifest's pod has beyond the built one.

use super::built::Built;
use super::concessions::conceded_pod;
use super::container::{self, seconds};
use super::draft::SpecDraft;
use super::pathways_containers::is_component;
use super::pod_template::{EXCLUSIVE, PodTemplate};
use super::workload::PodDraft;
use super::{inheritance, mounts, pathways, serving};
use crate::base::json::{Value, json};
use crate::import::json::{common, entries, entry, get, has_only, is_empty, items, name, put, take, text};
use crate::k8s::fuse;
use crate::k8s::labels::{gke, jobset, kueue};

pub fn absorb_containers(draft: &mut SpecDraft, built: &Built) {
    let (is_pathways, has_restart_keys) = (draft.is_pathways(), draft.has_restart_keys);
    let mut top = draft.top.clone();
    for (workload, _, twins) in built.pair(draft) {
        for (index, (pod, twin)) in workload.pods.iter_mut().zip(twins).enumerate() {
            let wanted = conceded_pod(pod, twin, is_pathways, has_restart_keys);
            containers(pod, &wanted, twin, is_pathways);
            settings(&wanted, twin, &mut pod.keys);
            if is_pathways {
                pathways::absorb_pod(index, pod, twin, &mut top);
            } else {
                retries(&wanted, &mut pod.keys);
            }
        }
    }
    draft.top = top;
}

fn containers(pod: &mut PodDraft, wanted: &PodTemplate, built: &PodTemplate, is_pathways: bool) {
    let (tables, twins) = (pod.tables(is_pathways), built.containers_by_name());
    for container in wanted.containers() {
        let Some(path) = tables.of(name(container)) else {
            continue;
        };
        let twin = twins.get(name(container));
        if let ["pathways", table] = path.as_slice()
            && is_component(name(container))
        {
            pathways::absorb(container, twin, table, &mut pod.keys);
            continue;
        }
        let mut keys = json!({});
        container::absorb(container, twin, &mut keys);
        if !is_empty(&keys) {
            inheritance::merge(entry(&mut pod.keys, &path), &keys);
        }
    }
    let mut keys = json!({});
    mounts::absorb(wanted, built, pod, is_pathways, &mut keys);
    inheritance::merge(&mut pod.keys, &keys);
}

fn settings(wanted: &PodTemplate, built: &PodTemplate, keys: &mut Value) {
    let own = |field: &str| Some(wanted.spec[field].clone()).filter(|value| *value != built.spec[field]);
    put(keys, &["service_account"], own("serviceAccountName"));
    put(keys, &["run_as"], run_as(wanted));
    put(keys, &["scheduler"], own("schedulerName"));
    put(keys, &["host_network"], own("hostNetwork"));
    put(keys, &["full_hostname"], own("setHostnameAsFQDN"));
    // An LWS refuses a deadline. The key would only warn there, so the patch takes it and is refused.
    if !wanted.job.is_null() {
        put(keys, &["pod_timeout"], seconds(&wanted.spec["activeDeadlineSeconds"]));
    }
    put(keys, &["grace_period"], own("terminationGracePeriodSeconds").as_ref().and_then(seconds));
    for alias in items(&wanted.spec["hostAliases"]) {
        put(keys, &["host_aliases", text(&alias["ip"])], alias["hostnames"].clone());
    }
    let secrets: Vec<_> = items(&wanted.spec["imagePullSecrets"]).iter().map(name).collect();
    put(keys, &["pull_secrets"], (!secrets.is_empty()).then_some(secrets));
    for (annotation, key) in [(kueue::REQUIRED_TOPOLOGY, "required"), (kueue::PREFERRED_TOPOLOGY, "preferred")] {
        let level = &wanted.metadata["annotations"][annotation];
        if *level != built.metadata["annotations"][annotation] {
            put(keys, &["place", key], level.clone());
        }
    }
}

fn retries(pod: &PodTemplate, keys: &mut Value) {
    let key = if pod.spec["restartPolicy"] == "OnFailure" { "max_container_restarts" } else { "max_pod_restarts" };
    put(keys, &[key], pod.job["backoffLimit"].as_u64().filter(|limit| *limit > 0));
}

/// `None` where the key would give the volumes another owner than the manifest does.
fn run_as(pod: &PodTemplate) -> Option<Value> {
    let context = &pod.spec["securityContext"];
    let (user, group) = (context["runAsUser"].as_u64()?, &context["runAsGroup"]);
    let names_owner = |bucket: &Value| {
        let sets = |name| fuse::option(text(&bucket["csi"]["volumeAttributes"]["mountOptions"]), name).is_some();
        sets("uid") && (group.is_null() || sets("gid"))
    };
    let mut buckets = items(&pod.spec["volumes"]).iter().filter(|volume| volume["csi"]["driver"] == gke::FUSE_DRIVER);
    // The key also sets `fsGroup`. That leaves a host's folders alone, and an empty folder has no files to change.
    let has_no_stored_files =
        items(&pod.spec["volumes"]).iter().all(|volume| has_only(volume, &["name", "hostPath", "emptyDir"]));
    let keeps_group = context["fsGroup"] == *group || (context["fsGroup"].is_null() && has_no_stored_files);
    (keeps_group && buckets.all(names_owner)).then(|| json!({"user": user, "group": group}))
}

/// Labels, annotations, selectors and tolerations come last, because other keys add some of them.
pub fn absorb_metadata(draft: &mut SpecDraft, built: &Built) {
    let (is_pathways, has_restart_keys) = (draft.is_pathways(), draft.has_restart_keys);
    let lacking = |wanted: &Value, built: &Value, key: &str, keys: &mut Value| {
        for (name, value) in entries(wanted).filter(|(name, value)| built[name] != **value) {
            put(keys, &[key, name], value.clone());
        }
    };
    let mut workload_keys = Vec::new();
    for (workload, object, twins) in built.pair(draft) {
        let mut keys = json!({});
        for table in ["labels", "annotations"] {
            lacking(&workload.object["metadata"][table], &object["metadata"][table], table, &mut keys);
        }
        let mut domains = Vec::new();
        for (pod, twin) in workload.pods.iter_mut().zip(twins) {
            let wanted = conceded_pod(pod, twin, is_pathways, has_restart_keys);
            for (table, key) in [("labels", "pod_labels"), ("annotations", "pod_annotations")] {
                lacking(&wanted.metadata[table], &twin.metadata[table], key, &mut pod.keys);
            }
            lacking(&wanted.spec["nodeSelector"], &twin.spec["nodeSelector"], "node_selector", &mut pod.keys);
            node_affinity(&wanted, &mut pod.keys);
            let own = items(&wanted.spec["tolerations"]).iter();
            let own: Vec<_> = own.filter(|it| !items(&twin.spec["tolerations"]).contains(it)).cloned().collect();
            put(&mut pod.keys, &["tolerations"], (!own.is_empty()).then_some(own));
            let [mut ours, theirs] =
                [&wanted, twin].map(|job| job.replicated["template"]["metadata"]["annotations"].clone());
            let is_new = get(&twin.replicated, &EXCLUSIVE).is_null();
            if is_new {
                take(&mut ours, &[jobset::EXCLUSIVE_TOPOLOGY]);
            }
            lacking(&ours, &theirs, "job_annotations", &mut pod.keys);
            domains.push(if is_new { get(&wanted.replicated, &EXCLUSIVE).clone() } else { Value::Null });
        }
        put(&mut keys, &["annotations", jobset::EXCLUSIVE_TOPOLOGY], common(domains.iter()).cloned());
        workload_keys.push(keys);
    }
    inheritance::merge(&mut draft.top, &inheritance::hoist(&mut workload_keys));
    serving::absorb_names(draft, built);
}

/// Writes `avoid_nodes` and lists in `node_selector` for a required node affinity, if it says nothing else.
fn node_affinity(wanted: &PodTemplate, keys: &mut Value) {
    let mut entries = Vec::new();
    for rule in wanted.node_rules() {
        let label = text(&rule["key"]);
        match text(&rule["operator"]) {
            "In" if wanted.spec["nodeSelector"][label].is_null() => entries.push((["node_selector", label], rule)),
            "NotIn" => entries.push((["avoid_nodes", label], rule)),
            // `capacity` says this.
            "DoesNotExist" if label == gke::SPOT => {}
            _ => return,
        }
    }
    for (path, rule) in entries {
        put(keys, &path, rule["values"].clone());
    }
}
