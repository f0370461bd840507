//! GKE's GPU machine types.

use super::Host;
use super::network::{GpuNetwork, Link, MANAGED_RDMA, MANAGED_RDMA_ON_METAL, RDMA, TCPX, TCPXO};

#[derive(Debug, PartialEq)]
pub struct GpuMachine {
    /// Such as `g2-standard-12`. GPUs that attach to a machine of any size go by their kind and count, such as `t4-2`.
    pub machine_type: &'static str,
    /// The value of the nodes' accelerator label.
    pub label: &'static str,
    pub gpus: u32,
    /// The stack that it uses unless told otherwise.
    pub network: Option<&'static GpuNetwork>,
    /// How many additional networks its stack uses. Under RDMA the first is a gVNIC network.
    pub networks: u32,
    /// The stack that it has by resource claims, where the node pool is made for them.
    pub(super) claimed: Option<Link>,
    /// xpk's name for it, or one of that form.
    pub alias: Option<&'static str>,
    pub(super) host: Option<Host>,
    pub(super) is_arm: bool,
    pub(super) has_nvlink_domain: bool,
    /// Whether GKE creates its nodes only under a Compute Engine workload policy.
    pub(super) needs_placement_policy: bool,
    pub(super) has_flex: bool,
}

const L4: &str = "nvidia-l4";
const RTX_PRO_6000: &str = "nvidia-rtx-pro-6000";
const A100_40GB: &str = "nvidia-tesla-a100";
const A100_80GB: &str = "nvidia-a100-80gb";
const H100: &str = "nvidia-h100-80gb";
const GB200: &str = "nvidia-gb200";

/// Of machines with the same label and GPU count, the first is the one that a pod is taken to mean.
#[rustfmt::skip]
pub(super) static MACHINES: &[GpuMachine] = &[
    machine("g2-standard-12", L4, 1, 12, 48).or("l4-1"),
    machine("g2-standard-4", L4, 1, 4, 16),
    machine("g2-standard-8", L4, 1, 8, 32),
    machine("g2-standard-16", L4, 1, 16, 64),
    machine("g2-standard-32", L4, 1, 32, 128),
    machine("g2-standard-24", L4, 2, 24, 96).or("l4-2"),
    machine("g2-standard-48", L4, 4, 48, 192).or("l4-4"),
    machine("g2-standard-96", L4, 8, 96, 384).or("l4-8"),
    machine("g4-standard-48", RTX_PRO_6000, 1, 48, 180).or("rtx-pro-6000-1"),
    machine("g4-standard-96", RTX_PRO_6000, 2, 96, 360).or("rtx-pro-6000-2"),
    machine("g4-standard-192", RTX_PRO_6000, 4, 192, 720).or("rtx-pro-6000-4"),
    machine("g4-standard-384", RTX_PRO_6000, 8, 384, 1440).or("rtx-pro-6000-8"),
    // An eighth, a quarter and a half of a GPU, each of which a pod requests as one.
    machine("g4-standard-6", RTX_PRO_6000, 1, 6, 22),
    machine("g4-standard-12", RTX_PRO_6000, 1, 12, 45),
    machine("g4-standard-24", RTX_PRO_6000, 1, 24, 90),
    machine("a2-highgpu-1g", A100_40GB, 1, 12, 85).or("a100-40gb-1"),
    machine("a2-highgpu-2g", A100_40GB, 2, 24, 170).or("a100-40gb-2"),
    machine("a2-highgpu-4g", A100_40GB, 4, 48, 340).or("a100-40gb-4"),
    machine("a2-highgpu-8g", A100_40GB, 8, 96, 680).or("a100-40gb-8"),
    machine("a2-megagpu-16g", A100_40GB, 16, 96, 1360).or("a100-40gb-16"),
    machine("a2-ultragpu-1g", A100_80GB, 1, 12, 170).or("a100-80gb-1"),
    machine("a2-ultragpu-2g", A100_80GB, 2, 24, 340).or("a100-80gb-2"),
    machine("a2-ultragpu-4g", A100_80GB, 4, 48, 680).or("a100-80gb-4"),
    machine("a2-ultragpu-8g", A100_80GB, 8, 96, 1360).or("a100-80gb-8"),
    machine("a3-highgpu-1g", H100, 1, 26, 234).or("h100-80gb-1"),
    machine("a3-highgpu-2g", H100, 2, 52, 468).or("h100-80gb-2"),
    machine("a3-highgpu-4g", H100, 4, 104, 936).or("h100-80gb-4"),
    machine("a3-highgpu-8g", H100, 8, 208, 1872).or("h100-80gb-8").on(&TCPX, 4),
    machine("a3-edgegpu-8g", H100, 8, 208, 1872).on(&TCPX, 4).without_flex(),
    machine("a3-megagpu-8g", "nvidia-h100-mega-80gb", 8, 208, 1872).or("h100-mega-80gb-8").on(&TCPXO, 8),
    machine("a3-ultragpu-8g", "nvidia-h200-141gb", 8, 224, 2952).or("h200-141gb-8").on(&RDMA, 9).or_claims(&MANAGED_RDMA, 8),
    machine("a4-highgpu-8g", "nvidia-b200", 8, 224, 3968).or("b200-8").on(&RDMA, 9).or_claims(&MANAGED_RDMA, 8),
    machine("a4x-highgpu-4g", GB200, 4, 140, 884).or("gb200-4").on(&RDMA, 5).or_claims(&MANAGED_RDMA, 4).in_rack(),
    machine("a4x-highgpu-4g-nolssd", GB200, 4, 140, 884).or("gb200-4-nolssd").on(&RDMA, 5).or_claims(&MANAGED_RDMA, 4).in_rack(),
    machine("a4x-maxgpu-4g-metal", "nvidia-gb300", 4, 144, 960).or("gb300-4").or_claims(&MANAGED_RDMA_ON_METAL, 8).in_rack(),
    machine("a2-ultragpu-1g-nolssd", A100_80GB, 1, 12, 170),
    machine("a2-ultragpu-2g-nolssd", A100_80GB, 2, 24, 340),
    machine("a2-ultragpu-4g-nolssd", A100_80GB, 4, 48, 680),
    machine("a2-ultragpu-8g-nolssd", A100_80GB, 8, 96, 1360),
    machine("a3-highgpu-1g-nolssd", H100, 1, 26, 234),
    machine("a3-highgpu-2g-nolssd", H100, 2, 52, 468),
    machine("a3-highgpu-4g-nolssd", H100, 4, 104, 936),
    machine("a3-highgpu-8g-nolssd", H100, 8, 208, 1872).on(&TCPX, 4),
    machine("a3-edgegpu-8g-nolssd", H100, 8, 208, 1872).on(&TCPX, 4).without_flex(),
    machine("a3-megagpu-8g-nolssd", "nvidia-h100-mega-80gb", 8, 208, 1872).on(&TCPXO, 8),
    machine("a3-ultragpu-8g-nolssd", "nvidia-h200-141gb", 8, 224, 2952).on(&RDMA, 9).or_claims(&MANAGED_RDMA, 8),
    machine("a4-highgpu-8g-nolssd", "nvidia-b200", 8, 224, 3968).on(&RDMA, 9).or_claims(&MANAGED_RDMA, 8),
    attached("t4-1", "nvidia-tesla-t4", 1),
    attached("t4-2", "nvidia-tesla-t4", 2),
    attached("t4-4", "nvidia-tesla-t4", 4),
    attached("v100-1", "nvidia-tesla-v100", 1),
    attached("v100-2", "nvidia-tesla-v100", 2),
    attached("v100-4", "nvidia-tesla-v100", 4),
    attached("v100-8", "nvidia-tesla-v100", 8),
    attached("p100-1", "nvidia-tesla-p100", 1),
    attached("p100-2", "nvidia-tesla-p100", 2),
    attached("p100-4", "nvidia-tesla-p100", 4),
    attached("p4-1", "nvidia-tesla-p4", 1),
    attached("p4-2", "nvidia-tesla-p4", 2),
    attached("p4-4", "nvidia-tesla-p4", 4),
];

const fn machine(machine_type: &'static str, label: &'static str, gpus: u32, cpus: u32, gibibytes: u32) -> GpuMachine {
    let host = Some(Host::new(cpus, gibibytes));
    GpuMachine {
        machine_type,
        label,
        gpus,
        network: None,
        networks: 0,
        claimed: None,
        alias: None,
        host,
        is_arm: false,
        has_nvlink_domain: false,
        needs_placement_policy: false,
        has_flex: true,
    }
}

/// GPUs that attach to an N1 machine of the cluster's choosing.
const fn attached(name: &'static str, label: &'static str, gpus: u32) -> GpuMachine {
    GpuMachine { host: None, ..machine(name, label, gpus, 0, 0) }
}

impl GpuMachine {
    const fn or(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    const fn on(self, network: &'static GpuNetwork, networks: u32) -> Self {
        Self { network: Some(network), networks, ..self }
    }

    const fn without_flex(self) -> Self {
        Self { has_flex: false, ..self }
    }

    const fn or_claims(self, stack: &'static GpuNetwork, count: u32) -> Self {
        Self { claimed: Some(Link { stack, count }), ..self }
    }

    /// One host of an NVL72 rack, whose Arm hosts are created together and share NVLink.
    const fn in_rack(self) -> Self {
        Self { is_arm: true, needs_placement_policy: true, has_nvlink_domain: true, ..self }
    }

    pub(super) fn named(name: &str) -> Option<&'static Self> {
        MACHINES.iter().find(|machine| machine.machine_type == name || machine.alias == Some(name))
    }

    pub(super) fn is_attached(&self) -> bool {
        self.host.is_none()
    }

    /// The machine that a pod with this stack must run on. `None` if several kinds of GPU have the stack.
    pub fn implied_by(network: &GpuNetwork) -> Option<&'static Self> {
        let mut machines = MACHINES.iter().filter(|machine| machine.network == Some(network));
        let first = machines.next()?;
        machines.all(|other| other.label == first.label).then_some(first)
    }

    /// The machine with the most vCPUs among those that a selector for this one's GPUs also picks.
    pub fn largest_of_kind(&'static self) -> &'static Self {
        let kind = MACHINES.iter().filter(|machine| machine.label == self.label);
        // Reversed, so that a tie goes to the machine that is listed first.
        kind.rev().max_by_key(|machine| machine.host.map(|host| host.cpus)).unwrap_or(self)
    }
}
