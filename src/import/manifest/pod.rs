//! Keys for whatever a pod has and the one that pwc built does not.

use serde_json::{Value, json};

use super::align::conceded;
use super::built::Built;
use super::container::{self, seconds};
use super::draft::Draft;
use super::lifecycle::common;
use super::parts::{EXCLUSIVE, Template};
use super::set::Role;
use super::{layout, mounts, pathways, serving};
use crate::import::tree::{entries, entry, get, is_empty, items, name, put, take, text};
use crate::k8s::labels::{jobset, kueue};

pub fn absorb_containers(draft: &mut Draft, built: &Built) {
    let (is_pathways, has_restart_keys) = (draft.is_pathways(), draft.has_restart_keys);
    let mut top = draft.top.clone();
    for (set, _, twins) in built.pair(draft) {
        for (index, (role, twin)) in set.roles.iter_mut().zip(twins).enumerate() {
            let wanted = conceded(role, twin, is_pathways, has_restart_keys);
            containers(role, &wanted, twin, is_pathways);
            settings(&wanted, twin, &mut role.keys);
            if is_pathways {
                pathways::absorb_pod(index, role, twin, &mut top);
            }
        }
    }
    draft.top = top;
}

fn containers(role: &mut Role, wanted: &Template, built: &Template, is_pathways: bool) {
    for container in wanted.containers() {
        let Some(home) = role.home(name(container), is_pathways) else {
            continue;
        };
        let twin = built.container(name(container));
        if let ["pathways", table] = home.as_slice()
            && pathways::is_component(name(container))
        {
            pathways::absorb(container, twin, table, &mut role.keys);
            continue;
        }
        let mut keys = json!({});
        container::absorb(container, twin, &mut keys);
        if !is_empty(&keys) {
            layout::merge(entry(&mut role.keys, &home), &keys);
        }
    }
    let mut keys = json!({});
    mounts::absorb(wanted, built, role, is_pathways, &mut keys);
    layout::merge(&mut role.keys, &keys);
}

fn settings(wanted: &Template, built: &Template, keys: &mut Value) {
    let own = |field: &str| Some(wanted.spec[field].clone()).filter(|value| *value != built.spec[field]);
    put(keys, &["service_account"], own("serviceAccountName"));
    put(keys, &["scheduler"], own("schedulerName"));
    put(keys, &["host_network"], own("hostNetwork"));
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

/// Labels, annotations, selectors and tolerations come last, as other keys bring some of their own.
pub fn absorb_metadata(draft: &mut Draft, built: &Built) {
    let (is_pathways, has_restart_keys) = (draft.is_pathways(), draft.has_restart_keys);
    let lacking = |wanted: &Value, built: &Value, key: &str, keys: &mut Value| {
        for (name, value) in entries(wanted).filter(|(name, value)| built[name] != **value) {
            put(keys, &[key, name], value.clone());
        }
    };
    let mut of_sets = Vec::new();
    for (set, object, twins) in built.pair(draft) {
        let mut keys = json!({});
        for table in ["labels", "annotations"] {
            lacking(&set.object["metadata"][table], &object["metadata"][table], table, &mut keys);
        }
        let mut domains = Vec::new();
        for (role, twin) in set.roles.iter_mut().zip(twins) {
            let wanted = conceded(role, twin, is_pathways, has_restart_keys);
            for (table, key) in [("labels", "pod_labels"), ("annotations", "pod_annotations")] {
                lacking(&wanted.metadata[table], &twin.metadata[table], key, &mut role.keys);
            }
            lacking(&wanted.spec["nodeSelector"], &twin.spec["nodeSelector"], "node_selector", &mut role.keys);
            let own = items(&wanted.spec["tolerations"]).iter();
            let own: Vec<_> = own.filter(|it| !items(&twin.spec["tolerations"]).contains(it)).cloned().collect();
            put(&mut role.keys, &["tolerations"], (!own.is_empty()).then_some(own));
            let [mut ours, theirs] =
                [&wanted, twin].map(|job| job.replicated["template"]["metadata"]["annotations"].clone());
            let is_new = get(&twin.replicated, &EXCLUSIVE).is_null();
            if is_new {
                take(&mut ours, &[jobset::EXCLUSIVE_TOPOLOGY]);
            }
            lacking(&ours, &theirs, "job_annotations", &mut role.keys);
            domains.push(if is_new { get(&wanted.replicated, &EXCLUSIVE).clone() } else { Value::Null });
        }
        put(&mut keys, &["annotations", jobset::EXCLUSIVE_TOPOLOGY], common(domains.iter()).cloned());
        of_sets.push(keys);
    }
    layout::merge(&mut draft.top, &layout::hoist(&mut of_sets));
    serving::absorb_names(draft, built);
}
