//! Keys that choose hosts, for a workload, a group or a pool.

use std::fmt;
use std::sync::LazyLock;

use schemars::json_schema;
use serde::de::{EnumAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Count;
use crate::base::limits;
use crate::base::source::At;
use crate::base::units::{Topology, inline_schema};
use crate::hardware::{GPU_NETWORKS, GpuNetwork};
use crate::ir::choices::{Capacity, Slicing};

keys! {
    pub struct HardwareKeys {
        /// The hardware to run on: a TPU family (`v6e`), a TPU slice as xpk or AXLearn names it (`v5litepod-16`), a GKE
        /// machine type (`a3-megagpu-8g`), an AWS instance type (`p5.48xlarge`), or `gpu` for NVIDIA GPUs on any cloud.
        /// `pwc accelerators` lists them. Default: `cpu`, which means any node.
        pub accelerator: Option<At<String>>,
        /// A TPU slice's shape, such as `"4x4"`. If `accelerator` gives a size too, the two must agree.
        pub topology: Option<At<Topology>>,
        /// The TPU chips or GPUs on each host. Required with `accelerator = "gpu"`. For a v5e or v6e 2x4 slice, 8
        /// chooses one host in place of two.
        pub chips_per_host: Option<At<Count<1, 1024>>>,
        /// How many TPU slices run the program together. Default: 1.
        pub slices: Option<At<Count<1, { limits::SLICES }>>>,
        /// How many GPU or CPU hosts run the program together. Default: 1.
        pub nodes: Option<At<Count<1, 1_000_000>>>,
        /// How many independent copies to run, each with all its slices or nodes. A copy is a group of an LWS, or a
        /// Pathways cluster. Default: 1.
        pub replicas: Option<At<Count<0, 1_000_000>>>,
        /// How the nodes are obtained. `"on-demand"` keeps off spot nodes, and `"spot"` selects them. `"flex"` has
        /// Kueue request nodes from GKE's queued provisioning, and `"flex-start"` selects flex-start nodes without a
        /// queue. Default: any node. For a pool, and for a workload whose queue has this hardware in several
        /// capacities, the default is on-demand.
        pub capacity: Option<At<Capacity>>,
        /// The Compute Engine reservation to run in, by name or by path. A path may name a block or a sub-block.
        pub reservation: Option<At<String>>,
        /// The Compute Engine workload policy of the nodes, by name or by path. Multi-host tpu7x slices and A4X need
        /// one.
        pub placement_policy: Option<At<String>>,
        /// With `"sub"`, a slice is part of a node pool. With `"super"`, it joins several 4x4x4 cubes. Default: each
        /// slice is one whole node pool.
        pub slicing: Option<At<Slicing>>,
        /// 2 splits a tpu7x host between two copies of the main container. Default: 1.
        pub containers_per_host: Option<At<Count<1, 2>>>,
        /// The stack that carries traffic between the GPUs of different hosts. Default: the machine's usual stack on
        /// several nodes, and none on one.
        pub gpu_network: Option<At<NetworkChoice>>,
        /// Joins the hosts by NVLink, on A4X, A4X Max and `p6e`. pwc emits a ComputeDomain. Default: false.
        pub compute_domain: Option<At<bool>>,
        /// The names of the cluster's additional networks for `gpu_network`, in the order of their interfaces and
        /// without `default`. For RDMA, list the gVNIC network first.
        pub networks: Option<At<Vec<At<String>>>>,
    }
}

/// One of the catalogue's network stacks, or `None` for `"none"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NetworkChoice(pub Option<&'static GpuNetwork>);

static NETWORK_NAMES: LazyLock<Vec<&str>> =
    LazyLock::new(|| GPU_NETWORKS.iter().map(|network| network.name).chain(["none"]).collect());

/// Read as an enum, so that it is matched and reported like any other choice.
impl<'de> Deserialize<'de> for NetworkChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ByName;

        impl<'de> Visitor<'de> for ByName {
            type Value = NetworkChoice;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a network stack")
            }

            fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<NetworkChoice, A::Error> {
                let (name, _) = data.variant::<String>()?;
                Ok(NetworkChoice(GPU_NETWORKS.iter().copied().find(|network| network.name == name)))
            }
        }

        deserializer.deserialize_enum("NetworkChoice", &NETWORK_NAMES, ByName)
    }
}

inline_schema!([] NetworkChoice, |_| json_schema!({ "type": "string", "enum": *NETWORK_NAMES }));
