//! What exists in the cluster: its releases, pools, queues and priorities.

use std::sync::Arc;

use indexmap::IndexMap;
use k8s_openapi::api::core::v1::Toleration;

use super::{CPU, Cohort, DEFAULT, Entries, Flavor, Hosts, LocalQueue, MEMORY, Policy, Pool, Queue, STORAGE};
use crate::base::source::{At, Span};
use crate::base::units::Version;
use crate::hardware::{GPU_RESOURCE, Hardware, TPU_RESOURCE};
use crate::ir::choices::{Capacity, PodSecurity};
use crate::k8s::since;
use crate::k8s::{Patch, Versions, labels};

/// Quota in hosts covers these, because Kueue never admits a pod that requests what its queue does not cover.
pub const ALWAYS_COVERED: [&str; 5] = [CPU, MEMORY, STORAGE, TPU_RESOURCE, GPU_RESOURCE];

pub const PRIORITIES: [(&str, i32); 5] =
    [("very-low", 100), ("low", 250), ("medium", 500), ("high", 750), ("very-high", 1000)];

pub type Priorities = IndexMap<String, At<Priority>>;

#[derive(Clone, Debug, Default)]
pub struct Cluster {
    /// The `[cluster]` table, for diagnostics to point at.
    pub span: Span,
    pub name: Option<At<String>>,
    /// The kubectl context that reaches it.
    pub context: Option<At<String>>,
    /// Set if someone else owns the Kueue objects, to the key that says so.
    pub unmanaged: Option<Span>,
    /// Whether pwc adds nothing of its own to what the tables say.
    pub is_verbatim: bool,
    pub versions: Versions,
    /// Whether Kueue's objects stay in `v1beta1` on a release that serves a newer version too.
    pub keeps_v1beta1: bool,
    pub pod_security: Option<At<PodSecurity>>,
    pub policy: Arc<Policy>,
    /// Prefixes of the resources that Kueue does not count. `*` is whatever a queue does not cover.
    pub ignored_resources: Vec<String>,
    /// For each device class, the resource under which Kueue counts claims of it.
    pub device_classes: Entries,
    pub pools: Vec<Pool>,
    pub queues: Vec<Queue>,
    pub cohorts: Vec<Cohort>,
    /// Those that `[cluster.priorities]` states. [`with_default_priorities`] adds pwc's own.
    pub priorities: Priorities,
    pub workload_priorities: Priorities,
    pub admission_checks: Vec<AdmissionCheck>,
    pub provisioning: Vec<Provisioning>,
    pub multikueue: Vec<MultiKueue>,
    pub worker_clusters: Vec<WorkerCluster>,
}

/// A PriorityClass, or a WorkloadPriorityClass, which has only a value and a description.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Priority {
    pub value: i32,
    pub description: Option<String>,
    pub is_default: bool,
    pub never_preempts: bool,
}

#[derive(Clone, Debug)]
pub struct AdmissionCheck {
    pub name: At<String>,
    pub controller: At<String>,
    /// The kind and the name of the object that holds its settings.
    pub config: Option<(&'static str, At<String>)>,
    pub patch: Patch,
}

/// A ProvisioningRequestConfig.
#[derive(Clone, Debug)]
pub struct Provisioning {
    pub name: At<String>,
    pub class: At<String>,
    pub managed_resources: Vec<At<String>>,
    /// For each label, the detail of the request that gives its value.
    pub node_selector: Entries,
    /// Which of a workload's pod sets are asked for as one.
    pub merge_policy: Option<&'static str>,
    pub patch: Patch,
}

/// A MultiKueueConfig.
#[derive(Clone, Debug)]
pub struct MultiKueue {
    pub name: At<String>,
    pub clusters: Vec<At<String>>,
    pub patch: Patch,
}

/// A MultiKueueCluster.
#[derive(Clone, Debug)]
pub struct WorkerCluster {
    pub name: At<String>,
    pub access: ClusterAccess,
    /// The Secret's name, the file's path or the profile's name.
    pub location: At<String>,
    pub patch: Patch,
}

/// Where Kueue finds the credentials of a worker cluster.
#[derive(Clone, Copy, Debug)]
pub enum ClusterAccess {
    Secret,
    Path,
    Profile,
}

/// pwc's own priorities and then the stated ones. A stated value replaces the default of that name.
pub fn with_default_priorities(stated: Priorities) -> Priorities {
    let own = |value| At::new(Priority { value, ..Priority::default() }, Span::default());
    PRIORITIES.map(|(name, value)| (name.to_owned(), own(value))).into_iter().chain(stated).collect()
}

impl Cluster {
    pub fn flavors(&self) -> impl Iterator<Item = &Flavor> + Clone {
        self.pools.iter().map(|pool| &pool.flavor)
    }

    /// Whether it only names the cluster or sets rules for workloads, and has no queues to emit.
    pub fn has_only_rules(&self) -> bool {
        let is_named = self.name.is_some() || self.context.is_some();
        self.queues.is_empty() && (is_named || self.pod_security.is_some() || *self.policy != Policy::default())
    }

    /// The release of Kueue whose newest API version the cluster's objects have.
    pub fn kueue_api(&self) -> Version {
        let release = *self.versions.kueue;
        if self.keeps_v1beta1 { release.min(since::kueue::LAST_ON_V1BETA1) } else { release }
    }

    /// Every LocalQueue, with the queue that it leads to.
    pub fn local_queues(&self) -> impl Iterator<Item = (&LocalQueue, &Queue)> + Clone {
        self.queues.iter().flat_map(|queue| queue.local_queues.iter().map(move |local| (local, queue)))
    }

    /// Whether any namespace has a LocalQueue of this name.
    pub fn declares_queue(&self, name: &str) -> bool {
        self.local_queues().any(|(local, _)| *local.name == name)
    }

    /// Where a workload's `queue` leads. One without a namespace is taken to be in `default`, and failing that
    /// anywhere, as long as that leaves one queue.
    pub fn route(&self, name: &str, namespace: Option<&str>) -> Option<(&LocalQueue, &Queue)> {
        let mut named = self.local_queues().filter(|(local, _)| *local.name == name);
        let here = named.clone().filter(|(local, _)| local.may_be_in(namespace.unwrap_or(DEFAULT)));
        let nearest = here.min_by_key(|(local, _)| local.namespace.is_none());
        if nearest.is_some() || namespace.is_some() {
            return nearest;
        }
        let first = named.next()?;
        named.all(|(_, queue)| queue.name == first.1.name).then_some(first)
    }

    /// pwc's own priorities, and then the other stated ones.
    pub fn priority_names(&self) -> impl Iterator<Item = &str> {
        let own = if self.is_verbatim { &[] } else { PRIORITIES.as_slice() };
        let own = own.iter().map(|(name, _)| *name);
        let stated = self.priorities.keys().map(String::as_str);
        own.clone().chain(stated.filter(move |name| own.clone().all(|other| other != *name)))
    }

    /// On-demand where the queue has several kinds of this hardware, so that Kueue is not left to pick one.
    pub fn default_capacity(&self, queue: Option<&Queue>, hardware: &Hardware) -> Option<Capacity> {
        if self.is_verbatim {
            return None;
        }
        let mut kinds = self.pools_of(queue).filter(|pool| pool.may_hold(hardware)).map(Pool::capacity);
        let first = kinds.next()?;
        kinds.any(|kind| kind != first).then_some(Capacity::OnDemand)
    }

    /// Tolerations for the taints of the queue's pools that a pod fits. `hosts` is `None` for a CPU head or leader.
    pub fn tolerations(
        &self,
        queue: Option<&Queue>,
        hosts: Option<&Hosts>,
        node_selector: &Entries,
    ) -> Vec<At<Toleration>> {
        let hardware = hosts.map_or(Hardware::AnyCpu, |hosts| *hosts.hardware);
        let capacity = hosts.and_then(|hosts| Some(*hosts.capacity?));
        let capacity = capacity.or_else(|| self.default_capacity(queue, &hardware));
        let slicing = hosts.and_then(|hosts| hosts.slicing);
        let fits = |pool: &&Pool| {
            pool.matches(&hardware, node_selector)
                && (slicing.is_none() || slicing == pool.hosts.slicing)
                && capacity.map_or(!pool.capacity().is_flex(), |kind| kind == pool.capacity())
        };
        let mut tolerations = Vec::new();
        for taint in self.pools_of(queue).filter(fits).flat_map(|pool| &pool.flavor.taints) {
            let is_capacity = taint.value.key == labels::CAPACITY;
            let is_due = if self.is_verbatim {
                // Someone else's taint is there to keep out the pods that do not ask.
                is_capacity
            } else {
                // Accelerator pods tolerate the capacity taint with or without a `[cluster]`, and CPU pods only here.
                taint.is_declared || (is_capacity && hardware.resource().is_none())
            };
            if !is_due {
                continue;
            }
            let toleration = taint.with(taint.toleration());
            if !tolerations.contains(&toleration) {
                tolerations.push(toleration);
            }
        }
        tolerations
    }

    /// A queue that is not declared has every pool.
    pub fn pools_of(&self, queue: Option<&Queue>) -> impl Iterator<Item = &Pool> {
        self.pools
            .iter()
            .filter(move |pool| queue.is_none_or(|queue| queue.quotas.iter().any(|quota| *quota.flavor == pool.name())))
    }
}
