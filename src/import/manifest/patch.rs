//! Writes `patch`, for the fields that no key can express.

use super::built::Built;
use super::concessions::{conceded_object, conceded_pod};
use super::draft::SpecDraft;
use super::merge_patch::missing;
use super::pathways_containers::is_component;
use super::pod_template::{LEADER, PodTemplate};
use super::workload::{Companion, PodDraft, WorkloadDraft};
use crate::base::json::{Value, json};
use crate::import::json::{entries, is_empty, items, name, push, put, take, take_items};
use crate::import::toml_writer::key_text;
use crate::k8s::labels::lws;
use crate::k8s::view;

pub fn absorb(draft: &mut SpecDraft, built: &Built) {
    let (is_pathways, has_restart_keys) = (draft.is_pathways(), draft.has_restart_keys);
    let mut components = json!({});
    for (workload, object, twins) in built.pair(draft) {
        let (is_lws, has_groups) = (workload.is_lws(), workload.pods.len() > 2);
        let mut patch = missing(&conceded_object(workload, is_pathways, has_restart_keys), object, "");
        let mut needs_coordinator = !is_pathways;
        for (index, (pod, twin)) in workload.pods.iter_mut().zip(twins).enumerate() {
            let wanted = conceded_pod(pod, twin, is_pathways, has_restart_keys);
            needs_coordinator |= wanted.spec.to_string().contains("jobset.sigs.k8s.io/coordinator");
            let mut outer = missing(&wanted.replicated, &twin.replicated, "");
            let metadata = missing(&wanted.metadata, &twin.metadata, "");
            if is_lws {
                let template = if wanted.name == LEADER { view::LEADER_TEMPLATE } else { view::WORKER_TEMPLATE };
                put(&mut patch, &[&template[..], &["metadata"]].concat(), metadata);
            } else {
                put(&mut outer, &[&view::JOB_POD_TEMPLATE[..], &["metadata"]].concat(), metadata);
                if !is_empty(&outer) {
                    let fields = entries(&outer).map(|(field, value)| (field.as_str(), value.clone()));
                    let job = Value::from_iter([("name", twin.name.as_str().into())].into_iter().chain(fields));
                    push(&mut patch, &view::REPLICATED_JOBS, job);
                }
            }
            let shared = (is_pathways && (index == 0 || !has_groups)).then_some(&mut components);
            patch_pod(pod, wanted, twin, is_pathways, shared);
        }
        if !needs_coordinator {
            take(&mut patch, &["spec", "coordinator"]);
        }
        if is_lws && !is_pathways {
            keep_placement(workload, object);
        }
        put(
            &mut workload.keys,
            &["patch", if is_lws { "lws" } else { "jobset" }],
            Some(patch).filter(|it| !is_empty(it)),
        );
    }
    for (table, patch) in entries(&components) {
        put(&mut draft.top, &["pathways", table, "patch", "container"], patch.clone());
    }
    for (companion, twin) in built.companions(draft) {
        patch_companion(companion, twin);
    }
}

/// `components` collects the patches of the Pathways containers. If it is `None`, they stay in this pod's own patch.
fn patch_pod(
    pod: &mut PodDraft,
    mut wanted: PodTemplate,
    built: &PodTemplate,
    is_pathways: bool,
    mut components: Option<&mut Value>,
) {
    for container in wanted.containers_mut().filter(|it| is_pathways && is_component(name(it))) {
        take(container, &["args"]);
    }
    let (tables, twins) = (pod.tables(is_pathways), built.containers_by_name());
    for list in ["containers", "initContainers"] {
        take_items(&mut wanted.spec, &[list], |container| {
            let twin = twins.get(name(container));
            let patch = missing(container, twin, "");
            match (tables.of(name(container)).as_deref(), components.as_deref_mut()) {
                _ if twin.is_null() => return false,
                (Some(["pathways", table]), Some(components)) => put(components, &[table], patch),
                (Some(["pathways", _]) | None, _) => return false,
                (Some(table), _) => put(&mut pod.keys, &[table, &["patch", "container"]].concat(), patch),
            }
            true
        });
    }
    put(&mut pod.keys, &["patch", "pod"], missing(&wanted.spec, &built.spec, ""));
    put(&mut pod.keys, &["patch", "job"], missing(&wanted.job, &built.job, ""));
}

/// Removes pwc's subgroups if the manifest has none and places whole groups exclusively, since the two conflict.
fn keep_placement(workload: &mut WorkloadDraft, built: &Value) {
    let subgroups = |object: &Value| !object["spec"]["leaderWorkerTemplate"]["subGroupPolicy"].is_null();
    let has = |object: &Value, annotation: &str| !object["metadata"]["annotations"][annotation].is_null();
    if subgroups(built) && !subgroups(&workload.object) && has(&workload.object, lws::EXCLUSIVE_TOPOLOGY) {
        push(&mut workload.keys, &["patch", "remove"], "lws.spec.leaderWorkerTemplate.subGroupPolicy");
        if has(built, lws::SUBGROUP_EXCLUSIVE_TOPOLOGY) {
            let path = format!("lws.metadata.annotations.{}", key_text(lws::SUBGROUP_EXCLUSIVE_TOPOLOGY));
            push(&mut workload.keys, &["patch", "remove"], path);
        }
    }
}

fn patch_companion(companion: &mut Companion, built: &Value) {
    let mut wanted = companion.object.clone();
    for field in ["ownerReferences", "finalizers", "namespace"] {
        take(&mut wanted, &["metadata", field]);
    }
    put(&mut companion.keys, &["patch", "object"], missing(&wanted, built, ""));
    // An extra selector or port changes what a Service does, so remove those that only pwc's has.
    for (key, _) in entries(&built["spec"]["selector"]).filter(|(key, _)| wanted["spec"]["selector"][key].is_null()) {
        push(&mut companion.keys, &["patch", "remove"], format!("object.spec.selector.{}", key_text(key)));
    }
    for port in items(&built["spec"]["ports"]).iter().map(|it| &it["port"]) {
        if !items(&wanted["spec"]["ports"]).iter().any(|it| it["port"] == *port) {
            push(&mut companion.keys, &["patch", "remove"], format!("object.spec.ports.{port}"));
        }
    }
}
