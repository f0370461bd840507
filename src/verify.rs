//! What the API server, the controllers and the scheduler would refuse, judged on the finished objects.
//!
//! Rules that need one field or its siblings are in the table in `fields`. The other modules hold the rules
//! that span a container, a pod, a workload or a run.

mod backends;
mod buckets;
mod characters;
mod claims;
mod clashes;
mod commands;
mod container;
pub mod crds;
mod duplicates;
mod fields;
mod flex;
mod images;
mod job;
mod jobset;
pub mod kueue;
mod labels;
mod lws;
mod metadata;
mod names;
mod pathways;
mod placement;
mod pod;
mod pod_security;
mod policy;
mod priority;
mod probes;
mod quantities;
mod queue;
mod report;
mod resources;
mod rollout;
mod serving;
mod settings;
mod stages;
mod tables;
mod targets;
mod unexpanded;
mod variables;
mod versions;

pub use clashes::{TakenName, clashes, taken_names};
pub use fields::choices;
pub use priority::check_priorities;
pub use tables::Passed;

use crate::base::diagnostic::Sink;
use crate::ir::Workload;
use crate::k8s::view::{Cursor, PodSet};
use crate::k8s::{Kind, Object};

/// Checks the objects of one workload. `resolved` gives only what they do not show: the name as it was typed,
/// the cluster's releases and rules, and whether pwc added Pathways.
pub fn verify<'a>(
    objects: &'a [Object],
    pod_sets: &[Vec<PodSet>],
    resolved: &'a Workload,
    passed: &mut Passed<'a>,
    sink: &mut Sink,
) {
    let mut found = Sink::default();
    names::check(objects, pod_sets, resolved, &mut found);
    let names_are_valid = !found.has_errors();
    for (object, pod_sets) in objects.iter().zip(pod_sets) {
        let root = Cursor::root(object);
        if !metadata::check_type(root, &mut found) {
            continue;
        }
        metadata::check_object(root.get("metadata"), &mut found);
        characters::check(root, &mut found);
        match root.kind() {
            Some(Kind::JobSet) => {
                jobset::check(root, pod_sets, &mut found);
                stages::check(root, pod_sets, resolved, &mut found);
            }
            Some(Kind::LeaderWorkerSet) => {
                lws::check(root, pod_sets, &resolved.versions, &mut found);
                rollout::check(root, pod_sets, objects, resolved, &mut found);
            }
            Some(Kind::Service) => {
                serving::check_service(root, names_are_valid, &mut found);
                backends::check(root, objects, &mut found);
            }
            Some(Kind::HorizontalPodAutoscaler) => serving::check_autoscaler(root, objects, &mut found),
            _ => continue,
        }
        policy::check(root, pod_sets, resolved, &mut found);
        for pods in pod_sets {
            pod_security::check(pods, resolved, &mut found);
            pod::check(root, pods, &mut found);
            buckets::check(pods, &mut found);
            images::check(pods, resolved, &mut found);
        }
        claims::check(pod_sets, objects, resolved, &mut found);
        pathways::check_libtpu(pod_sets, resolved, &mut found);
        settings::check(pod_sets, resolved, &mut found);
        // What is wrong in any release is said first.
        let tables::Faults { invalid, too_new } = tables::check(root, &resolved.versions, passed);
        found.extend(invalid);
        placement::check(root, pod_sets, &mut found);
        flex::check(root, pod_sets, &mut found);
        queue::check(root, pod_sets, &resolved.versions, &mut found);
        probes::check_ready_timeout(root, pod_sets, resolved, &mut found);
        found.extend(too_new);
    }
    if names_are_valid {
        targets::check(objects, &mut found);
    }

    let mut diagnostics = report::first_errors(found);
    // A field that no key caused has `name` as its origin, and a second label there would mislead.
    for diagnostic in &mut diagnostics {
        diagnostic.secondary.retain(|label| label.span != resolved.name.span);
    }
    sink.extend(diagnostics);
}
