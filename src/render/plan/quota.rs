//! Quota, in the units that it was written in.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::base::wording::counted;
use crate::compile::{Compilation, declared_queues};
use crate::ir::{CPU, Cluster, Pool, Quota, QuotaUnit};
use crate::k8s::view::{self, Cursor};
use crate::k8s::{Kind, Object};

const FIELDS: [&str; 3] = ["nominalQuota", "borrowingLimit", "lendingLimit"];

/// The quota that `[cluster]` tables state, by the kind and name of its owner, and its pool.
pub struct Written<'a>(HashMap<(Kind, &'a str, &'a str), (&'a Quota, &'a Pool)>);

impl<'a> Written<'a> {
    pub fn new(clusters: &'a [Arc<Cluster>]) -> Self {
        let mut written = HashMap::new();
        for cluster in clusters {
            let pools: HashMap<&str, &Pool> = cluster.pools.iter().map(|pool| (pool.name(), pool)).collect();
            let queues = cluster.queues.iter().map(|it| (Kind::ClusterQueue, &it.name, &it.quotas));
            let cohorts = cluster.cohorts.iter().map(|it| (Kind::Cohort, &it.name, &it.quotas));
            for (kind, name, quotas) in queues.chain(cohorts) {
                let known = quotas.iter().filter_map(|quota| Some((quota, *pools.get(quota.flavor.as_str())?)));
                written.extend(known.map(|(quota, pool)| ((kind, name.as_str(), pool.name()), (quota, pool))));
            }
        }
        Self(written)
    }
}

/// Each quota that the specs declare, in words, by queue and pool.
pub fn queue_quotas(compilation: &Compilation) -> IndexMap<(String, String), String> {
    let (written, mut quotas) = (Written::new(&compilation.clusters), IndexMap::new());
    for queue in &declared_queues(compilation) {
        for flavor in view::flavor_quotas(Cursor::root(queue)) {
            let mut parts = describe(queue, flavor, &written);
            parts.retain(|part| !part.is_empty());
            let words = if parts.is_empty() { "0".to_owned() } else { parts.join(", ") };
            quotas.insert((queue.name().to_owned(), flavor.get("name").text().to_owned()), words);
        }
    }
    quotas
}

/// The slices, nodes or chips of `owner`'s entry for a flavor, and then each resource that those do not account for.
/// The figures are the object's, so that patches count.
pub fn describe(owner: &Object, flavor: Cursor, written: &Written) -> Vec<String> {
    let resources = flavor.get("resources");
    let stated =
        Kind::of(&owner.value).and_then(|kind| written.0.get(&(kind, owner.name(), flavor.get("name").text())));
    let Some((&(quota, pool), counts)) = stated.and_then(|it| Some((it, counts(resources, it.0.unit, it.1)?))) else {
        return resources.items().map(in_resources).collect();
    };
    let implied = counts.map(|count| Some(quota.unit.amounts(count?, pool, quota.is_of_hosts)));
    let is_implied = |resource: &Cursor| {
        let amount = |index: usize| implied[index].as_ref()?.get(resource.get("name").text()).copied();
        (0..FIELDS.len()).all(|index| resource.get(FIELDS[index]).quantity() == amount(index))
    };
    let [nominal, borrow, lend] = counts;
    let unit = if quota.unit == QuotaUnit::Chips { "chip" } else { pool.unit() };
    let units = counted(nominal.unwrap_or(0), unit) + &limits(borrow, lend);
    std::iter::once(units).chain(resources.items().filter(|it| !is_implied(it)).map(in_resources)).collect()
}

/// Each of `FIELDS` in this unit. `None` unless all that are set come to whole numbers.
fn counts(resources: Cursor, unit: QuotaUnit, pool: &Pool) -> Option<[Option<u32>; 3]> {
    let resource = pool.chip_resource().unwrap_or(CPU);
    let each = unit.amounts(1, pool, false).get(resource)?.millis();
    let (quota, mut counts) = (resources.named(resource)?, [None; 3]);
    for (field, count) in FIELDS.into_iter().zip(&mut counts) {
        if let Some(amount) = quota.get(field).quantity() {
            if amount.millis().checked_rem(each)? != 0 {
                return None;
            }
            *count = Some(u32::try_from(amount.millis() / each).ok()?);
        }
    }
    Some(counts)
}

/// Empty for a resource of which there is none, and no stated right to borrow any.
fn in_resources(resource: Cursor) -> String {
    let [nominal, borrow, lend] = FIELDS.map(|field| resource.get(field).quantity());
    let nominal = nominal.unwrap_or_default();
    if nominal.is_zero() && borrow.unwrap_or_default().is_zero() {
        return String::new();
    }
    format!("{} {nominal}{}", resource.get("name").text(), limits(borrow, lend))
}

fn limits<T: std::fmt::Display>(borrow: Option<T>, lend: Option<T>) -> String {
    let limits = [("borrows", borrow), ("lends", lend)].into_iter();
    let limits: Vec<String> = limits.filter_map(|(verb, most)| Some(format!("{verb} up to {}", most?))).collect();
    if limits.is_empty() { String::new() } else { format!(" ({})", limits.join(" and ")) }
}
