//! What a queue, or the bare cluster, offers. It is read from the objects, so that patches count.

use std::collections::HashMap;

use k8s_openapi::api::core::v1::{Taint, Toleration};

use super::cohort::{Allowance, allowances};
use super::demand::{Pods, typed};
use crate::base::SmallMap;
use crate::base::source::At;
use crate::base::units::Quantity;
use crate::ir::{Cluster, Pool, Queue, QuotaUnit};
use crate::k8s::view::{self, Cursor};
use crate::k8s::{Kind, Object, labels};

/// No pod requests this. Where a queue covers it, Kueue charges one for each pod.
pub const PODS: &str = "pods";

/// What a pod set is charged in one resource group.
pub type Charges<'a> = Vec<(&'a str, Quantity)>;

pub struct Supply<'a> {
    pub cluster: &'a Cluster,
    /// `None` for a workload that goes straight to the scheduler.
    pub queue: Option<&'a Queue>,
    /// In the order in which Kueue tries them.
    pub offers: Vec<Offer<'a>>,
    /// Whether every flavor has a topology, which lets pods use them without asking for one.
    pub is_all_topology: bool,
    /// Whether a patch gave the queue flavors that are not pools, about which nothing is known.
    pub has_foreign_flavors: bool,
    /// Whether Kueue passes over a flavor where it would have to borrow, if a later one has room.
    pub avoids_borrowing: bool,
    pub cohort: Option<&'a str>,
    /// The resource group of each resource that the queue covers.
    groups: HashMap<&'a str, usize>,
}

pub struct Offer<'a> {
    pub pool: &'a Pool,
    /// Its resource group. A pod gets one flavor from each group whose resources it requests.
    pub group: usize,
    pub labels: SmallMap<&'a str, At<&'a str>>,
    /// Those that keep pods out.
    pub taints: Vec<At<Taint>>,
    /// What Kueue adds to the pods that it admits.
    pub tolerations: Vec<Toleration>,
    pub has_topology: bool,
    pub has_admission_check: bool,
    /// `None` without a queue.
    pub quota: Option<SmallMap<&'a str, Allowance<'a>>>,
    pub unit: QuotaUnit,
}

impl<'a> Supply<'a> {
    pub fn new(cluster: &'a Cluster, objects: &'a [Object], queue: Option<&str>) -> Self {
        let of_kind = |kind| objects.iter().filter(move |it| it.is(kind));
        let flavors: HashMap<&str, &Object> = of_kind(Kind::ResourceFlavor).map(|it| (it.name(), it)).collect();
        let pools: HashMap<&str, &Pool> = cluster.pools.iter().map(|pool| (pool.name(), pool)).collect();
        let offer =
            |name: &str, quota| Some(Offer::new(pools.get(name)?, Cursor::root(flavors.get(name)?).get("spec"), quota));
        let mut supply = Self {
            cluster,
            queue: cluster.queues.iter().find(|it| Some(it.name.as_str()) == queue),
            offers: Vec::new(),
            is_all_topology: false,
            has_foreign_flavors: false,
            avoids_borrowing: false,
            cohort: None,
            groups: HashMap::new(),
        };
        let Some((queue, object)) = supply.queue.zip(of_kind(Kind::ClusterQueue).find(|it| Some(it.name()) == queue))
        else {
            supply.offers = cluster.pools.iter().filter_map(|pool| offer(pool.name(), None)).collect();
            return supply;
        };

        let mut quotas = HashMap::<&str, SmallMap<&str, Allowance>>::new();
        for ((flavor, resource), allowance) in allowances(object, objects) {
            quotas.entry(flavor).or_default().insert(resource, allowance);
        }
        let root = Cursor::root(object);
        for (index, group) in root.at(&["spec", "resourceGroups"]).items().enumerate() {
            supply.groups.extend(group.get("coveredResources").items().map(|resource| (resource.text(), index)));
            for name in group.get("flavors").names() {
                let Some(offer) = offer(name, Some(quotas.remove(name).unwrap_or_default())) else {
                    supply.has_foreign_flavors = true;
                    continue;
                };
                let unit = queue.quotas.iter().find(|it| *it.flavor == name).map_or(QuotaUnit::Resources, |it| it.unit);
                let has_admission_check = view::admission_checks(root, name).next().is_some();
                supply.offers.push(Offer { group: index, unit, has_admission_check, ..offer });
            }
        }
        supply.is_all_topology = supply.offers.iter().all(|offer| offer.has_topology);
        supply.avoids_borrowing = root.at(&["spec", "flavorFungibility", "whenCanBorrow"]).text() == "TryNextFlavor";
        supply.cohort = view::cohort_of(root).value.as_str();
        supply
    }

    /// Whether Kueue looks for quota for a resource that pods request.
    pub fn counts(&self, resource: &str) -> bool {
        let hides = |prefix: &String| if prefix == "*" { !self.covers(resource) } else { resource.starts_with(prefix) };
        self.queue.is_none() || !self.cluster.ignored_resources.iter().any(hides)
    }

    pub fn covers(&self, resource: &str) -> bool {
        self.groups.contains_key(resource)
    }

    /// What a pod set is charged, by resource group. Without a queue, all that it requests is in one group.
    pub fn charges<'p>(&self, pods: &'p Pods) -> SmallMap<usize, Charges<'p>> {
        let mut totals: Charges = pods.totals().filter(|(name, _)| self.counts(name)).collect();
        if self.covers(PODS) {
            totals.push((PODS, Quantity::from_units(*pods.count)));
        }
        let mut charges = SmallMap::<usize, Charges>::new();
        for (name, total) in totals {
            if let Some(&group) = if self.queue.is_some() { self.groups.get(name) } else { Some(&0) } {
                charges.entry(group).or_default().push((name, total));
            }
        }
        charges
    }
}

impl<'a> Offer<'a> {
    fn new(pool: &'a Pool, flavor: Cursor<'a>, quota: Option<SmallMap<&'a str, Allowance<'a>>>) -> Self {
        let is_queued = quota.is_some();
        let taints = flavor.get("nodeTaints");
        let taints =
            typed::<Taint>(taints).into_iter().zip(taints.items()).map(|(taint, node)| At::new(taint, node.span()));
        let labels = flavor.get("nodeLabels").entries();
        Self {
            pool,
            group: 0,
            labels: labels.map(|label| (label.name, At::new(label.text(), label.span()))).collect(),
            // The capacity taint is on no node, so only Kueue sees it.
            taints: taints
                .filter(|it| it.effect != "PreferNoSchedule" && (is_queued || it.value.key != labels::CAPACITY))
                .collect(),
            tolerations: if is_queued { typed(flavor.get("tolerations")) } else { Vec::new() },
            has_topology: is_queued && flavor.get("topologyName").is_set(),
            has_admission_check: false,
            quota,
            unit: QuotaUnit::Hosts,
        }
    }

    pub fn allowance(&self, resource: &str) -> Option<&Allowance<'a>> {
        self.quota.as_ref()?.get(resource)
    }

    /// What the queue has without borrowing.
    pub fn nominal(&self, resource: &str) -> Option<Quantity> {
        self.allowance(resource).map(|it| it.nominal)
    }

    /// The most that Kueue would admit. `None` is no limit.
    pub fn admissible(&self, resource: &str) -> Option<Quantity> {
        self.allowance(resource).map(|it| it.nominal.saturating_add(it.borrowable))
    }

    /// All that the pool's hosts have, if that is known.
    pub fn physical(&self, resource: &str) -> Option<Quantity> {
        Some(self.pool.per_host(resource)?.saturating_mul(self.pool.host_count()?))
    }

    /// The most that can run. `None` is no limit.
    pub fn limit(&self, resource: &str) -> Option<Quantity> {
        self.admissible(resource).into_iter().chain(self.physical(resource)).min()
    }
}
