//! What is kept of a spec, or of one run of a sweep, for the link step.
//!
//! Checking thousands of specs must not keep their trees or objects.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexSet;

use super::allow::Allowed;
use super::analysis::Analysis;
use super::shared_service::Participant;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{At, Span};
use crate::document::sweep::Run;
use crate::ir::{Cluster, Workload};
use crate::k8s::Object;
use crate::quota::Demand;
use crate::verify::TakenName;

pub type Identities = IndexSet<Arc<Path>, foldhash::fast::RandomState>;

#[derive(Default)]
pub struct Outcome {
    /// The index of its spec among the inputs.
    pub spec: usize,
    /// Its place among that spec's runs.
    pub position: usize,
    pub run: Option<NamedRun>,
    pub files: Identities,
    pub analysis: Option<Box<Analysis>>,
    /// Without those that `allowed` silences.
    pub diagnostics: Vec<Diagnostic>,
    pub allowed: Allowed,
    /// Empty if the spec has no `[cluster]`.
    pub cluster: Arc<Cluster>,
    /// Set if the cluster declares queues, and they are valid. Clusters with the same digest admit the same.
    pub queues_digest: Option<u64>,
    /// Set if Kueue's objects are to be emitted for this spec: to the place to blame if there turn out to be none.
    pub wants_queues: Option<Span>,
    /// Whether it describes a cluster and no workload.
    pub is_only_cluster: bool,
    pub quota_edits: Vec<QuotaEdit>,
    pub workload: Option<WorkloadSummary>,
}

/// One run of a sweep.
pub struct NamedRun {
    pub run: Run,
    /// `NAME-RUN_ID`, blamed on `run_id`. `None` if either part is missing or broken.
    pub name: Option<At<String>>,
}

/// What of a workload concerns other workloads.
pub struct WorkloadSummary {
    pub taken_names: Vec<TakenName>,
    pub participant: Option<Participant>,
    /// Its own spec does not declare these queues, but another may. Empty if the spec has errors.
    pub demands_on_undeclared_queues: Vec<Demand>,
    /// Those with exclusive Pathways heads. Empty if the spec has errors.
    pub demands_with_heads: Vec<Demand>,
    /// Those without a queue, if its spec knows of no pools. Empty if the spec has errors.
    pub unqueued_demands: Vec<Demand>,
    /// Those of its LeaderWorkerSets, where there may be a queue. Empty if the spec has errors.
    pub server_demands: Vec<Demand>,
    /// Set if the workload is to be emitted.
    pub built: Option<Box<BuiltWorkload>>,
}

/// A value in the `quota` of a queue that another file declares.
pub struct QuotaEdit {
    pub queue: At<String>,
    pub span: Span,
    /// The value that it replaces, or else the queue.
    pub earlier: Span,
}

pub struct BuiltWorkload {
    pub workload: Workload,
    pub objects: Vec<Object>,
}

impl Outcome {
    /// The runs of a sweep mostly differ in values alone, and their origins weigh as much as their objects.
    pub fn share_origins(&mut self, earlier: &Self) {
        let ours =
            self.workload.iter_mut().flat_map(|workload| &mut workload.built).flat_map(|built| &mut built.objects);
        let theirs = earlier.workload.iter().flat_map(|workload| &workload.built).flat_map(|built| &built.objects);
        for (object, twin) in ours.zip(theirs) {
            if object.origins == twin.origins {
                object.origins = Arc::clone(&twin.origins);
            }
        }
    }

    pub fn demands_on_undeclared_queues(&self) -> impl Iterator<Item = &Demand> {
        self.workload.iter().flat_map(|workload| &workload.demands_on_undeclared_queues)
    }

    pub fn participants(&self) -> impl Iterator<Item = &Participant> {
        self.workload.iter().filter_map(|workload| workload.participant.as_ref())
    }
}
