//! The catalogue: which machines and slice shapes exist, and the names they go by.

mod aws;
mod cpu;
mod cpu_types;
mod gpu;
mod listing;
mod network;
mod select;
mod suggest;
#[cfg(test)]
mod tests;
mod tpu;

use std::fmt;

pub use aws::AwsMachine;
pub use cpu::CpuMachine;
pub use gpu::GpuMachine;
pub use listing::{Row, catalogue, general_names, row};
pub use network::{
    Attachment, Daemon, GPU_NETWORKS, GpuNetwork, HUGE_PAGES, HugePages, Link, NIC_CLASSES, RDMA, TCPX, TCPXO,
};
pub use select::{Blame, Selected, select};
pub use tpu::{CUBE, Slice, TpuFamily};

use crate::base::units::Quantity;

pub const TPU_RESOURCE: &str = "google.com/tpu";
pub const GPU_RESOURCE: &str = "nvidia.com/gpu";
pub const NEURON_RESOURCE: &str = "aws.amazon.com/neuron";
/// The device class of the channel by which a pod joins a ComputeDomain. A host has one.
pub const CHANNEL_CLASS: &str = "compute-domain-default-channel.nvidia.com";
pub const TPU_ACCELERATOR_LABEL: &str = "cloud.google.com/gke-tpu-accelerator";
pub const TPU_TOPOLOGY_LABEL: &str = "cloud.google.com/gke-tpu-topology";
pub const GPU_LABEL: &str = "cloud.google.com/gke-accelerator";
pub const INSTANCE_TYPE_LABEL: &str = "node.kubernetes.io/instance-type";

/// What a pod runs on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hardware {
    AnyCpu,
    /// NVIDIA GPUs on any cloud.
    AnyGpu {
        gpus: u32,
    },
    Cpu(CpuMachine),
    Gpu(&'static GpuMachine),
    Tpu(Slice),
    Aws(AwsMachine),
}

/// The size of a machine, before the system takes its share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Host {
    pub cpus: u32,
    pub memory: Quantity,
    /// Whether it can use its vCPUs in full only in bursts.
    pub shares_cores: bool,
}

impl Host {
    /// Compute Engine's "GB" of memory are gibibytes.
    const fn new(cpus: u32, gibibytes: u32) -> Self {
        Self { cpus, memory: Quantity::binary_bytes((gibibytes as u128) << 30), shares_cores: false }
    }
}

/// The hardware keys of a spec, as few as will do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spelling {
    pub accelerator: String,
    pub chips_per_host: Option<u32>,
}

impl Hardware {
    /// The hardware that a pod selects, given its node selector and the TPU chips and GPUs that it
    /// requests. `None` if it asks for TPUs that the catalogue lacks.
    pub fn from_labels<'a>(label: impl Fn(&str) -> Option<&'a str>, tpu_chips: u32, gpus: u32) -> Option<Self> {
        if tpu_chips > 0 {
            let family = TpuFamily::labelled(label(TPU_ACCELERATOR_LABEL)?)?;
            let topology = label(TPU_TOPOLOGY_LABEL)?.parse().ok()?;
            return family.slice(topology, tpu_chips).map(Self::Tpu);
        }
        let machine_type = label(INSTANCE_TYPE_LABEL);
        if let Some(machine) = machine_type.and_then(AwsMachine::named)
            && gpus == if machine.kind.resource == GPU_RESOURCE { machine.kind.chips } else { 0 }
        {
            return Some(Self::Aws(machine));
        }
        if gpus > 0 {
            let fitting = || gpu::MACHINES.iter().filter(|machine| machine.gpus == gpus);
            let machine = (fitting().find(|machine| Some(machine.machine_type) == machine_type))
                .or_else(|| fitting().find(|machine| Some(machine.label) == label(GPU_LABEL)));
            return Some(machine.map_or(Self::AnyGpu { gpus }, Self::Gpu));
        }
        Some(machine_type.and_then(CpuMachine::named).map_or(Self::AnyCpu, Self::Cpu))
    }

    /// The shortest keys that [`select`] turns back into this hardware.
    pub fn spelling(&self) -> Spelling {
        let (accelerator, chips_per_host) = match self {
            Self::AnyGpu { gpus } => ("gpu".into(), Some(*gpus)),
            Self::Tpu(slice) => (slice.name(), (slice.chips_per_host == 8).then_some(8)),
            _ => (self.to_string(), None),
        };
        Spelling { accelerator, chips_per_host }
    }

    /// GPUs, or TPU or Trainium chips; none on a CPU machine.
    pub fn chips_per_host(&self) -> u32 {
        match self {
            Self::AnyCpu | Self::Cpu(_) => 0,
            Self::AnyGpu { gpus } => *gpus,
            Self::Gpu(machine) => machine.gpus,
            Self::Tpu(slice) => slice.chips_per_host,
            Self::Aws(machine) => machine.kind.chips,
        }
    }

    /// How many processes PyTorch runs on one host, where the hardware decides that.
    pub fn processes_per_host(&self) -> Option<u32> {
        match self {
            Self::AnyCpu | Self::Cpu(_) | Self::Tpu(_) => None,
            Self::AnyGpu { .. } | Self::Gpu(_) => Some(self.chips_per_host()),
            Self::Aws(machine) => Some(machine.kind.processes),
        }
    }

    /// The stack that several hosts use unless told otherwise.
    pub fn default_link(&self) -> Option<Link> {
        match self {
            Self::Gpu(machine) => machine.network.map(|stack| Link { stack, count: machine.networks }),
            Self::Aws(machine) => Some(machine.kind.link),
            _ => None,
        }
    }

    /// Every stack that it has.
    pub fn links(&self) -> impl Iterator<Item = Link> + use<> {
        let claimed = if let Self::Gpu(machine) = self { machine.claimed } else { None };
        [self.default_link(), claimed].into_iter().flatten()
    }

    /// Whether NVLink joins its GPUs to those of other hosts, for pods in a ComputeDomain.
    pub fn has_nvlink_domain(&self) -> bool {
        match self {
            Self::Gpu(machine) => machine.has_nvlink_domain,
            Self::Aws(machine) => machine.kind.has_nvlink_domain,
            _ => false,
        }
    }

    /// What one host has for its network, by the names that pods request it under.
    pub fn network_resources(&self) -> Vec<(&'static str, Quantity)> {
        let mut resources = Vec::new();
        for Link { stack, count } in self.links() {
            if let Attachment::Resource(name) = stack.attachment {
                resources.push((name, Quantity::from_units(count.into())));
            }
            if let Some(pages) = &stack.huge_pages {
                resources.push((HUGE_PAGES, pages.per_host));
            }
        }
        resources
    }

    /// How many devices of a class one host offers to claims, if the catalogue knows.
    pub fn claimable(&self, wanted: &str) -> Option<u32> {
        if wanted == CHANNEL_CLASS && self.has_nvlink_domain() {
            return Some(1);
        }
        let is_wanted =
            |link: &Link| matches!(link.stack.attachment, Attachment::Claim { class, .. } if class == wanted);
        self.links().find(is_wanted).map(|link| link.count)
    }

    /// False for the accelerators of which GKE has no flex capacity.
    pub fn has_flex(&self) -> bool {
        match self {
            Self::Tpu(slice) => slice.has_flex(),
            Self::Gpu(machine) => machine.has_flex,
            Self::AnyCpu | Self::AnyGpu { .. } | Self::Cpu(_) | Self::Aws(_) => true,
        }
    }

    pub fn hosts_per_slice(&self) -> u32 {
        self.slice().map_or(1, |slice| slice.hosts())
    }

    pub fn slice(&self) -> Option<Slice> {
        match self {
            Self::Tpu(slice) => Some(*slice),
            _ => None,
        }
    }

    /// The extended resource that counts its chips, which is also the key of its nodes' taint.
    pub fn resource(&self) -> Option<&'static str> {
        match self {
            Self::AnyCpu | Self::Cpu(_) => None,
            Self::AnyGpu { .. } | Self::Gpu(_) => Some(GPU_RESOURCE),
            Self::Tpu(_) => Some(TPU_RESOURCE),
            Self::Aws(machine) => Some(machine.kind.resource),
        }
    }

    pub fn machine_type(&self) -> Option<String> {
        match self {
            Self::AnyCpu | Self::AnyGpu { .. } => None,
            Self::Cpu(machine) => Some(machine.to_string()),
            Self::Gpu(machine) => (!machine.is_attached()).then(|| machine.machine_type.into()),
            Self::Tpu(slice) => Some(slice.machine_type()),
            Self::Aws(machine) => Some(machine.to_string()),
        }
    }

    pub fn host(&self) -> Option<Host> {
        match self {
            Self::AnyCpu | Self::AnyGpu { .. } => None,
            Self::Cpu(machine) => machine.host(),
            Self::Gpu(machine) => machine.host,
            Self::Tpu(slice) => slice.host(),
            Self::Aws(machine) => Some(machine.kind.host),
        }
    }

    /// The labels that pick its nodes.
    pub fn node_labels(&self) -> Vec<(&'static str, String)> {
        match self {
            Self::AnyCpu | Self::AnyGpu { .. } => Vec::new(),
            Self::Cpu(_) | Self::Aws(_) => vec![(INSTANCE_TYPE_LABEL, self.to_string())],
            Self::Gpu(machine) => vec![(GPU_LABEL, machine.label.into())],
            Self::Tpu(slice) => vec![
                (TPU_ACCELERATOR_LABEL, slice.family.label.into()),
                (TPU_TOPOLOGY_LABEL, slice.topology.to_string()),
            ],
        }
    }

    /// Whether GKE creates its nodes only under a Compute Engine workload policy.
    pub fn needs_placement_policy(&self) -> bool {
        match self {
            Self::Gpu(machine) => machine.needs_placement_policy,
            Self::Tpu(slice) => slice.needs_placement_policy(),
            _ => false,
        }
    }

    pub fn is_aws(&self) -> bool {
        matches!(self, Self::Aws(_))
    }

    /// Whether it is one of GKE's Arm machines, which GKE taints.
    pub fn is_arm(&self) -> bool {
        match self {
            Self::Cpu(machine) => machine.is_arm,
            Self::Gpu(machine) => machine.is_arm,
            _ => false,
        }
    }
}

impl fmt::Display for Hardware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AnyCpu => f.write_str("cpu"),
            Self::AnyGpu { gpus } => write!(f, "gpu ({gpus} per node)"),
            Self::Cpu(machine) => machine.fmt(f),
            Self::Gpu(machine) => f.write_str(machine.machine_type),
            Self::Tpu(slice) => slice.fmt(f),
            Self::Aws(machine) => machine.fmt(f),
        }
    }
}
