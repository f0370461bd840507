//! Hashes that tell whether two specs describe a queue or a pool in the same way.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::supply::Supply;
use crate::base::SmallMap;
use crate::ir::{Cluster, Pool};
use crate::k8s::{Kind, Object};

/// A hash of all that decides what the LocalQueues of one name admit, which leaves out the rest of their cluster.
pub fn terms(cluster: &Cluster, objects: &[Object], name: &str) -> u64 {
    let mut state = DefaultHasher::new();
    (cluster.versions.kueue.to_string(), &cluster.ignored_resources).hash(&mut state);
    cluster.device_classes.iter().for_each(|mapping| mapping.hash(&mut state));
    let queues = cluster.queues.iter().filter(|queue| queue.local_queues.iter().any(|local| *local.name == name));
    let mut deciding = HashSet::from([(Kind::LocalQueue, name)]);
    for queue in queues {
        deciding.insert((Kind::ClusterQueue, &queue.name));
        for offer in &Supply::new(cluster, objects, Some(&queue.name)).offers {
            deciding.insert((Kind::ResourceFlavor, offer.pool.name()));
            if let Some(topology) = offer.pool.flavor.topology() {
                deciding.insert((Kind::Topology, topology));
            }
            hash_hosts(offer.pool, &mut state);
            for allowance in offer.quota.iter().flat_map(SmallMap::values) {
                allowance.borrowable.millis().hash(&mut state);
            }
        }
    }
    for object in objects {
        if Kind::of(&object.value).is_some_and(|kind| deciding.contains(&(kind, object.name()))) {
            object.value.hash(&mut state);
        }
    }
    state.finish()
}

/// Hashes a pool's hardware, size and resources, which its flavor does not show.
pub fn hash_hosts(pool: &Pool, state: &mut impl Hasher) {
    (pool.hosts.hardware.to_string(), pool.hosts.count(), pool.unknown).hash(state);
    for (resource, amount) in &pool.stated {
        (resource, amount.millis()).hash(state);
    }
}
