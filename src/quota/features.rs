//! What a workload asks of Kueue besides quota, and whether the cluster's Kueue can do it.

use super::demand::{Demand, Pods};
use super::no_pool;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::{quoted, suggest};
use crate::ir::Cluster;
use crate::k8s::labels::gke;
use crate::k8s::{Kind, Release, since};

pub fn check_workload_priority(demand: &Demand, cluster: &Cluster, sink: &mut Sink) {
    let known = &cluster.workload_priorities;
    let Some(name) = demand.workload_priority.as_ref().filter(|name| !known.contains_key(name.as_str())) else {
        return;
    };
    if cluster.queues.is_empty() && known.is_empty() {
        return;
    }
    let help = if cluster.priority_names().any(|priority| priority == **name) {
        format!(
            "that is a priority of pods: write `priority = \"{name}\"`, or add it to `[cluster.workload_priorities]`"
        )
        .into()
    } else {
        suggest(name, known.keys().map(String::as_str))
            .unwrap_or_else(|| "add it to `[cluster.workload_priorities]`".into())
    };
    let message = format!("the cluster has no WorkloadPriorityClass {}, so Kueue would never queue this", quoted(name));
    sink.report(codes::UNKNOWN_WORKLOAD_PRIORITY, name.span, message).help(help);
}

/// Slicing, placement and flex capacity need a queue, and a recent enough Kueue.
pub fn check_pods(pods: &Pods, is_queued: bool, cluster: &Cluster, sink: &mut Sink) {
    let kueue = cluster.versions.kueue;
    let slicing = pods.slicing.map(|slicing| (slicing.span, slicing.kueue_needed()));
    if let Some((span, (needed, feature))) = slicing.filter(|(_, (needed, _))| *kueue < *needed) {
        sink.report(codes::VERSION_TOO_OLD, span, format!("{feature} needs Kueue {needed} or later"))
            .also(kueue.span(), format!("the cluster has {kueue}"))
            .help("upgrade Kueue and `cluster.kueue`, or use whole node pools");
    }
    if is_queued {
        if slicing.is_none_or(|(_, (needed, _))| *kueue >= needed) {
            check_topology(pods, kueue, sink);
        }
        if let Some(level) = pods.levels.first()
            && pods.requests.is_empty()
            && cluster.pools.is_empty()
        {
            let message = format!("{} requests nothing, so Kueue cannot place it", pods.title());
            sink.report(codes::UNPLACEABLE_POD, level.span, message).help(no_pool::SET_RESOURCES);
        }
        return;
    }
    let level = pods.levels.first().map(|level| (level.span, "`place`"));
    let placed = slicing.map(|(span, (_, feature))| (span, feature)).or(level);
    let flex = pods.selector.get(gke::QUEUED).map(|flex| (flex.span, "flex capacity"));
    for (rule, used) in [(codes::PLACEMENT_NEEDS_QUEUE, placed), (codes::FLEX_NEEDS_QUEUE, flex)] {
        if let Some((span, feature)) = used {
            let message = format!("{feature} works only through Kueue, and this spec has no `queue`");
            sink.report(rule, span, message).help("set `queue` to a LocalQueue that has these nodes");
        }
    }
}

fn check_topology(pods: &Pods, kueue: Release, sink: &mut Sink) {
    let Some(span) = pods.slicing.map(|slicing| slicing.span).or(pods.levels.first().map(|level| level.span)) else {
        return;
    };
    let by_default = since::kueue::TOPOLOGY_BY_DEFAULT;
    let diagnostic = if *kueue < since::kueue::TOPOLOGY {
        sink.report(codes::VERSION_TOO_OLD, span, format!("`place` needs Kueue {by_default} or later"))
            .help("upgrade Kueue and `cluster.kueue`, or do without this")
    } else if *kueue < by_default {
        sink.report(codes::TOPOLOGY_GATE, span, format!("by default, Kueue {kueue} does not place pods by topology"))
            .help(format!("turn on its `TopologyAwareScheduling` gate, or upgrade to {by_default}"))
    } else {
        return;
    };
    diagnostic.also(kueue.span(), format!("the cluster has {kueue}"));
}

pub fn check_integration(demand: &Demand, cluster: &Cluster, sink: &mut Sink) {
    let kueue = cluster.versions.kueue;
    if let Some(queue) = &demand.queue
        && demand.kind == Kind::LeaderWorkerSet
        && *kueue < since::kueue::LWS_BY_DEFAULT
    {
        sink.report(
            codes::QUEUED_LWS,
            queue.span,
            format!("by default, Kueue {kueue} does not queue a {}", Kind::LeaderWorkerSet),
        )
        .also(kueue.span(), "the cluster's Kueue")
        .help("enable its `leaderworkerset.x-k8s.io/leaderworkerset` and `pod` integrations, or upgrade to 0.16");
    }
}
