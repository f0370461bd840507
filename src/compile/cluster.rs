//! A `[cluster]`'s way through the phases, which it takes once for all the specs that have it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::iter;
use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, Sink};
use crate::base::source::{At, SourceMap};
use crate::document::Node;
use crate::ir::{Cluster, Queue, Quota};
use crate::k8s::Object;
use crate::quota::{self, Demand, Supplies};
use crate::{lower, patch, resolve, spec, verify};

/// The diagnostics are kept by phase, because a spec reports only those of the phases that it reaches itself.
#[derive(Clone, Default)]
pub struct CompiledCluster {
    pub described: Arc<Cluster>,
    pub found_by_typing: Vec<Diagnostic>,
    pub found_by_resolving: Vec<Diagnostic>,
    lowered: Lowered,
    /// `described`, with the pools and queues of another spec.
    joined: Option<Cluster>,
}

/// A cluster's own objects, patched and verified.
#[derive(Clone, Default)]
struct Lowered {
    supplies: Arc<Supplies>,
    diagnostics: Vec<Diagnostic>,
    queues_digest: Option<u64>,
}

impl CompiledCluster {
    /// `node` is the value of the key `cluster`.
    pub fn new(node: Node, sources: &SourceMap) -> Self {
        let mut compiled = Self::default();
        let mut sink = Sink::default();
        let keys = spec::read_cluster(node, sources, &mut sink);
        compiled.found_by_typing = sink.finish();
        let Some(keys) = keys else {
            return compiled;
        };
        if compiled.found_by_typing.iter().any(Diagnostic::is_error) {
            return compiled;
        }

        let mut sink = Sink::default();
        compiled.described = Arc::new(resolve::cluster::resolve(&keys, &mut sink));
        if !sink.has_errors() {
            compiled.lowered = Lowered::new(&compiled.described);
        }
        compiled.found_by_resolving = sink.finish();
        compiled
    }

    /// The same, for a spec whose pods run in the pools of `other`.
    pub fn beside(&self, other: &Cluster) -> Self {
        let (pools, queues) = (other.pools.clone(), other.queues.clone());
        let mut joined = Cluster { pools, queues, is_verbatim: other.is_verbatim, ..(*self.described).clone() };
        // Such a cluster has only the priorities that it lists.
        if other.is_verbatim {
            joined.priorities.extend(other.priorities.clone());
        }
        Self { joined: Some(joined), ..self.clone() }
    }

    /// Whether no phase had anything to say of it.
    pub fn is_clean(&self) -> bool {
        [&self.found_by_typing, &self.found_by_resolving, &self.lowered.diagnostics]
            .iter()
            .all(|found| found.is_empty())
    }

    /// The cluster for which a spec's pods are made.
    pub fn for_pods(&self) -> &Cluster {
        self.joined.as_ref().unwrap_or(&self.described)
    }

    /// Reports the mistakes in the cluster's objects, and if there are none, checks one workload's demands.
    /// Returns the digest of the queues that the cluster declares, if they are valid.
    pub fn check(&self, demands: &[Demand], sink: &mut Sink) -> Option<u64> {
        let named = iter::once_with(|| quota::namespaces(&Vec::from_iter(demands))).flatten();
        match with_named_queues(&self.described, named) {
            Some(completed) => {
                Lowered::new(&Arc::new(completed)).check(demands, sink);
                None
            }
            None => {
                self.lowered.check(demands, sink);
                self.lowered.queues_digest
            }
        }
    }
}

impl Lowered {
    fn new(cluster: &Arc<Cluster>) -> Self {
        let mut sink = Sink::default();
        let objects = all_objects(cluster, &mut sink);
        if !sink.has_errors() {
            verify::kueue::check(&objects, cluster, &mut sink);
        }
        let has_valid_queues = !cluster.queues.is_empty() && !sink.has_errors();
        let queues_digest = has_valid_queues.then(|| queues_digest(cluster, &objects));
        let supplies = Arc::new(Supplies::new(Arc::clone(cluster), objects));
        Self { supplies, diagnostics: sink.finish(), queues_digest }
    }

    fn check(&self, demands: &[Demand], sink: &mut Sink) {
        sink.extend(self.diagnostics.iter().cloned());
        if !sink.has_errors() {
            quota::check(demands, &self.supplies, sink);
        }
    }
}

/// Its Kueue objects and its PriorityClasses.
pub fn all_objects(cluster: &Cluster, sink: &mut Sink) -> Vec<Object> {
    let mut objects = patch::apply(lower::kueue::cluster(cluster, cluster.flavors()), sink);
    objects.extend(patch::apply(lower::kueue::priority_classes(&cluster.priorities), sink));
    objects
}

/// The Kueue objects of a cluster whose mistakes have been reported already.
pub fn queue_objects(cluster: &Cluster) -> Vec<Object> {
    patch::apply(lower::kueue::cluster(cluster, cluster.flavors()), &mut Sink::default())
}

pub fn supplies(cluster: &Arc<Cluster>) -> Supplies {
    Supplies::new(Arc::clone(cluster), queue_objects(cluster))
}

/// Where there are pools but no queues, each queue that a workload names has all of every pool.
/// `named` are those queues, each with its namespaces. `None` for any other cluster, and for a verbatim one.
pub fn with_named_queues(
    cluster: &Cluster,
    named: impl IntoIterator<Item = (At<String>, Vec<At<String>>)>,
) -> Option<Cluster> {
    if !cluster.queues.is_empty() || cluster.pools.is_empty() || cluster.is_verbatim {
        return None;
    }
    let queue = |(name, namespaces)| Queue::new(name, namespaces, cluster.pools.iter().map(Quota::all_of).collect());
    Some(Cluster { queues: named.into_iter().map(queue).collect(), ..cluster.clone() })
}

fn queues_digest(cluster: &Cluster, objects: &[Object]) -> u64 {
    let mut state = DefaultHasher::new();
    (cluster.versions.kueue.to_string(), &cluster.ignored_resources, cluster.is_verbatim).hash(&mut state);
    for object in objects {
        object.value.hash(&mut state);
    }
    for pool in &cluster.pools {
        quota::hash_hosts(pool, &mut state);
    }
    state.finish()
}
