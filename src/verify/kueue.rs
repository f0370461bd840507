//! What the API server and Kueue refuse in PriorityClasses and Kueue's own objects.

mod multikueue;
mod quota;

use std::collections::HashSet;

use super::duplicates::{check_unique, repeats};
use super::fields::TAINT_EFFECTS;
use super::report::{Blame, first_errors};
use super::{fields, labels, metadata};
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::{list, quoted};
use crate::ir::Cluster;
use crate::k8s::labels::HOSTNAME;
use crate::k8s::names::{dns_label, dns_subdomain, label_key, label_value};
use crate::k8s::since;
use crate::k8s::view::Cursor;
use crate::k8s::{Kind, Object};

/// The objects that others may refer to: those of the bundle, and those that `[cluster]` says exist.
type Known<'a> = HashSet<(Kind, &'a str)>;

/// Checks a whole bundle, since its objects refer to each other.
pub fn check(objects: &[Object], cluster: &Cluster, sink: &mut Sink) {
    let known = known(objects, cluster);
    let mut found = Sink::default();
    for object in objects {
        let root = Cursor::root(object);
        let (name, spec) = (root.at(&["metadata", "name"]), root.get("spec"));
        name.check_name(&mut found, dns_subdomain);
        metadata::check_object(root.get("metadata"), &mut found);
        match root.kind() {
            Some(Kind::PriorityClass) => check_priority_class(name, &mut found),
            Some(Kind::Topology) => check_topology(spec.get("levels"), &mut found),
            Some(Kind::ResourceFlavor) => check_flavor(spec, &known, &mut found),
            Some(Kind::Cohort) => quota::check_groups(root, &known, cluster.versions.kueue, &mut found),
            Some(Kind::ClusterQueue) => {
                quota::check_groups(root, &known, cluster.versions.kueue, &mut found);
                check_cluster_queue(spec, &known, cluster, &mut found);
            }
            // Workloads name these in a label.
            Some(Kind::LocalQueue) => name.check_name(&mut found, label_value),
            Some(Kind::WorkloadPriorityClass) => {
                let description = root.get("description");
                at_most(description, description.text().chars().count(), 2048, "characters", &mut found);
            }
            Some(Kind::AdmissionCheck) => {
                let config = spec.at(&["parameters", "name"]);
                if config.exists() {
                    config.check_name(&mut found, dns_label);
                }
            }
            Some(Kind::MultiKueueConfig) => multikueue::check_config(spec, cluster, &mut found),
            Some(Kind::MultiKueueCluster) => multikueue::check_worker_cluster(spec, cluster, &mut found),
            _ => {}
        }
    }
    quota::check_cycles(objects, &mut found);
    multikueue::check_queues(objects, &mut found);
    sink.extend(first_errors(found));
}

fn known<'a>(objects: &'a [Object], cluster: &'a Cluster) -> Known<'a> {
    let made = objects.iter().filter_map(|object| Some((Kind::of(&object.value)?, object.name())));
    let topologies =
        cluster.flavors().filter_map(|flavor| Some((Kind::Topology, flavor.topology_name.as_ref()?.as_str())));
    let checks = cluster
        .queues
        .iter()
        .flat_map(|queue| queue.quotas.iter().flat_map(|quota| &quota.admission_checks).chain(&queue.admission_checks));
    made.chain(topologies).chain(checks.map(|check| (Kind::AdmissionCheck, check.as_str()))).collect()
}

fn check_priority_class(name: Cursor, sink: &mut Sink) {
    if name.text().starts_with("system-") {
        name.report(sink, codes::INVALID_NAME, "priorities that start with `system-` are Kubernetes' own")
            .help("choose another name; `priority_class` can name one of those");
    }
}

fn check_topology(levels: Cursor, sink: &mut Sink) {
    at_most(levels, levels.count(), 16, "topology levels", sink);
    check_unique(levels.items(), "nodeLabel", "topology level", sink);
    for (index, level) in levels.items().map(|level| level.get("nodeLabel")).enumerate() {
        level.check_name(sink, label_key);
        if level.text() == HOSTNAME && index + 1 < levels.count() {
            level
                .report(sink, codes::INVALID_VALUE, format!("`{HOSTNAME}` must be the last topology level"))
                .help("list the levels from the widest to the narrowest");
        }
    }
}

fn check_flavor(spec: Cursor, known: &Known, sink: &mut Sink) {
    let (labels, taints, tolerations) = (spec.get("nodeLabels"), spec.get("nodeTaints"), spec.get("tolerations"));
    labels::check_labels(labels, sink);
    at_most(
        labels.entries().last().unwrap_or(labels),
        labels.entries().count(),
        8,
        "node labels, with those of its hardware and capacity",
        sink,
    );
    at_most(taints, taints.count(), 8, "taints, with those of its hardware and capacity", sink);
    at_most(tolerations, tolerations.count(), 8, "tolerations", sink);
    fields::check(spec, sink);
    for taint in taints.items() {
        taint.get("key").check_name(sink, label_key);
        taint.get("value").check_name(sink, label_value);
        if !TAINT_EFFECTS.contains(&taint.get("effect").text()) {
            taint.get("effect").refuse(sink, &format!("must be {}", list(TAINT_EFFECTS, "or")));
        }
    }
    for (first, again) in repeats(taints.items(), |taint| Some((taint.get("key").text(), taint.get("effect").text()))) {
        let message = format!("the taint {} is given twice with one effect", quoted(again.get("key").text()));
        again.report(sink, codes::DUPLICATE_ENTRY, message).also(first.span(), "first here").help("remove one of them");
    }
    let topology = spec.get("topologyName");
    if topology.exists() {
        check_reference(topology, Kind::Topology, known, sink);
        if labels.entries().next().is_none() {
            topology.refuse(sink, "needs at least one node label beside it").help("give the pool a `node_selector`");
        }
    }
}

fn check_cluster_queue(spec: Cursor, known: &Known, cluster: &Cluster, sink: &mut Sink) {
    check_api_version(spec, cluster, sink);
    let selector = spec.get("namespaceSelector");
    if !selector.exists() && !cluster.is_verbatim {
        selector
            .report(sink, codes::MISSING_KEY, "a ClusterQueue without a `namespaceSelector` admits nothing")
            .help("keep it; `namespaces` says what it selects");
    }
    fields::check(selector, sink);
    check_policies(spec, sink);
    check_admission_checks(spec, known, sink);
}

fn check_policies(spec: Cursor, sink: &mut Sink) {
    let preemption = spec.get("preemption");
    let (borrowing, reclaim) =
        (preemption.at(&["borrowWithinCohort", "policy"]), preemption.get("reclaimWithinCohort"));
    if borrowing.text_or("Never") != "Never" && reclaim.text_or("Never") == "Never" {
        borrowing
            .report(sink, codes::CONFLICTING_KEYS, "a queue that preempts in order to borrow must also reclaim")
            .help("set `reclaim = \"lower-priority\"` or `\"any\"`");
    }
    let fungibility = spec.get("flavorFungibility");
    let tries_next = fungibility.get("whenCanBorrow").text() == "TryNextFlavor"
        && fungibility.get("whenCanPreempt").text_or("TryNextFlavor") == "TryNextFlavor";
    if fungibility.get("preference").exists() && !tries_next {
        fungibility.get("preference").refuse(sink, "needs `whenCanBorrow` and `whenCanPreempt` to be `TryNextFlavor`");
    }
    for (table, field) in [
        (spec.get("admissionScope"), "admissionMode"),
        (spec.get("concurrentAdmissionPolicy"), "migration"),
        (spec.at(&["concurrentAdmissionPolicy", "migration"]), "mode"),
        (spec.get("admissionChecksStrategy"), "admissionChecks"),
    ] {
        if table.exists() && !table.get(field).is_set() {
            table.report(sink, codes::MISSING_KEY, format!("`{}` needs `{field}`", table.name));
        }
    }
}

fn check_admission_checks(spec: Cursor, known: &Known, sink: &mut Sink) {
    let groups = spec.get("resourceGroups");
    let (plain, rules) = (spec.get("admissionChecks"), spec.at(&["admissionChecksStrategy", "admissionChecks"]));
    if plain.is_set() && rules.is_set() {
        plain.conflict(rules, sink, "a ClusterQueue cannot have both `admissionChecks` and `admissionChecksStrategy`");
    }
    plain.items().for_each(|check| check.check_name(sink, dns_subdomain));
    for rule in rules.items() {
        check_reference(rule.get("name"), Kind::AdmissionCheck, known, sink);
        for flavor in rule.get("onFlavors").items() {
            flavor.check_reference(sink, "flavor", groups.items().flat_map(|group| group.get("flavors").names()));
        }
    }
}

/// pwc's types accept the fields and values of both API versions, but the server accepts only those of one.
fn check_api_version(spec: Cursor, cluster: &Cluster, sink: &mut Sink) {
    let (release, fungibility) = (cluster.versions.kueue, spec.get("flavorFungibility"));
    let is_new = cluster.kueue_api() >= since::kueue::V1BETA2;
    let words = ["whenCanBorrow", "whenCanPreempt"].map(|field| fungibility.get(field));
    let (fields, foreign_words): (&[Cursor], &[&str]) = if is_new {
        (&[spec.get("cohort"), spec.get("admissionChecks")], &["Borrow", "Preempt"])
    } else {
        (
            &[spec.get("cohortName"), spec.get("concurrentAdmissionPolicy"), fungibility.get("preference")],
            &["MayStopSearch"],
        )
    };
    let fields = fields.iter().filter(|field| field.exists()).map(|field| (field.key(), field.name));
    let words = words.iter().filter(|word| foreign_words.contains(&word.text())).map(|word| (word.span(), word.text()));
    for (span, name) in fields.chain(words) {
        let (code, message) = if is_new {
            (codes::INVALID_VALUE, format!("`{name}` is from `v1beta1`, and Kueue {release} gets `v1beta2`"))
        } else if *release >= since::kueue::V1BETA2 {
            if name == "preference" {
                continue;
            }
            (codes::INVALID_VALUE, format!("`{name}` is from `v1beta2`, and `cluster.kueue_api` is `v1beta1`"))
        } else {
            (codes::VERSION_TOO_OLD, format!("`{name}` needs Kueue {} or later", since::kueue::V1BETA2))
        };
        let help = match name {
            "cohort" | "cohortName" => "use the queue's `cohort` key, which works with both",
            "admissionChecks" => "use `admissionChecksStrategy`",
            "Borrow" | "Preempt" => "use `MayStopSearch`",
            _ if *release >= since::kueue::V1BETA2 => "delete `cluster.kueue_api`",
            _ => "upgrade Kueue, and `cluster.kueue` with it",
        };
        sink.report(code, span, message).also(release.span(), "the cluster's Kueue").help(help);
    }
}

/// Only a warning, since the cluster may have the object already.
fn check_reference(name: Cursor, kind: Kind, known: &Known, sink: &mut Sink) {
    name.check_name(sink, dns_subdomain);
    if name.is_set() && !known.contains(&(kind, name.text())) {
        name.report(
            sink,
            codes::UNKNOWN_KUEUE_OBJECT,
            format!("`[cluster]` makes no {kind} called {}", quoted(name.text())),
        )
        .help("unless the cluster has one already, the whole ClusterQueue stays inactive");
    }
}

fn at_most(node: Cursor, count: usize, most: usize, what: &str, sink: &mut Sink) {
    if count > most {
        let last = node.items().last().unwrap_or(node);
        last.report(sink, codes::LIMIT_EXCEEDED, format!("this comes to {count} {what}; Kueue takes at most {most}"));
    }
}
