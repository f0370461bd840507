//! The kinds of object that bear on a workload's state.

use crate::base::json::Value;
use crate::k8s::{Kind, kueue};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resource {
    JobSets,
    LeaderWorkerSets,
    /// Kueue's Workloads. Each asks for the quota of one JobSet, or of one replica of an LWS.
    Admissions,
    /// The same in every namespace, since a queue is shared between them.
    AllAdmissions,
    LocalQueues,
    ClusterQueues,
    PriorityClasses,
    WorkloadPriorityClasses,
    Autoscalers,
    Jobs,
    StatefulSets,
    Pods,
    Events,
    Nodes,
}

impl Resource {
    const OF_OBJECTS: [Self; 13] = [
        Self::JobSets,
        Self::LeaderWorkerSets,
        Self::Admissions,
        Self::LocalQueues,
        Self::ClusterQueues,
        Self::PriorityClasses,
        Self::WorkloadPriorityClasses,
        Self::Autoscalers,
        Self::Jobs,
        Self::StatefulSets,
        Self::Pods,
        Self::Events,
        Self::Nodes,
    ];

    pub fn of(object: &Value) -> Option<Self> {
        Self::OF_OBJECTS.into_iter().find(|resource| object["kind"] == resource.kind())
    }

    fn kind(self) -> &'static str {
        match self {
            Self::JobSets => Kind::JobSet.name(),
            Self::LeaderWorkerSets => Kind::LeaderWorkerSet.name(),
            Self::Admissions | Self::AllAdmissions => "Workload",
            Self::LocalQueues => Kind::LocalQueue.name(),
            Self::ClusterQueues => Kind::ClusterQueue.name(),
            Self::PriorityClasses => Kind::PriorityClass.name(),
            Self::WorkloadPriorityClasses => "WorkloadPriorityClass",
            Self::Autoscalers => Kind::HorizontalPodAutoscaler.name(),
            Self::Jobs => "Job",
            Self::StatefulSets => "StatefulSet",
            Self::Pods => "Pod",
            Self::Events => "Event",
            Self::Nodes => "Node",
        }
    }

    /// Its name for `kubectl get`.
    pub fn api_name(self) -> String {
        match self {
            Self::Admissions | Self::AllAdmissions => format!("workloads.{}", kueue::GROUP),
            Self::WorkloadPriorityClasses => format!("workloadpriorityclasses.{}", kueue::GROUP),
            Self::Jobs => "jobs.batch".into(),
            Self::StatefulSets => "statefulsets.apps".into(),
            _ => Kind::named(self.kind()).map_or_else(|| self.noun().to_lowercase(), Kind::resource),
        }
    }

    /// Its name in a sentence.
    pub fn noun(self) -> String {
        match self {
            Self::Admissions => "Kueue's Workloads".into(),
            Self::AllAdmissions => "Workloads of other namespaces".into(),
            Self::PriorityClasses | Self::WorkloadPriorityClasses => format!("{}es", self.kind()),
            _ => format!("{}s", self.kind()),
        }
    }
}
