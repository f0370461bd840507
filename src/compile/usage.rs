//! The workloads of a compilation, against the queues that its specs declare.

use std::sync::Arc;

use indexmap::IndexMap;

use super::cluster::{queue_objects, with_named_queues};
use super::link::Compilation;
use crate::ir::Cluster;
use crate::k8s::{Kind, Object};
use crate::quota::{self, Demand, PoolUsage};

/// A workload counts in its own cluster, or else in the first that declares its queue.
pub fn queue_usage(compilation: &Compilation) -> Vec<PoolUsage> {
    let mut clusters = IndexMap::<Vec<String>, (&Arc<Cluster>, Vec<Demand>)>::new();
    let mut unplaced = Vec::new();
    let idle = compilation.clusters.iter().map(|cluster| (cluster, Vec::new()));
    let workloads = compilation.specs.iter().flat_map(|spec| spec.clusters.iter().zip(compilation.workloads_of(spec)));
    for (cluster, demands) in idle.chain(workloads.map(|(cluster, built)| (cluster, quota::demands(&built.objects)))) {
        if cluster.pools.is_empty() {
            unplaced.extend(demands);
        } else if let Some((_, known)) = clusters.values_mut().find(|(known, _)| Arc::ptr_eq(known, cluster)) {
            known.extend(demands);
        } else {
            // Specs that extend one file may each have a copy of it.
            let objects = queue_objects(cluster);
            let content = objects.iter().map(|object| object.value.to_string()).collect();
            clusters.entry(content).or_insert((cluster, Vec::new())).1.extend(demands);
        }
    }

    let mut rows = Vec::new();
    for (cluster, mut demands) in clusters.into_values() {
        let is_here =
            |demand: &mut Demand| matches!(demand.queue.as_ref(), Some(queue) if cluster.declares_queue(queue));
        demands.extend(unplaced.extract_if(.., is_here));
        let demands: Vec<&Demand> = demands.iter().collect();
        let completed = with_named_queues(cluster, quota::namespaces(&demands));
        let cluster = completed.as_ref().unwrap_or(cluster);
        rows.extend(quota::usage(&demands, cluster, &queue_objects(cluster)));
    }
    rows
}

/// The ClusterQueues that the specs declare, whether or not pwc manages them.
pub fn declared_queues(compilation: &Compilation) -> Vec<Object> {
    let objects = compilation.clusters.iter().flat_map(|cluster| queue_objects(cluster));
    objects.filter(|object| object.is(Kind::ClusterQueue)).collect()
}
