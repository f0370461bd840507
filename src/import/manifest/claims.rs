//! `claims`, `compute_domain` and managed RDMA, from a pod's resource claims and the objects behind them.

use std::collections::HashMap;

use super::draft::{Reading, SpecDraft};
use super::hosts;
use super::pod_template::PodTemplate;
use super::workload::{PodDraft, Tables};
use crate::base::json::{Value, json};
use crate::base::wording::quoted;
use crate::hardware::Attachment;
use crate::import::json::{has_only, items, items_mut, name, named, put, take, text};
use crate::ir::CHANNEL_CLAIM;
use crate::k8s::Kind;
use crate::k8s::view::{claim_template_name, template_devices};

const TEMPLATE: &str = "resourceClaimTemplateName";

/// Writes the keys, and returns the objects that pwc does not replace with its own.
pub fn recognise<'a>(draft: &mut SpecDraft, mut others: Vec<&'a Value>, reading: Reading) -> Vec<&'a Value> {
    let is_pathways = draft.is_pathways();
    let mut replaced = HashMap::new();
    for workload in &mut draft.workloads {
        let namespace = |object: &Value| object["metadata"]["namespace"].as_str().unwrap_or("default").to_owned();
        let usable = others.iter().filter(|it| is_plain(it) && namespace(it) == namespace(&workload.object));
        let mut templates: HashMap<_, _> = usable.filter_map(|it| Some((claim_template_name(it)?, *it))).collect();
        if reading == Reading::Literal {
            templates.clear();
        }
        for pod in &mut workload.pods {
            for object in recognise_pod(pod, &templates, is_pathways, reading) {
                replaced.insert(claim_template_name(object), object);
            }
        }
    }
    for object in others.extract_if(.., |it| replaced.get(&claim_template_name(it)) == Some(it)) {
        let (kind, name) = (text(&object["kind"]), quoted(name(&object["metadata"])));
        let count = if object["spec"]["numNodes"].as_u64() > Some(0) { " and with `numNodes: 0`" } else { "" };
        draft.notes.push(format!("pwc emits {kind} {name} itself, named after the workload{count}"));
    }
    others
}

/// Whether an object says no more than the keys can.
fn is_plain(object: &Value) -> bool {
    let spec = &object["spec"];
    let devices = &spec["spec"]["devices"];
    let is_bare = has_only(&object["metadata"], &["name", "namespace", "labels"])
        && Kind::of(object).is_some_and(|kind| object["apiVersion"] == kind.api_version());
    match Kind::of(object) {
        Some(Kind::ComputeDomain) => {
            is_bare && spec["channel"]["allocationMode"].as_str().is_none_or(|it| it == "Single")
        }
        Some(Kind::ResourceClaimTemplate) => {
            is_bare
                && has_only(spec, &["spec"])
                && has_only(devices, &["requests"])
                && has_only(&devices["requests"][0]["exactly"], &["deviceClassName", "allocationMode", "count"])
                && template_devices(object).is_some()
        }
        _ => false,
    }
}

/// Returns those of `templates` that became keys.
fn recognise_pod<'a>(
    pod: &mut PodDraft,
    templates: &HashMap<&str, &'a Value>,
    is_pathways: bool,
    reading: Reading,
) -> Vec<&'a Value> {
    let (tables, hardware) = (pod.tables(is_pathways), hosts::hardware(&pod.wanted, reading));
    let network = hardware.links().find_map(|link| match link.stack.attachment {
        Attachment::Claim { name, class }
            if reading == Reading::Idiomatic && hosts::has_volumes(&pod.wanted, link.stack) =>
        {
            Some((link, name, class))
        }
        _ => None,
    });
    let mut replaced = Vec::new();
    for claim in items(&pod.wanted.spec["resourceClaims"]).to_vec() {
        let (Some(template), Some(users)) = (claim[TEMPLATE].as_str(), users(&pod.wanted, name(&claim))) else {
            continue;
        };
        let Some(paths) = users.iter().map(|user| tables.of(user)).collect::<Option<Vec<_>>>() else { continue };
        if paths.iter().any(|path| path.first() == Some(&"pathways")) {
            continue;
        }
        if paths.iter().any(|path| !path.is_empty()) {
            name_helpers(pod, &tables);
        }
        let is_for_main = users == pod.main;
        let object = templates.get(template).copied();
        let is_domain = object.is_some_and(|it| it["kind"] == Kind::ComputeDomain);
        let is_free = |new: &str| new == name(&claim) || named(&pod.wanted.spec["resourceClaims"], new).is_none();
        if is_domain && is_for_main && hardware.has_nvlink_domain() && is_free(CHANNEL_CLAIM) {
            put(&mut pod.keys, &["compute_domain"], true);
            adopt(&mut pod.wanted, name(&claim), CHANNEL_CLAIM);
            replaced.push(templates[template]);
            continue;
        }

        let devices = if is_domain { None } else { object.and_then(template_devices) };
        let mut own_name = name(&claim);
        let mut is_implied = false;
        if let Some((link, name, class)) = network
            && is_for_main
            && devices.as_ref().map_or(own_name == name, |devices| devices.class == class && is_free(name))
        {
            put(&mut pod.keys, &["gpu_network"], link.stack.name);
            take(&mut pod.keys, &["networks"]);
            own_name = name;
            is_implied = devices.as_ref().is_some_and(|devices| devices.count == link.count);
        }
        let keys = match &devices {
            Some(devices) => {
                adopt(&mut pod.wanted, name(&claim), own_name);
                replaced.push(templates[template]);
                json!({"class": devices.class, "count": (devices.count != 1).then_some(devices.count)})
            }
            None => json!({"template": template}),
        };
        if !is_implied {
            for path in paths {
                put(&mut pod.keys, &[&path[..], &["claims", own_name]].concat(), keys.clone());
            }
        }
    }
    // pwc would add a network to a ComputeDomain that came without one.
    if pod.keys["compute_domain"] == true && pod.keys["gpu_network"].is_null() && hardware.default_link().is_none() {
        put(&mut pod.keys, &["gpu_network"], "none");
    }
    replaced
}

/// Starts the tables of all the helpers: each needs an image to compile, and their order is that of starting.
fn name_helpers(pod: &mut PodDraft, tables: &Tables) {
    for helper in items(&pod.wanted.spec["initContainers"]) {
        if let Some(path) = tables.of(name(helper)).filter(|path| path.first() != Some(&"pathways")) {
            put(&mut pod.keys, &[&path[..], &["image"]].concat(), helper["image"].clone());
        }
    }
}

/// The containers that use a claim. `None` if there is none, or if one uses only a part of it.
fn users(pod: &PodTemplate, claim: &str) -> Option<Vec<String>> {
    let uses = pod.containers().filter_map(|it| Some((name(it), named(&it["resources"]["claims"], claim)?)));
    let users: Vec<_> =
        uses.map(|(user, used)| has_only(used, &["name"]).then(|| user.to_owned())).collect::<Option<_>>()?;
    (!users.is_empty()).then_some(users)
}

/// Gives a claim pwc's name for it, and leaves its template's name for [`align`] to fill in.
fn adopt(pod: &mut PodTemplate, old: &str, new: &str) {
    for claim in items_mut(&mut pod.spec, "resourceClaims").filter(|claim| name(claim) == old) {
        *claim = json!({"name": new});
    }
    for resources in pod.containers_mut().filter_map(|container| container.get_mut("resources")) {
        items_mut(resources, "claims").filter(|claim| name(claim) == old).for_each(|claim| put(claim, &["name"], new));
    }
}

/// Points the adopted claims at pwc's templates.
pub fn align(wanted: &mut PodTemplate, built: &PodTemplate) {
    for claim in items_mut(&mut wanted.spec, "resourceClaims").filter(|claim| has_only(claim, &["name"])) {
        if let Some(twin) = named(&built.spec["resourceClaims"], name(claim)) {
            *claim = twin.clone();
        }
    }
}
