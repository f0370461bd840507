//! Queues that admit more Pathways heads than their nodes hold.
//!
//! Quota counts cpu and memory, and not nodes. The workload whose head is left over holds its TPUs while it waits, or
//! has the scheduler evict a head of lower priority, whatever the queue's `preempt` says.

use std::collections::HashMap;

use super::candidate::Candidate;
use super::demand::{Demand, Pods};
use super::fit::mismatch;
use super::route::queue_of;
use super::supply::Supply;
use super::{host, topology};
use crate::base::diagnostic::{Diagnostic, Sink, codes};
use crate::base::units::Quantity;
use crate::base::wording::quoted;
use crate::ir::Cluster;
use crate::k8s::Object;

const MORE_ROOM: &str = "add nodes, or have the head request more than half a node, so that quota admits one for each";

/// `admitted` are a workload's pod sets, each with the index of its offer.
pub fn check(admitted: &[(&Candidate, usize)], supply: &Supply, sink: &mut Sink) {
    let (Some(queue), Some(&(head, index))) = (supply.queue, admitted.iter().find(|(it, _)| it.pods.is_head)) else {
        return;
    };
    let Some(offer) = supply.offers.get(index) else { return };
    let (pods, pool) = (head.pods, offer.pool);
    let in_pool = copies_in(head, index, supply);
    let others = admitted.iter().filter(|(other, _)| !other.pods.is_head);
    let others = others.map(|(other, _)| {
        other.offers.iter().map(|index| copies_in(other, *index, supply)).fold(0, u64::saturating_add)
    });
    let heads = others.fold(in_pool, u64::min).saturating_mul(*pods.count);

    // Kueue admits only what fits the nodes that it picks, but it does not keep heads apart.
    if let Some(level) = topology::node_level(offer) {
        if heads > 1 && pods.is_alone_on_host && host::holds_both(pods, pods, pool) {
            let name = quoted(pool.name());
            let message = format!("Kueue may put this head on the node of another in pool {name}, where it cannot run");
            sink.report(codes::HEADS_PACKED, pods.hardware.span, message)
                .also(level.span, "Kueue picks the nodes, and fills one before the next")
                .help("set `head.exclusive = false`, or have the head request more than half a node");
        }
        return;
    }
    let (Some(each), Some(hosts)) = (host::pods_per_host(pods, pool), pool.host_count()) else { return };
    let room = each.saturating_mul(hosts);
    if heads > room && in_pool < u64::MAX {
        let (queue, name) = (quoted(&queue.name), quoted(pool.name()));
        let message = format!("queue {queue} can admit {heads} such Pathways heads, and pool {name} holds {room}");
        sink.report(codes::HEADS_OVER_ADMITTED, pods.hardware.span, message)
            .also(pool.hosts.units.span, "the pool's size")
            .help(MORE_ROOM);
    }
}

/// How many copies of a pod set one offer's quota admits.
fn copies_in(candidate: &Candidate, offer: usize, supply: &Supply) -> u64 {
    let copies = candidate.charges.iter().filter_map(|(resource, total)| {
        let quota = supply.offers.get(offer)?.admissible(resource)?;
        u64::try_from(quota.millis().checked_div(total.millis())?).ok()
    });
    copies.min().unwrap_or(u64::MAX)
}

/// Quota in use, by queue, offer and resource.
type Reserved<'a> = HashMap<(&'a str, usize, &'a str), Quantity>;

/// Submits one copy of each of several workloads in turn. For each pool that runs out of nodes before the queues run
/// out of quota, gives the position of the first workload whose head is left over, and a warning.
pub fn heads_left_over(demands: &[&Demand], cluster: &Cluster, objects: &[Object]) -> Vec<(usize, Diagnostic)> {
    let mut supplies = HashMap::new();
    let (mut used, mut heads, mut found) = (Reserved::new(), HashMap::<&str, u64>::new(), Vec::new());
    for (position, demand) in demands.iter().enumerate() {
        let Some(queue) = queue_of(demand, cluster).map(|queue| queue.name.as_str()) else { continue };
        let supply = supplies.entry(queue).or_insert_with(|| Supply::new(cluster, objects, Some(queue)));
        let mut with_this = used.clone();
        let offers: Option<Vec<usize>> =
            demand.pods.iter().map(|pods| reserve(pods, queue, supply, &mut with_this)).collect();
        let Some(offers) = offers else { continue };
        used = with_this;
        for (pods, index) in demand.pods.iter().zip(offers).filter(|(pods, _)| pods.is_alone_on_host) {
            let Some(offer) = supply.offers.get(index) else { continue };
            let pool = offer.pool;
            let Some(hosts) = pool.host_count() else { continue };
            let count = heads.entry(pool.name()).or_default();
            let had_room = *count <= hosts;
            *count = count.saturating_add(*pods.count);
            if had_room && *count > hosts && topology::node_level(offer).is_none() {
                let name = quoted(pool.name());
                let message = format!(
                    "with the other specs, Kueue can admit {count} Pathways heads, and pool {name} holds {hosts}"
                );
                let mut warning = Diagnostic::new(codes::HEADS_OVER_ADMITTED, pods.hardware.span, message);
                warning.also(pool.hosts.units.span, "the pool's size").help(MORE_ROOM);
                found.push((position, warning));
            }
        }
    }
    found
}

/// Takes the pods' quota from the first offer that has it without borrowing, since two queues cannot both borrow the same.
fn reserve<'a>(pods: &'a Pods, queue: &'a str, supply: &Supply, used: &mut Reserved<'a>) -> Option<usize> {
    let sum = |used: &Reserved, index, (resource, total): (&str, Quantity)| {
        total.saturating_add(used.get(&(queue, index, resource)).copied().unwrap_or_default())
    };
    let (index, _) = supply.offers.iter().enumerate().find(|(index, offer)| {
        let has_quota =
            |total: (&str, Quantity)| offer.allowance(total.0).is_some_and(|it| sum(used, *index, total) <= it.nominal);
        mismatch(pods, offer, supply).is_none() && pods.totals().all(has_quota)
    })?;
    for total in pods.totals() {
        let amount = sum(used, index, total);
        used.insert((queue, index, total.0), amount);
    }
    Some(index)
}
