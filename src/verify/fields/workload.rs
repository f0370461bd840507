//! The fields of JobSets, Jobs, LeaderWorkerSets, Services and autoscalers.

use super::rule::Rule::{self, *};
use super::rule::{INT32, PORT};
use super::syntax;
use crate::k8s::Kind;
use crate::k8s::names::{dns_1035_label, dns_label, label_key};
use crate::k8s::view::Cursor;

pub fn rules(table: Cursor) -> &'static [Rule] {
    if table.name == "spec"
        && let Some(kind) = Kind::named(table.parent)
    {
        return spec_rules(kind);
    }
    match (table.parent, table.name) {
        (_, "network") => &[Name("subdomain", dns_1035_label)],
        (_, "coordinator") => &[Required(&["replicatedJob"])],
        (_, "startupPolicy") => &[Required(&["startupPolicyOrder"])],
        (_, "replicatedJobs") => &[Name("groupName", dns_1035_label)],
        (_, "dependsOn") => &[Required(&["name", "status"])],
        ("failurePolicy", "rules") => &[
            Required(&["name", "action"]),
            Name("name", syntax::failure_rule_name),
            Choice(
                "onJobFailureReasons",
                &[
                    "BackoffLimitExceeded",
                    "DeadlineExceeded",
                    "FailedIndexes",
                    "MaxFailedIndexesExceeded",
                    "PodFailurePolicy",
                ],
            ),
        ],
        ("spec", "successPolicy") if table.value.get("rules").is_none() => &[OneOf(&["operator", "rules"])],

        ("template", "spec") if table.get("template").exists() => JOB,
        (_, "podFailurePolicy") => &[Present("rules"), Most("rules", 20)],
        ("podFailurePolicy", "rules") => &[
            Required(&["action"]),
            Choice("action", &["FailJob", "FailIndex", "Ignore", "Count"]),
            OneOf(&["onExitCodes", "onPodConditions"]),
            Most("onPodConditions", 20),
        ],
        (_, "onExitCodes") => {
            &[Required(&["operator", "values"]), Choice("operator", &["In", "NotIn"]), Most("values", 255)]
        }
        (_, "onPodConditions") => {
            &[Required(&["type"]), Name("type", label_key), Choice("status", &["True", "False", "Unknown"])]
        }
        ("spec", "successPolicy") => &[Required(&["rules"]), Most("rules", 20)],
        ("successPolicy", "rules") => &[Range("succeededCount", 0, INT32)],

        (_, "leaderWorkerTemplate") => &[Range("size", 1, INT32)],
        (_, "subGroupPolicy") => &[Required(&["subGroupSize"]), Range("subGroupSize", 1, INT32)],
        (_, "rollingUpdateConfiguration") => &[Range("partition", 0, INT32)],
        (_, "networkConfig") => &[Required(&["subdomainPolicy"])],
        (_, "persistentVolumeClaimRetentionPolicy") => {
            &[Choice("whenDeleted", &["Retain", "Delete"]), Choice("whenScaled", &["Retain", "Delete"])]
        }

        ("sessionAffinityConfig", "clientIP") => &[Range("timeoutSeconds", 1, 86_400)],

        (_, "scaleTargetRef" | "describedObject") => {
            &[Required(&["kind", "name"]), Name("kind", syntax::path_segment), Name("name", syntax::path_segment)]
        }
        (_, "metrics") => &[
            Required(&["type"]),
            Choice("type", &["Resource", "ContainerResource", "Pods", "Object", "External"]),
            AtMostOneOf(&["resource", "containerResource", "pods", "object", "external"]),
        ],
        ("metrics", "resource") => &[Required(&["name"])],
        ("metrics", "containerResource") => {
            &[Required(&["name", "container"]), Name("name", label_key), Name("container", dns_label)]
        }
        ("metrics", "object") => &[Required(&["metric", "describedObject"])],
        ("metrics", _) => &[Required(&["metric"])],
        (_, "metric") => &[Required(&["name"]), Name("name", syntax::path_segment)],
        (_, "target") => &[
            Required(&["type"]),
            Choice("type", &["Utilization", "Value", "AverageValue"]),
            Range("averageUtilization", 1, INT32),
        ],
        ("behavior", _) => &[
            Range("stabilizationWindowSeconds", 0, 3600),
            Choice("selectPolicy", &["Max", "Min", "Disabled"]),
            NotEmpty(&["selectPolicy"]),
            Amount("tolerance"),
        ],
        (_, "policies") => &[
            Required(&["type", "value", "periodSeconds"]),
            Choice("type", &["Pods", "Percent"]),
            Range("value", 1, INT32),
            Range("periodSeconds", 1, 1800),
        ],
        _ => &[],
    }
}

fn spec_rules(kind: Kind) -> &'static [Rule] {
    match kind {
        Kind::JobSet => &[
            Range("ttlSecondsAfterFinished", 0, INT32),
            Text("managedBy", syntax::controller),
            NotEmpty(&["managedBy"]),
            Most("volumeClaimPolicies", 50),
        ],
        Kind::LeaderWorkerSet => &[Required(&["leaderWorkerTemplate"]), Range("replicas", 0, 1_000_000)],
        Kind::Service => SERVICE,
        Kind::HorizontalPodAutoscaler => &[
            Required(&["scaleTargetRef", "maxReplicas"]),
            Range("minReplicas", 1, INT32),
            Range("maxReplicas", 1, INT32),
        ],
        _ => &[],
    }
}

const JOB: &[Rule] = &[
    Range("parallelism", 0, INT32),
    Range("completions", 0, INT32),
    Range("activeDeadlineSeconds", 0, i64::MAX),
    Range("backoffLimit", 0, INT32),
    Range("backoffLimitPerIndex", 0, INT32),
    Range("maxFailedIndexes", 0, INT32),
    Range("ttlSecondsAfterFinished", 0, INT32),
    Choice("completionMode", &["Indexed", "NonIndexed"]),
    Choice("podReplacementPolicy", &["Failed", "TerminatingOrFailed"]),
    Text("managedBy", syntax::controller),
    NotEmpty(&["completionMode", "podReplacementPolicy", "managedBy"]),
];

const SERVICE: &[Rule] = &[
    Choice("type", &["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"]),
    Choice("sessionAffinity", &["None", "ClientIP"]),
    Choice("externalTrafficPolicy", &["Cluster", "Local"]),
    Choice("internalTrafficPolicy", &["Cluster", "Local"]),
    Choice("ipFamilyPolicy", &["SingleStack", "PreferDualStack", "RequireDualStack"]),
    Choice("ipFamilies", &["IPv4", "IPv6"]),
    Choice("trafficDistribution", &["PreferClose", "PreferSameZone", "PreferSameNode"]),
    NotEmpty(&["internalTrafficPolicy", "ipFamilyPolicy", "trafficDistribution", "loadBalancerClass"]),
    Most("ipFamilies", 2),
    Text("clusterIP", syntax::cluster_ip),
    Text("clusterIPs", syntax::cluster_ip),
    Text("externalIPs", syntax::external_address),
    Text("loadBalancerSourceRanges", syntax::ip_range),
    Name("loadBalancerClass", label_key),
    Name("externalName", syntax::domain),
    Range("healthCheckNodePort", 0, PORT),
];
