//! Pools, and the flavors that stand for them.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{At, Span};
use crate::base::units::{Quantity, Version};
use crate::base::wording::{list, quoted, suggest_keyword};
use crate::hardware::{CUBE, GPU_RESOURCE, Hardware, TPU_RESOURCE, TPU_TOPOLOGY_LABEL};
use crate::ir::choices::{Capacity, Slicing, TaintEffect};
use crate::ir::{
    Admission, CPU, Entries, Flavor, HUGE_PAGES_PREFIX, Hosts, MEMORY, Pool, STANDARD_RESOURCES, Taint, Unknown,
};
use crate::k8s::Release;
use crate::k8s::labels::gke;
use crate::k8s::names::label_key;
use crate::k8s::since;
use crate::resolve::{hosts, placement};
use crate::spec::{ClusterKeys, HardwareKeys, PoolKeys};

pub fn resolve_all(cluster: &ClusterKeys, kueue: Release, is_verbatim: bool, sink: &mut Sink) -> Vec<Pool> {
    // Quota that is not in slices or nodes needs no default for the pool's hardware or size.
    let of_queues = cluster.queues.values().filter_map(|queue| queue.quota.as_deref());
    let quotas = of_queues.chain(cluster.cohorts.values().map(|cohort| &cohort.quota)).flat_map(|quota| quota.iter());
    let bare: HashSet<&At<String>> = quotas.filter(|(_, quota)| !quota.counts_hosts()).map(|(pool, _)| pool).collect();
    let pool = |(name, keys): (&At<String>, &PoolKeys)| {
        let is_open = is_verbatim || bare.contains(name);
        let mut pool = resolve(name, keys, is_open, is_verbatim, sink)?;
        // Kueue takes any name for the resource of a device class.
        let is_for_claims = |name: &At<String>| cluster.device_classes.values().any(|resource| resource == name);
        keys.resources.keys().filter(|name| !is_for_claims(name)).for_each(|name| check_resource_name(name, sink));
        add_claimable_devices(&mut pool, cluster);
        check_release(&pool, keys, kueue, sink);
        Some(pool)
    };
    let mut pools: Vec<Pool> = cluster.pools.iter().filter_map(pool).collect();
    check_topologies(&pools, sink);
    if !is_verbatim {
        add_capacity_taints(&mut pools);
    }
    pools
}

/// Gives a pool the devices that its hardware offers to claims, under the names by which Kueue counts them.
fn add_claimable_devices(pool: &mut Pool, cluster: &ClusterKeys) {
    let hardware = pool.hosts.hardware;
    let mut counts = IndexMap::<&String, u64>::new();
    for (class, resource) in cluster.device_classes.iter() {
        if let Some(count) = hardware.claimable(class) {
            *counts.entry(resource).or_default() += u64::from(count);
        }
    }
    for (resource, count) in counts {
        pool.stated.entry(resource.clone()).or_insert(hardware.with(Quantity::from_units(count)));
    }
}

fn add_capacity_taints(pools: &mut [Pool]) {
    let others = pools.iter().filter(|pool| pool.capacity() != Capacity::OnDemand);
    let others: Vec<Hardware> = others.map(|pool| *pool.hosts.hardware).collect();
    for pool in pools.iter_mut().filter(|pool| pool.capacity() == Capacity::OnDemand) {
        // A CPU pod need not name a machine type, so any two CPU pools can be mistaken for each other.
        let is_cpu = pool.hosts.hardware.resource().is_none();
        if others.iter().any(|other| pool.may_hold(other) || (is_cpu && other.resource().is_none())) {
            pool.flavor.taints.push(pool.flavor.name.with(Taint::on_demand()));
        }
    }
}

/// With `is_open`, hardware or a size that the keys leave out is unknown, and gets no default.
fn resolve(name: &At<String>, keys: &PoolKeys, is_open: bool, is_verbatim: bool, sink: &mut Sink) -> Option<Pool> {
    let hardware = &keys.hardware;
    let hosts = hosts::resolve(&without_workload_keys(hardware, sink), name.span, sink)?;
    // An xpk name, such as `n2-standard-32-4`, can give the size too.
    let is_sized = hardware.slices.is_some() || hardware.nodes.is_some() || *hosts.units > 1;
    let unknown = Unknown {
        hardware: is_open && hardware.accelerator.is_none(),
        size: is_open && !is_sized,
        capacity: is_verbatim && hardware.capacity.is_none() && hardware.reservation.is_none(),
    };
    let check = match (hosts.slicing, hosts.capacity) {
        _ if is_verbatim => None,
        (Some(slicing), _) if *slicing == Slicing::Super => Some(slicing.with(Admission::SuperSlice)),
        (_, Some(capacity)) if *capacity == Capacity::Flex => Some(capacity.with(Admission::Flex)),
        _ => None,
    };
    let implied = if is_verbatim { Vec::new() } else { implied_taints(&hosts) };
    let mut flavor = Flavor {
        name: name.clone(),
        labels: labels(&hosts, keys, sink),
        taints: taints(implied, keys, sink),
        tolerations: keys.tolerations.iter().map(|keys| keys.with(placement::toleration(keys))).collect(),
        levels: Vec::new(),
        topology_name: keys.topology_name.clone(),
        is_unmanaged: keys.managed.is_some_and(|managed| !*managed),
        check,
        patch: super::patch(&keys.patch, sink),
    };
    flavor.set_levels(levels(&hosts, keys, sink));
    let stated = keys.resources.iter().map(|(name, amount)| (name.value.clone(), *amount));
    let pool = Pool { flavor, hosts, unknown, stated: stated.collect() };
    if !unknown.hardware {
        check_size(&pool, is_open, sink);
    }
    check_flex(&pool, sink);
    Some(pool)
}

/// Pools that share a Topology must agree on it.
fn check_topologies(pools: &[Pool], sink: &mut Sink) {
    let mut seen = HashMap::new();
    for flavor in pools.iter().map(|pool| &pool.flavor).filter(|flavor| !flavor.levels.is_empty()) {
        let Some(name) = flavor.topology() else { continue };
        let (first, levels) = *seen.entry(name).or_insert((name.span, &flavor.levels));
        if *levels != flavor.levels {
            sink.report(
                codes::CONFLICTING_KEYS,
                name.span,
                format!("two pools give the Topology {} different levels", quoted(name)),
            )
            .also(first, "the other pool's")
            .help("give them the same `topology_levels`, or each its own `topology_name`");
        }
    }
}

fn without_workload_keys(keys: &HardwareKeys, sink: &mut Sink) -> HardwareKeys {
    let mut keys = keys.clone();
    let unused = [
        ("replicas", keys.replicas.take().map(|it| it.key)),
        ("containers_per_host", keys.containers_per_host.take().map(|it| it.key)),
        ("gpu_network", keys.gpu_network.take().map(|it| it.key)),
        ("compute_domain", keys.compute_domain.take().map(|it| it.key)),
        ("networks", keys.networks.take().map(|it| it.key)),
    ];
    for (key, span) in unused.into_iter().filter_map(|(key, span)| Some((key, span?))) {
        sink.report(codes::WORKLOAD_KEY_IN_POOL, span, format!("`{key}` means nothing in a pool"))
            .help("set it in the workload; a pool's size is its `slices` or `nodes`");
    }
    keys
}

fn labels(hosts: &Hosts, keys: &PoolKeys, sink: &mut Sink) -> Entries {
    let mut labels = Entries::new();
    // Cubes that are joined into a larger slice take on its topology.
    let is_super = hosts.slicing.is_some_and(|slicing| *slicing == Slicing::Super);
    for (key, value) in hosts.hardware.node_labels() {
        if !(is_super && key == TPU_TOPOLOGY_LABEL) {
            labels.insert(key.into(), hosts.hardware.with(value));
        }
    }
    if let Some(capacity) = hosts.capacity
        && let Some(key) = capacity.node_label()
    {
        labels.insert(key.into(), capacity.with("true".into()));
    }
    if let Some(reservation) = &hosts.reservation {
        labels.extend(reservation.node_labels().map(|(key, value)| (key.into(), reservation.with(value))));
    }
    if let Some(policy) = &hosts.placement_policy {
        labels.insert(gke::PLACEMENT_POLICY.into(), policy.clone());
    }
    for (key, value) in keys.node_selector.iter() {
        let label = value.with(value.0.clone());
        match labels.insert(key.value.clone(), label.clone()) {
            Some(derived) if derived != label => {
                let message = format!("this pool's nodes have {} as {}", quoted(&derived), quoted(key));
                sink.report(codes::CONFLICTING_KEYS, label.span, message)
                    .also(derived.span, "because of this")
                    .help("remove the label: pwc derives it");
            }
            _ if **key == gke::NODE_POOL && hosts.owns_node_pools() && *hosts.units > 1 => {
                let message = format!("{} slices are {0} node pools, and this selects one", hosts.units);
                sink.report(codes::CONFLICTING_KEYS, label.span, message)
                    .also(hosts.units.span, "the slices")
                    .help("select by a label that all of those node pools have");
            }
            _ => {}
        }
    }
    labels
}

fn implied_taints(hosts: &Hosts) -> Vec<At<Taint>> {
    let hardware = hosts.hardware;
    let of_capacity = hosts.capacity.and_then(|capacity| match *capacity {
        Capacity::Flex => Some(capacity.with(Taint::flex())),
        Capacity::FlexStart => Some(capacity.with(Taint::flex_start())),
        Capacity::OnDemand | Capacity::Spot => None,
    });
    let implied = [
        hardware.resource().map(|resource| hardware.with(Taint::accelerator(resource))),
        hardware.is_arm().then(|| hardware.with(Taint::arm())),
        of_capacity,
    ];
    implied.into_iter().flatten().collect()
}

fn taints(mut taints: Vec<At<Taint>>, keys: &PoolKeys, sink: &mut Sink) -> Vec<At<Taint>> {
    for taint in &keys.taints {
        let Some(key) = &taint.value.key else {
            sink.report(codes::MISSING_KEY, taint.span, "a taint needs a `key`")
                .help("write it as `{ key = \"dedicated\", value = \"ml\", effect = \"NoSchedule\" }`");
            continue;
        };
        let declared = Taint {
            key: key.value.clone(),
            value: taint.value.value.as_ref().map(|value| value.0.clone()),
            effect: taint.effect.unwrap_or(TaintEffect::NoSchedule),
            is_declared: true,
        };
        taints
            .retain(|other| other.is_declared || (&other.value.key, other.effect) != (&declared.key, declared.effect));
        taints.push(taint.with(declared));
    }
    taints
}

fn levels(hosts: &Hosts, keys: &PoolKeys, sink: &mut Sink) -> Vec<At<String>> {
    let Some((slicing, slice)) = hosts.slicing.zip(hosts.hardware.slice()) else {
        return keys.topology_levels.as_ref().map_or(Vec::new(), |levels| levels.to_vec());
    };
    if let Some(levels) = &keys.topology_levels {
        sink.report(codes::CONFLICTING_KEYS, levels.key, "a sliced pool has topology levels of its own")
            .also(slicing.span, "sliced here")
            .help("remove `topology_levels`");
    }
    if *slicing == Slicing::Super && slice.topology != CUBE {
        let message = format!("a super-sliced pool is made of {CUBE} cubes, not of {} slices", slice.topology);
        let cubes = (slice.topology.chips() / CUBE.chips()).saturating_mul((*hosts.units).into());
        sink.report(codes::INVALID_HARDWARE, hosts.hardware.span, message)
            .also(slicing.span, "super-sliced here")
            .help(format!("write `accelerator = \"{}-{CUBE}\"` and `slices = {cubes}`", slice.family.name));
    }
    let levels = match *slicing {
        Slicing::Sub => Flavor::sub_slice_levels(slice),
        Slicing::Super => Flavor::super_slice_levels(),
    };
    levels.into_iter().map(|level| slicing.with(level)).collect()
}

/// Kueue takes any name, but no pod could request the resource.
fn check_resource_name(name: &At<String>, sink: &mut Sink) {
    if let Err(invalid) = label_key(name) {
        sink.invalid(codes::INVALID_NAME, name.span, invalid);
    } else if !STANDARD_RESOURCES.contains(&name.as_str())
        && !name.contains('/')
        && !name.starts_with(HUGE_PAGES_PREFIX)
    {
        let help = suggest_keyword(name, STANDARD_RESOURCES).unwrap_or_else(|| {
            format!("besides {}, resources have a domain, as in `example.com/{name}`", list(STANDARD_RESOURCES, "and"))
                .into()
        });
        sink.report(codes::INVALID_RESOURCES, name.span, format!("there is no resource called {}", quoted(name)))
            .help(help);
    }
}

fn check_size(pool: &Pool, is_open: bool, sink: &mut Sink) {
    let hardware = pool.hosts.hardware;
    for (resource, amount) in [TPU_RESOURCE, GPU_RESOURCE].into_iter().filter_map(|it| Some((it, pool.stated.get(it)?)))
    {
        sink.report(codes::CONFLICTING_KEYS, amount.key, format!("a pool's `{resource}` comes from its hardware"))
            .also(hardware.span, "the hardware")
            .help("remove it; `accelerator` and `chips_per_host` say what a host has");
    }
    if !is_open && hardware.resource().is_none() && pool.per_host(CPU).or(pool.per_host(MEMORY)).is_none() {
        let message = format!("pool {} has hosts of unknown size, so its quota limits nothing", quoted(pool.name()));
        sink.report(codes::UNSIZED_POOL, pool.flavor.name.span, message)
            .help("name a machine type as `accelerator`, or set `resources = { cpu = 32, memory = \"128Gi\" }`");
    }
}

fn check_flex(pool: &Pool, sink: &mut Sink) {
    let flex = pool.flavor.check.filter(|check| **check == Admission::Flex);
    if let Some(flex) = flex
        && pool.hardware().is_some_and(|hardware| hardware.resource().is_none())
    {
        sink.report(codes::FLEX_CPU_POOL, flex.span, "Kueue will not provision nodes for a CPU pool")
            .help("the `flex-start` check asks only for TPU and GPU nodes; use on-demand or spot capacity");
    }
}

fn check_release(pool: &Pool, keys: &PoolKeys, kueue: Release, sink: &mut Sink) {
    let flex = pool.hosts.capacity.filter(|capacity| **capacity == Capacity::Flex);
    let features: [Option<(Span, (Version, &str))>; 3] = [
        pool.hosts.slicing.map(|slicing| (slicing.span, slicing.kueue_needed())),
        flex.map(|flex| (flex.span, (since::kueue::FLEX, "flex capacity"))),
        (keys.topology_levels.as_ref()).map(|levels| (levels.key, (since::kueue::TOPOLOGY, "`topology_levels`"))),
    ];
    for (span, (needed, feature)) in features.into_iter().flatten() {
        super::require_kueue(needed, feature, span, kueue, sink);
    }
}
