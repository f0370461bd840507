//! Flavors and queues for workloads that declare none: enough to run them all at once.

use indexmap::{IndexMap, IndexSet};

use super::demand::{Demand, Pods};
use super::fit::tolerates;
use crate::base::source::At;
use crate::hardware::{
    GPU_LABEL, GPU_RESOURCE, INSTANCE_TYPE_LABEL, TPU_ACCELERATOR_LABEL, TPU_RESOURCE, TPU_TOPOLOGY_LABEL, TpuFamily,
};
use crate::ir::choices::{Capacity, Slicing};
use crate::ir::{
    Admission, Amounts, Cluster, DEFAULT, Entries, Flavor, GCE_LEVELS, Hosts, Pool, Queue, Quota, Taint, Unknown,
};
use crate::k8s::labels::{HOSTNAME, gke};

/// Pods that can share a flavor. They select their own nodes, so the flavor has only to keep the accounts apart.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Class {
    accelerator: Option<&'static str>,
    /// Values of [`HARDWARE_LABELS`] and of the capacity labels.
    labels: Vec<(&'static str, String)>,
    levels: Vec<String>,
    is_super_sliced: bool,
}

const HARDWARE_LABELS: [&str; 3] = [TPU_ACCELERATOR_LABEL, TPU_TOPOLOGY_LABEL, GPU_LABEL];

/// `taken` are the names of flavors that other specs of the run declare.
pub fn derive<'a>(demands: &[&Demand], taken: impl Iterator<Item = &'a str>) -> (Vec<Flavor>, Vec<Queue>) {
    let all = || demands.iter().flat_map(|demand| demand.pods.iter().map(move |pods| (*demand, pods)));
    // A pod for any GPU would be admitted to a flavor of a particular one, and crowd out its own pods.
    let takes_any_gpu =
        all().any(|(_, pods)| pods.accelerator() == Some(GPU_RESOURCE) && !pods.selector.contains_key(GPU_LABEL));
    let mut classes = IndexMap::<Class, Vec<(&Demand, &Pods)>>::new();
    for (demand, pods) in all() {
        classes.entry(Class::of(pods, takes_any_gpu)).or_default().push((demand, pods));
    }
    // Kueue takes the first flavor that a pod does not contradict, so the choosiest come first.
    classes
        .sort_by_key(|class, _| (!class.has(gke::QUEUED), class.has(gke::SPOT), std::cmp::Reverse(class.labels.len())));

    let is_on_aws = all().any(|(_, pods)| pods.hardware.is_some_and(|hardware| hardware.is_aws()));
    let mut flavors: Vec<Flavor> = Vec::new();
    let mut names: IndexSet<String> = taken.map(String::from).collect();
    let mut quotas = IndexMap::<&str, Vec<Quota>>::new();
    for (class, members) in &classes {
        let mut flavor = flavor(class, members, classes.keys().any(|other| class.is_on_demand_twin_of(other)));
        let stem = flavor.name.value.clone();
        for number in 2.. {
            if names.insert(flavor.name.value.clone()) {
                break;
            }
            flavor.name.value = format!("{stem}-{number}");
        }
        for (queue, amounts) in amounts_by_queue(members) {
            let quota = Quota::new(flavor.name.clone(), flavor.name.with(amounts), is_on_aws);
            quotas.entry(queue).or_default().push(quota);
        }
        flavors.push(flavor);
    }
    let queues = namespaces(demands).into_iter().filter_map(|(name, namespaces)| {
        let quotas = quotas.swap_remove(name.as_str())?;
        Some(Queue::new(name, namespaces, quotas))
    });
    let queues = queues.collect();
    (flavors, queues)
}

/// The hardware that some of these workloads want as spot, as a spot and an on-demand pool of each kind.
/// Derived queues keep the two accounts apart, so the pods must keep the nodes apart too.
pub fn contested_pools<'a>(demands: impl Iterator<Item = &'a Demand>) -> Cluster {
    let mut cluster = Cluster::default();
    for pods in demands.flat_map(|demand| &demand.pods) {
        if let Some(hardware) = *pods.hardware
            && pods.accelerator().is_some()
            && pods.selects(gke::SPOT)
            && cluster.pools.iter().all(|pool| *pool.hosts.hardware != hardware)
        {
            for capacity in [Capacity::OnDemand, Capacity::Spot] {
                let capacity = Some(pods.hardware.with(capacity));
                let hosts = Hosts { capacity, ..Hosts::one(pods.hardware.with(hardware)) };
                cluster.pools.push(Pool {
                    flavor: Flavor::default(),
                    hosts,
                    unknown: Unknown::default(),
                    stated: IndexMap::new(),
                });
            }
        }
    }
    cluster
}

/// Each queue that the workloads name, with the namespaces in which they do.
pub fn namespaces(demands: &[&Demand]) -> Vec<(At<String>, Vec<At<String>>)> {
    let mut queues = IndexMap::<&At<String>, IndexSet<At<String>>>::new();
    for (demand, queue) in demands.iter().filter_map(|demand| Some((demand, demand.queue.as_ref()?))) {
        let namespace = demand.namespace.clone().unwrap_or_else(|| queue.with(DEFAULT.into()));
        queues.entry(queue).or_default().insert(namespace);
    }
    queues.into_iter().map(|(name, namespaces)| (name.clone(), namespaces.into_iter().collect())).collect()
}

fn amounts_by_queue<'a>(members: &[(&'a Demand, &Pods)]) -> IndexMap<&'a str, Amounts> {
    let mut queues = IndexMap::<&str, Amounts>::new();
    for (demand, pods) in members {
        let amounts = queues.entry(demand.queue.as_ref().map_or(DEFAULT, |name| name)).or_default();
        let copies = demand.copies.saturating_add(demand.spare.is_some().into());
        for (resource, total) in pods.totals() {
            let sum = amounts.entry(resource.into()).or_default();
            *sum = sum.saturating_add(total.saturating_mul(copies));
        }
    }
    queues
}

fn flavor(class: &Class, members: &[(&Demand, &Pods)], has_twin: bool) -> Flavor {
    let cause = At::new((), members.first().map(|(_, pods)| pods.hardware.span).unwrap_or_default());
    let mut labels: Entries =
        class.labels.iter().map(|(key, value)| ((*key).into(), cause.with(value.clone()))).collect();
    if class.accelerator.is_none() {
        for key in [INSTANCE_TYPE_LABEL, gke::SPOT] {
            let mut values = members.iter().map(|(_, pods)| pods.selector.get(key));
            if let Some(Some(first)) = values.next()
                && values.all(|value| value == Some(first))
            {
                labels.insert(key.into(), first.clone());
            }
        }
    }
    let taints = [
        class.accelerator.map(Taint::accelerator),
        class.has(gke::QUEUED).then(Taint::flex),
        class.has(gke::FLEX_START).then(Taint::flex_start),
        has_twin.then(Taint::on_demand),
    ];
    // A patch may have taken a toleration away.
    let is_tolerated = |taint: &Taint| {
        let taint = taint.to_kubernetes();
        members.iter().all(|(_, pods)| pods.tolerations.iter().any(|toleration| tolerates(toleration, &taint)))
    };
    let check = if class.is_super_sliced {
        Some(Admission::SuperSlice)
    } else if class.has(gke::QUEUED) {
        Some(Admission::Flex)
    } else {
        None
    };
    let mut flavor = Flavor {
        name: cause.with(name(class, &labels)),
        labels,
        taints: taints.into_iter().flatten().filter(is_tolerated).map(|taint| cause.with(taint)).collect(),
        check: check.map(|check| cause.with(check)),
        ..Flavor::default()
    };
    flavor.set_levels(class.levels.iter().map(|level| cause.with(level.clone())).collect());
    flavor
}

/// The name says what the flavor holds, so that flavors from separate runs agree where their names do.
fn name(class: &Class, labels: &Entries) -> String {
    let label = |key: &str| labels.get(key).map(|value| value.as_str());
    let family =
        label(TPU_ACCELERATOR_LABEL).map(|label| TpuFamily::labelled(label).map_or(label, |family| family.name));
    let hardware = match class.accelerator {
        Some(TPU_RESOURCE) => family.unwrap_or("tpu"),
        Some(_) => label(GPU_LABEL).unwrap_or("gpu"),
        None => label(INSTANCE_TYPE_LABEL).unwrap_or("cpu"),
    };
    let sub_slice = class.levels.iter().find_map(|level| {
        let shape = level.strip_suffix("-id")?.rsplit('-').next()?;
        (!class.is_super_sliced && *level == gke::sub_slice_id(shape.parse().ok()?)).then_some(shape)
    });
    let placement = match sub_slice {
        _ if class.is_super_sliced => Some("super"),
        Some(_) => Some("sub"),
        None => (!class.levels.is_empty()).then_some("placed"),
    };
    let capacity = Capacity::selected_by(labels).map(|kind| kind.name());
    let narrowest = class.levels.last().filter(|level| *level != HOSTNAME);
    let narrowest = narrowest.and_then(|level| level.rsplit(['/', '-']).next());
    let parts = [Some(hardware), label(TPU_TOPOLOGY_LABEL), placement, narrowest, sub_slice, capacity];
    let name = parts.into_iter().flatten().collect::<Vec<_>>().join("-");
    name.to_ascii_lowercase().replace(['_', '.'], "-")
}

impl Class {
    fn of(pods: &Pods, takes_any_gpu: bool) -> Self {
        let accelerator = pods.accelerator();
        // CPU pods need not name their nodes, so Kueue could not be kept from mixing up several CPU flavors.
        let is_kept = |key: &&str| match *key {
            gke::QUEUED => true,
            gke::FLEX_START => pods.wants_flex_start(),
            GPU_LABEL if takes_any_gpu => false,
            _ => accelerator.is_some(),
        };
        let keys = HARDWARE_LABELS.into_iter().chain([gke::SPOT, gke::QUEUED, gke::FLEX_START]).filter(is_kept);
        let is_super_sliced = pods.slicing.is_some_and(|slicing| *slicing == Slicing::Super);
        Self {
            accelerator,
            labels: keys.filter_map(|key| Some((key, pods.selector.get(key)?.value.clone()))).collect(),
            levels: if is_super_sliced { Flavor::super_slice_levels() } else { levels(pods) },
            is_super_sliced,
        }
    }

    fn has(&self, key: &str) -> bool {
        self.labels.iter().any(|(found, _)| *found == key)
    }

    /// Whether `other` is the spot or flex kind of this hardware.
    fn is_on_demand_twin_of(&self, other: &Self) -> bool {
        let is_on_demand = |class: &Self| ![gke::SPOT, gke::QUEUED, gke::FLEX_START].iter().any(|key| class.has(key));
        is_on_demand(self)
            && !is_on_demand(other)
            && self.accelerator == other.accelerator
            && self.labels.iter().all(|label| other.labels.contains(label))
    }
}

/// The levels that a pod names, or all of GKE's where it names only those.
fn levels(pods: &Pods) -> Vec<String> {
    if !pods.wants_topology {
        return Vec::new();
    }
    let named: IndexSet<&str> =
        pods.levels.iter().map(|level| level.as_str()).filter(|level| *level != HOSTNAME).collect();
    // Given the hosts as a level, Kueue would pick them, and could take one slice's from two node pools.
    let is_whole_node_pools = pods.slicing.is_none() && pods.hardware.is_some_and(|it| it.hosts_per_slice() > 1);
    if is_whole_node_pools && !named.is_empty() && !named.contains(gke::NODE_POOL) && !pods.selects(gke::QUEUED) {
        return named.into_iter().map(String::from).collect();
    }
    let is_gce = !named.is_empty() && named.iter().all(|level| GCE_LEVELS.contains(level));
    let levels = if is_gce { GCE_LEVELS.into() } else { named };
    levels.into_iter().chain([HOSTNAME]).map(String::from).collect()
}
