//! Keeping each slice together: exclusive topology, placement policies, and Kueue's topology-aware scheduling.

use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::hardware::{GPU_LABEL, TPU_ACCELERATOR_LABEL, TPU_RESOURCE, TPU_TOPOLOGY_LABEL};
use crate::k8s::labels::kueue::{
    POD_SET_GROUP, PREFERRED_TOPOLOGY, REQUIRED_TOPOLOGY, SLICE_REQUIRED_TOPOLOGY, SLICE_SIZE, UNCONSTRAINED_TOPOLOGY,
};
use crate::k8s::names::label_key;
use crate::k8s::view::{Cursor, PodSet, hardware, request};
use crate::k8s::{Kind, labels};

pub fn check(workload: Cursor, pod_sets: &[PodSet], sink: &mut Sink) {
    match workload.kind() {
        Some(Kind::JobSet) => check_jobset(workload, pod_sets, sink),
        Some(Kind::LeaderWorkerSet) => check_lws(workload, pod_sets, sink),
        _ => {}
    }
    for pods in pod_sets {
        check_policy(pods, sink);
        check_modes(pods, sink);
        check_slices(pods, sink);
        check_group(pods, pod_sets, sink);
    }
}

fn check_jobset(jobset: Cursor, pod_sets: &[PodSet], sink: &mut Sink) {
    let path = ["metadata", "annotations", labels::jobset::EXCLUSIVE_TOPOLOGY];
    let for_all = jobset.at(&path);
    let mut pinned: Vec<Cursor> = Vec::new();
    for (pods, job) in pod_sets.iter().filter_map(|pods| Some((pods, pods.job?))) {
        let places = [job.get("template").at(&path), pods.template().at(&path), for_all];
        let Some(exclusive) = places.into_iter().find(|annotation| annotation.exists()) else {
            check_held_together(pods, pods.size, places[0], sink);
            continue;
        };
        exclusive.check_name(sink, label_key);
        let spec = job.at(&["template", "spec"]);
        let (mode, retries) = (spec.get("completionMode"), spec.get("backoffLimit"));
        if mode.text() == "NonIndexed" {
            mode.report(sink, codes::INVALID_PLACEMENT, "a Job with exclusive topology must be `Indexed`")
                .also(exclusive.span(), "exclusive because of this")
                .help("its pods follow pod 0, so without indexes none is ever created");
        }
        if pods.size > 1 && pods.spec().get("restartPolicy").text() == "Never" && retries.int() > Some(0) {
            retries
                .report(sink, codes::EXCLUSIVE_RETRIES, "a slice whose first pod fails would hang, not retry")
                .help("with exclusive topology, JobSet refuses replacements for the other pods; use `max_restarts`");
        }
        let selector = pods.spec().at(&["nodeSelector", exclusive.text()]);
        if selector.exists() {
            let rivals = pinned.iter().filter(|other| other.name == selector.name && other.value == selector.value);
            check_room(selector, exclusive, pods.copies.saturating_add(rivals.count() as i64), sink);
            pinned.push(selector);
        }
    }
    let on_cpus = pod_sets.iter().filter(|pods| !pods.uses_tpus());
    if for_all.text() == labels::gke::NODE_POOL
        && pod_sets.iter().any(PodSet::uses_tpus)
        && on_cpus.fold(0, |jobs: i64, pods| jobs.saturating_add(pods.copies)) > 1
    {
        for_all
            .report(sink, codes::EXCLUSIVE_CPU_JOBS, "each CPU job would need a node pool to itself")
            .help("on the JobSet this annotation covers every job; pwc puts it on the TPU jobs already");
    }
}

fn check_lws(lws: Cursor, pod_sets: &[PodSet], sink: &mut Sink) {
    let annotations = lws.at(&["metadata", "annotations"]);
    let whole = annotations.get(labels::lws::EXCLUSIVE_TOPOLOGY);
    let by_subgroup = annotations.get(labels::lws::SUBGROUP_EXCLUSIVE_TOPOLOGY);
    let (Some(leader), Some(workers)) = (pod_sets.first(), pod_sets.last()) else {
        return;
    };
    let on_tpus = pod_sets.iter().filter(|pods| pods.uses_tpus());
    let hosts = on_tpus.fold(0, |hosts: i64, pods| hosts.saturating_add(pods.size));
    let subgroup = lws.at(&["spec", "leaderWorkerTemplate", "subGroupPolicy", "subGroupSize"]).int();
    if !whole.exists() && !by_subgroup.exists() {
        check_held_together(workers, subgroup.unwrap_or(hosts), whole, sink);
    }
    if whole.text() == labels::gke::NODE_POOL && workers.size > 0 && workers.uses_tpus() && is_off_tpus(leader) {
        let message = "this pins the TPU workers to the node pool of a leader that has no TPUs";
        whole
            .report(sink, codes::INVALID_PLACEMENT, message)
            .help("remove it; with a CPU leader, pwc keeps each slice together as a subgroup");
    }
    let replicas = lws.at(&["spec", "replicas"]).int().unwrap_or(1);
    let subgroups = subgroup.and_then(|size| workers.size.checked_div(size)).unwrap_or(1).max(1);
    for (exclusive, count) in [(whole, replicas), (by_subgroup, replicas.saturating_mul(subgroups))] {
        if exclusive.exists() {
            exclusive.check_name(sink, label_key);
            check_room(workers.spec().at(&["nodeSelector", exclusive.text()]), exclusive, count, sink);
        }
    }
}

fn is_off_tpus(pods: &PodSet) -> bool {
    !pods.uses_tpus() && !pods.spec().at(&["nodeSelector", TPU_TOPOLOGY_LABEL]).exists()
}

/// Warns of a multi-host slice that has no exclusive topology, unless something else keeps it in one pool.
fn check_held_together(pods: &PodSet, hosts: i64, missing: Cursor, sink: &mut Sink) {
    let shape = pods.spec().at(&["nodeSelector", TPU_TOPOLOGY_LABEL]);
    let by_kueue = [REQUIRED_TOPOLOGY, SLICE_REQUIRED_TOPOLOGY, labels::gke::SLICE_TOPOLOGY];
    let slice = shape.text().split('x').try_fold(1u64, |chips, side| chips.checked_mul(side.parse().ok()?));
    let chips = pods.containers().filter_map(|container| request(container, TPU_RESOURCE));
    let on_one_host = chips.fold(0, |sum: u64, chips| sum.saturating_add(chips.units()));
    if hosts > 1
        && on_one_host > 0
        && slice > Some(on_one_host)
        && !by_kueue.iter().any(|key| pods.annotation(key).exists())
        && !pods.spec().at(&["nodeSelector", labels::gke::NODE_POOL]).exists()
        && !pods.spec().at(&["nodeSelector", labels::gke::QUEUED]).exists()
    {
        missing
            .report(sink, codes::SPLIT_SLICE, "nothing keeps the hosts of a slice in one node pool")
            .help(format!("keep the annotation `{}`, or select one pool in `node_selector`", missing.name));
    }
}

/// `selector` allows one domain of the topology, and `count` slices each want one to themselves.
fn check_room(selector: Cursor, exclusive: Cursor, count: i64, sink: &mut Sink) {
    if selector.exists() && count > 1 {
        let message = format!("{count} slices each need a `{}` of their own, and this selects one", selector.name);
        selector
            .report(sink, codes::INVALID_PLACEMENT, message)
            .also(exclusive.span(), "exclusive because of this")
            .help("all but the first would stay pending; select by a label that several pools share");
    }
}

/// Sliced workloads run in pools that exist already, and need no policy of their own.
fn check_policy(pods: &PodSet, sink: &mut Sink) {
    let selector = pods.spec().get("nodeSelector");
    let Some(hardware) = hardware(pods).filter(|hardware| hardware.needs_placement_policy()) else {
        return;
    };
    let policy = selector.get(labels::gke::PLACEMENT_POLICY);
    let mut rules = pods.node_selector_terms().items().flat_map(|term| term.get("matchExpressions").items());
    if policy.exists()
        || rules.any(|rule| rule.get("key").text() == policy.name && rule.get("operator").text() == "In")
        || pods.annotation(labels::gke::SLICE_TOPOLOGY).exists()
    {
        return;
    }
    let label = if pods.uses_tpus() { TPU_ACCELERATOR_LABEL } else { GPU_LABEL };
    let cause = if policy.is_replaced() { policy } else { selector.get(label) };
    cause
        .report(sink, codes::MISSING_PLACEMENT_POLICY, format!("{hardware} needs a placement policy"))
        .help("set `placement_policy` to the workload policy of its node pools");
}

fn check_modes(pods: &PodSet, sink: &mut Sink) {
    let modes = [REQUIRED_TOPOLOGY, PREFERRED_TOPOLOGY, UNCONSTRAINED_TOPOLOGY].map(|key| pods.annotation(key));
    let mut chosen = modes.into_iter().filter(|mode| mode.exists());
    if let (Some(first), Some(second)) = (chosen.next(), chosen.next()) {
        let message = format!("a pod cannot have both `{}` and `{}`", first.name, second.name);
        second.conflict(first, sink, message);
    }
    let [required, preferred, unconstrained] = modes;
    for level in [required, preferred, pods.annotation(SLICE_REQUIRED_TOPOLOGY)] {
        if level.exists() {
            level.check_name(sink, label_key);
        }
    }
    let booleans = ["true", "false", "True", "False", "TRUE", "FALSE", "t", "f", "T", "F", "1", "0"];
    if unconstrained.exists() && !booleans.contains(&unconstrained.text()) {
        unconstrained.refuse(sink, "must be \"true\" or \"false\"");
    }
    let level = required.text();
    let holds_one_slice = level == labels::gke::NODE_POOL || level.starts_with("cloud.google.com/gke-tpu-slice-");
    if holds_one_slice && pods.copies > 1 && pods.size > 1 && pods.uses_tpus() {
        let message = format!("all {} slices would have to fit in one {}", pods.copies, quoted(level));
        required.report(sink, codes::INVALID_PLACEMENT, message).help(format!(
            "to place each slice on its own, use the pod annotations `{SLICE_REQUIRED_TOPOLOGY}` and `{SLICE_SIZE}`"
        ));
    }
}

fn check_slices(pods: &PodSet, sink: &mut Sink) {
    let (level, size) = (pods.annotation(SLICE_REQUIRED_TOPOLOGY), pods.annotation(SLICE_SIZE));
    if level.exists() != size.exists() {
        let (present, absent) = if level.exists() { (level, size) } else { (size, level) };
        present.report(sink, codes::MISSING_KEY, format!("`{}` needs `{}` beside it", present.name, absent.name));
        return;
    }
    let count = pods.count();
    match size.text().parse::<i64>() {
        _ if !size.exists() => {}
        Ok(slice @ 1..) if slice <= count && count % slice == 0 => {}
        Ok(slice @ 1..) => {
            let message = format!("{count} pods cannot be cut into slices of {slice}");
            size.report(sink, codes::INVALID_PLACEMENT, message).help("give the number of pods in one slice");
        }
        _ => {
            size.refuse(sink, "must be a whole number of pods, above 0");
        }
    }
}

fn check_group<'a>(pods: &PodSet<'a>, pod_sets: &[PodSet<'a>], sink: &mut Sink) {
    let group = pods.annotation(POD_SET_GROUP);
    if !group.exists() {
        return;
    }
    let members: Vec<_> =
        pod_sets.iter().filter(|other| other.annotation(POD_SET_GROUP).value == group.value).collect();
    let levels = |pods: &PodSet<'a>| [REQUIRED_TOPOLOGY, PREFERRED_TOPOLOGY].map(|key| pods.annotation(key).value);
    let fault = if group.text().parse::<u64>().is_ok() {
        "cannot be called by a number"
    } else if members.len() != 2 || members.iter().all(|member| member.count() != 1) {
        "needs exactly two pod templates, one of them for a single pod"
    } else if pods.annotation(SLICE_SIZE).exists() {
        "cannot also be cut into slices"
    } else if levels(pods).iter().all(|level| level.is_null()) || members.iter().any(|it| levels(it) != levels(pods)) {
        "needs the same required or preferred topology on both its pod templates"
    } else {
        return;
    };
    group.report(sink, codes::INVALID_PLACEMENT, format!("Kueue's pod set group {} {fault}", quoted(group.text())));
}
