//! What one ProvisioningRequest can bring.
//!
//! Kueue makes one request for all the pods of a JobSet, or of an LWS replica, that use TPUs or GPUs. GKE fills it
//! from one node pool, and only if Kueue could merge those pods into one pod set.

use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::k8s::labels::{gke, kueue};
use crate::k8s::view::{self, Cursor, PodSet};

const SHORTEST_RUN_SECONDS: u64 = 600;

pub fn check(workload: Cursor, pod_sets: &[PodSet], sink: &mut Sink) {
    if pod_sets.iter().all(|pods| selector(pods).text() != "true") {
        return;
    }
    let requested: Vec<&PodSet> =
        pod_sets.iter().filter(|pods| pods.count() > 0 && view::has_accelerators(pods)).collect();
    let Some(first) = requested.iter().find(|pods| selector(pods).text() == "true") else {
        return;
    };
    if !view::queue(workload).is_set() {
        return;
    }
    let flex = selector(first);
    let duration = workload.at(&["metadata", "annotations", kueue::MAX_RUN_DURATION]);
    if duration.text().parse().is_ok_and(|seconds: u64| seconds < SHORTEST_RUN_SECONDS) {
        duration
            .report(sink, codes::SHORT_FLEX, "GKE may not lend flex nodes for less than ten minutes")
            .also(flex.span(), "the nodes are asked for here")
            .help("set `timeout` to \"10m\" or more");
    }

    if let Some((other, field)) = requested.iter().find_map(|other| Some((other, difference(first, other)?))) {
        let (one, another) = (quoted(first.name), quoted(other.name));
        let message = format!("flex capacity brings one kind of pod, and {one} and {another} differ in their {field}");
        other
            .template()
            .report(sink, codes::INVALID_PLACEMENT, message)
            .also(flex.span(), "one request is made for all the pods with TPUs or GPUs")
            .help("give them the same hardware, capacity, containers and `resources`, or write a spec for each");
        return;
    }
    let Some(slice) = view::hardware(first).and_then(|hardware| hardware.slice()) else {
        return;
    };
    let hosts = requested.iter().fold(0, |hosts: i64, pods| hosts.saturating_add(pods.count()));
    let slices = hosts.unsigned_abs().div_ceil(slice.hosts().max(1).into());
    if slice.hosts() == 1 {
        flex.report(sink, codes::ONE_HOST_FLEX, "GKE may not provision flex nodes for a slice of one host")
            .help("use a slice of several hosts, or other capacity");
    } else if slices > 1 {
        let size = match requested.last().and_then(|pods| pods.job) {
            Some(job) => job.get("replicas"),
            None => workload.at(&["spec", "leaderWorkerTemplate", "size"]),
        };
        size.report(sink, codes::INVALID_PLACEMENT, format!("flex capacity brings one slice, and this needs {slices}"))
            .also(flex.span(), "one request is made for them all, and is filled from one node pool")
            .help("use one larger slice, or `capacity = \"flex-start\"`, which brings each node pool by itself");
    }
}

fn selector<'a>(pods: &PodSet<'a>) -> Cursor<'a> {
    pods.spec().at(&["nodeSelector", gke::QUEUED])
}

/// What keeps Kueue from merging two pod sets under `IdenticalWorkloadSchedulingRequirements`.
fn difference(one: &PodSet, other: &PodSet) -> Option<&'static str> {
    const FIELDS: [(&str, &str); 5] = [
        ("nodeSelector", "node selector"),
        ("tolerations", "tolerations"),
        ("affinity", "affinity"),
        ("resources", "requests"),
        ("resourceClaims", "resource claims"),
    ];
    let differs = |field: &str| one.spec().value[field] != other.spec().value[field];
    if let Some((_, words)) = FIELDS.into_iter().find(|(field, _)| differs(field)) {
        return Some(words);
    }
    let have_same_requests = ["containers", "initContainers"].into_iter().all(|list| {
        one.spec().get(list).items().map(view::requests).eq(other.spec().get(list).items().map(view::requests))
    });
    (!have_same_requests).then_some("containers' requests")
}
