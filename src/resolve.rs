//! Spec to IR: judges what the user wrote, applies the defaults, and adds what each feature needs.
//!
//! Whatever a patch could break or mend, such as the syntax of names, is left to `verify`.

mod bucket;
mod claims;
pub mod cluster;
mod container;
mod context;
mod debug;
mod files;
mod flags;
mod gpu_network;
mod group;
pub mod hosts;
mod lifecycle;
mod location;
mod mounts;
mod no_effect;
mod on_selector;
mod order;
pub mod patch;
mod pathways;
mod placement;
mod pod;
pub mod pools;
mod rendezvous;
mod run;
mod serving;
mod usage;
mod variables;

pub use on_selector::ROLES;

pub use flags::is_xla_name;

use context::SpecContext;
use patch::Part;

use std::sync::Arc;

use crate::base::diagnostic::{Sink, codes};
use crate::base::source::At;
use crate::base::units::Duration;
use crate::base::wording::quoted;
use crate::document::Scalar;
use crate::ir::choices::{Capacity, Target};
use crate::ir::{Cluster, Entries, Hosts, Workload};
use crate::k8s::labels::{self, kueue};
use crate::spec::{Named, Roles, Spec};

/// Dynamic Workload Scheduler lends nodes for no longer than this.
const LONGEST_FLEX: Duration = Duration::from_seconds(7 * 24 * 3600);

/// After an error the workload has stand-ins, so that later phases can judge the rest of it. It must not be emitted.
pub fn resolve(spec: &Spec, roles: &Roles<'_>, cluster: &Cluster, target: Target, sink: &mut Sink) -> Workload {
    let keys = &spec.workload;
    let mut cx = SpecContext::new(spec, roles, cluster, target, sink);
    no_effect::warn_of_target(&mut cx);
    no_effect::warn_of_uninherited_keys(&mut cx);
    patch::check_all(spec, cx.sink);

    let mut hosts: Vec<Hosts> = roles.groups.iter().map(|role| placement::hosts_of(role, &mut cx)).collect();
    if target == Target::JobSet {
        gpu_network::span_groups(&mut hosts, &cx);
    }
    cx.has_tpus = hosts.iter().any(Hosts::is_tpu);
    let (groups, pathways) = match &spec.pathways {
        Some(keys) => {
            let (groups, pathways) = pathways::resolve(keys, &hosts, &mut cx);
            (groups, Some(Box::new(pathways)))
        }
        None => (group::resolve(&hosts, &mut cx), None),
    };
    let workload = Workload {
        name: cx.name.clone(),
        run_id: cx.run_id.clone(),
        name_hash: keys.name_hash.is_some_and(|hash| *hash),
        namespace: keys.namespace.clone(),
        target,
        labels: labels(&mut cx),
        annotations: annotations(&hosts, &mut cx),
        queue: keys.queue.clone(),
        workload_priority: workload_priority(&mut cx),
        has_default_queue: cx.has_default_queue(),
        versions: cluster.versions,
        pod_security: cluster.pod_security,
        policy: Arc::clone(&cluster.policy),
        lifecycle: lifecycle::resolve(&groups, pathways.as_deref(), &mut cx),
        groups,
        pathways,
        jobset_patch: patch::part(&spec.role.program.patch, Part::JobSet),
    };
    cx.finish();
    workload
}

fn labels(cx: &mut SpecContext<'_>) -> Entries {
    let keys = &cx.spec.workload;
    let mut labels = entries(&keys.labels);
    let shared_name = cx.run_id.as_ref().and(keys.name.clone());
    for (key, value, label, what) in [
        ("run_id", &shared_name, labels::NAME, "spec"),
        ("queue", &keys.queue, kueue::QUEUE, "queue"),
        ("workload_priority", &keys.workload_priority, kueue::PRIORITY_CLASS, "priority"),
    ] {
        if let (Some(value), Some(label)) = (value, labels.get(label))
            && value != label
        {
            let message = format!("this label names another {what} than {}", quoted(value));
            cx.sink
                .report(codes::CONFLICTING_KEYS, label.span, message)
                .also(value.span, format!("`{key}` sets the same label"))
                .help("delete the label");
        }
    }
    if let Some(name) = shared_name {
        // `verify` stops at a fault in the name, and so says nothing of the same fault here.
        labels.insert(labels::NAME.to_owned(), name);
    }
    labels
}

fn workload_priority(cx: &mut SpecContext<'_>) -> Option<At<String>> {
    let (name, known) = (cx.spec.workload.workload_priority.as_ref()?, &cx.cluster.workload_priorities);
    if !known.is_empty() && !known.contains_key(name.as_str()) {
        cx.sink
            .report(codes::UNKNOWN_REFERENCE, name.span, format!("there is no workload priority {}", quoted(name)))
            .help(context::suggest_or_list(name, known.keys().map(String::as_str)));
    }
    Some(name.clone())
}

fn annotations(hosts: &[Hosts], cx: &mut SpecContext<'_>) -> Entries {
    let keys = &cx.spec.workload;
    let mut annotations = entries(&keys.annotations);
    if let Some(values) = &cx.spec.swept_values {
        annotations.entry(labels::SWEEP.to_owned()).or_insert_with(|| values.clone());
    }
    let flex = hosts.iter().filter_map(|hosts| hosts.capacity).find(|capacity| **capacity == Capacity::Flex);
    if let (Some(flex), Some(timeout)) = (flex, keys.timeout) {
        if *timeout > LONGEST_FLEX {
            cx.sink
                .report(codes::CONFLICTING_KEYS, timeout.span, format!("flex capacity lasts at most {LONGEST_FLEX}"))
                .also(flex.span, "the nodes are asked for here")
                .help("shorten `timeout` and resume from a checkpoint, or use other capacity");
        }
        let seconds = timeout.with(timeout.seconds().to_string());
        annotations.entry(kueue::MAX_RUN_DURATION.to_owned()).or_insert(seconds);
    }
    annotations
}

fn entries(written: &Named<At<Scalar>>) -> Entries {
    written.iter().map(|(key, value)| (key.value.clone(), text(value))).collect()
}

fn text(scalar: &At<Scalar>) -> At<String> {
    scalar.with(scalar.0.clone())
}
