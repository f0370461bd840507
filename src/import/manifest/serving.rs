//! `[serve]` and `[autoscale]`, from the Service and autoscaler that point at a workload.

use serde_json::{Value, json};

use super::built::Built;
use super::draft::Draft;
use super::parts::{LEADER, LWS, WORKER};
use super::set::{Companion, Role, Set};
use crate::import::tree::{entries, items, name, put};
use crate::k8s::labels::{COMPLETION_INDEX, jobset, lws};

/// Gives each set its Service and autoscaler, and returns the objects that belong to none.
pub fn adopt<'a>(draft: &mut Draft, others: &'a [Value]) -> Vec<&'a Value> {
    let mut is_adopted = |object: &Value| {
        draft.sets.iter_mut().any(|set| {
            let namespace = |it: &Value| it["metadata"]["namespace"].as_str().unwrap_or("default").to_owned();
            let is_free = |new: &Companion| {
                !set.companions.iter().any(|old| old.table == new.table && (set.is_lws() || old.role == new.role))
            };
            let found = service(set, object).or_else(|| autoscaler(set, object));
            let found = found.filter(|new| namespace(object) == namespace(&set.object) && is_free(new));
            found.map(|companion| set.companions.push(companion)).is_some()
        })
    };
    let skipped = others.iter().filter(|object| !is_adopted(object)).collect();
    draft.sets.iter_mut().for_each(|set| set.companions.sort_by_key(|companion| companion.role));
    skipped
}

fn service(set: &Set, object: &Value) -> Option<Companion> {
    let spec = &object["spec"];
    let selector = spec.get("selector").filter(|it| object["kind"] == "Service" && entries(it).next().is_some())?;
    let role = set.roles.iter().position(|role| selects(selector, set, role, true))?;
    let first = items(&spec["ports"]).first()?;
    let port = if first["targetPort"].is_u64() { &first["targetPort"] } else { &first["port"] };
    let keys = json!({"port": port, "service_type": spec["type"]});
    Some(Companion { object: object.clone(), role, table: "serve", keys })
}

/// Keeps the names by which clients know a Service.
pub fn absorb_names(draft: &mut Draft, built: &Built) {
    for (service, twin) in built.companions(draft).into_iter().filter(|(it, _)| it.table == "serve") {
        for (key, path) in [("name", "/metadata/name"), ("port_name", "/spec/ports/0/name")] {
            let own = service.object.pointer(path).filter(|own| twin.pointer(path) != Some(own));
            put(&mut service.keys, &[key], own.cloned());
        }
    }
}

/// Whether a selector picks a role's first pod, or else its other pods.
fn selects(selector: &Value, set: &Set, role: &Role, first: bool) -> bool {
    entries(selector).all(|(key, value)| match key.as_str() {
        jobset::NAME | lws::NAME => value == name(&set.object["metadata"]),
        jobset::REPLICATED_JOB => *value == role.wanted.name,
        jobset::JOB_INDEX | COMPLETION_INDEX | lws::WORKER_INDEX => first && value == "0",
        _ => role.wanted.metadata["labels"][key] == *value,
    })
}

/// Whether a Service picks the leaders of an LWS and nothing else, as pwc's does.
pub fn picks_only_leaders(set: &Set, service: &Companion) -> bool {
    let selector = &service.object["spec"]["selector"];
    let picks =
        |name, first| set.roles.iter().any(|role| role.wanted.name == name && selects(selector, set, role, first));
    set.is_lws() && picks(LEADER, true) && !picks(WORKER, false)
}

fn autoscaler(set: &Set, object: &Value) -> Option<Companion> {
    let (spec, target) = (&object["spec"], &object["spec"]["scaleTargetRef"]);
    let scales = object["kind"] == "HorizontalPodAutoscaler" && object["apiVersion"] == "autoscaling/v2";
    if !scales || !set.is_lws() || target["kind"] != LWS || name(target) != name(&set.object["metadata"]) {
        return None;
    }
    let mut keys = json!({"min": spec["minReplicas"], "max": spec["maxReplicas"]});
    for metric in items(&spec["metrics"]) {
        if metric["resource"]["name"] == "cpu" {
            put(&mut keys, &["cpu"], metric["resource"]["target"]["averageUtilization"].clone());
        } else if metric["type"] == "Pods" {
            put(&mut keys, &["metric"], metric["pods"]["metric"]["name"].clone());
            put(&mut keys, &["target"], metric["pods"]["target"]["averageValue"].clone());
        }
    }
    if keys["cpu"].is_null() && keys["metric"].is_null() {
        // Kubernetes' default. A patch replaces it with metrics of any other kind.
        put(&mut keys, &["cpu"], 80);
    }
    Some(Companion { object: object.clone(), role: 0, table: "autoscale", keys })
}
