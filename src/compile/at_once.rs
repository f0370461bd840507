//! The runs of a sweep against the quota of their queues.

use std::sync::Arc;

use indexmap::IndexMap;

use super::cluster::{queue_objects, with_named_queues};
use super::link::{Compilation, CompiledSpec};
use crate::ir::Cluster;
use crate::quota::{self, AtOnce, Demand};

/// The runs that are counted against one `[cluster]`.
pub struct RunsInCluster<'a> {
    /// The name of the first of them.
    pub first: &'a str,
    /// One for each queue of known quota that they go to.
    pub queues: Vec<AtOnce>,
}

/// Expressions can give each run another queue, and even another `[cluster]`.
pub fn at_once<'a>(spec: &'a CompiledSpec, compilation: &'a Compilation) -> Vec<RunsInCluster<'a>> {
    let mut by_cluster = IndexMap::<*const Cluster, (&Cluster, &str, Vec<Vec<Demand>>)>::new();
    for (built, own) in compilation.workloads_of(spec).iter().zip(&spec.clusters) {
        let demands = quota::demands(&built.objects);
        let cluster = cluster_of(&demands, own, compilation);
        let entry = by_cluster.entry(Arc::as_ptr(cluster));
        let (_, _, runs) = entry.or_insert((cluster, &built.workload.name, Vec::new()));
        runs.push(demands);
    }
    let count = |(cluster, first, runs): (&Cluster, &'a str, Vec<Vec<Demand>>)| {
        let completed = with_named_queues(cluster, quota::namespaces(&Vec::from_iter(runs.iter().flatten())));
        let cluster = completed.as_ref().unwrap_or(cluster);
        RunsInCluster { first, queues: quota::at_once(&runs, cluster, &queue_objects(cluster)) }
    };
    by_cluster.into_values().map(count).collect()
}

/// A run's own cluster if that has pools, or else the first that declares its queue.
fn cluster_of<'a>(demands: &[Demand], own: &'a Arc<Cluster>, compilation: &'a Compilation) -> &'a Arc<Cluster> {
    match demands.iter().find_map(|demand| demand.queue.as_ref()) {
        Some(queue) if own.pools.is_empty() => {
            compilation.clusters.iter().find(|cluster| cluster.declares_queue(queue)).unwrap_or(own)
        }
        _ => own,
    }
}
