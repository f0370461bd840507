//! `kueue.x-k8s.io`, in `v1beta1` and `v1beta2`. Every field is optional, because a patch is read into these types too.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Taint, Toleration};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use serde::{Deserialize, Serialize};

use super::resource;
use crate::base::units::Duration;

pub const GROUP: &str = "kueue.x-k8s.io";

/// The label that Kubernetes gives every namespace.
pub const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";

/// How long `waitForPodsReady` waits by default: for pods to start, and again for one that stops being ready.
pub const READY_TIMEOUT: Duration = Duration::from_seconds(30 * 60);

pub const PROVISIONING_CONTROLLER: &str = "kueue.x-k8s.io/provisioning-request";
pub const MULTIKUEUE_CONTROLLER: &str = "kueue.x-k8s.io/multikueue";
/// GKE's provisioning class for flex capacity.
pub const QUEUED_PROVISIONING: &str = "queued-provisioning.gke.io";

/// Kueue's own controllers of admission checks, each with the kind that holds a check's settings.
pub const CONFIG_KINDS: [(&str, &str); 2] =
    [(PROVISIONING_CONTROLLER, "ProvisioningRequestConfig"), (MULTIKUEUE_CONTROLLER, "MultiKueueConfig")];

pub fn config_kind(controller: &str) -> Option<&'static str> {
    CONFIG_KINDS.iter().find(|(known, _)| *known == controller).map(|(_, kind)| *kind)
}

/// An object of any of Kueue's kinds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource<Spec> {
    pub api_version: Option<String>,
    pub kind: Option<String>,
    pub metadata: Option<ObjectMeta>,
    pub spec: Option<Spec>,
}

pub type ResourceFlavor = Resource<ResourceFlavorSpec>;
pub type ClusterQueue = Resource<ClusterQueueSpec>;
pub type Cohort = Resource<CohortSpec>;
pub type AdmissionCheck = Resource<AdmissionCheckSpec>;
pub type ProvisioningConfig = Resource<ProvisioningConfigSpec>;
pub type MultiKueueConfig = Resource<MultiKueueConfigSpec>;
pub type MultiKueueCluster = Resource<MultiKueueClusterSpec>;

resource! {
    struct WorkloadPriorityClass {
        api_version: String,
        kind: String,
        metadata: ObjectMeta,
        value: i32,
        description: String,
    }

    struct CohortSpec {
        parent_name: String,
        resource_groups: Vec<ResourceGroup>,
        fair_sharing: FairSharing,
    }

    struct ResourceFlavorSpec {
        node_labels: BTreeMap<String, String>,
        node_taints: Vec<Taint>,
        tolerations: Vec<Toleration>,
        topology_name: String,
    }

    struct TopologySpec {
        levels: Vec<TopologyLevel>,
    }

    struct TopologyLevel {
        node_label: String,
    }

    struct LocalQueueSpec {
        cluster_queue: String,
        fair_sharing: FairSharing,
        stop_policy: StopPolicy,
    }

    struct ClusterQueueSpec {
        cohort: String,
        cohort_name: String,
        namespace_selector: LabelSelector,
        preemption: Preemption,
        resource_groups: Vec<ResourceGroup>,
        admission_checks: Vec<String>,
        admission_checks_strategy: AdmissionChecksStrategy,
        admission_scope: AdmissionScope,
        concurrent_admission_policy: ConcurrentAdmissionPolicy,
        fair_sharing: FairSharing,
        flavor_fungibility: FlavorFungibility,
        queueing_strategy: QueueingStrategy,
        stop_policy: StopPolicy,
    }

    struct Preemption {
        within_cluster_queue: WithinQueue,
        reclaim_within_cohort: ReclaimPolicy,
        borrow_within_cohort: BorrowWithinCohort,
    }

    struct BorrowWithinCohort {
        policy: BorrowPolicy,
        max_priority_threshold: i32,
    }

    struct ResourceGroup {
        covered_resources: Vec<String>,
        flavors: Vec<FlavorQuotas>,
    }

    struct FlavorQuotas {
        name: String,
        resources: Vec<ResourceQuota>,
    }

    struct ResourceQuota {
        name: String,
        nominal_quota: Quantity,
        borrowing_limit: Quantity,
        lending_limit: Quantity,
    }

    struct AdmissionChecksStrategy {
        admission_checks: Vec<AdmissionCheckRule>,
    }

    struct AdmissionCheckRule {
        name: String,
        on_flavors: Vec<String>,
    }

    struct AdmissionScope {
        admission_mode: AdmissionMode,
    }

    struct ConcurrentAdmissionPolicy {
        migration: Migration,
    }

    struct Migration {
        mode: MigrationMode,
        constraints: MigrationConstraints,
    }

    struct MigrationConstraints {
        last_acceptable_flavor_name: String,
    }

    struct FairSharing {
        weight: Quantity,
    }

    struct FlavorFungibility {
        when_can_borrow: WhenCanBorrow,
        when_can_preempt: WhenCanPreempt,
        preference: Preference,
    }

    struct AdmissionCheckSpec {
        controller_name: String,
        parameters: AdmissionCheckParameters,
    }

    struct AdmissionCheckParameters {
        api_group: String,
        kind: String,
        name: String,
    }

    struct ProvisioningConfigSpec {
        provisioning_class_name: String,
        managed_resources: Vec<String>,
        pod_set_merge_policy: String,
        pod_set_updates: PodSetUpdates,
        parameters: BTreeMap<String, String>,
        retry_strategy: RetryStrategy,
    }

    struct RetryStrategy {
        backoff_limit_count: i32,
        backoff_base_seconds: i32,
        backoff_max_seconds: i32,
    }

    struct PodSetUpdates {
        node_selector: Vec<SelectorUpdate>,
    }

    struct SelectorUpdate {
        key: String,
        value_from_provisioning_class_detail: String,
    }

    struct MultiKueueConfigSpec {
        clusters: Vec<String>,
        quota_management: QuotaManagement,
    }

    struct MultiKueueClusterSpec {
        cluster_source: ClusterSource,
        kube_config: KubeConfig,
        cluster_profile_ref: ClusterProfileRef,
    }

    struct ClusterSource {
        kube_config: KubeConfig,
        cluster_profile_ref: ClusterProfileRef,
    }

    struct KubeConfig {
        location_type: LocationType,
        location: String,
    }

    struct ClusterProfileRef {
        name: String,
    }
}

macro_rules! words {
    ($($name:ident { $($word:ident),* })*) => {
        $(#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
        pub enum $name { $($word),* })*
    };
}

words! {
    WithinQueue { Never, LowerPriority, LowerOrNewerEqualPriority }
    ReclaimPolicy { Never, LowerPriority, Any }
    BorrowPolicy { Never, LowerPriority }
    AdmissionMode { UsageBasedAdmissionFairSharing, NoAdmissionFairSharing }
    MigrationMode { TryPreferredFlavors, RetainFirstAdmission }
    WhenCanBorrow { Borrow, MayStopSearch, TryNextFlavor }
    WhenCanPreempt { Preempt, MayStopSearch, TryNextFlavor }
    Preference { BorrowingOverPreemption, PreemptionOverBorrowing }
    QueueingStrategy { StrictFIFO, BestEffortFIFO }
    StopPolicy { None, Hold, HoldAndDrain }
    QuotaManagement { Manual, Automated }
    LocationType { Secret, Path }
}
