//! What workloads ask of each queue together, beside its quota.

use std::collections::HashMap;

use super::admit::{self, Usage};
use super::claims;
use super::demand::Demand;
use super::measure::Measure;
use super::route::{self, Route};
use super::supply::{Offer, Supply};
use crate::base::diagnostic::Sink;
use crate::base::units::Quantity;
use crate::ir::Cluster;
use crate::k8s::Object;

/// One pool of one queue, in the units that its quota was written in.
pub struct PoolUsage {
    pub queue: String,
    pub pool: String,
    pub workloads: usize,
    pub demand: String,
    pub quota: String,
    pub borrowable: String,
    pub fit: Fit,
}

/// Whether all the workloads can run at once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    WithinQuota,
    ByBorrowing,
    InTurns,
}

/// A row for each pool of each queue. `objects` are the cluster's, and demands on other queues are left out.
pub fn usage(demands: &[&Demand], cluster: &Cluster, objects: &[Object]) -> Vec<PoolUsage> {
    let counted = Vec::from_iter(demands.iter().map(|demand| claims::counted(std::slice::from_ref(demand), cluster)));
    let mut by_queue = HashMap::<&str, Vec<&Demand>>::new();
    for demand in counted.iter().flat_map(|demands| demands.iter()) {
        if let Route::Through(queue) = route::route(demand, cluster, objects, &mut Sink::default()) {
            by_queue.entry(&queue.name).or_default().push(demand);
        }
    }
    let mut rows = Vec::new();
    for queue in &cluster.queues {
        let supply = Supply::new(cluster, objects, Some(&queue.name));
        let (mut used, mut workloads) = (Usage::new(), vec![0; supply.offers.len()]);
        for demand in by_queue.remove(queue.name.as_str()).unwrap_or_default() {
            for offer in admit::charge(demand, &supply, &mut used) {
                workloads[offer] += 1;
            }
        }
        for (index, offer) in supply.offers.iter().enumerate() {
            let demand = |resource: &str| used.get(&(index, resource)).copied().unwrap_or_default();
            if let Some(row) = row(&queue.name, offer, workloads[index], &demand) {
                rows.push(row);
            }
        }
    }
    rows
}

/// Shows the resource that runs out first, and otherwise the chips.
fn row(queue: &str, offer: &Offer, workloads: usize, demand: &dyn Fn(&str) -> Quantity) -> Option<PoolUsage> {
    let fit = |resource: &str| match demand(resource) {
        demand if offer.limit(resource).is_some_and(|limit| demand > limit) => Fit::InTurns,
        demand if offer.nominal(resource).is_some_and(|nominal| demand > nominal) => Fit::ByBorrowing,
        _ => Fit::WithinQuota,
    };
    let quotas = offer.quota.as_ref()?.iter().rev();
    let (resource, allowance) = quotas.max_by_key(|(resource, allowance)| {
        (fit(resource), offer.pool.chip_resource() == Some(**resource), !allowance.nominal.is_zero())
    })?;
    let measure = Measure::of(offer, resource, [demand(resource), allowance.nominal, allowance.borrowable]);
    Some(PoolUsage {
        queue: queue.to_owned(),
        pool: offer.pool.name().to_owned(),
        workloads,
        demand: measure.amount(demand(resource)),
        quota: measure.number(allowance.nominal),
        borrowable: measure.number(allowance.borrowable),
        fit: fit(resource),
    })
}
