//! `[cluster.policy]`. Its ban on floating tags is in `images`, beside the warning that it replaces.

use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::At;
use crate::base::wording::{list, quoted};
use crate::ir::choices::Forbidden;
use crate::ir::{Policy, SYSTEM_PRIORITIES, Workload};
use crate::k8s::labels::kueue::PRIORITY_CLASS;
use crate::k8s::view::{Cursor, PodSet};

const THE_RULE: &str = "the rule";

pub fn check(root: Cursor, pod_sets: &[PodSet], resolved: &Workload, sink: &mut Sink) {
    if pod_sets.is_empty() {
        return;
    }
    let (policy, metadata) = (&*resolved.policy, root.get("metadata"));
    let namespace = metadata.get("namespace");
    check_labels(metadata.get("labels"), policy, sink);
    check_priority(metadata.at(&["labels", PRIORITY_CLASS]), namespace, policy, sink);
    for pods in pod_sets {
        if !policy.forbid.is_empty() {
            check_bans(pods, policy, sink);
        }
        check_priority(pods.spec().get("priorityClassName"), namespace, policy, sink);
        check_priority(pods.label(PRIORITY_CLASS), namespace, policy, sink);
        if let Some(registries) = &policy.registries {
            let mounted = pods.spec().get("volumes").items().map(|volume| volume.at(&["image", "reference"]));
            let images = pods.containers().map(|container| container.get("image")).chain(mounted);
            images.filter(|image| image.is_set()).for_each(|image| check_registry(image, registries, sink));
        }
    }
}

fn check_labels<'a>(labels: Cursor<'a>, policy: &'a Policy, sink: &mut Sink) {
    let missing: Vec<_> = policy.required_labels.iter().filter(|key| !labels.get(key).is_set()).collect();
    if let Some(first) = missing.first() {
        let message = format!("this cluster requires a label for {}", list(&missing, "and"));
        labels
            .get(first)
            .report(sink, codes::AGAINST_POLICY, message)
            .also(first.span, THE_RULE)
            .help(format!("set `labels.\"{first}\"` to a value that is not empty"));
    }
}

fn check_bans(pods: &PodSet, policy: &Policy, sink: &mut Sink) {
    let mut refuse = |what, field: Cursor, noun: &str, help: &str| {
        if let Some(ban) = policy.ban(what) {
            let message = format!("this cluster forbids {noun}");
            field.report(sink, codes::AGAINST_POLICY, message).also(ban.span, THE_RULE).help(help);
        }
    };
    let privileged = pods.containers().map(|container| container.at(&["securityContext", "privileged"]));
    for field in privileged.filter(|field| field.is_true()) {
        refuse(Forbidden::Privileged, field, "privileged containers", "delete this; TPUs and GPUs do not need it");
    }
    let host_network = pods.spec().get("hostNetwork");
    if host_network.is_true() {
        refuse(Forbidden::HostNetwork, host_network, "pods on the host's network", "delete this");
    }
    let paths = pods.spec().get("volumes").items().map(|volume| volume.get("hostPath"));
    for path in paths.filter(|path| path.exists()) {
        let help = "mount an `empty` folder, a `pvc` or a `bucket`; a `gpu_network` cannot do without the host's";
        refuse(Forbidden::HostPath, path, "folders of the host", help);
    }
}

/// A workload without a namespace could be applied to any, so it gets no reserved priority.
fn check_priority(name: Cursor, namespace: Cursor, policy: &Policy, sink: &mut Sink) {
    let rule = policy.priorities.get(name.text());
    // A limit on any priority would be pointless if everyone could outrank it.
    let is_system = !policy.priorities.is_empty() && SYSTEM_PRIORITIES.contains(&name.text());
    let allowed = rule.map_or(&[][..], |namespaces| namespaces);
    if (rule.is_none() && !is_system) || allowed.iter().any(|it| it == namespace.text()) {
        return;
    }
    let who = if namespace.is_set() {
        format!("the namespace {}", quoted(namespace.text()))
    } else {
        "a workload without a `namespace`".to_owned()
    };
    let help = if allowed.is_empty() {
        "use another priority".to_owned()
    } else {
        format!("use another priority; this one is for {}", list(allowed, "and"))
    };
    name.report(sink, codes::AGAINST_POLICY, format!("{who} may not use the priority {}", quoted(name.text())))
        .also(rule.map(|rule| rule.span).unwrap_or_default(), THE_RULE)
        .help(help);
}

fn check_registry(image: Cursor, registries: &At<Vec<String>>, sink: &mut Sink) {
    let in_full = with_registry(image.text());
    let is_listed = registries.iter().any(|prefix| is_under(&in_full, prefix) || is_under(image.text(), prefix));
    if is_listed && !in_full.contains("/../") {
        return;
    }
    let help = if registries.is_empty() {
        "`registries` is empty, so it allows no image".to_owned()
    } else {
        format!("use an image from {}, or have this one's registry added", list(registries.iter(), "or"))
    };
    image
        .report(sink, codes::AGAINST_POLICY, format!("this cluster does not allow the image {}", quoted(&in_full)))
        .also(registries.span, THE_RULE)
        .help(help);
}

/// The name that a container runtime pulls: without a host, it is Docker Hub's.
fn with_registry(image: &str) -> String {
    match image.split_once('/') {
        Some((host, _)) if host.contains(['.', ':']) || host == "localhost" => image.to_owned(),
        Some(_) => format!("docker.io/{image}"),
        None => format!("docker.io/library/{image}"),
    }
}

/// A prefix counts only up to the end of a name, so that `gcr.io/acme` does not allow `gcr.io/acme-other`.
fn is_under(image: &str, prefix: &str) -> bool {
    image.strip_prefix(prefix.trim_end_matches('/')).is_some_and(|rest| {
        let is_version = rest.starts_with([':', '@']) && !rest.contains('/');
        rest.is_empty() || rest.starts_with('/') || is_version
    })
}
