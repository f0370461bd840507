//! Warnings about a spec that is fine alone, but not beside the other specs of its cluster.

use std::collections::HashSet;
use std::sync::Arc;

use compact_str::CompactString;
use indexmap::IndexMap;

use super::cluster::supplies;
use super::findings::Findings;
use super::foreign_queues::ForeignQueues;
use super::outcome::{Outcome, QuotaEdit};
use crate::base::diagnostic::{Diagnostic, Sink, codes};
use crate::base::source::{At, SourceId, SourceKind};
use crate::base::wording::{counted, quoted};
use crate::document::{Files, Node};
use crate::ir::Cluster;
use crate::quota::{self, Demand};

/// At most one for each queue of a merged `[cluster]`.
pub fn quota_edits(cluster: Option<&Node>) -> Vec<QuotaEdit> {
    let queues = cluster.and_then(|cluster| cluster.get("queues")?.table()).into_iter().flatten();
    let edit = |(name, queue): (&CompactString, &Node)| {
        let mut last = None;
        queue.get("quota")?.visit(&mut |_, node| {
            if node.table().is_none() && node.key.source != queue.key.source {
                last = Some(node);
            }
        });
        let earlier = last?.replaced.map_or(queue.key, |replaced| replaced.span);
        Some(QuotaEdit { queue: At::new(name.to_string(), queue.key), span: last?.span, earlier })
    };
    queues.filter_map(edit).collect()
}

pub fn check(specs: &[Outcome], foreign: &ForeignQueues, files: &Files<'_>, findings: &mut Findings) {
    let mut warn = |index: usize, found: Diagnostic| {
        if !specs[index].allowed.silences(&found) {
            findings.add(&found, [index]);
        }
    };
    let cluster_files: Vec<&Outcome> = specs.iter().filter(|spec| spec.is_only_cluster).collect();
    check_quota_edits(specs, &cluster_files, files, &mut warn);
    check_unextended(specs, &cluster_files, foreign, &mut warn);
    check_servers(specs, foreign, &mut warn);
}

/// One cluster's file may well adjust another's quota, and `--set` reaches the cluster's file too.
fn check_quota_edits(
    specs: &[Outcome],
    cluster_files: &[&Outcome],
    files: &Files<'_>,
    warn: &mut dyn FnMut(usize, Diagnostic),
) {
    let read = cluster_files.iter().flat_map(|spec| &spec.files);
    let owned: HashSet<SourceId> = read.filter_map(|file| files.source_of(file)).collect();
    let digests: HashSet<_> = cluster_files.iter().map(|spec| spec.queues_digest).collect();
    for (index, spec) in specs.iter().enumerate().filter(|(_, spec)| !digests.contains(&spec.queues_digest)) {
        for QuotaEdit { queue, span, earlier } in &spec.quota_edits {
            let is_flag = files.sources.get(span.source).is_some_and(|source| source.kind == SourceKind::Flag);
            if owned.contains(&queue.span.source) && !owned.contains(&span.source) && !is_flag {
                let message = format!("a workload rewrites the quota of queue {}", quoted(queue));
                let mut found = Diagnostic::new(codes::REWRITTEN_QUOTA, *span, message);
                found
                    .also(*earlier, "Kueue goes by the cluster's file")
                    .help("delete this, or change the quota in the cluster's file; `--cluster` makes this an error");
                warn(index, found);
            }
        }
    }
}

/// A spec that knows of no pool or queue, against the one cluster that the run describes.
fn check_unextended(
    specs: &[Outcome],
    cluster_files: &[&Outcome],
    foreign: &ForeignQueues,
    warn: &mut dyn FnMut(usize, Diagnostic),
) {
    let mut described = cluster_files.iter().filter(|spec| spec.queues_digest.is_some());
    let Some(only) = described.next() else { return };
    if described.any(|other| other.queues_digest != only.queues_digest) {
        return;
    }
    let supplies = supplies(&only.cluster);
    let is_unextended = |spec: &Outcome| spec.cluster.pools.is_empty() && spec.cluster.queues.is_empty();
    for (index, spec) in specs.iter().enumerate().filter(|(_, spec)| is_unextended(spec)) {
        // `--target kueue` makes the queues that nobody declares.
        let is_stray = |demand: &&Demand| spec.wants_queues.is_none() && foreign.owner(demand).is_none();
        let unqueued = spec.workload.iter().flat_map(|workload| &workload.unqueued_demands);
        let mut sink = Sink::default();
        for demand in spec.demands_on_undeclared_queues().filter(is_stray).chain(unqueued) {
            quota::check(std::slice::from_ref(demand), &supplies, &mut sink);
        }
        for found in sink.finish() {
            let code = match found.code {
                codes::UNKNOWN_REFERENCE => codes::QUEUE_NOT_IN_CLUSTER,
                codes::OVER_QUOTA => codes::LARGER_THAN_CLUSTER,
                _ => continue,
            };
            let mut found = Diagnostic { code, ..found };
            found.also(only.cluster.span, "the only cluster of this run, which this spec does not extend");
            warn(index, found);
        }
    }
}

/// Jobs take turns in a queue. Servers never end, so all of a queue's must fit at once.
fn check_servers(specs: &[Outcome], foreign: &ForeignQueues, warn: &mut dyn FnMut(usize, Diagnostic)) {
    let mut by_queue = IndexMap::<(u64, &str), (&Arc<Cluster>, Vec<usize>, Vec<Demand>)>::new();
    for (index, spec) in specs.iter().enumerate() {
        for demand in spec.workload.iter().flat_map(|workload| &workload.server_demands) {
            let own = spec.queues_digest.map(|digest| (digest, &spec.cluster));
            if let Some((digest, cluster)) = own.or_else(|| foreign.owner_with_digest(demand))
                && let Some(queue) = quota::queue_of(demand, cluster)
            {
                let (_, owners, demands) = by_queue.entry((digest, &queue.name)).or_insert((cluster, vec![], vec![]));
                owners.push(index);
                demands.push(demand.at_its_smallest());
            }
        }
    }
    let mut by_digest = IndexMap::new();
    for ((digest, queue), (cluster, owners, demands)) in by_queue.into_iter().filter(|(_, it)| it.1.len() > 1) {
        let supplies = by_digest.entry(digest).or_insert_with(|| supplies(cluster));
        let fit = |count: &usize| {
            let mut sink = Sink::default();
            quota::check(&demands[..*count], supplies, &mut sink);
            sink.finish().iter().all(|found| found.code != codes::OVER_QUOTA)
        };
        let admitted =
            if fit(&demands.len()) { continue } else { Vec::from_iter(1..demands.len()).partition_point(fit) };
        // One that is too large by itself has been refused already.
        if admitted > 0 {
            let others = counted(admitted, "other server");
            let message = format!("queue {} has no room for this server beside {others}", quoted(queue));
            let mut found = Diagnostic::new(codes::SERVERS_OVER_QUOTA, demands[admitted].copies.span, message);
            found
                .label("servers never end, so some replicas would wait for ever")
                .also(demands[admitted - 1].copies.span, "this holds quota too")
                .help("lower `replicas`, raise the queue's quota, or use another queue");
            warn(owners[admitted], found);
        }
    }
}
