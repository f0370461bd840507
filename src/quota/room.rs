//! How much a queue could admit, in the units of its quota.

use super::measure::Measure;
use super::supply::{Offer, Supply};
use crate::ir::{CPU, Cluster};
use crate::k8s::Object;

/// For each pool of a queue, its name and words such as `2 slices of v6e 4x4, and can borrow 2`.
pub fn room(cluster: &Cluster, objects: &[Object], queue: &str) -> Vec<(String, String)> {
    let describe = |offer: &Offer| {
        let resource = offer.pool.chip_resource().unwrap_or(CPU);
        let allowance = offer.allowance(resource)?;
        let (own, borrowable) = (allowance.nominal, allowance.borrowable);
        let measure = Measure::of(offer, resource, [own, borrowable, own]);
        let mut words = measure.amount(own);
        if !borrowable.is_zero() {
            words += &format!(", and can borrow {}", measure.number(borrowable));
        }
        Some((offer.pool.name().to_owned(), words))
    };
    Supply::new(cluster, objects, Some(queue)).offers.iter().filter_map(describe).collect()
}
