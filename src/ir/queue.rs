//! Queues and cohorts, and their parts of pools.

use super::choices::Search;
use super::{Amounts, Entries, Pool};
use crate::base::source::At;
use crate::base::units::Quantity;
use crate::k8s::Patch;
use crate::k8s::kueue::{QueueingStrategy, ReclaimPolicy, StopPolicy, WithinQueue};

/// Kueue gives this LocalQueue the workloads that name none. It is also the namespace of those that name none.
pub const DEFAULT: &str = "default";

/// A ClusterQueue, with the LocalQueues that lead to it.
#[derive(Clone, Debug)]
pub struct Queue {
    pub name: At<String>,
    /// `None` stands for all.
    pub namespaces: At<Option<Vec<At<String>>>>,
    pub namespace_labels: Entries,
    pub local_queues: At<Vec<LocalQueue>>,
    pub cohort: Option<At<String>>,
    pub weight: Option<At<Quantity>>,
    pub policy: QueuePolicy,
    /// Those that apply in every pool.
    pub admission_checks: Vec<At<String>>,
    /// In the order in which Kueue tries them.
    pub quotas: Vec<Quota>,
    pub patch: Patch,
}

/// Who goes first, and who is evicted. `None` leaves a field to Kueue's default.
#[derive(Clone, Debug, Default)]
pub struct QueuePolicy {
    pub strategy: Option<At<QueueingStrategy>>,
    pub preempt: Option<WithinQueue>,
    pub reclaim: Option<At<ReclaimPolicy>>,
    pub preempt_to_borrow: Option<At<()>>,
    pub when_can_borrow: Option<At<Search>>,
    pub when_can_preempt: Option<At<Search>>,
    pub stop: Option<At<StopPolicy>>,
}

#[derive(Clone, Debug)]
pub struct LocalQueue {
    pub name: At<String>,
    /// `None` for one that goes wherever it is applied.
    pub namespace: Option<At<String>>,
    pub weight: Option<At<Quantity>>,
    pub stop: Option<At<StopPolicy>>,
}

#[derive(Clone, Debug)]
pub struct Cohort {
    pub name: At<String>,
    pub parent: Option<At<String>>,
    pub weight: Option<At<Quantity>>,
    pub quotas: Vec<Quota>,
    pub patch: Patch,
}

/// A queue's or a cohort's part of one flavor. A resource that is left out has no quota.
#[derive(Clone, Debug)]
pub struct Quota {
    pub flavor: At<String>,
    pub unit: QuotaUnit,
    /// Whether it stands for hosts, and so covers all that any pod commonly requests.
    pub is_of_hosts: bool,
    /// A pool on AWS has no TPUs, so its quota need not cover them.
    pub is_on_aws: bool,
    pub nominal: At<Amounts>,
    pub borrow: Option<At<Amounts>>,
    pub lend: Option<At<Amounts>>,
    pub admission_checks: Vec<At<String>>,
}

/// What a quota was written in, and so what to show it in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuotaUnit {
    /// The pool's slices or nodes.
    Hosts,
    Chips,
    Resources,
}

impl QuotaUnit {
    /// The resources that `count` of this unit stand for. `with_hosts` adds the cpu and memory that go with chips.
    pub fn amounts(self, count: u32, pool: &Pool, with_hosts: bool) -> Amounts {
        match (self, pool.chip_resource()) {
            (Self::Hosts, _) => pool.amounts(count),
            (Self::Chips, Some(resource)) => {
                let each = pool.per_host(resource).map_or(1, Quantity::units).max(1);
                let hosts = u64::from(count).div_ceil(each);
                let mut amounts = if with_hosts { pool.amounts_of_hosts(hosts) } else { Amounts::new() };
                amounts.insert(resource.into(), Quantity::from_units(count.into()));
                amounts
            }
            _ => Amounts::new(),
        }
    }
}

impl Queue {
    /// A queue with pwc's default policy, and a LocalQueue of its own name in each namespace.
    pub fn new(name: At<String>, namespaces: Vec<At<String>>, quotas: Vec<Quota>) -> Self {
        let local = |namespace: &At<String>| LocalQueue::new(name.clone(), Some(namespace.clone()));
        Self {
            local_queues: name.with(namespaces.iter().map(local).collect()),
            namespaces: name.with(Some(namespaces)),
            namespace_labels: Entries::new(),
            name,
            cohort: None,
            weight: None,
            policy: QueuePolicy { preempt: Some(WithinQueue::LowerPriority), ..QueuePolicy::default() },
            admission_checks: Vec::new(),
            quotas,
            patch: Patch::default(),
        }
    }
}

impl LocalQueue {
    pub fn new(name: At<String>, namespace: Option<At<String>>) -> Self {
        Self { name, namespace, weight: None, stop: None }
    }

    /// One without a namespace may be in any.
    pub fn may_be_in(&self, namespace: &str) -> bool {
        self.namespace.as_ref().is_none_or(|own| **own == namespace)
    }
}

impl Quota {
    pub fn new(flavor: At<String>, nominal: At<Amounts>, is_on_aws: bool) -> Self {
        Self {
            flavor,
            unit: QuotaUnit::Hosts,
            is_of_hosts: true,
            is_on_aws,
            nominal,
            borrow: None,
            lend: None,
            admission_checks: Vec::new(),
        }
    }

    pub fn all_of(pool: &Pool) -> Self {
        let units = pool.hosts.units;
        Self::new(pool.flavor.name.clone(), units.with(pool.amounts(*units)), pool.hosts.hardware.is_aws())
    }
}
