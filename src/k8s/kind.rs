//! The kinds of object that pwc emits, and the names by which the API knows them.

use std::fmt;

use super::kueue;
use super::since;
use crate::base::json::Value;
use crate::base::units::Version;

/// In the order to apply them: each kind comes after those that it refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    PriorityClass,
    WorkloadPriorityClass,
    Topology,
    ResourceFlavor,
    ProvisioningRequestConfig,
    MultiKueueCluster,
    MultiKueueConfig,
    AdmissionCheck,
    Cohort,
    ClusterQueue,
    LocalQueue,
    ConfigMap,
    ResourceClaimTemplate,
    ComputeDomain,
    JobSet,
    LeaderWorkerSet,
    Service,
    HorizontalPodAutoscaler,
}

impl Kind {
    const ALL: [Self; 18] = [
        Self::PriorityClass,
        Self::WorkloadPriorityClass,
        Self::Topology,
        Self::ResourceFlavor,
        Self::ProvisioningRequestConfig,
        Self::MultiKueueCluster,
        Self::MultiKueueConfig,
        Self::AdmissionCheck,
        Self::Cohort,
        Self::ClusterQueue,
        Self::LocalQueue,
        Self::ConfigMap,
        Self::ResourceClaimTemplate,
        Self::ComputeDomain,
        Self::JobSet,
        Self::LeaderWorkerSet,
        Self::Service,
        Self::HorizontalPodAutoscaler,
    ];

    /// The kinds that pods name, and need before they start.
    pub const DEPENDENCIES: [Self; 3] = [Self::ConfigMap, Self::ResourceClaimTemplate, Self::ComputeDomain];

    /// `None` for a kind that pwc does not emit.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// The kind of an object, or of a reference to one.
    pub fn of(object: &Value) -> Option<Self> {
        Self::named(object["kind"].as_str()?)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::PriorityClass => "PriorityClass",
            Self::WorkloadPriorityClass => "WorkloadPriorityClass",
            Self::Topology => "Topology",
            Self::ResourceFlavor => "ResourceFlavor",
            Self::ProvisioningRequestConfig => "ProvisioningRequestConfig",
            Self::MultiKueueCluster => "MultiKueueCluster",
            Self::MultiKueueConfig => "MultiKueueConfig",
            Self::AdmissionCheck => "AdmissionCheck",
            Self::Cohort => "Cohort",
            Self::ClusterQueue => "ClusterQueue",
            Self::LocalQueue => "LocalQueue",
            Self::ConfigMap => "ConfigMap",
            Self::ResourceClaimTemplate => "ResourceClaimTemplate",
            Self::ComputeDomain => "ComputeDomain",
            Self::JobSet => "JobSet",
            Self::LeaderWorkerSet => "LeaderWorkerSet",
            Self::Service => "Service",
            Self::HorizontalPodAutoscaler => "HorizontalPodAutoscaler",
        }
    }

    /// The API group, which is empty for Kubernetes' core.
    pub fn group(self) -> &'static str {
        match self {
            Self::PriorityClass => "scheduling.k8s.io",
            Self::WorkloadPriorityClass
            | Self::Topology
            | Self::ResourceFlavor
            | Self::ProvisioningRequestConfig
            | Self::MultiKueueCluster
            | Self::MultiKueueConfig
            | Self::AdmissionCheck
            | Self::Cohort
            | Self::ClusterQueue
            | Self::LocalQueue => kueue::GROUP,
            Self::ResourceClaimTemplate => "resource.k8s.io",
            Self::ComputeDomain => "resource.nvidia.com",
            Self::JobSet => "jobset.x-k8s.io",
            Self::LeaderWorkerSet => "leaderworkerset.x-k8s.io",
            Self::ConfigMap | Self::Service => "",
            Self::HorizontalPodAutoscaler => "autoscaling",
        }
    }

    /// The `apiVersion` that pwc emits for the newest releases.
    pub fn api_version(self) -> String {
        self.api_version_for(since::kueue::V1BETA2)
    }

    /// The `apiVersion` for a cluster with this release of Kueue, whose kinds alone have changed version.
    pub fn api_version_for(self, kueue: Version) -> String {
        let version = match self {
            Self::ConfigMap | Self::Service => return "v1".to_owned(),
            Self::PriorityClass | Self::ResourceClaimTemplate | Self::LeaderWorkerSet => "v1",
            Self::ComputeDomain => "v1beta1",
            Self::JobSet => "v1alpha2",
            Self::HorizontalPodAutoscaler => "v2",
            _ if kueue >= since::kueue::V1BETA2 => "v1beta2",
            Self::Topology if kueue < since::kueue::TOPOLOGY_BY_DEFAULT => "v1alpha1",
            _ => "v1beta1",
        };
        [self.group(), version].join("/")
    }

    /// The name of its resource in the API, such as `jobsets`.
    pub fn plural(self) -> String {
        match self {
            Self::PriorityClass | Self::WorkloadPriorityClass => format!("{}es", self.name().to_lowercase()),
            Self::Topology => "topologies".to_owned(),
            _ => format!("{}s", self.name().to_lowercase()),
        }
    }

    /// The plural with its group, which kubectl cannot mistake for another resource. It names the CRD too.
    pub fn resource(self) -> String {
        if self.group().is_empty() { self.plural() } else { format!("{}.{}", self.plural(), self.group()) }
    }

    /// Whether it holds pod templates.
    pub fn is_workload(self) -> bool {
        matches!(self, Self::JobSet | Self::LeaderWorkerSet)
    }

    pub fn is_dependency(self) -> bool {
        Self::DEPENDENCIES.contains(&self)
    }

    /// Whether it belongs to one workload, unlike Kueue's objects, which workloads share.
    pub fn is_companion(self) -> bool {
        matches!(self, Self::Service | Self::HorizontalPodAutoscaler)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Compares a `kind` field, as in `object["kind"] == Kind::Service`.
impl PartialEq<Kind> for Value {
    fn eq(&self, kind: &Kind) -> bool {
        self.as_str() == Some(kind.name())
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::Resource;
    use k8s_openapi::api::{autoscaling, core, resource, scheduling};

    use super::*;

    #[test]
    fn built_in_kinds_agree_with_the_generated_types() {
        fn agrees<T: Resource>() {
            let kind = Kind::named(T::KIND).unwrap();
            assert_eq!(kind.api_version(), T::API_VERSION);
            assert_eq!(kind.group(), T::GROUP);
            assert_eq!(kind.plural(), T::URL_PATH_SEGMENT);
        }
        agrees::<core::v1::ConfigMap>();
        agrees::<core::v1::Service>();
        agrees::<resource::v1::ResourceClaimTemplate>();
        agrees::<autoscaling::v2::HorizontalPodAutoscaler>();
        agrees::<scheduling::v1::PriorityClass>();
    }
}
