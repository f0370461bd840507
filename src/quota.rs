//! What the final pods demand, and whether the cluster can give it.
//!
//! `demand` reads workloads and `supply` reads Kueue's objects, both after patches. `route` finds a workload's
//! queue, and `cohort` what that can borrow. `fit` says where a pod can run and where Kueue would put it, and `admit`
//! simulates admission on an idle cluster. `packing` then puts the admitted pods on nodes. `derive` goes the other way,
//! from demand to queues.

mod admit;
mod at_once;
mod bins;
mod candidate;
mod claims;
mod cohort;
mod demand;
mod derive;
mod features;
mod fit;
mod heads;
mod host;
mod host_network;
mod measure;
mod no_pool;
mod over_quota;
mod packing;
mod required;
mod room;
mod route;
mod stages;
mod supplies;
mod supply;
mod terms;
mod topology;
mod usage;

pub use at_once::{AtOnce, at_once};
pub use claims::count_claims;
pub use demand::{Demand, demands};
pub use derive::{contested_pools, derive, namespaces};
pub use fit::tolerates;
pub use heads::heads_left_over;
pub use measure::{noun, shown};
pub use required::{require_own_targets, require_queues};
pub use room::room;
pub use route::queue_of;
pub use supplies::Supplies;
pub use terms::{hash_hosts, terms};
pub use usage::{Fit, PoolUsage, usage};

use crate::base::SmallMap;
use crate::base::diagnostic::Sink;
use route::Route;

/// Checks one workload's demands against a cluster.
pub fn check(demands: &[Demand], supplies: &Supplies, sink: &mut Sink) {
    let cluster = supplies.cluster();
    let mut by_queue = SmallMap::<Option<&str>, Vec<&Demand>>::new();
    let demands = claims::counted(demands, cluster);
    for demand in demands.iter() {
        let is_queued = route::is_queued(demand, cluster);
        features::check_integration(demand, cluster, sink);
        for pods in &demand.pods {
            features::check_pods(pods, is_queued, cluster, sink);
        }
        claims::check(demand, cluster, sink);
        host_network::check(demand, cluster, sink);
        if is_queued {
            features::check_workload_priority(demand, cluster, sink);
        }
        match route::route(demand, cluster, supplies.objects(), sink) {
            Route::Through(queue) => by_queue.entry(Some(&queue.name)).or_default().push(demand),
            // Someone else's flavors need not stand for all of the cluster's nodes.
            Route::Direct if !cluster.pools.is_empty() && !cluster.is_verbatim => {
                by_queue.entry(None).or_default().push(demand);
            }
            Route::Direct | Route::Unknown => demand.pods.iter().for_each(|pods| host::check_in_catalogue(pods, sink)),
            Route::Refused => {}
        }
    }
    for (queue, demands) in by_queue {
        supplies.with(queue, |supply| match demands.as_slice() {
            // Kueue holds quota for all of a JobSet's stages at once. Without it, they take turns.
            [only] if queue.is_none() && only.has_stages() => {
                only.by_stage().for_each(|stage| admit::admit(&[&stage], supply, sink));
            }
            all => admit::admit(all, supply, sink),
        });
    }
}
