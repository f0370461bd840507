//! The Pathways heads of all the specs of a run, against the nodes that they share.

use indexmap::IndexMap;

use super::cluster::queue_objects;
use super::findings::Findings;
use super::foreign_queues::ForeignQueues;
use super::outcome::Outcome;
use crate::ir::Cluster;
use crate::quota::{self, Demand};

pub fn check(specs: &[Outcome], foreign: &ForeignQueues, findings: &mut Findings) {
    let mut by_cluster = IndexMap::<u64, (&Cluster, Vec<(usize, &Demand)>)>::new();
    for (index, spec) in specs.iter().enumerate() {
        for demand in spec.workload.iter().flat_map(|workload| &workload.demands_with_heads) {
            let is_declared = demand.queue.as_ref().is_some_and(|queue| spec.cluster.declares_queue(queue));
            let own = spec.queues_digest.map(|digest| (digest, &spec.cluster));
            if let Some((digest, cluster)) = if is_declared { own } else { foreign.owner_with_digest(demand) } {
                by_cluster.entry(digest).or_insert((cluster, Vec::new())).1.push((index, demand));
            }
        }
    }
    for (cluster, members) in by_cluster.into_values().filter(|(_, members)| members.len() > 1) {
        let (indexes, demands): (Vec<usize>, Vec<&Demand>) = members.into_iter().unzip();
        let objects = queue_objects(cluster);
        for (position, found) in quota::heads_left_over(&demands, cluster, &objects) {
            let index = indexes[position];
            let spec = &specs[index];
            if !spec.allowed.silences(&found) && spec.diagnostics.iter().all(|said| said.code != found.code) {
                findings.add(&found, [index]);
            }
        }
    }
}
