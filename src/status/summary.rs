//! What a workload is doing, read from its object and from Kueue's Workloads.

use std::fmt;

use serde::Serialize;

use super::fields::is;
use super::resource::Resource;
use crate::base::json::Value;
use crate::k8s::view::{Cursor, pod_sets};
use crate::k8s::{Kind, items, labels, labels::kueue, text};

/// The kinds that hold pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum WorkloadKind {
    JobSet,
    LeaderWorkerSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum WorkloadStatus {
    /// Waiting for Kueue.
    Queued,
    /// Suspended by something other than Kueue.
    Suspended,
    /// Free to run, with no slice or replica ready yet.
    Starting,
    Running,
    Succeeded,
    Failed,
}

/// One row of `pwc list`. The fields are those of its JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub name: String,
    pub namespace: String,
    pub kind: WorkloadKind,
    pub created: String,
    pub priority: Option<String>,
    pub queue: Option<String>,
    pub hosts_needed: u64,
    pub hosts_running: u64,
    pub hosts_done: u64,
    pub status: WorkloadStatus,
    /// Why it waits, or why it failed.
    pub reason: Option<String>,
    /// The `name` in its spec, if it has a `run_id`.
    #[serde(skip)]
    pub run_of: Option<String>,
    /// Whether a LeaderWorkerSet serves its current spec.
    #[serde(skip)]
    pub available: bool,
    /// Whether its status may describe an earlier spec. Before LWS 0.9, a status does not say which spec it is of.
    #[serde(skip)]
    pub may_be_stale: bool,
}

impl WorkloadKind {
    pub const ALL: [Self; 2] = [Self::JobSet, Self::LeaderWorkerSet];

    pub fn of(object: &Value) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| object["kind"] == kind.kind())
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::JobSet => Kind::JobSet,
            Self::LeaderWorkerSet => Kind::LeaderWorkerSet,
        }
    }

    pub fn listed_as(self) -> Resource {
        match self {
            Self::JobSet => Resource::JobSets,
            Self::LeaderWorkerSet => Resource::LeaderWorkerSets,
        }
    }

    /// What its controller makes, and what in turn makes its pods.
    pub fn children(self) -> Resource {
        match self {
            Self::JobSet => Resource::Jobs,
            Self::LeaderWorkerSet => Resource::StatefulSets,
        }
    }

    /// As in `--target`, and before the `/` of a name.
    pub fn short(self) -> &'static str {
        match self {
            Self::JobSet => "jobset",
            Self::LeaderWorkerSet => "lws",
        }
    }

    /// The label that its pods carry, with its name as the value.
    pub fn name_label(self) -> &'static str {
        match self {
            Self::JobSet => crate::k8s::labels::jobset::NAME,
            Self::LeaderWorkerSet => crate::k8s::labels::lws::NAME,
        }
    }
}

impl fmt::Display for WorkloadKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl fmt::Display for WorkloadStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Summary {
    /// `admissions` are its Kueue Workloads. The reason is left for a diagnosis to give.
    pub fn new(kind: WorkloadKind, object: &Value, admissions: &[&Value]) -> Self {
        let (metadata, spec) = (&object["metadata"], &object["spec"]);
        let owned = |value: &Value| value.as_str().map(str::to_owned);
        let class =
            pod_sets(Cursor::of(object)).iter().find_map(|pods| owned(pods.spec().get("priorityClassName").value));
        let mut summary = Self {
            name: text(&metadata["name"]).into(),
            namespace: text(&metadata["namespace"]).into(),
            kind,
            created: text(&metadata["creationTimestamp"]).into(),
            priority: owned(&metadata["labels"][kueue::PRIORITY_CLASS]).or(class),
            queue: owned(&metadata["labels"][kueue::QUEUE]),
            hosts_needed: 0,
            hosts_running: 0,
            hosts_done: 0,
            status: WorkloadStatus::Starting,
            reason: None,
            run_of: owned(&metadata["labels"][labels::NAME]),
            available: false,
            may_be_stale: false,
        };
        match kind {
            WorkloadKind::JobSet => summary.count_jobs(object),
            WorkloadKind::LeaderWorkerSet => summary.count_groups(object),
        }

        let ended = |how| is(object, how) || object["status"]["terminalState"] == how;
        let is_held = admissions.iter().any(|it| !is(it, "Admitted") && !is(it, "Finished"));
        let is_suspended = spec["suspend"] == true || is(object, "Suspended");
        summary.status = if ended("Completed") {
            (summary.hosts_running, summary.hosts_done) = (0, summary.hosts_needed);
            WorkloadStatus::Succeeded
        } else if ended("Failed") {
            summary.hosts_running = 0;
            WorkloadStatus::Failed
        } else if (summary.hosts_running > 0 || summary.available) && !is_suspended {
            WorkloadStatus::Running
        } else if is_held || (is_suspended && summary.queue.is_some()) {
            WorkloadStatus::Queued
        } else if is_suspended {
            WorkloadStatus::Suspended
        } else {
            WorkloadStatus::Starting
        };
        summary
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status, WorkloadStatus::Succeeded | WorkloadStatus::Failed)
    }

    /// What tells it from the other workloads of its namespace.
    pub fn id(&self) -> (WorkloadKind, &str) {
        (self.kind, &self.name)
    }

    /// Whether `wanted`, a name with or without `jobset/` or `lws/`, is this workload's.
    pub fn is_called(&self, wanted: &str) -> bool {
        wanted == self.name || wanted.split_once('/') == Some((self.kind.short(), &self.name))
    }

    /// A JobSet counts whole Jobs, so hosts come a slice at a time.
    fn count_jobs(&mut self, jobset: &Value) {
        for pods in pod_sets(Cursor::of(jobset)) {
            let hosts = u64::try_from(pods.size).unwrap_or(0);
            let counts = items(&jobset["status"]["replicatedJobsStatus"]).iter().find(|it| it["name"] == pods.name);
            let jobs = |state: &str| counts.and_then(|counts: &Value| counts[state].as_u64()).unwrap_or(0);
            let add = |total: &mut u64, jobs: u64| *total = total.saturating_add(jobs.saturating_mul(hosts));
            add(&mut self.hosts_needed, u64::try_from(pods.copies).unwrap_or(0));
            add(&mut self.hosts_running, jobs("ready"));
            add(&mut self.hosts_done, jobs("succeeded"));
        }
    }

    fn count_groups(&mut self, lws: &Value) {
        let size = lws["spec"]["leaderWorkerTemplate"]["size"].as_u64().unwrap_or(1);
        self.hosts_needed = lws["spec"]["replicas"].as_u64().unwrap_or(1).saturating_mul(size);
        self.hosts_running = lws["status"]["readyReplicas"].as_u64().unwrap_or(0).saturating_mul(size);
        let (seen, generation) = (lws["status"]["observedGeneration"].as_u64(), lws["metadata"]["generation"].as_u64());
        let is_stale = seen.is_some() && seen < generation;
        let is_whole = self.hosts_running >= self.hosts_needed;
        self.available = is(lws, "Available") && is_whole && !is_stale && !is(lws, "UpdateInProgress");
        self.may_be_stale = seen.is_none() && generation > Some(1);
    }
}
