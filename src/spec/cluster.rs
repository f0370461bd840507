//! Keys of `[cluster]`.

mod queue;

pub use queue::*;

use super::{HardwareKeys, Named, ObjectPatchKeys, Signed, TolerationKeys, Words};
use crate::base::source::At;
use crate::base::units::{Quantity, Version};
use crate::document::{Either, LongForm, Scalar};
use crate::ir::choices::{Forbidden, PodSecurity, TaintEffect};
use crate::k8s::kueue::{AdmissionCheck, MultiKueueCluster, MultiKueueConfig, ProvisioningConfig, ResourceFlavor};

/// Higher values are kept for Kubernetes' own classes.
pub type PodPriority = Signed<1_000_000_000>;

keys! {
    pub struct ClusterKeys {
        /// A name that tells this cluster apart from others in the same repository. Names in specs of different
        /// clusters never clash, and one build holds the objects of only one cluster.
        pub name: Option<At<String>>,
        /// The kubectl context that pwc uses when it reaches the cluster for this spec. A different `--context` is an
        /// error.
        pub context: Option<At<String>>,
        /// `false` says that someone else owns the Kueue objects. pwc checks workloads against them, and emits none.
        /// Default: `true`.
        pub managed: Option<At<bool>>,
        /// `true` says that `[cluster]` is a complete description. pwc then adds no taints, admission checks or
        /// priorities of its own, and treats whatever a pool leaves out as unknown. Default: `true` if `managed` is
        /// `false`, and otherwise `false`.
        pub verbatim: Option<At<bool>>,
        /// The cluster's Kubernetes release. Default: the newest that pwc knows.
        pub kubernetes: Option<At<Version>>,
        /// The cluster's JobSet release. Default: the newest that pwc knows.
        pub jobset: Option<At<Version>>,
        /// The cluster's LeaderWorkerSet release. Default: the newest that pwc knows.
        pub lws: Option<At<Version>>,
        /// The cluster's Kueue release. Default: the newest that pwc knows.
        pub kueue: Option<At<Version>>,
        /// The API version of Kueue's objects. Default: the newest that `kueue` serves.
        pub kueue_api: Option<At<KueueApi>>,
        /// The Pod Security level that the cluster enforces. pwc sets the fields that it demands, and refuses pods
        /// that break it. Default: none.
        pub pod_security: Option<At<PodSecurity>>,
        /// Rules that every workload must follow. They are checked on the finished objects, after patches.
        pub policy: PolicyKeys,
        /// The resources that Kueue is configured not to count, as prefixes of their names. `"*"` means every resource
        /// for which a queue has no quota.
        pub ignored_resources: Words,
        /// Kueue's `deviceClassMappings`: for each DeviceClass, the resource under which queues count its claims.
        pub device_classes: Named<At<String>>,
        /// The cluster's kinds of node, by name. Each becomes a ResourceFlavor, which is Kueue's name for a kind of
        /// node.
        pub pools: Named<PoolKeys>,
        /// Queues, by name. Each becomes a ClusterQueue and its LocalQueues.
        pub queues: Named<QueueKeys>,
        /// Cohorts, by name. A cohort is a set of queues that lend each other quota, and needs an entry here only to
        /// have a parent, a weight or quota of its own. Each entry becomes a Cohort.
        pub cohorts: Named<CohortKeys>,
        /// PriorityClasses besides `very-low` (100), `low` (250), `medium` (500), `high` (750) and `very-high` (1000).
        pub priorities: Named<At<Either<PodPriority, PriorityKeys>>>,
        /// WorkloadPriorityClasses, which set the order of workloads in a queue and do not change their pods.
        /// `workload_priority` names one.
        pub workload_priorities: Named<At<Either<Signed, WorkloadPriorityKeys>>>,
        /// AdmissionChecks, by name. A queue may also name checks that are not listed here.
        pub admission_checks: Named<AdmissionCheckKeys>,
        /// ProvisioningRequestConfigs, by name. An admission check's `config` names one.
        pub provisioning: Named<ProvisioningKeys>,
        /// MultiKueueConfigs, by name. An admission check's `config` names one.
        pub multikueue: Named<MultiKueueKeys>,
        /// The clusters to which MultiKueue sends workloads, by name. Each becomes a MultiKueueCluster.
        pub worker_clusters: Named<WorkerClusterKeys>,
    }

    pub struct PolicyKeys {
        /// Where images may come from: registries, or paths in them such as `"us-docker.pkg.dev/acme"`. Default: any.
        pub registries: Option<At<Words>>,
        /// Labels that every workload must have.
        pub required_labels: Words,
        /// Features that no pod may use.
        pub forbid: Vec<At<Forbidden>>,
        /// Restricts priorities and workload priorities: for each one that is listed, the namespaces that may use it.
        pub priorities: Named<Words>,
        /// Namespaces whose workloads need no queue under `--cluster`.
        pub unqueued_namespaces: Words,
    }

    pub struct PoolKeys {
        #[serde(rename = "..hardware")]
        #[schemars(flatten)]
        pub hardware: HardwareKeys,
        /// `false` says that the pool's flavor exists already, so pwc does not emit it. Default: `true`.
        pub managed: Option<At<bool>>,
        /// Labels of the pool's nodes, besides those of its hardware. Kueue adds them to the pods that it admits.
        pub node_selector: Named<At<Scalar>>,
        /// Taints of the pool's nodes, besides those of its hardware. Queued pods that fit the pool tolerate them,
        /// unless the cluster is `verbatim`.
        pub taints: Vec<At<TaintKeys>>,
        /// Tolerations that Kueue adds to the pods that it admits.
        pub tolerations: Vec<At<TolerationKeys>>,
        /// The node labels that Kueue's topology-aware scheduling goes by, from the widest to the narrowest. A
        /// workload's `place` names one of them.
        pub topology_levels: Option<At<Words>>,
        /// The name of the pool's Topology. Without `topology_levels`, pwc emits none, and this names one that exists
        /// already. Default: the pool's name.
        pub topology_name: Option<At<String>>,
        /// What pods can request of one host. Default: the machine type's cpu and memory.
        pub resources: Named<At<Quantity>>,
        /// Raw fields of the ResourceFlavor.
        pub patch: ObjectPatchKeys<ResourceFlavor>,
    }

    pub struct TaintKeys {
        /// The taint's key. Required.
        pub key: Option<At<String>>,
        /// The taint's value. Default: none.
        pub value: Option<At<Scalar>>,
        /// The taint's effect. Default: `"NoSchedule"`.
        pub effect: Option<TaintEffect>,
    }

    pub struct PriorityKeys {
        /// The priority, where a higher number goes first. Required.
        pub value: Option<At<PodPriority>>,
        /// What the class is for.
        pub description: Option<String>,
        /// Makes this the class of pods that name none. Default: `false`.
        pub default: Option<At<bool>>,
        /// Whether the scheduler evicts pods of lower priority to make room. Default: `true`.
        pub preempt: Option<bool>,
    }

    pub struct WorkloadPriorityKeys {
        /// The priority, where a higher number goes first. Required.
        pub value: Option<At<Signed>>,
        /// What the class is for.
        pub description: Option<String>,
    }

    pub struct AdmissionCheckKeys {
        /// The controller that answers the check, such as `"kueue.x-k8s.io/provisioning-request"`. Required.
        pub controller: Option<At<String>>,
        /// For Kueue's own controllers, the name of the ProvisioningRequestConfig or MultiKueueConfig.
        pub config: Option<At<String>>,
        /// Raw fields of the AdmissionCheck.
        pub patch: ObjectPatchKeys<AdmissionCheck>,
    }

    pub struct ProvisioningKeys {
        /// The provisioning class, such as `"queued-provisioning.gke.io"`. Required.
        pub class: Option<At<String>>,
        /// Kueue provisions nodes only for pods that request one of these resources. Default: for all pods.
        pub managed_resources: Words,
        /// Node labels that Kueue adds to the pods' selector, so that they find their new nodes. Each label's value
        /// here names the field of the ProvisioningRequest's details that holds the real value.
        pub node_selector: Named<At<String>>,
        /// Raw fields of the ProvisioningRequestConfig.
        pub patch: ObjectPatchKeys<ProvisioningConfig>,
    }

    pub struct MultiKueueKeys {
        /// The names of the worker clusters that may run a workload, the preferred one first. Required.
        pub clusters: Words,
        /// Raw fields of the MultiKueueConfig.
        pub patch: ObjectPatchKeys<MultiKueueConfig>,
    }

    pub struct WorkerClusterKeys {
        /// The Secret, in Kueue's namespace, that holds the cluster's kubeconfig. Exactly one of this,
        /// `kubeconfig_path` and `cluster_profile` is required.
        pub kubeconfig_secret: Option<At<String>>,
        /// The path of the cluster's kubeconfig, on the disk of Kueue's controller.
        pub kubeconfig_path: Option<At<String>>,
        /// The ClusterProfile that says how to reach the cluster.
        pub cluster_profile: Option<At<String>>,
        /// Raw fields of the MultiKueueCluster.
        pub patch: ObjectPatchKeys<MultiKueueCluster>,
    }
}

impl LongForm for PriorityKeys {}
impl LongForm for WorkloadPriorityKeys {}

choices! {
    KueueApi { V1beta1, V1beta2 }
}
