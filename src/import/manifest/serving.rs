//! `[serve]` and `[autoscale]`, from the Service and autoscaler that point at a workload.

use super::built::Built;
use super::container::seconds;
use super::draft::SpecDraft;
use super::pod_template::{LEADER, WORKER};
use super::workload::{Companion, PodDraft, WorkloadDraft};
use crate::base::json::{Value, json};
use crate::import::json::{common, entries, items, name, put};
use crate::k8s::labels::{COMPLETION_INDEX, jobset, lws};
use crate::k8s::{Kind, view};

/// Gives each workload its Service and autoscaler, and returns the objects that belong to none.
pub fn adopt<'a>(draft: &mut SpecDraft, others: &'a [Value]) -> Vec<&'a Value> {
    let mut is_adopted = |object: &Value| {
        draft.workloads.iter_mut().any(|workload| {
            let namespace = |it: &Value| it["metadata"]["namespace"].as_str().unwrap_or("default").to_owned();
            let is_free = |new: &Companion| {
                !workload
                    .companions
                    .iter()
                    .any(|old| old.table == new.table && (workload.is_lws() || old.pod == new.pod))
            };
            let found = service(workload, object).or_else(|| autoscaler(workload, object));
            let found = found.filter(|new| namespace(object) == namespace(&workload.object) && is_free(new));
            let Some(companion) = found else { return false };
            workload.companions.push(companion);
            true
        })
    };
    let skipped = others.iter().filter(|object| !is_adopted(object)).collect();
    draft.workloads.iter_mut().for_each(|workload| workload.companions.sort_by_key(|companion| companion.pod));
    skipped
}

fn service(workload: &WorkloadDraft, object: &Value) -> Option<Companion> {
    let spec = &object["spec"];
    let selector = &spec["selector"];
    if object["kind"] != Kind::Service || entries(selector).next().is_none() {
        return None;
    }
    // The controller makes a headless Service of this name itself.
    let own_names = [&workload.object["metadata"]["name"], &workload.object["spec"]["network"]["subdomain"]];
    if spec["clusterIP"] == "None" && own_names.contains(&&object["metadata"]["name"]) {
        return None;
    }
    let pod = workload.pods.iter().position(|pod| selects(selector, workload, pod, true))?;
    let first = items(&spec["ports"]).first()?;
    let port = if first["targetPort"].as_u64().is_some() { &first["targetPort"] } else { &first["port"] };
    let mut keys = json!({"port": port, "service_type": spec["type"]});
    if first["port"] != *port {
        put(&mut keys, &["service_port"], first["port"].clone());
    }
    for other in items(&spec["ports"]).iter().skip(1) {
        if other["targetPort"] == other["port"] && other["protocol"].is_null() && !name(other).is_empty() {
            put(&mut keys, &["ports", name(other)], other["port"].clone());
        }
    }
    let picks_only_leaders = picks_only_leaders(selector, workload);
    Some(Companion { object: object.clone(), pod, table: "serve", picks_only_leaders, keys })
}

/// Writes `serve.drain` where every container of a replica sleeps equally long before it stops.
pub fn recognise_drain(workload: &mut WorkloadDraft, is_pathways: bool) {
    let is_one_replica = workload.is_lws() || is_pathways;
    for service in workload.companions.iter_mut().filter(|companion| companion.table == "serve") {
        let pods = workload.pods.iter_mut().enumerate().filter(|(index, _)| is_one_replica || *index == service.pod);
        let pods: Vec<_> = pods.map(|(_, pod)| pod).collect();
        let containers = pods.iter().flat_map(|pod| items(&pod.wanted.spec["containers"]));
        let sleeps = containers.map(|container| &container["lifecycle"]["preStop"]["sleep"]["seconds"]);
        let Some(drain) = common(sleeps).and_then(seconds) else {
            continue;
        };
        put(&mut service.keys, &["drain"], drain);
        // Left out, the grace period would grow by the drain.
        for pod in pods.into_iter().filter(|pod| pod.wanted.spec["terminationGracePeriodSeconds"].is_null()) {
            put(&mut pod.keys, &["grace_period"], "30s");
        }
    }
}

/// Keeps the names by which clients know a Service.
pub fn absorb_names(draft: &mut SpecDraft, built: &Built) {
    for (service, twin) in built.companions(draft).into_iter().filter(|(it, _)| it.table == "serve") {
        for (key, path) in [("name", "/metadata/name"), ("port_name", "/spec/ports/0/name")] {
            let own = service.object.pointer(path).filter(|own| twin.pointer(path) != Some(own));
            put(&mut service.keys, &[key], own.cloned());
        }
    }
}

/// Whether a selector matches the first pod made from a template or, if `first` is false, the later ones.
fn selects(selector: &Value, workload: &WorkloadDraft, pod: &PodDraft, first: bool) -> bool {
    entries(selector).all(|(key, value)| match key.as_str() {
        jobset::NAME | lws::NAME => value == name(&workload.object["metadata"]),
        jobset::REPLICATED_JOB => *value == pod.wanted.name,
        jobset::JOB_INDEX | COMPLETION_INDEX | lws::WORKER_INDEX => first && value == "0",
        _ => pod.wanted.metadata["labels"][key] == *value,
    })
}

fn picks_only_leaders(selector: &Value, workload: &WorkloadDraft) -> bool {
    let picks = |name, first| {
        workload.pods.iter().any(|pod| pod.wanted.name == name && selects(selector, workload, pod, first))
    };
    workload.is_lws() && picks(LEADER, true) && !picks(WORKER, false)
}

fn autoscaler(workload: &WorkloadDraft, object: &Value) -> Option<Companion> {
    let spec = &object["spec"];
    let is_current = object["apiVersion"] == Kind::HorizontalPodAutoscaler.api_version();
    if !is_current || !workload.is_lws() || !view::scales(object, &workload.object) {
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
    Some(Companion { object: object.clone(), pod: 0, table: "autoscale", picks_only_leaders: false, keys })
}
