//! Pools, from ResourceFlavors with their Topologies and Nodes.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::nodes::Alike;
use super::objects::{Object, Objects, some_of};
use crate::base::json::{Value, json};
use crate::base::wording::quoted;
use crate::hardware::{
    CUBE, GPU_LABEL, GPU_RESOURCE, Hardware, INSTANCE_TYPE_LABEL, TPU_ACCELERATOR_LABEL, TPU_RESOURCE,
    TPU_TOPOLOGY_LABEL, TpuFamily,
};
use crate::import::json::{is_empty, items, items_mut, put, take, text};
use crate::ir::Flavor;
use crate::k8s::Kind;
use crate::k8s::labels::gke;
use crate::k8s::view::{self, Cursor};

/// More chips than any host has.
const MOST_CHIPS: u32 = 16;

pub struct PoolDraft {
    pub keys: Value,
    /// The resource that `chips` stands for in its quota.
    pub chips: Option<&'static str>,
}

pub type Pools = IndexMap<String, PoolDraft>;

/// What the queues and cohorts say of flavors.
#[derive(Default)]
struct Uses<'a> {
    named: Vec<&'a str>,
    /// Those with an admission check. Their nodes come and go with the workloads, or are in another cluster.
    checked: HashSet<&'a str>,
    with_chips: HashSet<&'a str>,
}

pub fn import(objects: &Objects, notes: &mut Vec<String>) -> Pools {
    let uses = uses(objects);
    let (mut pools, mut sized) = (Pools::new(), Vec::new());
    for flavor in objects.of(Kind::ResourceFlavor) {
        let (name, labels) = (flavor.name(), &flavor.spec["nodeLabels"]);
        // A flavor without labels stands for any node, those still to come included.
        let is_fixed = !is_empty(labels) && !uses.checked.contains(name);
        let nodes = if is_fixed { Alike::among(&objects.nodes, labels) } else { None };
        // Quota for chips that no node has is for nodes that are not there now.
        let nodes = nodes.filter(|nodes| nodes.chips.is_some() || !uses.with_chips.contains(name));
        if nodes.is_some() {
            sized.push(quoted(name));
        }
        pools.insert(name.to_owned(), pool(flavor, nodes.as_ref(), objects));
    }
    if !sized.is_empty() {
        notes.push(format!(
            "sized from the Nodes that exist now: {}; where a pool autoscales, raise or delete its `nodes` or `slices`",
            some_of(sized)
        ));
    }

    let unknown =
        "nothing is known of such a pool's nodes, and a queue admits nothing while a flavor of it does not exist";
    objects.note_missing(Kind::ResourceFlavor, uses.named.iter().copied(), unknown, notes);
    for name in uses.named {
        if !pools.contains_key(name) {
            pools.insert(name.to_owned(), PoolDraft { keys: json!({"managed": false}), chips: None });
        }
    }
    note_topologies(objects, notes);
    pools
}

fn uses<'a>(objects: &'a Objects) -> Uses<'a> {
    let mut uses = Uses::default();
    for owner in objects.of(Kind::ClusterQueue).chain(objects.of(Kind::Cohort)) {
        let owner = Cursor::of(&owner.whole);
        for flavor in view::flavor_quotas(owner) {
            let name = flavor.get("name").text();
            uses.named.push(name);
            if view::admission_checks(owner, name).next().is_some() {
                uses.checked.insert(name);
            }
            let nominal = |chips| flavor.get("resources").named(chips)?.get("nominalQuota").quantity();
            if [TPU_RESOURCE, GPU_RESOURCE].into_iter().filter_map(nominal).any(|amount| !amount.is_zero()) {
                uses.with_chips.insert(name);
            }
        }
    }
    uses
}

fn note_topologies(objects: &Objects, notes: &mut Vec<String>) {
    let used = || objects.of(Kind::ResourceFlavor).filter_map(|flavor| flavor.spec["topologyName"].as_str());
    objects.note_missing(Kind::Topology, used(), "a workload's `place` is not checked against its levels", notes);
    let used: HashSet<&str> = used().collect();
    let unused: Vec<_> = objects.of(Kind::Topology).map(Object::name).filter(|name| !used.contains(name)).collect();
    if !unused.is_empty() {
        notes.push(format!("skipped, since no flavor uses it: Topology {}", some_of(unused.into_iter().map(quoted))));
    }
}

fn pool(flavor: &Object, nodes: Option<&Alike>, objects: &Objects) -> PoolDraft {
    let (mut spec, mut keys) = (flavor.spec.clone(), json!({}));
    let mut labels = take(&mut spec, &["nodeLabels"]);
    let topology = take(&mut spec, &["topologyName"]);
    let levels = objects.get(Kind::Topology, text(&topology)).map_or(&[][..], |it| items(&it.spec["levels"]));
    let levels: Vec<&str> = levels.iter().map(|level| text(&level["nodeLabel"])).collect();
    let labelled = [(TPU_RESOURCE, TPU_ACCELERATOR_LABEL), (GPU_RESOURCE, GPU_LABEL)];
    let labelled = labelled.into_iter().find(|(_, key)| !labels[key].is_null()).map(|(resource, _)| resource);

    let (hardware, slicing) = recognise(&labels, &levels, nodes).unzip();
    if let Some(hardware) = hardware {
        let spelling = hardware.spelling();
        put(&mut keys, &["accelerator"], spelling.accelerator);
        put(&mut keys, &["chips_per_host"], spelling.chips_per_host);
        for (key, _) in hardware.node_labels() {
            take(&mut labels, &[key]);
        }
    }
    put(&mut keys, &["slicing"], slicing.flatten());
    if let Some(nodes) = nodes {
        put_size(&mut keys, hardware, nodes);
    }
    let capacity = [(gke::SPOT, "spot"), (gke::QUEUED, "flex")].into_iter().find(|(key, _)| labels[key] == "true");
    if let Some((key, capacity)) = capacity {
        take(&mut labels, &[key]);
        put(&mut keys, &["capacity"], capacity);
    }
    put(&mut keys, &["node_selector"], Some(labels).filter(|labels| !is_empty(labels)));

    for taint in items_mut(&mut spec, "nodeTaints") {
        take(taint, &["timeAdded"]);
        let effect = take(taint, &["effect"]);
        put(taint, &["effect"], Some(effect).filter(|effect| effect != "NoSchedule"));
    }
    put(&mut keys, &["taints"], take(&mut spec, &["nodeTaints"]));
    put(&mut keys, &["tolerations"], take(&mut spec, &["tolerations"]));
    if levels.is_empty() || topology != flavor.name() {
        put(&mut keys, &["topology_name"], topology);
    }
    if !levels.is_empty() && slicing.flatten().is_none() {
        put(&mut keys, &["topology_levels"], levels);
    }
    let chips = labelled.or(nodes.and_then(|nodes| Some(nodes.chips?.0)));
    PoolDraft { keys: flavor.entry(keys, spec).1, chips }
}

fn put_size(keys: &mut Value, hardware: Option<Hardware>, nodes: &Alike) {
    match hardware.and_then(|hardware| hardware.slice()) {
        // A slice that lacks a host now is a slice all the same.
        Some(slice) => put(keys, &["slices"], nodes.count().div_ceil(slice.hosts() as usize)),
        None => put(keys, &["nodes"], nodes.count()),
    }
    let mut resources = nodes.resources();
    if let (None, Some((resource, chips))) = (hardware, nodes.chips) {
        put(&mut resources, &[resource], chips);
    }
    put(keys, &["resources"], resources);
}

/// The hardware, and how it is sliced, where only one kind would do and its keys give no label that the flavor lacks.
fn recognise(labels: &Value, levels: &[&str], nodes: Option<&Alike>) -> Option<(Hardware, Option<&'static str>)> {
    let machine_type = labels[INSTANCE_TYPE_LABEL].as_str().or(nodes.and_then(|nodes| nodes.machine_type));
    let label = |key: &str| if key == INSTANCE_TYPE_LABEL { machine_type } else { labels[key].as_str() };
    let sizes = nodes.and_then(|nodes| nodes.chips).map_or(1..=MOST_CHIPS, |(_, chips)| chips..=chips);
    let only = |found: &mut dyn Iterator<Item = Hardware>| {
        let mut found = found.filter(|it| machine_type.is_none() || it.machine_type().as_deref() == machine_type);
        let first = found.next()?;
        found.next().is_none().then_some(first)
    };

    if let Some(family) = label(TPU_ACCELERATOR_LABEL) {
        if label(TPU_TOPOLOGY_LABEL).is_none() && levels == Flavor::super_slice_levels() {
            let family = TpuFamily::labelled(family)?;
            let cubes = sizes.filter_map(|chips| family.slice(CUBE, chips));
            return Some((
                only(&mut cubes.filter(|cube| cube.check_super_slice().is_ok()).map(Hardware::Tpu))?,
                Some("super"),
            ));
        }
        let hardware = only(&mut sizes.filter_map(|chips| Hardware::from_labels(label, chips, 0)))?;
        let slice = hardware.slice()?;
        let is_sliced = slice.check_sub_slice().is_ok() && levels == Flavor::sub_slice_levels(slice);
        return Some((hardware, is_sliced.then_some("sub")));
    }
    let hardware = if let Some(kind) = label(GPU_LABEL) {
        let machines = sizes.filter_map(|gpus| Hardware::from_labels(label, 0, gpus));
        only(&mut machines.filter(|it| matches!(it, Hardware::Gpu(machine) if machine.label == kind)))?
    } else {
        match Hardware::from_labels(|key| labels[key].as_str(), 0, 0)? {
            Hardware::AnyCpu if nodes.is_none_or(|nodes| nodes.chips.is_some()) => return None,
            hardware => hardware,
        }
    };
    Some((hardware, None))
}
