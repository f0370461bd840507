//! What a reviewer asks of a new workload, read from its finished objects so that patches show.

mod files;
mod needs;
mod outline;
mod pods;
mod queues;
mod quota;
mod restarts;
mod sweep;
mod workload;

use indexmap::IndexMap;

use outline::Outline;
pub use queues::plan_shared;
pub use quota::queue_quotas;
use workload::SizedWorkload;

use crate::base::units::Quantity;
use crate::base::wording::counted;
use crate::compile::{BuiltWorkload, Compilation, CompiledSpec};
use crate::hardware::{GPU_RESOURCE, NEURON_RESOURCE, TPU_RESOURCE};
use crate::k8s::view::{self, Cursor};
use crate::k8s::{Kind, Object};

/// The plan of a spec's workload. For a sweep, the table of its runs and the plan of the first.
pub fn plan(spec: &CompiledSpec, compilation: &Compilation) -> String {
    let Some(first) = compilation.workloads_of(spec).first() else { return String::new() };
    if spec.runs.is_empty() {
        return plan_workload(first);
    }
    format!("{}\n{}", sweep::describe(spec, compilation), plan_workload(first))
}

fn plan_workload(unit: &BuiltWorkload) -> String {
    let objects = &unit.objects;
    let workloads: Vec<SizedWorkload> =
        objects.iter().filter_map(|object| SizedWorkload::of(object, objects)).collect();
    let mut sections = vec![summary(&unit.workload.name, &workloads)];
    sections.extend(workloads.iter().map(pods::describe));
    sections.push(Outline::with(
        "Services",
        workloads.iter().filter_map(headless_service).chain(objects.iter().filter_map(service)),
    ));
    let shipped = files::shipped(unit);
    sections.push(Outline::with("Files", shipped.values().map(|it| files::describe(it))));
    sections.push(restarts::describe(&workloads, &unit.workload));
    sections.push(needs::describe(&workloads, objects, unit.workload.has_default_queue, |config_map| {
        shipped.contains_key(config_map)
    }));
    outline::render(&sections)
}

const CHIPS: [(&str, &str); 3] = [(TPU_RESOURCE, "TPU chip"), (GPU_RESOURCE, "GPU"), (NEURON_RESOURCE, "Neuron chip")];

fn summary(name: &str, workloads: &[SizedWorkload]) -> Outline {
    let (mut pods, mut hosts) = (0_u64, 0_u64);
    let mut totals: IndexMap<&str, Quantity> = IndexMap::new();
    for workload in workloads {
        for set in &workload.pod_sets {
            let count = set.count().saturating_mul(workload.replicas).unsigned_abs();
            let requests = view::pod_requests(set);
            pods = pods.saturating_add(count);
            if CHIPS.iter().any(|(resource, _)| requests.contains_key(resource)) {
                hosts = hosts.saturating_add(count);
            }
            for (resource, amount) in requests {
                let total = totals.entry(resource).or_default();
                *total = total.saturating_add(amount.saturating_mul(count));
            }
        }
    }
    let mut size = vec![counted(pods, "pod")];
    if hosts > 0 {
        size.push(counted(hosts, "accelerator host"));
    }
    for (resource, noun) in CHIPS {
        if let Some(chips) = totals.shift_remove(resource) {
            size.push(counted(chips.units(), noun));
        }
    }
    let is_scaled = workloads.iter().any(|workload| workload.autoscaler.is_some());
    let mut summary = Outline::new(name);
    summary.list(if is_scaled { "at most" } else { "in all" }, size);
    summary.list("requests", totals.iter().map(|(resource, amount)| format!("{resource} {}", readable(*amount))));
    summary.list("namespace", workloads.iter().filter_map(|workload| workload.namespace));
    summary.list("queue", workloads.iter().filter_map(|workload| workload.queue));
    let pod_sets = workloads.iter().flat_map(|workload| &workload.pod_sets);
    summary.list("priority", pod_sets.map(|pods| pods.spec().get("priorityClassName").text()));
    summary
}

fn headless_service(workload: &SizedWorkload) -> Option<Outline> {
    let suffix = if view::has_subdomain_per_replica(workload.root) {
        format!("-{}", outline::indexes(0, workload.replicas))
    } else {
        String::new()
    };
    let (name, kind) = (view::subdomain(workload.root)?, workload.kind);
    Some(Outline::new(format!("{name}{suffix}: headless, made by the {kind} controller for the pods' addresses")))
}

fn service(object: &Object) -> Option<Outline> {
    if !object.is(Kind::Service) {
        return None;
    }
    let spec = Cursor::root(object).get("spec");
    let host =
        object.namespace().map_or(object.name().to_owned(), |namespace| format!("{}.{namespace}.svc", object.name()));
    let mut service = Outline::new(format!("{}: {}", object.name(), spec.get("type").text_or("ClusterIP")));
    service.list("address", spec.get("ports").items().map(|port| format!("{host}:{}", port.get("port").value)));
    service.list("selects", spec.get("selector").entries().map(outline::label));
    Some(service)
}

/// A sum of decimal and binary amounts has no short exact form.
fn readable(amount: Quantity) -> String {
    const GIBIBYTE: u64 = 1 << 30;
    let exact = amount.to_string();
    if exact.len() > 8 && amount.units() > GIBIBYTE {
        format!("about {}Gi", amount.units().div_ceil(GIBIBYTE))
    } else {
        exact
    }
}
