//! Rules that span the fields or the containers of one pod.

use std::collections::HashMap;

use super::commands::{self, Invocation};
use super::duplicates::{check_unique, repeats, report_repeat};
use super::pod_security::APPARMOR_ANNOTATION;
use super::report::Blame;
use super::{container, probes, resources, variables};
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::hardware::TPU_RESOURCE;
use crate::k8s::view::{Cursor, PodSet, keeps_running, protocol};

pub fn check(workload: Cursor, pods: &PodSet, sink: &mut Sink) {
    let pod = pods.spec();
    if !pod.get("containers").is_set() {
        pod.get("containers").report(sink, codes::MISSING_KEY, "a pod needs at least one container");
        return;
    }
    check_unique(pods.containers(), "name", "container name", sink);
    check_unique(pod.get("volumes").items(), "name", "volume name", sink);
    check_unique(pod.get("schedulingGates").items(), "name", "scheduling gate", sink);
    check_unique(pod.get("resourceClaims").items(), "name", "resource claim", sink);
    let claims = claim_templates(workload);
    for container in pods.containers() {
        container::check(container, pod, &claims, sink);
        resources::check_container(container, pod, sink);
        let invocation = Invocation::of_container(container);
        variables::check(container, &invocation, pods.kind, sink);
        commands::check(container, &invocation, sink);
        probes::check_liveness(container, sink);
    }
    resources::check_pod(pods, sink);
    check_ports(pods, sink);
    check_namespaces(pods, sink);
    check_scheduling(pod, sink);
    check_annotations(pods, sink);
    check_dns(pod, sink);
    if pod.get("ephemeralContainers").is_set() {
        pod.get("ephemeralContainers").refuse(sink, "cannot be set before a pod runs").help("use `[sidecars.NAME]`");
    }
}

fn check_dns(pod: Cursor, sink: &mut Sink) {
    let (policy, servers) = (pod.get("dnsPolicy"), pod.at(&["dnsConfig", "nameservers"]));
    if policy.text() == "None" && !servers.is_set() {
        policy.refuse(sink, "can be `None` only with `dnsConfig.nameservers`");
    }
    let on_host = pod.get("hostNetwork");
    if on_host.is_true() && policy.text_or("ClusterFirst") == "ClusterFirst" {
        let (cause, help) = if policy.is_set() {
            (policy, "make `dnsPolicy` `ClusterFirstWithHostNet`")
        } else {
            (on_host, "set `host_network = true`, which also sets `dnsPolicy` to `ClusterFirstWithHostNet`")
        };
        cause
            .report(
                sink,
                codes::HOST_NETWORK_DNS,
                "on the host's network, these pods could not look up each other's names",
            )
            .help(help);
    }
}

/// The volumes that the controller adds to each pod.
fn claim_templates(workload: Cursor<'_>) -> Vec<&str> {
    let spec = workload.get("spec");
    let policies = spec.get("volumeClaimPolicies").items();
    policies
        .flat_map(|policy| policy.get("templates").items())
        .chain(spec.at(&["leaderWorkerTemplate", "volumeClaimTemplates"]).items())
        .map(|claim| claim.at(&["metadata", "name"]).text())
        .collect()
}

fn check_ports(pods: &PodSet, sink: &mut Sink) {
    let on_host = pods.spec().get("hostNetwork");
    for port in pods.containers().flat_map(|container| container.get("ports").items()) {
        let outer = port.get("hostPort");
        if on_host.is_true() && outer.int() > Some(0) && outer.value != port.get("containerPort").value {
            outer.conflict(on_host, sink, "on the host's network, `hostPort` must equal `containerPort`");
        }
    }

    // The server compares the host ports of ordinary containers. Sidecars pass, and then cannot both listen.
    let host_field = pods.host_port_field();
    let ordinary = pods.spec().get("containers").items();
    let taken = repeats(ordinary.flat_map(|container| container.get("ports").items()), |port| {
        let number = port.get(host_field).int().filter(|number| *number > 0)?;
        Some((number, protocol(port), port.get("hostIP").text()))
    });
    for &(first, again) in &taken {
        let message = format!("the host's port {} is used twice", again.get(host_field).value);
        report_repeat(first, again, host_field, message, sink);
    }
    if taken.is_empty() {
        check_shared_ports(pods, sink);
    }
}

fn check_shared_ports(pods: &PodSet, sink: &mut Sink) {
    let running: Vec<_> = pods.containers().filter(|container| keeps_running(*container)).collect();
    // The containers of a split host are copies of one, so the user cannot give them different ports.
    let shares_chips = |index: usize| running[index].at(&["resources", "limits", TPU_RESOURCE]).exists();
    let mut listeners = HashMap::new();
    for (index, container) in running.iter().enumerate() {
        for port in container.get("ports").items() {
            let key = (port.get("containerPort").int(), protocol(port));
            if let Some((owner, first)) = listeners.insert(key, (index, port))
                && owner != index
                && !(shares_chips(owner) && shares_chips(index))
            {
                let message = format!("two containers of one pod declare port {}", port.get("containerPort").value);
                port.report(sink, codes::SHARED_PORT, message)
                    .also(first.span(), "the other one comes from here")
                    .help("they share one network, so only the first to start can listen there");
            }
        }
    }
}

/// Linux namespaces that exclude each other.
fn check_namespaces(pods: &PodSet, sink: &mut Sink) {
    let pod = pods.spec();
    let (shared, users) = (pod.get("shareProcessNamespace"), pod.get("hostUsers"));
    if shared.is_true() && pod.get("hostPID").is_true() {
        shared.conflict(pod.get("hostPID"), sink, "`shareProcessNamespace` cannot be combined with `hostPID`");
    }
    if users.value == false {
        let of_host = ["hostNetwork", "hostPID", "hostIPC"].map(|field| pod.get(field));
        let devices = pods.containers().map(|container| container.get("volumeDevices"));
        let mut rivals = of_host.into_iter().filter(|field| field.is_true()).chain(devices.filter(|it| it.is_set()));
        if let Some(rival) = rivals.next() {
            users.conflict(rival, sink, format!("`hostUsers = false` cannot be combined with `{}`", rival.name));
        }
    }
    let contexts = pods.containers().chain([pod]).map(|part| part.get("securityContext"));
    for process in contexts.map(|context| context.at(&["windowsOptions", "hostProcess"])) {
        if process.is_true() && !pod.get("hostNetwork").is_true() {
            process.refuse(sink, "needs `host_network = true`");
        }
    }
    for sysctl in pod.at(&["securityContext", "sysctls"]).items().map(|sysctl| sysctl.get("name")) {
        let name = sysctl.text().replace('/', ".");
        let is_ipc = ["kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue."].iter().any(|it| name.starts_with(it));
        let host = pod.get(if is_ipc { "hostIPC" } else { "hostNetwork" });
        if host.is_true() && (is_ipc || name.starts_with("net.")) {
            sysctl.conflict(host, sink, format!("a pod with `{}` cannot set `{name}`", host.name));
        }
    }
}

fn check_scheduling(pod: Cursor, sink: &mut Sink) {
    let (node, gates) = (pod.get("nodeName"), pod.get("schedulingGates"));
    if node.is_set() && gates.is_set() {
        node.conflict(gates, sink, "a pod with scheduling gates cannot name its node");
    }
    // Admission fills these in from the class, and refuses any other value.
    let (priority, preemption) = (pod.get("priority"), pod.get("preemptionPolicy"));
    if !pod.get("priorityClassName").is_set() {
        let own = [(priority, priority.int().unwrap_or(0) != 0), (preemption, preemption.text() == "Never")];
        for (field, _) in own.into_iter().filter(|(_, is_own)| *is_own) {
            field
                .refuse(sink, "comes from a PriorityClass, and a pod cannot set its own")
                .help("set the top-level `priority` or `priority_class`");
        }
    }
    let overhead = pod.get("overhead");
    if overhead.entries().next().is_some() && !pod.get("runtimeClassName").is_set() {
        overhead.refuse(sink, "comes from a RuntimeClass, and a pod cannot set its own");
    }
    let spreads = pod.get("topologySpreadConstraints").items();
    let key =
        |spread: Cursor<'_>| Some(["topologyKey", "whenUnsatisfiable"].map(|it| spread.get(it).text().to_owned()));
    for (first, again) in repeats(spreads, key) {
        report_repeat(first, again, "topologyKey", "two constraints spread pods in the same way".into(), sink);
    }
}

/// The annotations whose values the API server reads.
fn check_annotations(pods: &PodSet, sink: &mut Sink) {
    for annotation in pods.annotations() {
        let value = annotation.text();
        if let Some(name) = annotation.name.strip_prefix(APPARMOR_ANNOTATION) {
            if !pods.containers().any(|container| container.get("name").text() == name) {
                sink.report(
                    codes::UNKNOWN_REFERENCE,
                    annotation.key(),
                    format!("there is no container called {}", quoted(name)),
                );
            } else if !matches!(value, "" | "runtime/default" | "unconfined") && !value.starts_with("localhost/") {
                annotation
                    .report(sink, codes::INVALID_VALUE, format!("{} is not an AppArmor profile", quoted(value)))
                    .help("use `runtime/default`, `unconfined` or `localhost/NAME`");
            }
        } else if annotation.name == "controller.kubernetes.io/pod-deletion-cost"
            && (value.parse::<i32>().is_err() || value.starts_with(['+', '0']) && value != "0")
        {
            annotation.refuse(sink, "must be a whole number, with no `+` or leading zero");
        }
    }
}
