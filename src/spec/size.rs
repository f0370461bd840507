//! Refuses a spec whose parts multiply into more than pwc can hold.

use super::{PodKeys, Spec};
use crate::base::diagnostic::{Sink, codes};
use crate::base::limits;
use crate::document::{Node, Table};

/// What one copy of the spec costs, as [`Node::weight`] counts. Every container may come to hold every mount.
pub fn weight(spec: &Spec, document: &Node) -> usize {
    let roles = std::iter::once(&spec.role).chain(spec.groups.values().map(|group| &group.role));
    let programs = roles.flat_map(|role| [Some(&role.program), role.leader.as_ref().map(|leader| &leader.program)]);
    let pods: Vec<_> =
        programs.flatten().map(|program| &program.pod).chain(spec.head.iter().map(|head| &head.pod)).collect();
    // A pod takes its keys from four tables at most: the top level, its group, and the `leader` of each.
    let most = |count: fn(&PodKeys) -> usize| {
        let mut counts: Vec<_> = pods.iter().map(|pod| count(pod)).collect();
        counts.sort_unstable();
        counts.iter().rev().take(4).sum::<usize>()
    };
    let mounts = most(|pod| pod.sidecars.len() + pod.init.len()).saturating_mul(most(|pod| pod.mounts.len()));
    document.weight_without_cluster().saturating_add(mounts.saturating_mul(limits::VALUE_WEIGHT))
}

pub fn check(spec: &Spec, document: &Node, sink: &mut Sink) {
    let groups = spec.groups.len();
    // Each group copies the top level, but not the other groups.
    let own = document.get("groups").map_or(0, Node::weight);
    let expanded = spec.weight.saturating_sub(own).saturating_mul(groups.max(1)).saturating_add(own);
    if groups > limits::GROUPS || expanded > limits::EXPANDED_BYTES {
        let (most, size) = (limits::GROUPS, limits::EXPANDED_BYTES >> 20);
        let message =
            format!("a spec may have {most} groups, and take {size} MiB once each has its containers and mounts");
        sink.report(codes::LIMIT_EXCEEDED, document.get("groups").map_or(document.span, |groups| groups.key), message)
            .help("split the workload, or move data into the image or a ConfigMap");
    }
}

pub fn check_cluster(cluster: &Node, sink: &mut Sink) {
    let members = |key| cluster.get(key).and_then(Node::table).into_iter().flat_map(Table::values);
    let listed = |member: &Node| Some(member.get("quota")?.table()?.len());
    let pools = members("pools").count();
    let of_queues = members("queues").map(|queue| listed(queue).unwrap_or(pools));
    if of_queues.chain(members("cohorts").filter_map(listed)).fold(0, usize::saturating_add) > limits::QUOTAS {
        let message = format!("a cluster's queues and cohorts may have {} quotas in all", limits::QUOTAS);
        sink.report(codes::LIMIT_EXCEEDED, cluster.key, message)
            .help("a queue without `quota` has one for each pool; describe each team's queues in a file of their own");
    }
}
