//! Kinds of node: as the user describes them, and as Kueue sees them.

use indexmap::IndexMap;
use k8s_openapi::api::core::v1::{self as core, Toleration};

use super::{Entries, Hosts};
use crate::base::source::At;
use crate::base::units::{Quantity, Version};
use crate::hardware::{
    CUBE, GPU_LABEL, GPU_RESOURCE, Hardware, NEURON_RESOURCE, Slice, TPU_ACCELERATOR_LABEL, TPU_RESOURCE,
};
use crate::ir::choices::{Capacity, KubernetesWord, Slicing, TaintEffect};
use crate::k8s::Patch;
use crate::k8s::labels::{self, gke};
use crate::k8s::since;

pub const CPU: &str = "cpu";
pub const MEMORY: &str = "memory";
pub const STORAGE: &str = "ephemeral-storage";
/// With huge pages, the only resources whose names have no domain.
pub const STANDARD_RESOURCES: [&str; 3] = [CPU, MEMORY, STORAGE];
/// The size of a page follows it, as in `hugepages-2Mi`.
pub const HUGE_PAGES_PREFIX: &str = "hugepages-";

/// Quantities by the name of their resource.
pub type Amounts = IndexMap<String, Quantity>;

/// GKE's network hierarchy, widest first.
pub const GCE_LEVELS: [&str; 3] = [
    "cloud.google.com/gce-topology-block",
    "cloud.google.com/gce-topology-subblock",
    "cloud.google.com/gce-topology-host",
];

/// Quota for one host of what a pool's description leaves open. No machine comes near it, so it never binds.
const UNMETERED: [(&str, Quantity); 3] = [
    (CPU, Quantity::from_units(10_000)),
    (MEMORY, Quantity::binary_bytes(100 << 40)),
    (STORAGE, Quantity::binary_bytes(100 << 40)),
];

#[derive(Clone, Debug)]
pub struct Pool {
    pub flavor: Flavor,
    /// Has stand-ins for what is `unknown`: one on-demand CPU node.
    pub hosts: Hosts,
    pub unknown: Unknown,
    /// What one host offers pods, where the user said so.
    pub stated: IndexMap<String, At<Quantity>>,
}

/// What a pool's description leaves open, and so is not checked.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Unknown {
    pub hardware: bool,
    pub size: bool,
    pub capacity: bool,
}

/// A ResourceFlavor, with the Topology and the admission check that go with it.
#[derive(Clone, Debug, Default)]
pub struct Flavor {
    pub name: At<String>,
    pub labels: Entries,
    pub taints: Vec<At<Taint>>,
    pub tolerations: Vec<At<Toleration>>,
    /// Empty without topology-aware scheduling, and for a Topology of which only the name is known.
    pub levels: Vec<At<String>>,
    /// Where it is not named after the flavor.
    pub topology_name: Option<At<String>>,
    /// Whether someone else makes the flavor and its Topology.
    pub is_unmanaged: bool,
    pub check: Option<At<Admission>>,
    pub patch: Patch,
}

/// A controller that has to find nodes before Kueue starts a workload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    Flex,
    SuperSlice,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Taint {
    pub key: String,
    pub value: Option<String>,
    pub effect: TaintEffect,
    /// Written by the user, rather than implied by hardware or capacity.
    pub is_declared: bool,
}

impl Pool {
    pub fn name(&self) -> &str {
        &self.flavor.name
    }

    pub fn hardware(&self) -> Option<At<Hardware>> {
        (!self.unknown.hardware).then_some(self.hosts.hardware)
    }

    /// In slices or nodes.
    pub fn size(&self) -> Option<At<u32>> {
        (!self.unknown.size).then_some(self.hosts.units)
    }

    pub fn host_count(&self) -> Option<u64> {
        (!self.unknown.size).then(|| self.hosts.count().into())
    }

    /// The resource that counts its chips, as far as its hardware, labels or `resources` tell.
    pub fn chip_resource(&self) -> Option<&'static str> {
        let stated = || [TPU_RESOURCE, GPU_RESOURCE].into_iter().find(|name| self.stated.contains_key(*name));
        match self.hardware() {
            Some(hardware) => hardware.resource(),
            None => self.labelled_chips().map(|(resource, _)| resource).or_else(stated),
        }
    }

    /// The chips in one slice or node.
    pub fn chips_per_unit(&self) -> Option<u64> {
        let each = self.per_host(self.chip_resource()?)?.units();
        Some(each.saturating_mul(self.hosts.hardware.hosts_per_slice().into()))
    }

    /// The resource, and the kind of chip, that one of GKE's labels names.
    fn labelled_chips(&self) -> Option<(&'static str, &str)> {
        let mut kinds = [(TPU_RESOURCE, TPU_ACCELERATOR_LABEL), (GPU_RESOURCE, GPU_LABEL)].into_iter();
        kinds.find_map(|(resource, key)| Some((resource, self.flavor.labels.get(key)?.as_str())))
    }

    /// Its hardware, for a message.
    pub fn describe(&self) -> String {
        match (self.hardware(), self.labelled_chips()) {
            (Some(hardware), _) => hardware.to_string(),
            (None, Some((_, kind))) => kind.escape_debug().to_string(),
            (None, None) => "unknown hardware".into(),
        }
    }

    pub fn capacity(&self) -> Capacity {
        self.hosts.capacity.map_or(Capacity::OnDemand, |kind| *kind)
    }

    pub fn slicing(&self) -> Option<Slicing> {
        self.hosts.slicing.map(|slicing| *slicing)
    }

    /// What the pool's size and quota are counted in.
    pub fn unit(&self) -> &'static str {
        match self.slicing() {
            Some(Slicing::Super) => "cube",
            _ if self.hosts.is_tpu() => "slice",
            _ => "node",
        }
    }

    /// Whether a pod that asks for `hardware` is asking for this pool's.
    pub fn may_hold(&self, hardware: &Hardware) -> bool {
        if self.unknown.hardware {
            return match (self.labelled_chips(), hardware) {
                (None, _) | (Some((GPU_RESOURCE, _)), Hardware::AnyGpu { .. }) => true,
                (Some((_, kind)), Hardware::Gpu(machine)) => machine.label == kind,
                (Some((_, kind)), Hardware::Tpu(slice)) => slice.family.label == kind,
                _ => false,
            };
        }
        let own = *self.hosts.hardware;
        match (own, *hardware) {
            (Hardware::Tpu(own), Hardware::Tpu(wanted)) => match self.slicing() {
                None => own == wanted,
                Some(Slicing::Sub) => own.family == wanted.family && wanted.topology.fits_in(own.topology),
                Some(Slicing::Super) => own.family == wanted.family,
            },
            (Hardware::Gpu(own), Hardware::Gpu(wanted)) => own.label == wanted.label,
            (Hardware::Cpu(own), Hardware::Cpu(wanted)) => own == wanted,
            (Hardware::Aws(own), Hardware::Aws(wanted)) => own == wanted,
            (Hardware::Aws(_), Hardware::Gpu(_)) | (Hardware::Gpu(_), Hardware::Aws(_)) => false,
            // Trainium nodes can also be described by their labels and `resources` alone.
            (Hardware::AnyCpu, Hardware::Aws(_)) => hardware.resource() == Some(NEURON_RESOURCE),
            _ => own.resource() == hardware.resource(),
        }
    }

    /// Whether its nodes may have this hardware, and no label of its flavor contradicts the selector.
    pub fn matches(&self, hardware: &Hardware, node_selector: &Entries) -> bool {
        self.may_hold(hardware)
            && node_selector.iter().all(|(key, value)| self.flavor.labels.get(key).is_none_or(|label| label == value))
    }

    /// How much of a resource one host has, if that is known.
    pub fn per_host(&self, resource: &str) -> Option<Quantity> {
        let hardware = self.hosts.hardware;
        match (self.stated.get(resource), resource) {
            (Some(stated), _) => Some(**stated),
            (_, CPU) => hardware.host().map(|host| Quantity::from_units(host.cpus.into())),
            (_, MEMORY) => hardware.host().map(|host| host.memory),
            _ if hardware.resource() == Some(resource) => Some(Quantity::from_units(hardware.chips_per_host().into())),
            _ => hardware.network_resources().into_iter().find(|(name, _)| *name == resource).map(|(_, amount)| amount),
        }
    }

    /// The quota that stands for so many slices or nodes.
    pub fn amounts(&self, units: u32) -> Amounts {
        self.amounts_of_hosts(u64::from(units) * u64::from(self.hosts.hardware.hosts_per_slice()))
    }

    pub fn amounts_of_hosts(&self, hosts: u64) -> Amounts {
        let others = self.stated.keys().map(String::as_str).chain(self.hosts.hardware.resource());
        let others = others.chain(self.hosts.hardware.network_resources().into_iter().map(|(name, _)| name));
        let resources = UNMETERED.into_iter().chain(others.map(|name| (name, Quantity::ZERO)));
        let total = |name, otherwise| self.per_host(name).unwrap_or(otherwise).saturating_mul(hosts);
        resources.map(|(name, otherwise)| (name.into(), total(name, otherwise))).collect()
    }
}

impl Admission {
    /// The name of its AdmissionCheck.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flex => "flex-start",
            Self::SuperSlice => "super-slice",
        }
    }
}

impl Flavor {
    /// The name of its Topology, if it has one.
    pub fn topology(&self) -> Option<&At<String>> {
        self.topology_name.as_ref().or((!self.levels.is_empty()).then_some(&self.name))
    }

    /// Turns on topology-aware scheduling, for which Kueue wants at least one node label.
    pub fn set_levels(&mut self, levels: Vec<At<String>>) {
        if let Some(first) = levels.first()
            && self.labels.is_empty()
        {
            self.labels.insert("kubernetes.io/os".into(), first.with("linux".into()));
        }
        self.levels = levels;
    }

    /// The levels that tell apart the parts of a slice.
    pub fn sub_slice_levels(slice: Slice) -> Vec<String> {
        slice.sub_slices().map(gke::sub_slice_id).chain([labels::HOSTNAME.into()]).collect()
    }

    /// The levels by which GKE's slice controller finds cubes.
    pub fn super_slice_levels() -> Vec<String> {
        let cube = gke::sub_slice_id(CUBE);
        vec![GCE_LEVELS[0].into(), cube, labels::HOSTNAME.into()]
    }
}

impl Capacity {
    /// Whether the nodes come from Dynamic Workload Scheduler, with or without queued provisioning.
    pub fn is_flex(self) -> bool {
        matches!(self, Self::Flex | Self::FlexStart)
    }

    /// As a spec writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::OnDemand => "on-demand",
            Self::Spot => "spot",
            Self::Flex => "flex",
            Self::FlexStart => "flex-start",
        }
    }

    /// The kind whose node label is among these, if any.
    pub fn selected_by(labels: &Entries) -> Option<At<Self>> {
        let mut kinds = [Self::Spot, Self::Flex, Self::FlexStart].into_iter();
        kinds.find_map(|kind| Some(labels.get(kind.node_label()?)?.with(kind)))
    }

    /// The label that such nodes have, with the value `true`.
    pub fn node_label(self) -> Option<&'static str> {
        match self {
            Self::OnDemand => None,
            Self::Spot => Some(gke::SPOT),
            Self::Flex => Some(gke::QUEUED),
            Self::FlexStart => Some(gke::FLEX_START),
        }
    }
}

impl Slicing {
    /// The first Kueue release that can place such slices, and the feature's name.
    pub fn kueue_needed(self) -> (Version, &'static str) {
        match self {
            Self::Sub => (since::kueue::TOPOLOGY, "sub-slicing"),
            Self::Super => (since::kueue::SUPER_SLICING, "super-slicing"),
        }
    }
}

impl Taint {
    /// GKE's taint on accelerator nodes. In a flavor it keeps CPU pods from taking their quota.
    pub fn accelerator(resource: &str) -> Self {
        Self::implied(resource, None)
    }

    pub fn arm() -> Self {
        Self::implied(labels::ARCH, Some("arm64"))
    }

    /// GKE puts it on the spot nodes that it provisions itself.
    pub fn spot() -> Self {
        Self::implied(gke::SPOT, Some("true"))
    }

    pub fn flex() -> Self {
        Self::implied(gke::QUEUED, Some("true"))
    }

    /// Keeps other pods out of flex-start quota. The nodes themselves have no taint.
    pub fn flex_start() -> Self {
        Self::implied(labels::CAPACITY, Some("flex-start"))
    }

    /// Kueue ignores selector keys that a flavor lacks, so only this keeps spot and flex pods out of on-demand quota.
    pub fn on_demand() -> Self {
        Self::implied(labels::CAPACITY, Some("on-demand"))
    }

    fn implied(key: &str, value: Option<&str>) -> Self {
        Self { key: key.into(), value: value.map(String::from), effect: TaintEffect::NoSchedule, is_declared: false }
    }

    pub fn to_kubernetes(&self) -> core::Taint {
        core::Taint { key: self.key.clone(), value: self.value.clone(), effect: self.effect.word(), time_added: None }
    }

    pub fn toleration(&self) -> Toleration {
        Toleration {
            key: Some(self.key.clone()),
            operator: Some(if self.value.is_some() { "Equal" } else { "Exists" }.into()),
            value: self.value.clone(),
            effect: Some(self.effect.word()),
            toleration_seconds: None,
        }
    }
}
