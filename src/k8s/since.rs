//! The release from which each feature works. Every version threshold that pwc uses is here.
//!
//! | Project | Source |
//! |---|---|
//! | Kubernetes | `pkg/features/kube_features.go` in 1.37, and earlier for gates since removed. Each row names its gate |
//! | JobSet | The CRD in `config/components/crd/bases`, compared from tag to tag up to 0.12.0 |
//! | LWS | The CRD in `config/crd/bases` likewise, and `pkg/controllers` and `pkg/webhooks`, up to 0.10.0 |
//! | Kueue | `apis/kueue`, `apis/config` and `pkg/features/kube_features.go` at each tag up to 0.19.2 |

use super::{items, text};
use crate::base::json::Value;
use crate::base::units::Version;

// The types of a patch refuse any field that they lack, and the rows below cover those that they have. With newer
// types this constant vanishes and pwc does not compile, so no new field can pass until someone has added its row.
k8s_openapi::k8s_if_le_1_37! {
    pub const NEWEST_KUBERNETES: Version = Version::new(1, 37);
}
pub const NEWEST_JOBSET: Version = Version::new(0, 12);
pub const NEWEST_LWS: Version = Version::new(0, 10);
pub const NEWEST_KUEUE: Version = Version::new(0, 19);

pub mod kubernetes {
    use super::Version;

    /// The gate `MatchLabelKeysInPodAffinity` is on.
    pub const MISMATCH_LABEL_KEYS: Version = Version::new(1, 31);
    /// On GKE, a bucket's volume takes `hostNetworkPodKSA` (the FUSE driver's `docs/authentication.md`).
    pub const BUCKET_ACCOUNT_ON_HOST_NETWORK: Version = Version::new(1, 33);
    /// Resource claims are in `resource.k8s.io/v1`.
    pub const CLAIMS: Version = Version::new(1, 34);
    /// The gate `MaxUnavailableStatefulSet` may be on: it was in 1.35.0, and was turned off again.
    pub const MAYBE_MAX_UNAVAILABLE: Version = Version::new(1, 35);
    /// That gate is on.
    pub const MAX_UNAVAILABLE: Version = Version::new(1, 37);
}

/// Releases of Kubernetes, from `policy/check_*.go` in kubernetes/pod-security-admission.
pub mod pod_security {
    use super::Version;

    const ALWAYS: Version = Version::new(1, 0);

    /// Probes and hooks may name no host.
    pub const PROBE_HOSTS: Version = Version::new(1, 34);
    /// A pod with `hostUsers = false` may run as root.
    pub const USER_NAMESPACES: Version = Version::new(1, 35);
    /// Those that a pod may set, and from when.
    pub const SYSCTLS: &[(&str, Version)] = &[
        ("kernel.shm_rmid_forced", ALWAYS),
        ("net.ipv4.ip_local_port_range", ALWAYS),
        ("net.ipv4.ip_unprivileged_port_start", ALWAYS),
        ("net.ipv4.ping_group_range", ALWAYS),
        ("net.ipv4.tcp_syncookies", ALWAYS),
        ("net.ipv4.ip_local_reserved_ports", Version::new(1, 27)),
        ("net.ipv4.tcp_fin_timeout", Version::new(1, 29)),
        ("net.ipv4.tcp_keepalive_intvl", Version::new(1, 29)),
        ("net.ipv4.tcp_keepalive_probes", Version::new(1, 29)),
        ("net.ipv4.tcp_keepalive_time", Version::new(1, 29)),
        ("net.ipv4.tcp_rmem", Version::new(1, 32)),
        ("net.ipv4.tcp_wmem", Version::new(1, 32)),
        ("net.ipv4.tcp_notsent_lowat", Version::new(1, 37)),
        ("net.ipv4.tcp_slow_start_after_idle", Version::new(1, 37)),
    ];
    pub const SELINUX_TYPES: &[(&str, Version)] = &[
        ("container_t", ALWAYS),
        ("container_init_t", ALWAYS),
        ("container_kvm_t", ALWAYS),
        ("container_engine_t", Version::new(1, 31)),
    ];
}

pub mod jobset {
    use super::Version;

    pub const DEPENDS_ON: Version = Version::new(0, 8);
    pub const JOB_GROUPS: Version = Version::new(0, 9);
}

pub mod lws {
    use super::Version;

    pub const CHANGEABLE_SIZE: Version = Version::new(0, 7);
    /// A second container on a TPU host gets its `TPU_*` variables.
    pub const SPLIT_HOSTS: Version = Version::new(0, 9);
    /// Earlier releases copy `maxUnavailable` to a StatefulSet, which does not take 0.
    pub const ZERO_UNAVAILABLE: Version = Version::new(0, 9);
}

pub mod kueue {
    use super::Version;

    /// The `podSetUpdates` by which pods find their provisioned nodes.
    pub const FLEX: Version = Version::new(0, 12);
    /// The Cohort kind has its present form.
    pub const COHORTS: Version = Version::new(0, 13);
    /// Topology-aware scheduling can place each slice of a job on its own, behind the gate `TopologyAwareScheduling`.
    pub const TOPOLOGY: Version = Version::new(0, 13);
    /// That gate is on, and Topology is in `v1beta1`.
    pub const TOPOLOGY_BY_DEFAULT: Version = Version::new(0, 14);
    /// A resource group takes 64 flavors and 64 resources, up from 16.
    pub const LARGE_GROUPS: Version = Version::new(0, 14);
    /// Claimed devices can be counted, behind a gate.
    pub const DEVICE_CLASSES: Version = Version::new(0, 14);
    pub const LAST_ON_V1BETA1: Version = Version::new(0, 14);
    pub const V1BETA2: Version = Version::new(0, 15);
    pub const SUPER_SLICING: Version = Version::new(0, 15);
    /// A MultiKueueConfig takes 20 clusters, up from 10.
    pub const TWENTY_WORKER_CLUSTERS: Version = Version::new(0, 16);
    /// A MultiKueueConfig has `quotaManagement`.
    pub const QUOTA_MANAGEMENT: Version = Version::new(0, 18);
    pub const LWS_BY_DEFAULT: Version = Version::new(0, 16);
    /// Earlier releases freeze all of a flavor that has a topology.
    pub const CHANGEABLE_TAINTS: Version = Version::new(0, 17);
    /// The name of an LWS's Workload no longer has to fit in a label.
    pub const LONG_WORKLOAD_NAMES: Version = Version::new(0, 18);
    /// A workload with a claim that Kueue cannot count is refused.
    pub const COUNTS_CLAIMS: Version = Version::new(0, 18);
    /// `waitForPodsReady` is on, with a timeout of 30 minutes.
    pub const READY_TIMEOUT: Version = Version::new(0, 19);
    /// The most pod sets in a Workload.
    pub const POD_SETS: [(Version, usize); 3] =
        [(Version::new(0, 0), 8), (Version::new(0, 18), 10), (Version::new(0, 19), 18)];
}

/// What a field, or one of its values, needs of the cluster.
pub struct Needs {
    /// What to call it, if not by the field's name.
    pub what: Option<&'static str>,
    pub gate: Option<Gate>,
    /// The first releases whose CRDs have it, if any has. Each CRD holds its own copy of the pod's schema.
    pub jobset: Option<Version>,
    pub lws: Option<Version>,
}

/// A feature gate of Kubernetes.
pub struct Gate {
    pub name: &'static str,
    /// Before this release, the spec cannot run.
    pub needed: Version,
    /// From this release the gate is on by default. Until then the field is dropped, unless someone has turned it on.
    pub on: Option<Version>,
}

/// A release that has not come yet.
const NEVER: u32 = u32::MAX;

fn release(major: u32, minor: u32) -> Option<Version> {
    (minor != NEVER).then_some(Version::new(major, minor))
}

/// A row of the table: a gate with its minor releases of Kubernetes, and then the minor releases of JobSet and LWS.
fn gated(name: &'static str, [needed, on]: [u32; 2], [jobset, lws]: [u32; 2]) -> Needs {
    let gate = Gate { name, needed: Version::new(1, needed), on: release(1, on) };
    Needs { what: None, gate: Some(gate), jobset: release(0, jobset), lws: release(0, lws) }
}

/// A row for a field of JobSet or LWS itself, with the minor release of that project.
fn own(minor: u32) -> Needs {
    Needs { what: None, gate: None, jobset: release(0, minor), lws: release(0, minor) }
}

/// A row for what Kubernetes 1.37 added as alpha, and no CRD has yet.
fn alpha(gate: &'static str) -> Needs {
    gated(gate, [0, NEVER], [NEVER, NEVER])
}

impl Needs {
    fn called(self, what: &'static str) -> Self {
        Self { what: Some(what), ..self }
    }

    /// `None` for a field that every release takes. `place` is the name of the table that holds the field, or `pod` or
    /// `job` for their `spec`.
    pub fn of(place: &str, field: &str, value: &Value) -> Option<Self> {
        of_kubernetes(place, field, value).or_else(|| of_controllers(place, field, value))
    }
}

fn of_kubernetes(place: &str, field: &str, value: &Value) -> Option<Needs> {
    const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
    let text = text(value);
    Some(match (place, field) {
        ("job", "podFailurePolicy") => {
            gated("JobPodFailurePolicy", [26, 26], [0, 0]).called("a rule on exit codes or disruptions")
        }
        ("job", "backoffLimitPerIndex") => gated("JobBackoffLimitPerIndex", [29, 29], [0, 0]),
        ("job", "podReplacementPolicy") => gated("JobPodReplacementPolicy", [29, 29], [0, 0]),
        ("job", "successPolicy") => gated("JobSuccessPolicy", [0, 31], [6, 0]),
        ("job", "managedBy") => gated("JobManagedBy", [0, 32], [6, 0]),
        ("job", "scheduling") => alpha("WorkloadWithJob"),

        ("pod", "hostUsers") if value == false => gated("UserNamespacesSupport", [0, 33], [0, 0]),
        ("pod", "resources") => gated("PodLevelResources", [0, 34], [8, 6]).called("a pod's own `resources`"),
        ("pod", "resourceClaims") => gated("DynamicResourceAllocation", [0, 34], [7, 4]),
        ("pod", "hostnameOverride") => gated("HostnameOverride", [35, 35], [10, 8]),
        ("pod", "schedulingGroup") => gated("GenericWorkload", [36, NEVER], [12, 9]),
        ("pod", "evictionResponders") => alpha("EvictionRequestAPI"),
        (REQUIRED | "podAffinityTerm", "matchLabelKeys") => gated("MatchLabelKeysInPodAffinity", [0, 31], [4, 0]),
        (REQUIRED | "podAffinityTerm", "mismatchLabelKeys") => gated("MatchLabelKeysInPodAffinity", [31, 31], [4, 0]),

        ("securityContext", "appArmorProfile") => gated("AppArmorFields", [0, 30], [6, 4]),
        ("securityContext", "procMount") if text != "Default" => gated("ProcMountType", [0, 33], [0, 0]),
        ("securityContext", "seLinuxChangePolicy") => gated("SELinuxChangePolicy", [0, 33], [8, 6]),
        ("securityContext", "supplementalGroupsPolicy") => gated("SupplementalGroupsPolicy", [0, 33], [7, 4]),

        ("initContainers", "restartPolicy") if text == "Always" => {
            gated("SidecarContainers", [29, 29], [0, 0]).called("a sidecar")
        }
        ("containers" | "initContainers", "restartPolicy") => {
            gated("ContainerRestartRules", [35, 35], [0, 0]).called("a container's own `restartPolicy`")
        }
        ("containers" | "initContainers", "restartPolicyRules") => gated("ContainerRestartRules", [35, 35], [10, 8]),
        ("restartPolicyRules", "action") if text == "RestartAllContainers" => {
            gated("RestartAllContainersOnContainerExits", [36, 36], [0, 0]).called("`RestartAllContainers`")
        }
        ("env", "name") if !is_strict_name(text) => {
            gated("RelaxedEnvironmentVariableValidation", [32, 32], [0, 0]).called("a variable with such a name")
        }
        ("valueFrom", "fileKeyRef") => gated("EnvFiles", [35, 35], [10, 8]),
        ("postStart" | "preStop", "sleep") => gated("PodLifecycleSleepAction", [30, 30], [4, 0]),
        ("lifecycle", "stopSignal") => gated("ContainerStopSignals", [33, NEVER], [9, 7]),
        ("httpGet", "protocol") => alpha("H2CContainerProbe").called("`httpGet.protocol`"),
        ("grpc", "mode") => alpha("GRPCContainerProbeTLS").called("`grpc.mode`"),

        ("volumes", "image") => gated("ImageVolume", [35, 35], [7, 4]).called("an image volume"),
        ("volumeMounts", "recursiveReadOnly") => gated("RecursiveReadOnlyMounts", [0, 31], [6, 4]),
        ("volumeMounts", "bindMountOptions") => alpha("VolumeBindMountOptions"),
        ("emptyDir", "mode") => alpha("EmptyDirVolumeMode").called("`emptyDir.mode`"),
        ("spec", "volumeAttributesClassName") => gated("VolumeAttributesClass", [0, 34], [4, 0]),
        ("sources", "clusterTrustBundle") => gated("ClusterTrustBundleProjection", [0, 37], [4, 0]),
        ("sources", "podCertificate") => gated("PodCertificateRequest", [35, 37], [10, 8]),
        ("podCertificate", "userAnnotations") => Needs { lws: release(0, 9), ..own(11) },
        ("configMap" | "secret" | "downwardAPI" | "projected", "defaultUser")
        | ("items" | "clusterTrustBundle" | "podCertificate" | "serviceAccountToken", "user") => {
            alpha("AtomicWriteVolumeUserFields")
        }

        ("scaleUp" | "scaleDown", "tolerance") => gated("HPAConfigurableTolerance", [0, 35], [0, 0]),
        ("spec", "trafficDistribution") if text == "PreferClose" => {
            gated("ServiceTrafficDistribution", [0, 31], [0, 0])
        }
        ("spec", "trafficDistribution") => gated("PreferSameTrafficDistribution", [0, 34], [0, 0]),
        _ => return None,
    })
}

fn of_controllers(place: &str, field: &str, value: &Value) -> Option<Needs> {
    let text = text(value);
    Some(match (place, field) {
        ("spec", "managedBy" | "ttlSecondsAfterFinished") => own(5),
        ("spec", "coordinator") => own(6),
        ("spec", "volumeClaimPolicies") => own(11),
        ("replicatedJobs", "dependsOn") if items(value).len() > 1 => own(9).called("depending on more than one group"),
        ("replicatedJobs", "dependsOn") => own(jobset::DEPENDS_ON.minor).called("depending on another group"),
        ("replicatedJobs", "groupName") => own(jobset::JOB_GROUPS.minor),
        ("failurePolicy", "rules") => own(6).called("telling failures apart"),
        ("failurePolicy", "restartStrategy") if text == "InPlaceRestart" => own(11).called("`InPlaceRestart`"),
        ("failurePolicy", "restartStrategy") => own(7),
        ("rules", "onJobFailureMessagePatterns") => own(10).called("telling failures apart by their message"),
        ("rules", "action") if matches!(text, "RestartJob" | "RestartJobAndIgnoreMaxRestarts") => {
            own(12).called("restarting a single Job")
        }
        ("rules", "onPodConditions") if items(value).iter().any(|condition| condition["status"].is_null()) => {
            own(11).called("a pod condition without a `status`")
        }

        ("spec", "networkConfig") => own(4),
        ("leaderWorkerTemplate", "volumeClaimTemplates") => own(8),
        ("leaderWorkerTemplate", "persistentVolumeClaimRetentionPolicy") => {
            own(8).called("a retention policy for claims")
        }
        ("leaderWorkerTemplate", "restartPolicy") if text == "RecreateGroupAfterStart" => {
            own(9).called("restarting a group only after it has started")
        }
        ("subGroupPolicy", "subGroupPolicyType") => own(6).called("a leader outside the subgroups"),
        ("rollingUpdateConfiguration", "partition") => own(7),
        _ => return None,
    })
}

/// Whether every release takes this as the name of a variable.
fn is_strict_name(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
}
