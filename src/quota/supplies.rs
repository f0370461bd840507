//! The supply of each of a cluster's queues, worked out once however many workloads are checked against it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::supply::Supply;
use crate::ir::Cluster;
use crate::k8s::Object;

/// Under `None` is the bare cluster's.
type ByQueue<'a> = HashMap<Option<&'a str>, OnceLock<Supply<'a>>>;

self_cell::self_cell! {
    struct Cell {
        owner: (Arc<Cluster>, Vec<Object>),
        #[not_covariant]
        dependent: ByQueue,
    }
}

/// A cluster, its Kueue objects, and what they offer.
pub struct Supplies(Cell);

impl Supplies {
    pub fn new(cluster: Arc<Cluster>, objects: Vec<Object>) -> Self {
        Self(Cell::new((cluster, objects), |(cluster, _)| {
            let queues = cluster.queues.iter().map(|queue| Some(queue.name.as_str()));
            queues.chain([None]).map(|queue| (queue, OnceLock::new())).collect()
        }))
    }

    pub fn cluster(&self) -> &Cluster {
        &self.0.borrow_owner().0
    }

    pub fn objects(&self) -> &[Object] {
        &self.0.borrow_owner().1
    }

    /// Calls `work` with the supply of a ClusterQueue, or of the bare cluster. A run uses few of a large cluster's
    /// queues, so each is read only on first use.
    pub(super) fn with(&self, queue: Option<&str>, work: impl FnOnce(&Supply)) {
        self.0.with_dependent(|(cluster, objects), by_queue| {
            let declared = cluster.queues.iter().map(|it| it.name.as_str()).find(|&name| Some(name) == queue);
            work(by_queue[&declared].get_or_init(|| Supply::new(cluster, objects, declared)));
        });
    }
}

impl Default for Supplies {
    fn default() -> Self {
        Self::new(Arc::default(), Vec::new())
    }
}
