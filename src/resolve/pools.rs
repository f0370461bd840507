//! What a queued pod needs because of the pools around it: to keep off spot nodes, and to keep a slice whole.

use crate::base::source::At;
use crate::hardware::Hardware;
use crate::ir::choices::Capacity;
use crate::ir::{Cluster, Entries, Hosts, Placement, Pod, Pool, Queue};
use crate::k8s::labels::{gke, kueue};

/// Whether any pod would be different without this cluster's pools.
pub fn can_change_pods(cluster: &Cluster) -> bool {
    cluster.is_verbatim
        || cluster.pools.iter().any(|pool| {
            pool.capacity() != Capacity::OnDemand
                || pool.flavor.taints.iter().any(|taint| taint.is_declared)
                || depth(pool, gke::NODE_POOL).is_some()
        })
}

/// Whether a pod that names no capacity could be charged to an on-demand pool, and yet run on spot nodes.
pub fn must_keep_off_spot(pod: &Pod, hardware: &Hardware, queue: Option<&Queue>, cluster: &Cluster) -> bool {
    if cluster.is_verbatim {
        return false;
    }
    let is_patched_to_spot =
        pod.patch.merge.as_deref().is_some_and(|(spec, _)| spec["nodeSelector"].get(gke::SPOT).is_some());
    if pod.node_selector.contains_key(gke::SPOT) || is_patched_to_spot {
        return false;
    }
    let fits = |pool: &Pool, capacity| pool.capacity() == capacity && pool.matches(hardware, &pod.node_selector);
    let mut spot_pools = cluster.pools.iter().filter(|pool| fits(pool, Capacity::Spot));
    spot_pools.any(|spot| {
        let is_in_queue = cluster.pools_of(queue).any(|pool| pool.name() == spot.name());
        let mut on_demand = cluster.pools_of(queue).filter(|pool| fits(pool, Capacity::OnDemand));
        on_demand
            .any(|pool| is_in_queue || !(rules_out(&pool.flavor.labels, spot) || rules_out(&pod.node_selector, spot)))
    })
}

/// Whether a pod's own selector, or the labels that Kueue adds to it, keep it off the nodes of `other`.
fn rules_out(labels: &Entries, other: &Pool) -> bool {
    labels.iter().any(|(key, value)| match other.flavor.labels.get(key) {
        Some(others) => others != value,
        None => [gke::NODE_POOL, gke::RESERVATION_NAME].contains(&key.as_str()),
    })
}

/// The placement that has Kueue keep each slice in one node pool, if the pod's own does not and the pools allow it.
///
/// With a topology Kueue picks the nodes, and takes no notice of the exclusive placement of JobSet and LWS.
pub fn whole_slices(pod: &Pod, hosts: &Hosts, queue: At<Option<&Queue>>, cluster: &Cluster) -> Option<At<Placement>> {
    let is_placed_by_hand = pod.annotations.keys().any(|key| key.starts_with(kueue::POD_SET_PREFIX));
    let capacity = hosts.capacity.map(|capacity| *capacity);
    if !hosts.owns_node_pools()
        || capacity == Some(Capacity::Flex)
        || is_placed_by_hand
        || pod.node_selector.contains_key(gke::NODE_POOL)
    {
        return None;
    }
    let pools: Vec<&Pool> = cluster
        .pools_of(*queue)
        .filter(|pool| pool.matches(&hosts.hardware, &pod.node_selector))
        .filter(|pool| capacity.is_none_or(|kind| kind == pool.capacity()))
        .collect();
    if pools.iter().all(|pool| pool.size().is_some_and(|slices| *slices == 1)) {
        return None;
    }
    let is_wider = |level: &str| {
        pools.iter().all(|pool| depth(pool, level).zip(depth(pool, gke::NODE_POOL)).is_some_and(|(own, it)| own < it))
    };
    let required = Placement::Required(gke::NODE_POOL.to_owned());
    let Some(written) = &pod.placement else {
        return pools.iter().all(|pool| depth(pool, gke::NODE_POOL).is_some()).then(|| queue.with(required));
    };
    // A node pool lies within one domain of each wider level, so requiring it meets what was asked as well.
    match &written.value {
        Placement::Required(level) if is_wider(level) => Some(written.with(required)),
        Placement::Preferred(level) if is_wider(level) => Some(written.with(Placement::NodePoolsNear(level.clone()))),
        Placement::Preferred(level) if level == gke::NODE_POOL => Some(written.with(required)),
        _ => None,
    }
}

/// The place of a level in a pool's topology, counted from the widest.
fn depth(pool: &Pool, level: &str) -> Option<usize> {
    pool.flavor.levels.iter().position(|own| **own == level)
}
