//! Pods and containers, complete with all that pwc adds.

use k8s_openapi::api::core::v1::Toleration;

use super::{Entries, IntOrString, Shipped};
use crate::base::SmallMap;
use crate::base::source::{At, Span};
use crate::base::units::{Duration, Quantity};
use crate::ir::choices::{Checkpoint, HostPathType, Medium, PullPolicy, Shell};
use crate::k8s::{Patch, labels};

/// Kubernetes' default.
pub const DEFAULT_GRACE_PERIOD: Duration = Duration::from_seconds(30);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PodRole {
    #[default]
    Worker,
    Leader,
    Head,
}

#[derive(Clone, Debug, Default)]
pub struct Pod {
    pub role: PodRole,
    pub span: Span,
    pub containers: Vec<Container>,
    pub volumes: Vec<Volume>,
    pub labels: Entries,
    pub annotations: Entries,
    pub job_annotations: Entries,
    /// Each address with its host names.
    pub host_aliases: Vec<(At<String>, Vec<At<String>>)>,
    pub node_selector: Entries,
    /// Labels for which any of several values will do.
    pub node_choices: SmallMap<String, At<Vec<String>>>,
    /// Labels that a node must not have with any of these values.
    pub avoided_nodes: SmallMap<String, At<Vec<String>>>,
    pub tolerations: Vec<At<Toleration>>,
    pub keeps_off_spot: bool,
    pub affinity: Option<At<Affinity>>,
    pub placement: Option<At<Placement>>,
    pub priority_class: Option<At<String>>,
    pub service_account: Option<At<String>>,
    pub run_as: Option<At<RunAs>>,
    pub pull_secrets: Vec<At<String>>,
    pub grace_period: Option<At<Duration>>,
    pub retries: Option<At<Retries>>,
    pub timeout: Option<At<Duration>>,
    pub scheduler: Option<At<String>>,
    pub host_network: Option<At<()>>,
    pub full_hostname: Option<At<()>>,
    pub patch: Patch,
    pub job_patch: Patch,
    /// For every container, in this order and before its own.
    pub container_patches: Vec<Patch>,
    /// Whether it must meet the `restricted` level of Pod Security.
    pub is_restricted: bool,
}

impl Pod {
    /// The user's program: one container, or two on a split host.
    pub fn mains(&self) -> impl Iterator<Item = &Container> {
        self.containers.iter().filter(|container| container.is_main)
    }

    /// The claims of all its containers, by name.
    pub fn claims(&self) -> SmallMap<&String, &At<Claim>> {
        self.containers.iter().flat_map(|container| &container.claims).collect()
    }

    pub fn mains_mut(&mut self) -> impl Iterator<Item = &mut Container> {
        self.containers.iter_mut().filter(|container| container.is_main)
    }
}

/// What a Job starts again by itself, and how often, before it fails.
#[derive(Clone, Copy, Debug)]
pub enum Retries {
    Pods(u32),
    /// Inside their pods.
    Containers(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct RunAs {
    pub user: At<u32>,
    pub group: Option<At<u32>>,
}

/// Keeps the hosts of one replica on nodes that share the value of a label.
#[derive(Clone, Copy, Debug)]
pub struct Affinity {
    pub node_label: &'static str,
    /// The pod label whose value tells replicas apart.
    pub replica_label: &'static str,
}

/// Where a resource claim's template comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// pwc makes one.
    Devices {
        class: String,
        count: u32,
    },
    /// The driver makes one for the workload's ComputeDomain.
    Channel,
    Existing(String),
}

/// A level of Kueue's topology, by its node label.
#[derive(Clone, Debug)]
pub enum Placement {
    Required(String),
    Preferred(String),
    /// Each slice in one node pool, and the slices in few domains of this wider level.
    NodePoolsNear(String),
}

/// When a container runs. The order is that of starting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Init,
    /// A sidecar that pwc adds.
    Support,
    Sidecar,
    /// The pod lives as long as these do.
    #[default]
    Run,
}

#[derive(Clone, Debug, Default)]
pub struct Container {
    pub name: At<String>,
    pub stage: Stage,
    pub is_main: bool,
    pub image: At<String>,
    pub pull_policy: Option<PullPolicy>,
    pub workdir: Option<At<String>>,
    pub command: Option<At<Command>>,
    pub args: Vec<At<String>>,
    /// Each follows those that it refers to.
    pub env: SmallMap<String, Variable>,
    pub env_from: Vec<At<VariableStore>>,
    pub resources: SmallMap<String, At<Bounds>>,
    pub claims: SmallMap<String, At<Claim>>,
    pub ports: Vec<Port>,
    pub probes: Probes,
    /// How long it is left running once its pod is told to stop.
    pub drain: Option<At<Duration>>,
    pub has_terminal: bool,
    pub privileged: Option<At<bool>>,
    /// Whether it stays root in a pod that runs as another user.
    pub stays_root: bool,
    pub capabilities: Vec<At<String>>,
    pub mounts: Vec<Mount>,
    pub patch: Patch,
}

impl Container {
    /// Defines one of pwc's variables, on account of the key at `cause`.
    pub fn define(&mut self, name: &str, value: VariableValue, cause: Span) -> &mut Variable {
        let variable = Variable { value: At::new(value, cause), is_added: true, needed_by: None };
        self.env.entry(name.to_owned()).insert(variable)
    }

    pub fn mount(&mut self, volume: &Volume, path: At<String>) {
        let volume = volume.name.clone();
        self.mounts.push(Mount { volume, path, read_only: false, sub_path: None });
    }

    pub fn mounts_at(&self, path: &str) -> bool {
        self.mounts.iter().any(|mount| mount.path.trim_end_matches('/') == path)
    }
}

#[derive(Clone, Debug)]
pub enum Command {
    Exec(Vec<At<String>>),
    Script {
        shell: Shell,
        text: String,
        /// A line for the launcher to run first.
        setup: Option<&'static str>,
    },
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub value: At<VariableValue>,
    /// Whether it is pwc's rather than the user's.
    pub is_added: bool,
    /// The feature that breaks if the user replaces pwc's value.
    pub needed_by: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum VariableValue {
    /// In the spec's terms, which [`super::text`] reads.
    Text(String),
    Entry {
        from: VariableStore,
        key: String,
    },
    Field(String),
    /// The number of a Pathways worker's slice, written out in each job of [`super::SliceIds::JobPerSlice`].
    SliceNumber,
}

impl VariableValue {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    /// The pod's index in its Job.
    pub fn completion_index() -> Self {
        Self::Field(format!("metadata.annotations['{}']", labels::COMPLETION_INDEX))
    }

    /// One of the pod's own labels, read when it starts.
    pub fn label(key: &str) -> Self {
        Self::Field(format!("metadata.labels['{key}']"))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Store {
    Secret(String),
    ConfigMap(String),
}

/// Where variables are read from.
#[derive(Clone, Debug, PartialEq)]
pub struct VariableStore {
    pub store: Store,
    /// Whether the container starts without them if they are missing.
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub request: Option<At<Quantity>>,
    pub limit: Option<At<Quantity>>,
}

impl Bounds {
    pub fn exactly(quantity: At<Quantity>) -> At<Self> {
        quantity.with(Self { request: Some(quantity), limit: Some(quantity) })
    }
}

#[derive(Clone, Debug)]
pub struct Port {
    pub name: Option<At<String>>,
    pub number: At<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Probes {
    pub startup: Option<At<Probe>>,
    pub readiness: Option<At<Probe>>,
    pub liveness: Option<At<Probe>>,
}

impl Probes {
    /// The probe, if any, that keeps the pod from being ready until the program answers.
    pub fn gate(&self) -> Option<Span> {
        self.readiness.as_ref().or(self.startup.as_ref()).map(|probe| probe.span)
    }
}

#[derive(Clone, Debug)]
pub struct Probe {
    pub handler: ProbeHandler,
    pub delay: Option<Duration>,
    pub period: Option<Duration>,
    pub timeout: Option<Duration>,
    pub failures: Option<u32>,
}

impl Probe {
    pub fn every(seconds: u32, handler: ProbeHandler) -> Self {
        let period = Some(Duration::from_seconds(seconds));
        Self { handler, delay: None, period, timeout: None, failures: None }
    }
}

#[derive(Clone, Debug)]
pub enum ProbeHandler {
    Http { path: String, port: IntOrString },
    Tcp(IntOrString),
    Grpc(u32),
    Exec(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Volume {
    pub name: At<String>,
    pub source: At<VolumeSource>,
    pub read_only: bool,
    /// Whether pwc added it, and with it all its mounts.
    pub is_added: bool,
}

impl Volume {
    /// One of pwc's own volumes.
    pub fn added(name: &str, source: VolumeSource, cause: Span) -> Self {
        let (name, source) = (At::new(name.to_owned(), cause), At::new(source, cause));
        Self { name, source, read_only: false, is_added: true }
    }
}

#[derive(Clone, Debug)]
pub enum VolumeSource {
    Bucket {
        name: String,
        options: String,
        /// Whether the driver must be told to use the pod's service account, as it must on the host's network.
        names_pod_account: bool,
    },
    Claim(String),
    Store(Store),
    Files(Shipped),
    HostPath {
        path: String,
        kind: Option<HostPathType>,
    },
    Empty {
        medium: Medium,
        size: Option<Quantity>,
    },
    Checkpoint(Checkpoint),
}

#[derive(Clone, Debug)]
pub struct Mount {
    pub volume: At<String>,
    pub path: At<String>,
    pub read_only: bool,
    pub sub_path: Option<At<String>>,
}
