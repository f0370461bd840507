//! `[cluster]`. The syntax of its names and labels is for `verify` to judge, on the objects.

mod admission;
mod multikueue;
mod policy;
mod pool;
mod priority;
mod queue;
mod quota;

use std::sync::Arc;

use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{At, Span};
use crate::base::units::Version;
use crate::ir::{Cluster, Entries};
use crate::k8s::{Patch, Release, Versions};
use crate::k8s::{names, since};
use crate::spec::{ClusterKeys, KueueApi, ObjectPatchKeys};

pub fn resolve(keys: &At<ClusterKeys>, sink: &mut Sink) -> Cluster {
    let mut versions = Versions::default();
    versions.kubernetes.stated = keys.kubernetes;
    versions.jobset.stated = keys.jobset;
    versions.lws.stated = keys.lws;
    versions.kueue.stated = keys.kueue;
    if let Some(api) = keys.kueue_api.filter(|api| **api == KueueApi::V1beta2) {
        require_kueue(since::kueue::V1BETA2, "`v1beta2`", api.span, versions.kueue, sink);
    }
    let unmanaged = keys.managed.filter(|managed| !**managed).map(|managed| managed.span);
    if let Some(cohort) = keys.cohorts.keys().next()
        && unmanaged.is_none()
    {
        require_kueue(since::kueue::COHORTS, "`[cluster.cohorts]`", cohort.span, versions.kueue, sink);
    }
    let is_verbatim = keys.verbatim.map_or(unmanaged.is_some(), |verbatim| *verbatim);
    if let Some(class) = keys.device_classes.keys().next() {
        require_kueue(since::kueue::DEVICE_CLASSES, "`device_classes`", class.span, versions.kueue, sink);
    }
    let pools = pool::resolve_all(keys, versions.kueue, is_verbatim, sink);
    let (queues, cohorts) = queue::resolve_all(keys, &pools, is_verbatim, sink);
    for (key, value) in [("name", &keys.name), ("context", &keys.context)] {
        if let Some(value) = value.as_ref().filter(|value| value.trim().is_empty()) {
            sink.report(codes::INVALID_VALUE, value.span, format!("`cluster.{key}` is empty"))
                .help("write one, such as `\"prod\"`, or delete the key");
        }
    }
    let mut cluster = Cluster {
        span: keys.span,
        name: keys.name.clone(),
        context: keys.context.clone(),
        policy: Arc::default(),
        unmanaged,
        is_verbatim,
        versions,
        keeps_v1beta1: keys.kueue_api.is_some_and(|api| *api == KueueApi::V1beta1),
        pod_security: keys.pod_security,
        ignored_resources: keys.ignored_resources.iter().map(|prefix| prefix.value.clone()).collect(),
        device_classes: device_classes(keys, sink),
        pools,
        queues,
        cohorts,
        priorities: priority::of_pods(keys, sink),
        workload_priorities: priority::of_workloads(keys, sink),
        admission_checks: keys
            .admission_checks
            .iter()
            .filter_map(|(name, it)| admission::check(name, it, sink))
            .collect(),
        provisioning: keys
            .provisioning
            .iter()
            .filter_map(|(name, it)| admission::provisioning(name, it, sink))
            .collect(),
        multikueue: keys.multikueue.iter().map(|(name, it)| multikueue::config(name, it, sink)).collect(),
        worker_clusters: keys
            .worker_clusters
            .iter()
            .filter_map(|(name, it)| multikueue::worker_cluster(name, it, sink))
            .collect(),
    };
    cluster.policy = Arc::new(policy::resolve(&keys.policy, &cluster, sink));
    cluster
}

fn device_classes(keys: &ClusterKeys, sink: &mut Sink) -> Entries {
    for (class, resource) in keys.device_classes.iter() {
        for (span, verdict) in [(class.span, names::dns_subdomain(class)), (resource.span, names::label_key(resource))]
        {
            if let Err(invalid) = verdict {
                sink.invalid(codes::INVALID_NAME, span, invalid);
            }
        }
    }
    keys.device_classes.iter().map(|(class, resource)| (class.value.clone(), resource.clone())).collect()
}

fn require_kueue(needed: Version, feature: &str, span: Span, kueue: Release, sink: &mut Sink) {
    if *kueue < needed {
        sink.report(codes::VERSION_TOO_OLD, span, format!("{feature} needs Kueue {needed} or later"))
            .also(kueue.span(), format!("the cluster has {kueue}"))
            .help("upgrade Kueue, and `cluster.kueue` with it");
    }
}

/// The patch of a Kueue object. It may not rename the object, since other objects and the checks find it by its name.
fn patch<T>(keys: &ObjectPatchKeys<T>, sink: &mut Sink) -> Patch {
    const IDENTITY: [&[&str]; 4] = [&["apiVersion"], &["kind"], &["metadata", "name"], &["metadata", "namespace"]];
    let patch = super::patch::object(keys, sink);
    for path in IDENTITY {
        let written = patch.merge.as_deref().and_then(|(value, origins)| {
            path.iter().try_fold(value, |value, step| value.get(step))?;
            Some(origins.find(path))
        });
        let removed =
            patch.remove.iter().filter(|removed| removed.path.iter().zip(path).all(|(one, other)| one == other));
        for span in written.into_iter().chain(removed.map(|removed| removed.written.span)) {
            sink.report(codes::CONFLICTING_KEYS, span, "a patch cannot change which object this is")
                .help("its name is that of its table, and its API version follows from `cluster.kueue`");
        }
    }
    patch
}
