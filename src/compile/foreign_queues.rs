//! Workloads against the queues that other specs of the run declare, for a spec that does not extend their file.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::cluster::supplies;
use super::outcome::Outcome;
use crate::base::diagnostic::{Diagnostic, Sink};
use crate::ir::Cluster;
use crate::quota::{self, Demand, Supplies};

pub struct ForeignQueues<'a> {
    /// One of each content: that of the earliest spec.
    clusters: Vec<Declaring<'a>>,
    /// For each queue that a workload names without declaring it, the index of the cluster to check it against.
    owners: HashMap<&'a str, usize>,
}

/// A cluster that declares queues.
struct Declaring<'a> {
    cluster: &'a Arc<Cluster>,
    digest: u64,
    /// Most runs need none of these, so outcomes do not keep them.
    supplies: OnceCell<Supplies>,
}

impl<'a> ForeignQueues<'a> {
    /// A queue that specs declare differently gets no owner, since they may be of different clusters.
    pub fn new(specs: &'a [Outcome]) -> Self {
        let mut seen = HashSet::new();
        let declaring = |spec: &'a Outcome| {
            Some(Declaring { cluster: &spec.cluster, digest: spec.queues_digest?, supplies: OnceCell::new() })
        };
        let clusters: Vec<_> = specs.iter().filter_map(declaring).filter(|it| seen.insert(it.digest)).collect();

        let demands = specs.iter().flat_map(Outcome::demands_on_undeclared_queues);
        let mut candidates: HashMap<&str, Vec<usize>> =
            demands.filter_map(|demand| Some((demand.queue.as_ref()?.as_str(), Vec::new()))).collect();
        for (index, declaring) in clusters.iter().enumerate() {
            for (local, _) in declaring.cluster.local_queues() {
                if let Some(indexes) = candidates.get_mut(local.name.as_str())
                    && indexes.last() != Some(&index)
                {
                    indexes.push(index);
                }
            }
        }

        let mut owners = HashMap::new();
        for (queue, indexes) in candidates {
            let terms =
                |index: usize| quota::terms(clusters[index].cluster, clusters[index].supplies().objects(), queue);
            if let Some((&first, others)) = indexes.split_first() {
                let agreed = terms(first);
                if others.iter().all(|&other| terms(other) == agreed) {
                    owners.insert(queue, first);
                }
            }
        }
        Self { clusters, owners }
    }

    /// The cluster of another spec that declares this workload's queue.
    pub fn owner(&self, demand: &Demand) -> Option<&'a Arc<Cluster>> {
        Some(self.declaring(demand)?.cluster)
    }

    /// The same, with its [`Outcome::queues_digest`].
    pub fn owner_with_digest(&self, demand: &Demand) -> Option<(u64, &'a Arc<Cluster>)> {
        self.declaring(demand).map(|it| (it.digest, it.cluster))
    }

    fn declaring(&self, demand: &Demand) -> Option<&Declaring<'a>> {
        self.clusters.get(*self.owners.get(demand.queue.as_ref()?.as_str())?)
    }

    /// What these queues have to say of a spec's workloads, beyond what the spec has reported or allows.
    pub fn check(&self, spec: &Outcome) -> Vec<Diagnostic> {
        let mut sink = Sink::default();
        if let Some(workload) = &spec.workload {
            let mut by_owner = IndexMap::<usize, Vec<Demand>>::new();
            for demand in &workload.demands_on_undeclared_queues {
                if let Some(&owner) = demand.queue.as_ref().and_then(|queue| self.owners.get(queue.as_str())) {
                    by_owner.entry(owner).or_default().push(demand.clone());
                }
            }
            for (owner, demands) in by_owner {
                quota::check(&demands, self.clusters[owner].supplies(), &mut sink);
            }
        }
        let mut diagnostics = sink.finish();
        diagnostics.retain(|found| !spec.allowed.silences(found));
        // Skip a pool diagnostic that repeats one already reported for the machine type.
        diagnostics.retain(|found| {
            !spec.diagnostics.iter().any(|said| said.code == found.code && said.primary.span == found.primary.span)
        });
        diagnostics
    }
}

impl Declaring<'_> {
    fn supplies(&self) -> &Supplies {
        self.supplies.get_or_init(|| supplies(self.cluster))
    }
}
