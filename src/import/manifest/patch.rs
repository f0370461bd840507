//! `patch`, for what no key says.

use serde_json::{Value, json};

use super::align::conceded;
use super::built::Built;
use super::delta::missing;
use super::draft::Draft;
use super::parts::{LEADER, Template};
use super::pathways;
use super::set::{Companion, Role, Set};
use crate::import::tree::{entries, is_empty, items, name, push, put, take, take_items};
use crate::import::write::key_text;
use crate::k8s::labels::{ROLE, kueue, lws};

pub fn absorb(draft: &mut Draft, built: &Built) {
    let (is_pathways, has_restart_keys) = (draft.is_pathways(), draft.has_restart_keys);
    let mut components = json!({});
    for (set, object, twins) in built.pair(draft) {
        let (is_lws, has_groups) = (set.is_lws(), set.roles.len() > 2);
        let mut patch = missing(&conceded_object(set, is_pathways, has_restart_keys), object, "");
        let mut needs_coordinator = !is_pathways;
        for (index, (role, twin)) in set.roles.iter_mut().zip(twins).enumerate() {
            let wanted = conceded(role, twin, is_pathways, has_restart_keys);
            needs_coordinator |= wanted.spec.to_string().contains("jobset.sigs.k8s.io/coordinator");
            let mut outer = missing(&wanted.replicated, &twin.replicated, "");
            let metadata = missing(&wanted.metadata, &twin.metadata, "");
            if is_lws {
                let template = if wanted.name == LEADER { "leaderTemplate" } else { "workerTemplate" };
                put(&mut patch, &["spec", "leaderWorkerTemplate", template, "metadata"], metadata);
            } else {
                put(&mut outer, &["template", "spec", "template", "metadata"], metadata);
                if !is_empty(&outer) {
                    let fields = entries(&outer).map(|(field, value)| (field.as_str(), value.clone()));
                    let job = Value::from_iter([("name", twin.name.as_str().into())].into_iter().chain(fields));
                    push(&mut patch, &["spec", "replicatedJobs"], job);
                }
            }
            let shared = (is_pathways && (index == 0 || !has_groups)).then_some(&mut components);
            pod(role, wanted, twin, is_pathways, shared);
        }
        if !needs_coordinator {
            take(&mut patch, &["spec", "coordinator"]);
        }
        if is_lws && !is_pathways {
            keep_placement(set, object);
        }
        put(&mut set.keys, &["patch", if is_lws { "lws" } else { "jobset" }], Some(patch).filter(|it| !is_empty(it)));
    }
    for (table, patch) in entries(&components) {
        put(&mut draft.top, &["pathways", table, "patch", "container"], patch.clone());
    }
    for (companion, twin) in built.companions(draft) {
        self::companion(companion, twin);
    }
}

/// The workload without the fields in which pwc's choice stands.
fn conceded_object(set: &Set, is_pathways: bool, has_restart_keys: bool) -> Value {
    let mut object = set.object.clone();
    for field in ["ownerReferences", "finalizers", "generateName"] {
        take(&mut object, &["metadata", field]);
    }
    let is_queued = !object["metadata"]["labels"][kueue::QUEUE].is_null();
    let is_scaled = set.companions.iter().any(|companion| companion.table == "autoscale");
    // Other tools leave this at a default that lets new workers meet an old head. In pwc's output it was chosen.
    let is_foreign = set.roles.iter().all(|role| role.wanted.metadata["labels"][ROLE].is_null());
    let is_default = object["spec"]["failurePolicy"]["restartStrategy"] == "Recreate";
    let conceded: [(bool, &[&str]); 6] = [
        (is_pathways && is_foreign && is_default, &["spec", "failurePolicy", "restartStrategy"]),
        (is_queued, &["spec", "suspend"]),
        (is_scaled, &["spec", "replicas"]),
        (has_restart_keys, &["spec", "failurePolicy", "rules"]),
        (is_pathways, &["spec", "successPolicy"]),
        (is_pathways && !set.is_lws(), &["spec", "startupPolicy"]),
    ];
    conceded.into_iter().filter(|(is_so, _)| *is_so).for_each(|(_, path)| drop(take(&mut object, path)));
    object
}

/// `components` takes the patches of Pathways' containers, unless groups differ in them.
fn pod(role: &mut Role, mut wanted: Template, built: &Template, is_pathways: bool, mut components: Option<&mut Value>) {
    for container in wanted.containers_mut().filter(|it| is_pathways && pathways::is_component(name(it))) {
        take(container, &["args"]);
    }
    for list in ["containers", "initContainers"] {
        take_items(&mut wanted.spec, &[list], |container| {
            let twin = built.container(name(container));
            let patch = missing(container, twin, "");
            match (role.home(name(container), is_pathways).as_deref(), components.as_deref_mut()) {
                _ if twin.is_null() => return false,
                (Some(["pathways", table]), Some(components)) => put(components, &[table], patch),
                (Some(["pathways", _]) | None, _) => return false,
                (Some(home), _) => put(&mut role.keys, &[home, &["patch", "container"]].concat(), patch),
            }
            true
        });
    }
    put(&mut role.keys, &["patch", "pod"], missing(&wanted.spec, &built.spec, ""));
    put(&mut role.keys, &["patch", "job"], missing(&wanted.job, &built.job, ""));
}

/// Subgroups that the manifest lacks would fight the way in which it places whole groups.
fn keep_placement(set: &mut Set, built: &Value) {
    let subgroups = |object: &Value| !object["spec"]["leaderWorkerTemplate"]["subGroupPolicy"].is_null();
    let has = |object: &Value, annotation: &str| !object["metadata"]["annotations"][annotation].is_null();
    if subgroups(built) && !subgroups(&set.object) && has(&set.object, lws::EXCLUSIVE_TOPOLOGY) {
        push(&mut set.keys, &["patch", "remove"], "lws.spec.leaderWorkerTemplate.subGroupPolicy");
        if has(built, lws::SUBGROUP_EXCLUSIVE_TOPOLOGY) {
            let path = format!("lws.metadata.annotations.{}", key_text(lws::SUBGROUP_EXCLUSIVE_TOPOLOGY));
            push(&mut set.keys, &["patch", "remove"], path);
        }
    }
}

fn companion(companion: &mut Companion, built: &Value) {
    let mut wanted = companion.object.clone();
    for field in ["ownerReferences", "finalizers", "namespace"] {
        take(&mut wanted, &["metadata", field]);
    }
    put(&mut companion.keys, &["patch", "object"], missing(&wanted, built, ""));
    // A Service is defined as much by what it lacks.
    for (key, _) in entries(&built["spec"]["selector"]).filter(|(key, _)| wanted["spec"]["selector"][key].is_null()) {
        push(&mut companion.keys, &["patch", "remove"], format!("object.spec.selector.{}", key_text(key)));
    }
    for port in items(&built["spec"]["ports"]).iter().map(|it| &it["port"]) {
        if !items(&wanted["spec"]["ports"]).iter().any(|it| it["port"] == *port) {
            push(&mut companion.keys, &["patch", "remove"], format!("object.spec.ports.{port}"));
        }
    }
}
