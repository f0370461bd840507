//! The pod templates of a workload: where they lie, and how many pods each one makes.

use super::container::uses_tpus;
use super::cursor::Cursor;
use crate::k8s::{Kind, Object};

/// Where a JobSet lists its replicated jobs.
pub const REPLICATED_JOBS: [&str; 2] = ["spec", "replicatedJobs"];
/// Where a replicated job holds its pod template.
pub const JOB_POD_TEMPLATE: [&str; 3] = ["template", "spec", "template"];
/// Where an LWS holds its leader's pod template. Without one, the leader is made like a worker.
pub const LEADER_TEMPLATE: [&str; 3] = ["spec", "leaderWorkerTemplate", "leaderTemplate"];
pub const WORKER_TEMPLATE: [&str; 3] = ["spec", "leaderWorkerTemplate", "workerTemplate"];
/// The field of an affinity whose terms must hold.
pub const REQUIRED_AFFINITY: &str = "requiredDuringSchedulingIgnoredDuringExecution";

/// The pods made from one template: in a JobSet all of a replicated job's, in an LWS those of one replica.
#[derive(Clone, Copy)]
pub struct PodSet<'a> {
    /// The workload's kind.
    pub kind: Kind,
    /// The replicated job's name; in an LWS, `leader` or `worker`.
    pub name: &'a str,
    /// The replicated job, which an LWS lacks.
    pub job: Option<Cursor<'a>>,
    /// Jobs. One in an LWS.
    pub copies: i64,
    /// The pods that run at once in each copy.
    pub size: i64,
    template: Cursor<'a>,
    /// The parts of `template` that most rules start from.
    spec: Cursor<'a>,
    annotations: Cursor<'a>,
}

/// A JobSet's in order, or an LWS's with the leader's first. Other kinds have none.
pub fn pod_sets(workload: Cursor) -> Vec<PodSet> {
    match workload.kind() {
        Some(Kind::JobSet) => workload.at(&REPLICATED_JOBS).items().map(replicated_job).collect(),
        Some(Kind::LeaderWorkerSet) => leader_and_workers(workload),
        _ => Vec::new(),
    }
}

/// The [`pod_sets`] of each object.
pub fn pod_sets_of_each(objects: &[Object]) -> Vec<Vec<PodSet<'_>>> {
    objects.iter().map(|object| pod_sets(Cursor::root(object))).collect()
}

fn replicated_job(job: Cursor) -> PodSet {
    let spec = job.at(&["template", "spec"]);
    let parallelism = spec.get("parallelism").int().unwrap_or(1);
    PodSet {
        name: job.get("name").text(),
        job: Some(job),
        copies: job.get("replicas").int().unwrap_or(1),
        size: parallelism.min(spec.get("completions").int().unwrap_or(parallelism)),
        ..PodSet::of_one(Kind::JobSet, spec.get("template"))
    }
}

fn leader_and_workers(lws: Cursor) -> Vec<PodSet> {
    let size = lws.at(&["spec", "leaderWorkerTemplate", "size"]).int().unwrap_or(1);
    let pods = |name, template, size| PodSet { name, size, ..PodSet::of_one(Kind::LeaderWorkerSet, template) };
    let (leader, workers) = (lws.at(&LEADER_TEMPLATE), lws.at(&WORKER_TEMPLATE));
    if leader.exists() {
        vec![pods("leader", leader, 1), pods("worker", workers, size.saturating_sub(1))]
    } else {
        vec![pods("worker", workers, size)]
    }
}

impl<'a> PodSet<'a> {
    /// One pod without a name.
    pub fn of_one(kind: Kind, template: Cursor<'a>) -> Self {
        let (spec, annotations) = (template.get("spec"), template.at(&["metadata", "annotations"]));
        Self { kind, name: "", job: None, template, copies: 1, size: 1, spec, annotations }
    }

    pub fn template(&self) -> Cursor<'a> {
        self.template
    }

    pub fn spec(&self) -> Cursor<'a> {
        self.spec
    }

    pub fn count(&self) -> i64 {
        self.copies.saturating_mul(self.size)
    }

    pub fn label(&self, key: &'a str) -> Cursor<'a> {
        self.template.at(&["metadata", "labels", key])
    }

    pub fn annotations(&self) -> impl Iterator<Item = Cursor<'a>> + use<'a> {
        self.annotations.entries()
    }

    pub fn annotation(&self, key: &'a str) -> Cursor<'a> {
        self.annotations.get(key)
    }

    /// Init containers and sidecars, then the others.
    pub fn containers(&self) -> impl Iterator<Item = Cursor<'a>> + Clone + use<'a> {
        let spec = self.spec();
        spec.get("initContainers").items().chain(spec.get("containers").items())
    }

    pub fn uses_tpus(&self) -> bool {
        self.containers().any(uses_tpus)
    }

    /// Whether the pods are numbered, and so have host names. An LWS's always are.
    pub fn is_indexed(&self) -> bool {
        self.job.is_none_or(|job| job.at(&["template", "spec", "completionMode"]).text_or("Indexed") == "Indexed")
    }

    /// The other replicated jobs that these pods wait for, each with a `name` and a `status`.
    pub fn dependencies(&self) -> impl Iterator<Item = Cursor<'a>> + use<'a> {
        self.job.into_iter().flat_map(|job| job.get("dependsOn").items())
    }

    /// The field of a container's port that takes a port of the node. On the host's network, every port does.
    pub fn host_port_field(&self) -> &'static str {
        if self.spec().get("hostNetwork").is_true() { "containerPort" } else { "hostPort" }
    }

    /// The terms of their required node affinity, of which a node must meet one.
    pub fn node_selector_terms(&self) -> Cursor<'a> {
        let affinity = self.spec().at(&["affinity", "nodeAffinity"]);
        affinity.at(&[REQUIRED_AFFINITY, "nodeSelectorTerms"])
    }
}
