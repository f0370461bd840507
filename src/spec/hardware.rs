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
        /// A TPU family (`v6e`), an xpk or AXLearn name (`v5litepod-16`), a GKE machine type (`a3-megagpu-8g`),
        /// an AWS instance type (`p5.48xlarge`), `gpu` for NVIDIA on any cloud, or `cpu`, the default, for any node.
        /// `pwc accelerators` lists them.
        pub accelerator: Option<At<String>>,
        /// A TPU slice's shape, such as `"4x4"`. If `accelerator` gives a size too, the two must agree.
        pub topology: Option<At<Topology>>,
        /// 8 makes a v5e or v6e 2x4 slice one host. Required with `accelerator = "gpu"`.
        pub chips_per_host: Option<At<Count<1, 1024>>>,
        /// TPU slices that work on one program. Default: 1.
        pub slices: Option<At<Count<1, { limits::SLICES }>>>,
        /// GPU or CPU hosts that work on one program. Default: 1.
        pub nodes: Option<At<Count<1, 1_000_000>>>,
        /// Independent copies, each with all its slices or nodes: LWS groups, or Pathways clusters. Default: 1.
        pub replicas: Option<At<Count<0, 1_000_000>>>,
        /// `"on-demand"` keeps off spot nodes, `"flex"` is queued provisioning, and `"flex-start"` is flex-start
        /// without it. Default: any node, but
        /// on-demand for a pool, and where the queue has several kinds of this hardware.
        pub capacity: Option<At<Capacity>>,
        /// A reservation's name or path, down to a block or sub-block.
        pub reservation: Option<At<String>>,
        /// A workload policy's name or path.
        pub placement_policy: Option<At<String>>,
        /// Takes part of a node pool (`"sub"`) or joins several cubes (`"super"`). Default: whole node pools.
        pub slicing: Option<At<Slicing>>,
        /// 2 splits a tpu7x host between two copies of the main container. Default: 1.
        pub containers_per_host: Option<At<Count<1, 2>>>,
        /// The network stack between hosts. Default: the machine's, on more than one node.
        pub gpu_network: Option<At<NetworkChoice>>,
        /// Joins the hosts by NVLink, on A4X, A4X Max and `p6e`. pwc emits a ComputeDomain. Default: false.
        pub compute_domain: Option<At<bool>>,
        /// The cluster's additional networks in interface order, without `default`. For RDMA, the gVNIC first.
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
