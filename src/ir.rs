//! A workload with its roles explicit, its defaults applied and its references resolved.
//!
//! Nothing here is a state that `resolve` would reject, so `lower` has nothing to report. Values keep the span
//! of the key that caused them, and what pwc adds carries the span of the key that asked for it.

pub mod choices;
mod cluster;
mod files;
mod hosts;
mod pod;
mod policy;
mod pool;
mod queue;
pub mod text;
mod well_known;

use std::sync::Arc;

pub use cluster::*;
pub use files::*;
pub use hosts::*;
pub use pod::*;
pub use policy::*;
pub use pool::*;
pub use queue::*;
pub use well_known::*;

use crate::base::SmallMap;
use crate::base::source::At;
use crate::base::units::{Duration, Quantity};
use crate::ir::choices::{LwsRestart, LwsStart, Milestone, PathwaysMode, PodSecurity, ServiceType, Target};
use crate::k8s::view::{self, Cursor};
use crate::k8s::{Patch, Versions};

pub use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

/// Labels, annotations or a node selector.
pub type Entries = SmallMap<String, At<String>>;

#[derive(Clone, Debug)]
pub struct Workload {
    /// With its `run_id`, if it has one.
    pub name: At<String>,
    pub run_id: Option<At<String>>,
    /// Whether a hash of the content is still to be appended to the name.
    pub name_hash: bool,
    pub namespace: Option<At<String>>,
    pub target: Target,
    pub labels: Entries,
    pub annotations: Entries,
    pub queue: Option<At<String>>,
    pub workload_priority: Option<At<String>>,
    /// Whether Kueue has a queue for workloads of this namespace that name none.
    pub has_default_queue: bool,
    pub versions: Versions,
    pub pod_security: Option<At<PodSecurity>>,
    pub policy: Arc<Policy>,
    pub lifecycle: Lifecycle,
    /// In an order in which each follows those that it depends on. Empty for a Pathways client.
    pub groups: Vec<Group>,
    pub pathways: Option<Box<Pathways>>,
    pub jobset_patch: Patch,
}

impl Workload {
    /// Every kind of pod that it has.
    pub fn pods(&self) -> impl Iterator<Item = &Pod> {
        let workers = self.groups.iter().map(|group| &group.worker);
        let leaders = self.groups.iter().filter_map(|group| Some(&group.leader.as_ref()?.pod));
        workers.chain(leaders).chain(self.pathways.iter().map(|pathways| &pathways.head))
    }

    /// The name as the user wrote it, without the run id.
    pub fn typed_name(&self) -> At<String> {
        let suffix = self.run_id.as_ref().map(|id| format!("-{id}")).unwrap_or_default();
        self.name.with(self.name.strip_suffix(&suffix).unwrap_or(&self.name).to_owned())
    }

    /// Whether Kueue manages one of its finished objects.
    pub fn is_queued(&self, object: Cursor) -> bool {
        self.has_default_queue || view::queue(object).is_set()
    }

    /// The files that its pods mount, once for each volume.
    pub fn shipped(&self) -> impl Iterator<Item = At<&Shipped>> {
        self.pods().flat_map(|pod| &pod.volumes).filter_map(|volume| match &volume.source.value {
            VolumeSource::Files(shipped) => Some(volume.source.with(shipped)),
            _ => None,
        })
    }
}

/// When a JobSet restarts and ends. An LWS does neither.
#[derive(Clone, Debug, Default)]
pub struct Lifecycle {
    pub max_restarts: At<u32>,
    /// Ascending. `None` restarts on any failure.
    pub restart_codes: Option<At<Vec<u8>>>,
    pub ignore_disruptions: Option<At<()>>,
    pub timeout: Option<At<Duration>>,
    pub ttl: Option<At<Duration>>,
    /// Names of replicated jobs. Empty for all of them.
    pub done_when: Vec<At<String>>,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub name: At<String>,
    /// Whether the user named it. Only then does the name show in those of objects.
    pub is_named: bool,
    pub hosts: Hosts,
    pub worker: Pod,
    /// The first pod of each replica of a plain LWS, when there are others.
    pub leader: Option<Box<Leader>>,
    pub depends_on: Vec<At<(String, Milestone)>>,
    /// Unused under Pathways, where the head serves.
    pub serving: Serving,
}

impl Group {
    /// The name of this group's LWS, and the stem of its Service's.
    pub fn object_name(&self, workload: &At<String>) -> At<String> {
        if !self.is_named {
            return workload.clone();
        }
        // Either half may be at fault, so the name keeps the spans of both.
        At { key: self.name.span, ..workload.with(format!("{workload}-{}", self.name)) }
    }
}

#[derive(Clone, Debug)]
pub struct Leader {
    pub pod: Pod,
    /// A pod without accelerators, besides the group's hosts.
    pub is_extra: bool,
    /// Whether the spec has a `[leader]`. It then gets its own template, even one that equals the workers'.
    pub is_declared: bool,
}

#[derive(Clone, Debug)]
pub struct Pathways {
    pub mode: PathwaysMode,
    pub head: Pod,
    pub one_head_per_node: bool,
    /// Independent clusters.
    pub replicas: At<u32>,
    pub slice_restarts: At<u32>,
    /// How many slices may be down while the program carries on.
    pub elastic_slices: u32,
    pub slice_ids: SliceIds,
    /// What a client borrows.
    pub loan: Option<Loan>,
    pub serving: Serving,
}

#[derive(Clone, Debug)]
pub struct Loan {
    pub service: At<String>,
    pub slices: Vec<Hosts>,
}

/// Where a Pathways worker learns which slice it belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SliceIds {
    /// One replicated job, or one LWS, whose controller numbers the slices.
    Indexed,
    /// Several replicated jobs in one JobSet group, numbered across it.
    Grouped,
    /// A replicated job for each slice, with its number written out. Its replicas belong to different heads.
    JobPerSlice,
}

#[derive(Clone, Debug, Default)]
pub struct Serving {
    pub service: Option<At<Service>>,
    pub rollout: Rollout,
    pub autoscale: Option<At<Autoscale>>,
    pub lws_patch: Patch,
}

#[derive(Clone, Debug)]
pub struct Service {
    pub name: Option<At<String>>,
    pub port_name: Option<At<String>>,
    pub port: At<u32>,
    /// The server's port.
    pub target_port: At<u32>,
    /// Each has a name, and the same number on the Service and the server.
    pub other_ports: Vec<(At<String>, At<u32>)>,
    pub kind: Option<ServiceType>,
    pub patch: Patch,
}

#[derive(Clone, Debug, Default)]
pub struct Rollout {
    pub restart: Option<At<LwsRestart>>,
    pub start: Option<At<LwsStart>>,
    pub max_surge: Option<At<IntOrString>>,
    pub max_unavailable: Option<At<IntOrString>>,
}

#[derive(Clone, Debug)]
pub struct Autoscale {
    pub min: At<u32>,
    pub max: At<u32>,
    pub cpu_percent: Option<At<u32>>,
    /// A metric's name, and the average to aim for.
    pub metric: Option<(At<String>, At<Quantity>)>,
    pub patch: Patch,
}
