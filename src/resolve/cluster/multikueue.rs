//! The clusters to which MultiKueue sends workloads.

use crate::base::diagnostic::{Sink, codes};
use crate::base::source::At;
use crate::base::wording::quoted;
use crate::ir::{ClusterAccess, MultiKueue, WorkerCluster};
use crate::spec::{MultiKueueKeys, WorkerClusterKeys};

pub fn config(name: &At<String>, keys: &MultiKueueKeys, sink: &mut Sink) -> MultiKueue {
    MultiKueue { name: name.clone(), clusters: keys.clusters.to_vec(), patch: super::patch(&keys.patch, sink) }
}

pub fn worker_cluster(name: &At<String>, keys: &WorkerClusterKeys, sink: &mut Sink) -> Option<WorkerCluster> {
    const HELP: &str = "give it one of `kubeconfig_secret`, `kubeconfig_path` and `cluster_profile`";
    let ways = [
        (ClusterAccess::Secret, &keys.kubeconfig_secret),
        (ClusterAccess::Path, &keys.kubeconfig_path),
        (ClusterAccess::Profile, &keys.cluster_profile),
    ];
    let mut stated = ways.into_iter().filter_map(|(access, location)| Some((access, location.clone()?)));
    let Some((access, location)) = stated.next() else {
        let message = format!("nothing says how to reach the worker cluster {}", quoted(name));
        sink.report(codes::MISSING_KEY, name.span, message).help(HELP);
        return None;
    };
    if let Some((_, other)) = stated.next() {
        let message = format!("two keys say how to reach the worker cluster {}", quoted(name));
        sink.report(codes::CONFLICTING_KEYS, other.key, message).also(location.key, "the other").help(HELP);
    }
    Some(WorkerCluster { name: name.clone(), access, location, patch: super::patch(&keys.patch, sink) })
}
