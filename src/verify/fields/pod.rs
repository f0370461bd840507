//! The fields of a pod and its containers.

use super::rule::Rule::{self, *};
use super::rule::{INT32, PORT, apply, check_range};
use super::syntax;
use crate::base::diagnostic::Sink;
use crate::k8s::names::{config_key, dns_label, dns_subdomain, label_key, port_name};
use crate::k8s::view::Cursor;
use crate::verify::duplicates::check_unique;
use crate::verify::report::Blame;
use crate::verify::{labels, quantities};

const PROTOCOLS: &[&str] = &["TCP", "UDP", "SCTP"];
const RESTARTS: &[&str] = &["Always", "OnFailure", "Never"];
pub const PULL_POLICIES: &[&str] = &["Always", "IfNotPresent", "Never"];

pub fn rules(table: Cursor) -> &'static [Rule] {
    match (table.parent, table.name) {
        (_, "metadata") => &[Name("finalizers", label_key), Check(check_metadata)],
        (_, "ownerReferences") => &[Required(&["apiVersion", "kind", "name", "uid"])],
        (_, "spec") if table.get("containers").exists() => POD,
        (_, "containers" | "initContainers") => &[
            Required(&["name"]),
            Name("name", dns_label),
            Choice("imagePullPolicy", PULL_POLICIES),
            Choice("terminationMessagePolicy", &["File", "FallbackToLogsOnError"]),
            Choice("restartPolicy", RESTARTS),
            NotEmpty(&["restartPolicy"]),
            Most("restartPolicyRules", 20),
        ],
        ("containers" | "initContainers", "ports") => &[
            Required(&["containerPort"]),
            Name("name", port_name),
            Range("containerPort", 1, PORT),
            Range("hostPort", 0, PORT),
            Choice("protocol", PROTOCOLS),
        ],
        ("spec", "ports") => &[
            Required(&["port"]),
            Name("name", dns_label),
            Range("port", 1, PORT),
            Range("nodePort", 0, PORT),
            Choice("protocol", PROTOCOLS),
            Name("appProtocol", label_key),
            NotEmpty(&["appProtocol"]),
            Check(check_target_port),
        ],
        (_, "restartPolicyRules") => {
            &[Required(&["action", "exitCodes"]), Choice("action", &["Restart", "RestartAllContainers"])]
        }
        (_, "exitCodes") => &[Required(&["operator"]), Choice("operator", &["In", "NotIn"]), Most("values", 255)],
        (_, "resizePolicy") => &[
            Required(&["resourceName", "restartPolicy"]),
            Choice("resourceName", &["cpu", "memory"]),
            Choice("restartPolicy", &["NotRequired", "RestartContainer"]),
        ],

        (_, "env") => &[Required(&["name"]), Name("name", syntax::variable_name), AtMostOneOf(&["value", "valueFrom"])],
        (_, "valueFrom") => {
            &[OneOf(&["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"])]
        }
        ("valueFrom", "fieldRef") => {
            &[Required(&["fieldPath"]), Text("fieldPath", syntax::variable_field), Choice("apiVersion", &["v1"])]
        }
        (_, "resourceFieldRef") => {
            &[Required(&["resource"]), Text("resource", syntax::resource_field), Check(check_divisor)]
        }
        (_, "configMapKeyRef" | "secretKeyRef") => {
            &[Required(&["name", "key"]), Name("name", dns_subdomain), Name("key", config_key)]
        }
        (_, "fileKeyRef") => &[
            Required(&["volumeName", "path", "key"]),
            Name("volumeName", dns_label),
            Text("path", syntax::without_parent_steps),
        ],
        (_, "envFrom") => &[OneOf(&["configMapRef", "secretRef"]), Name("prefix", syntax::variable_name)],
        ("envFrom", _) => &[Required(&["name"]), Name("name", dns_subdomain)],

        (_, "startupProbe" | "readinessProbe" | "livenessProbe") => &[
            OneOf(&["exec", "httpGet", "tcpSocket", "grpc"]),
            Range("initialDelaySeconds", 0, INT32),
            Range("timeoutSeconds", 0, INT32),
            Range("periodSeconds", 0, INT32),
            Range("successThreshold", 0, INT32),
            Range("failureThreshold", 0, INT32),
            Range("terminationGracePeriodSeconds", 1, i64::MAX),
        ],
        (_, "postStart" | "preStop") => &[OneOf(&["exec", "httpGet", "tcpSocket", "sleep"])],
        (_, "exec") => &[Required(&["command"])],
        (_, "httpGet") => &[Required(&["port"]), Check(check_port), Choice("scheme", &["HTTP", "HTTPS"])],
        (_, "httpHeaders") => &[Required(&["name"]), Present("value"), Name("name", syntax::header_name)],
        (_, "tcpSocket" | "grpc") => &[Required(&["port"]), Check(check_port)],
        (_, "sleep") => &[Required(&["seconds"]), Range("seconds", 0, i64::MAX)],

        (_, "securityContext") => SECURITY,
        (_, "sysctls") => &[Required(&["name"]), Present("value"), Name("name", syntax::sysctl_name)],
        (_, "seccompProfile" | "appArmorProfile") => {
            &[Required(&["type"]), Choice("type", &["RuntimeDefault", "Localhost", "Unconfined"]), Check(check_profile)]
        }
        (_, "windowsOptions") => &[
            Name("gmsaCredentialSpecName", dns_subdomain),
            Text("runAsUserName", syntax::windows_user),
            NotEmpty(&["gmsaCredentialSpecName", "gmsaCredentialSpec", "runAsUserName"]),
        ],
        ("resources", "claims") => &[Required(&["name"]), Name("request", dns_label)],
        (_, "dnsConfig") => &[
            Most("nameservers", 3),
            Text("nameservers", syntax::ip_address),
            Most("searches", 32),
            Name("searches", syntax::search_domain),
            Check(check_search_length),
        ],
        ("dnsConfig", "options") => &[Required(&["name"])],
        (_, "hostAliases") => &[Required(&["ip"]), Text("ip", syntax::ip_address), Name("hostnames", dns_subdomain)],
        (_, "imagePullSecrets") => &[Name("name", dns_subdomain)],
        (_, "readinessGates") => &[Required(&["conditionType"]), Name("conditionType", label_key)],
        (_, "os") => &[Required(&["name"]), Choice("name", &["linux", "windows"])],
        (_, "resourceClaims") => &[
            Required(&["name"]),
            Name("name", dns_label),
            OneOf(&["resourceClaimName", "resourceClaimTemplateName"]),
            Name("resourceClaimName", dns_subdomain),
            Name("resourceClaimTemplateName", dns_subdomain),
        ],
        _ => &[],
    }
}

const POD: &[Rule] = &[
    Choice("restartPolicy", RESTARTS),
    Choice("dnsPolicy", &["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]),
    Choice("preemptionPolicy", &["PreemptLowerPriority", "Never"]),
    NotEmpty(&["preemptionPolicy", "runtimeClassName"]),
    Range("activeDeadlineSeconds", 1, INT32),
    Name("serviceAccountName", dns_subdomain),
    Name("serviceAccount", dns_subdomain),
    Name("priorityClassName", dns_subdomain),
    Name("runtimeClassName", dns_subdomain),
    Name("nodeName", dns_subdomain),
    Name("hostname", dns_label),
    Name("hostnameOverride", dns_subdomain),
    Name("subdomain", dns_label),
    Check(|pod, sink| labels::check_labels(pod.get("nodeSelector"), sink)),
];

/// A pod's and a container's together: each type lacks some of these fields.
const SECURITY: &[Rule] = &[
    Range("runAsUser", 0, INT32),
    Range("runAsGroup", 0, INT32),
    Range("fsGroup", 0, INT32),
    Range("supplementalGroups", 0, INT32),
    Choice("fsGroupChangePolicy", &["OnRootMismatch", "Always"]),
    Choice("supplementalGroupsPolicy", &["Merge", "Strict"]),
    Choice("seLinuxChangePolicy", &["Recursive", "MountOption"]),
    Choice("procMount", &["Default", "Unmasked"]),
    NotEmpty(&["fsGroupChangePolicy", "supplementalGroupsPolicy", "seLinuxChangePolicy", "procMount"]),
    Check(|security, sink| check_unique(security.get("sysctls").items(), "name", "kernel parameter", sink)),
];

fn check_metadata(table: Cursor, sink: &mut Sink) {
    labels::check_labels(table.get("labels"), sink);
    labels::check_annotations(table.get("annotations"), sink);
}

fn check_port(handler: Cursor, sink: &mut Sink) {
    check_number_or_name(handler.get("port"), 1, sink);
}

fn check_target_port(port: Cursor, sink: &mut Sink) {
    check_number_or_name(port.get("targetPort"), 0, sink);
}

fn check_number_or_name(port: Cursor, least: i64, sink: &mut Sink) {
    check_range(port, least, PORT, sink);
    if port.text().parse::<u16>().is_ok() {
        port.refuse(sink, "is text, so it is read as a port's name").help("write the number without quotes");
    } else if !port.text().is_empty() {
        port.check_name(sink, port_name);
    }
}

fn check_divisor(field: Cursor, sink: &mut Sink) {
    let divisor = field.get("divisor");
    if !divisor.exists() {
        return;
    }
    let Some(amount) = quantities::check_quantity(divisor, sink) else {
        return;
    };
    let units = if field.get("resource").text().ends_with(".cpu") {
        "1m 1"
    } else {
        "1 1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei"
    };
    if !amount.is_zero() && !units.split(' ').any(|unit| unit == amount.to_string()) {
        divisor.refuse(sink, "must be one unit of the resource").help(format!("use one of {units}"));
    }
}

fn check_profile(profile: Cursor, sink: &mut Sink) {
    let (kind, file) = (profile.get("type"), profile.get("localhostProfile"));
    if kind.text() == "Localhost" && !file.exists() {
        kind.refuse(sink, "can be `Localhost` only with a `localhostProfile`");
    } else if kind.text() != "Localhost" && file.exists() {
        file.conflict(kind, sink, "`localhostProfile` needs `type = \"Localhost\"`");
    } else if profile.name == "seccompProfile" {
        apply(&Text("localhostProfile", syntax::inner_path), profile, sink);
    } else if file.exists() && (file.text().is_empty() || file.text().trim() != file.text()) {
        file.refuse(sink, "must be a profile's name, with no white space around it");
    }
}

fn check_search_length(dns: Cursor, sink: &mut Sink) {
    let searches = dns.get("searches");
    let with_spaces: usize = searches.items().map(|name| name.text().len() + 1).sum();
    if with_spaces > 2049 {
        searches.refuse(sink, "can hold at most 2048 characters in all");
    }
}
