//! The values that Kubernetes, JobSet, LWS and Kueue give to fields that a manifest leaves out.
//!
//! `diff` and `import` ignore different ones, because they ask different questions. `diff` asks whether the stored
//! object would change, so it ignores only what the cluster itself writes into the object or drops from it. `import`
//! asks whether the pods would behave the same.

use std::sync::LazyLock;

use super::Kind;
use crate::base::json::Value;
use IgnoredBy::{Both, Diff, Import, Neither};

/// Who treats a field at its default as if it were absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum IgnoredBy {
    Both,
    /// `import` keeps it: pwc's own value may differ from the default, or no key could say it.
    Diff,
    /// The cluster stores it as written, so adding it to a template is a real edit, which a JobSet refuses.
    Import,
    /// `import` only writes it out, to compare it with pwc's own value.
    Neither,
}

#[derive(Debug)]
pub struct FieldDefault {
    /// `None` if the field has this default wherever it appears.
    kind: Option<Kind>,
    /// The table that holds the field: its path from the object's root, in which `*` is every item of a list.
    /// Without a kind, only the table's own name.
    pub table: Vec<&'static str>,
    pub field: &'static str,
    pub value: Value,
    ignored_by: IgnoredBy,
}

#[rustfmt::skip]
static DEFAULTS: LazyLock<Vec<FieldDefault>> = LazyLock::new(|| vec![
    of(Kind::JobSet, "spec.suspend", false, Both),
    of(Kind::JobSet, "spec.network.enableDNSHostnames", true, Both),
    of(Kind::JobSet, "spec.network.publishNotReadyAddresses", true, Both),
    of(Kind::JobSet, "spec.successPolicy.operator", "All", Both),
    of(Kind::JobSet, "spec.startupPolicy.startupPolicyOrder", "AnyOrder", Both),
    of(Kind::JobSet, "spec.failurePolicy.maxRestarts", 0, Both),
    of(Kind::JobSet, "spec.failurePolicy.restartStrategy", "Recreate", Both),
    of(Kind::JobSet, "spec.coordinator.jobIndex", 0, Import),
    of(Kind::JobSet, "spec.coordinator.podIndex", 0, Import),
    of(Kind::JobSet, "spec.replicatedJobs.*.replicas", 1, Diff),
    of(Kind::JobSet, "spec.replicatedJobs.*.groupName", "default", Both),
    of(Kind::JobSet, "spec.replicatedJobs.*.template.spec.completionMode", "Indexed", Both),
    of(Kind::JobSet, "spec.replicatedJobs.*.template.spec.parallelism", 1, Neither),
    of(Kind::JobSet, "spec.replicatedJobs.*.template.spec.backoffLimit", 6, Neither),
    of(Kind::JobSet, "spec.replicatedJobs.*.template.spec.template.spec.restartPolicy", "OnFailure", Diff),

    of(Kind::LeaderWorkerSet, "spec.replicas", 1, Diff),
    of(Kind::LeaderWorkerSet, "spec.startupPolicy", "LeaderCreated", Both),
    of(Kind::LeaderWorkerSet, "spec.networkConfig.subdomainPolicy", "Shared", Both),
    of(Kind::LeaderWorkerSet, "spec.rolloutStrategy.type", "RollingUpdate", Both),
    of(Kind::LeaderWorkerSet, "spec.rolloutStrategy.rollingUpdateConfiguration.maxSurge", 0, Both),
    of(Kind::LeaderWorkerSet, "spec.rolloutStrategy.rollingUpdateConfiguration.maxUnavailable", 1, Both),
    of(Kind::LeaderWorkerSet, "spec.rolloutStrategy.rollingUpdateConfiguration.partition", 0, Both),
    of(Kind::LeaderWorkerSet, "spec.leaderWorkerTemplate.size", 1, Diff),
    of(Kind::LeaderWorkerSet, "spec.leaderWorkerTemplate.restartPolicy", "RecreateGroupOnPodRestart", Both),
    of(Kind::LeaderWorkerSet, "spec.leaderWorkerTemplate.subGroupPolicy.subGroupPolicyType", "LeaderWorker", Diff),

    of(Kind::Service, "spec.type", "ClusterIP", Both),
    of(Kind::Service, "spec.sessionAffinity", "None", Both),
    of(Kind::Service, "spec.internalTrafficPolicy", "Cluster", Both),
    of(Kind::Service, "spec.externalTrafficPolicy", "Cluster", Diff),
    of(Kind::Service, "spec.allocateLoadBalancerNodePorts", true, Diff),
    // `diff` drops this with the Service's addresses, whatever its value.
    of(Kind::Service, "spec.ipFamilyPolicy", "SingleStack", Import),
    of(Kind::HorizontalPodAutoscaler, "spec.minReplicas", 1, Both),

    of(Kind::ClusterQueue, "spec.queueingStrategy", "BestEffortFIFO", Diff),
    of(Kind::ClusterQueue, "spec.stopPolicy", "None", Diff),
    of(Kind::ClusterQueue, "spec.preemption.withinClusterQueue", "Never", Diff),
    of(Kind::ClusterQueue, "spec.preemption.reclaimWithinCohort", "Never", Diff),
    of(Kind::ClusterQueue, "spec.preemption.borrowWithinCohort.policy", "Never", Diff),
    // Kueue's API versions have different names for this one.
    of(Kind::ClusterQueue, "spec.flavorFungibility.whenCanBorrow", "MayStopSearch", Diff),
    of(Kind::ClusterQueue, "spec.flavorFungibility.whenCanBorrow", "Borrow", Diff),
    of(Kind::ClusterQueue, "spec.flavorFungibility.whenCanPreempt", "TryNextFlavor", Diff),
    of(Kind::LocalQueue, "spec.stopPolicy", "None", Diff),
    of(Kind::ProvisioningRequestConfig, "spec.retryStrategy.backoffLimitCount", 3, Diff),
    of(Kind::ProvisioningRequestConfig, "spec.retryStrategy.backoffBaseSeconds", 60, Diff),
    of(Kind::ProvisioningRequestConfig, "spec.retryStrategy.backoffMaxSeconds", 1800, Diff),
    of(Kind::MultiKueueCluster, "spec.clusterSource.kubeConfig.locationType", "Secret", Diff),
    of(Kind::MultiKueueCluster, "spec.kubeConfig.locationType", "Secret", Diff),
    of(Kind::AdmissionCheck, "spec.retryDelayMinutes", 15, Diff),
    of(Kind::PriorityClass, "preemptionPolicy", "PreemptLowerPriority", Diff),
    of(Kind::PriorityClass, "globalDefault", false, Diff),

    anywhere("ports.protocol", "TCP", Both),
    anywhere("tolerations.operator", "Equal", Both),
    // Go's zero values, which a webhook drops or adds when it writes the object back.
    anywhere("spec.hostNetwork", false, Both),
    anywhere("spec.hostPID", false, Both),
    anywhere("spec.hostIPC", false, Both),
    anywhere("containers.stdin", false, Both),
    anywhere("containers.tty", false, Both),
    anywhere("volumeMounts.readOnly", false, Both),
    anywhere("persistentVolumeClaim.readOnly", false, Both),
    anywhere("resourceFieldRef.divisor", "0", Diff),
    anywhere("env.value", "", Diff),
    anywhere("grpc.service", "", Diff),
    // Applied to each pod when it is created, and never to the template.
    anywhere("spec.schedulerName", "default-scheduler", Import),
    anywhere("spec.terminationGracePeriodSeconds", 30, Import),
    anywhere("spec.serviceAccountName", "", Import),
    anywhere("spec.setHostnameAsFQDN", false, Import),
    anywhere("spec.shareProcessNamespace", false, Import),
    anywhere("spec.enableServiceLinks", true, Import),
    anywhere("containers.terminationMessagePath", "/dev/termination-log", Import),
    anywhere("containers.terminationMessagePolicy", "File", Import),
    anywhere("volumeMounts.mountPropagation", "None", Import),
    anywhere("configMap.defaultMode", 0o644, Import),
    anywhere("secret.defaultMode", 0o644, Import),
    anywhere("secretKeyRef.optional", false, Import),
    anywhere("configMapKeyRef.optional", false, Import),
    anywhere("secretRef.optional", false, Import),
    anywhere("configMapRef.optional", false, Import),
    anywhere("securityContext.privileged", false, Import),
    anywhere("fieldRef.apiVersion", "v1", Import),
    anywhere("httpGet.scheme", "HTTP", Import),
    anywhere("hostPath.type", "", Import),
    anywhere("Probe.successThreshold", 1, Import),
]);

fn of(kind: Kind, path: &'static str, value: impl Into<Value>, ignored_by: IgnoredBy) -> FieldDefault {
    FieldDefault { kind: Some(kind), ..anywhere(path, value, ignored_by) }
}

fn anywhere(path: &'static str, value: impl Into<Value>, ignored_by: IgnoredBy) -> FieldDefault {
    let mut table: Vec<_> = path.split('.').collect();
    let field = table.pop().unwrap_or_default();
    FieldDefault { kind: None, table, field, value: value.into(), ignored_by }
}

/// The rows for a field, by the name of the table or list that holds it.
fn rows(table: &str, field: &str) -> impl Iterator<Item = &'static FieldDefault> {
    // The three probes share a row, and so do the two kinds of container.
    let table = match table {
        "startupProbe" | "readinessProbe" | "livenessProbe" => "Probe",
        "initContainers" => "containers",
        other => other,
    };
    DEFAULTS
        .iter()
        .filter(move |row| row.field == field && row.table.iter().rfind(|step| **step != "*") == Some(&table))
}

/// The default of a field, by the name of the table or list that holds it. Null if it has none.
pub fn value(table: &str, field: &str) -> Value {
    rows(table, field).next().map_or(Value::Null, |row| row.value.clone())
}

pub fn import_ignores(table: &str, field: &str, value: &Value) -> bool {
    rows(table, field).any(|row| matches!(row.ignored_by, Both | Import) && row.value == *value)
}

/// Whether `diff` ignores this value in an object of any kind.
pub fn diff_ignores_anywhere(table: &str, field: &str, value: &Value) -> bool {
    rows(table, field).any(|row| row.kind.is_none() && matches!(row.ignored_by, Both | Diff) && row.value == *value)
}

/// The defaults that `diff` ignores at fixed places in objects of this kind.
pub fn diff_ignores_in(kind: Kind) -> impl Iterator<Item = &'static FieldDefault> {
    DEFAULTS.iter().filter(move |row| row.kind == Some(kind) && matches!(row.ignored_by, Both | Diff))
}

/// The name that JobSet's webhook gives to a failure rule that has none.
pub fn failure_rule_name(index: usize) -> String {
    format!("failurePolicyRule{index}")
}
