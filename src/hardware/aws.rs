//! AWS's GPU and Trainium instance types.
//!
//! Sizes and device counts are those of aws/sagemaker-hyperpod-cli's table of instance types.

use std::fmt;

use super::network::{EFA, EFA_ON_ARM, GpuNetwork, Link};
use super::{GPU_RESOURCE, Host, NEURON_RESOURCE};
use crate::base::wording::list;

/// What SageMaker HyperPod puts before an instance type, in the nodes' label too.
const HYPERPOD: &str = "ml.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AwsMachine {
    pub(super) kind: &'static InstanceType,
    is_hyperpod: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct InstanceType {
    name: &'static str,
    pub resource: &'static str,
    pub chips: u32,
    /// How many processes a program runs on one host: one for each GPU, or for each logical NeuronCore.
    pub processes: u32,
    pub host: Host,
    pub link: Link,
    pub has_nvlink_domain: bool,
}

static INSTANCE_TYPES: &[InstanceType] = &[
    gpus("p4d.24xlarge", 8, Host::new(96, 1152), &EFA, 4),
    gpus("p4de.24xlarge", 8, Host::new(96, 1152), &EFA, 4),
    gpus("p5.48xlarge", 8, Host::new(192, 2048), &EFA, 32),
    gpus("p5e.48xlarge", 8, Host::new(192, 2048), &EFA, 32),
    gpus("p5en.48xlarge", 8, Host::new(192, 2048), &EFA, 16),
    gpus("p6-b200.48xlarge", 8, Host::new(192, 2048), &EFA, 8),
    gpus("p6-b300.48xlarge", 8, Host::new(192, 4096), &EFA, 16),
    InstanceType { has_nvlink_domain: true, ..gpus("p6e-gb200.36xlarge", 4, Host::new(144, 960), &EFA_ON_ARM, 4) },
    trainium("trn1.32xlarge", 32, Host::new(128, 512), 8),
    trainium("trn1n.32xlarge", 32, Host::new(128, 512), 16),
    trainium("trn2.48xlarge", 64, Host::new(192, 2048), 16),
];

const fn gpus(name: &'static str, chips: u32, host: Host, stack: &'static GpuNetwork, efas: u32) -> InstanceType {
    let link = Link { stack, count: efas };
    InstanceType { name, resource: GPU_RESOURCE, chips, processes: chips, host, link, has_nvlink_domain: false }
}

const fn trainium(name: &'static str, cores: u32, host: Host, efas: u32) -> InstanceType {
    InstanceType { resource: NEURON_RESOURCE, processes: cores, ..gpus(name, 16, host, &EFA, efas) }
}

impl AwsMachine {
    pub(super) fn named(name: &str) -> Option<Self> {
        let plain = name.strip_prefix(HYPERPOD);
        let kind = INSTANCE_TYPES.iter().find(|kind| kind.name == plain.unwrap_or(name))?;
        Some(Self { kind, is_hyperpod: plain.is_some() })
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        INSTANCE_TYPES.iter().map(|kind| Self { kind, is_hyperpod: false })
    }

    /// Help for a name such as `g5.12xlarge`, which is more likely another of AWS's many types than a misspelling.
    pub(super) fn unlisted_help(name: &str) -> Option<String> {
        let (_, size) = name.rsplit_once('.')?;
        let is_size = ["large", "xlarge", "metal"].contains(&size.trim_start_matches(|c: char| c.is_ascii_digit()));
        is_size.then(|| {
            format!(
                "of AWS's types, pwc knows {}. For another, write `accelerator = \"gpu\"` with `chips_per_host`, or \
                 `\"cpu\"`, and select it by `node.kubernetes.io/instance-type` in `node_selector`",
                list(Self::all(), "and")
            )
        })
    }
}

impl fmt::Display for AwsMachine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_hyperpod { HYPERPOD } else { "" }, self.kind.name)
    }
}
