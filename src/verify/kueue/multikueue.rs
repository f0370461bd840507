//! MultiKueue's objects, and the queues that use it.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::at_most;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::ir::Cluster;
use crate::k8s::kueue::{MULTIKUEUE_CONTROLLER, PROVISIONING_CONTROLLER};
use crate::k8s::names::dns_subdomain;
use crate::k8s::view::{self, Cursor};
use crate::k8s::{Kind, Object, since};
use crate::verify::duplicates::repeats;
use crate::verify::report::Blame;

pub fn check_config(spec: Cursor, cluster: &Cluster, sink: &mut Sink) {
    let clusters = spec.get("clusters");
    if clusters.count() == 0 {
        clusters
            .report(sink, codes::MISSING_KEY, "a MultiKueueConfig needs at least one cluster")
            .help("list the names of the worker clusters in `clusters`");
    }
    let most = if *cluster.versions.kueue >= since::kueue::TWENTY_WORKER_CLUSTERS { 20 } else { 10 };
    at_most(clusters, clusters.count(), most, "worker clusters", sink);
    clusters.items().for_each(|name| name.check_name(sink, dns_subdomain));
    for (first, again) in repeats(clusters.items(), |name| Some(name.text())) {
        let message = format!("the worker cluster {} is listed twice", quoted(again.text()));
        again.report(sink, codes::DUPLICATE_ENTRY, message).also(first.span(), "first here").help("remove one of them");
    }
    let (management, needed) = (spec.get("quotaManagement"), since::kueue::QUOTA_MANAGEMENT);
    if management.exists() && cluster.kueue_api() < needed {
        let message = format!("`quotaManagement` needs Kueue {needed} or later, and `v1beta2`");
        management.report(sink, codes::VERSION_TOO_OLD, message).help("upgrade Kueue, or delete this");
    }
}

pub fn check_worker_cluster(spec: Cursor, cluster: &Cluster, sink: &mut Sink) {
    let is_v1beta2 = cluster.kueue_api() >= since::kueue::V1BETA2;
    let profile = spec.get("clusterProfileRef");
    if profile.exists() && !is_v1beta2 {
        let message = format!("`cluster_profile` needs Kueue {} or later, and `v1beta2`", since::kueue::V1BETA2);
        profile.report(sink, codes::VERSION_TOO_OLD, message).help("use `kubeconfig_secret`, or move to `v1beta2`");
        return;
    }
    let source = if is_v1beta2 { spec.get("clusterSource") } else { spec };
    let locations = [source.at(&["kubeConfig", "location"]), source.at(&["clusterProfileRef", "name"])];
    if spec.entries().count() != 1 || source.entries().count() != 1 || !locations.iter().any(|it| it.is_set()) {
        spec.report(sink, codes::INVALID_VALUE, "a MultiKueueCluster needs exactly one way to reach its cluster")
            .help("set one of `kubeconfig_secret`, `kubeconfig_path` and `cluster_profile`, with no patch for another");
    }
    for location in locations {
        at_most(location, location.text().chars().count(), 256, "characters", sink);
    }
}

/// The rules by which Kueue keeps such a queue inactive, from `pkg/cache/scheduler/clusterqueue.go`.
pub fn check_queues(objects: &[Object], sink: &mut Sink) {
    let controllers: HashMap<&str, &str> = (objects.iter().filter(|object| object.is(Kind::AdmissionCheck)))
        .map(|check| (check.name(), Cursor::root(check).at(&["spec", "controllerName"]).text()))
        .collect();
    if !controllers.values().any(|controller| *controller == MULTIKUEUE_CONTROLLER) {
        return;
    }
    for queue in objects.iter().filter(|object| object.is(Kind::ClusterQueue)).map(Cursor::root) {
        let by_flavor: Vec<Vec<&str>> = view::flavor_quotas(queue)
            .map(|flavor| view::admission_checks(queue, flavor.get("name").text()).collect())
            .collect();
        let checks_of = |controller: &str| -> IndexSet<&str> {
            by_flavor.iter().flatten().copied().filter(|check| controllers.get(check) == Some(&controller)).collect()
        };
        let own = checks_of(MULTIKUEUE_CONTROLLER);
        let Some(check) = own.first() else { continue };
        let (fault, help) = if own.len() > 1 {
            ("two MultiKueue checks", "keep one, and list all the worker clusters in its config")
        } else if !checks_of(PROVISIONING_CONTROLLER).is_empty() {
            ("a MultiKueue check and a provisioning check", "put flex pools and their checks in the worker clusters")
        } else if !by_flavor.iter().all(|checks| checks.contains(check)) {
            ("a MultiKueue check on only some of its pools", "name the check in the queue's own `admission_checks`")
        } else {
            continue;
        };
        let name = queue.at(&["metadata", "name"]);
        let message = format!("queue {} has {fault}, so Kueue would admit nothing to it", quoted(name.text()));
        name.report(sink, codes::MULTIKUEUE_CHECKS, message).help(help);
    }
}
