//! Rewrites the manifest in pwc's spelling wherever the meaning is the same, so that only real differences remain.

use indexmap::IndexSet;

use super::built::Built;
use super::draft::SpecDraft;
use super::pathways_containers::is_component;
use super::pod_template::PodTemplate;
use super::{claims, command, mounts, variables};
use crate::base::json::{Map, Value, json};
use crate::base::wording::list;
use crate::hardware::{GPU_RESOURCE, NEURON_RESOURCE, TPU_RESOURCE};
use crate::import::json::{by_name, items, items_mut, name, named, push, put, take, take_items, text};
use crate::ir::SIGTERM_CODE;
use crate::k8s::labels::gke;
use crate::k8s::yaml;

pub fn align(draft: &mut SpecDraft, built: &Built) {
    let mut gains_launcher = false;
    let mut addresses = IndexSet::new();
    for (workload, _, twins) in built.pair(draft) {
        for (pod, twin) in workload.pods.iter_mut().zip(twins) {
            let twins = twin.containers_by_name();
            let gains = |it: &Value| !command::has_launcher(it) && command::has_launcher(twins.get(name(it)));
            gains_launcher |= pod.wanted.containers().any(gains);
            align_pod(&mut pod.wanted, twin);
            if let Some(subdomain) = workload.object["spec"]["network"]["subdomain"].as_str() {
                addresses.extend(adopt_addresses(&mut pod.wanted, twin, subdomain));
            }
        }
    }
    if !addresses.is_empty() {
        draft
            .notes
            .push(format!("pwc adds {}, which `env` points at the JobSet's own subdomain", list(addresses, "and")));
    }
    if gains_launcher {
        draft.note_once(format!(
            "scripts now run under pwc's launcher, which passes SIGTERM on and then exits {SIGTERM_CODE}"
        ));
    }
    for (companion, twin) in built.companions(draft) {
        if companion.picks_only_leaders {
            put(&mut companion.object, &["spec", "selector"], twin["spec"]["selector"].clone());
        }
    }
}

fn align_pod(wanted: &mut PodTemplate, built: &PodTemplate) {
    // Whether a Pathways server is a sidecar follows from the mode.
    for (from, to) in [("containers", "initContainers"), ("initContainers", "containers")] {
        let has_moved = |it: &Value| is_component(name(it)) && named(&built.spec[to], name(it)).is_some();
        for mut server in take_items(&mut wanted.spec, &[from], has_moved) {
            take(&mut server, &["restartPolicy"]);
            put(&mut server, &["restartPolicy"], (to == "initContainers").then_some("Always"));
            push(&mut wanted.spec, &[to], server);
        }
    }
    claims::align(wanted, built);
    mounts::rename_volumes(wanted, built);
    let volumes = by_name(&built.spec["volumes"]);
    for volume in items_mut(&mut wanted.spec, "volumes").filter(|volume| volume["csi"]["readOnly"] == false) {
        if volumes.get(name(volume)).is_some_and(|twin| twin["csi"]["readOnly"].is_null()) {
            take(volume, &["csi", "readOnly"]);
        }
    }
    let twins = built.containers_by_name();
    for container in wanted.containers_mut() {
        align_container(container, twins.get(name(container)));
    }
    for toleration in items_mut(&mut wanted.spec, "tolerations") {
        let covers = |wider: &&Value| {
            wider["key"] == toleration["key"]
                && wider["operator"] == "Exists"
                && (wider["effect"].is_null()
                    || wider["effect"] == toleration["effect"]
                    || toleration["effect"].is_null())
                && wider["tolerationSeconds"] == toleration["tolerationSeconds"]
        };
        let is_hardware = [TPU_RESOURCE, GPU_RESOURCE, NEURON_RESOURCE].contains(&text(&toleration["key"]));
        if is_hardware && let Some(wider) = items(&built.spec["tolerations"]).iter().find(covers) {
            *toleration = wider.clone();
        }
    }
    let annotations = wanted.metadata.get_mut("annotations").and_then(Value::as_object_mut);
    for (key, value) in annotations.into_iter().flat_map(Map::iter_mut) {
        let twin = &built.metadata["annotations"][key];
        let is_structured = key == gke::INTERFACES || key.starts_with(gke::DEVICES_PREFIX);
        if is_structured && yaml::read(text(value)).is_ok_and(|ours| Ok(ours) == yaml::read(text(twin))) {
            *value = twin.clone();
        }
    }
}

fn align_container(wanted: &mut Value, built: &Value) {
    if !is_component(name(wanted)) {
        variables::escape_forward_references(wanted);
    }
    if command::is_well_formed(wanted) && command::keys(wanted) == command::keys(built) {
        for field in ["command", "args"] {
            take(wanted, &[field]);
            put(wanted, &[field], built[field].clone());
        }
    }
    variables::align(wanted, built);

    // The user's own policy stays even where it is the default, because the default changes with the image's tag.
    let image = text(&wanted["image"]).rsplit('/').next().unwrap_or_default();
    let default = if image.ends_with(":latest") || !image.contains([':', '@']) { "Always" } else { "IfNotPresent" };
    let is_default = |container: &Value| container["imagePullPolicy"].as_str().is_none_or(|policy| policy == default);
    let is_stated = !wanted["imagePullPolicy"].is_null() && !is_component(name(wanted));
    if !is_stated && is_default(wanted) && is_default(built) {
        take(wanted, &["imagePullPolicy"]);
        put(wanted, &["imagePullPolicy"], built["imagePullPolicy"].clone());
    }
}

/// pwc's addresses end in the JobSet's name. Under another subdomain, the manifest adopts them with that one.
fn adopt_addresses(wanted: &mut PodTemplate, built: &PodTemplate, subdomain: &str) -> Vec<String> {
    const JOBSET_NAME: &str = "JOBSET_NAME";
    let (twins, domain, mut adopted) = (built.containers_by_name(), format!(".$({JOBSET_NAME})"), Vec::new());
    for container in wanted.containers_mut() {
        let theirs = &twins.get(name(container))["env"];
        let own = by_name(&container["env"]);
        let mut added = Vec::new();
        for variable in items(theirs).iter().filter(|it| !own.contains_key(name(it))) {
            if text(&variable["value"]).contains(&domain) {
                let address = text(&variable["value"]).replace(&domain, &format!(".{subdomain}"));
                added.push(json!({ "name": name(variable), "value": address }));
                adopted.push(name(variable).to_owned());
            }
        }
        if !added.is_empty()
            && !own.contains_key(JOBSET_NAME)
            && let Some(variable) = named(theirs, JOBSET_NAME)
        {
            added.insert(0, variable.clone());
        }
        for variable in added {
            push(container, &["env"], variable);
        }
    }
    adopted
}
