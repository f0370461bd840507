//! MultiKueueConfigs and MultiKueueClusters.

use super::{Api, named, traced_list};
use crate::ir::{ClusterAccess, MultiKueue, WorkerCluster};
use crate::k8s::kueue::{
    ClusterProfileRef, ClusterSource, KubeConfig, LocationType, MultiKueueClusterSpec, MultiKueueConfigSpec,
};
use crate::k8s::{Draft, Kind, Trace};

pub(super) fn config(config: &MultiKueue, api: Api) -> Draft {
    let mut trace = Trace::new(config.name.span);
    let clusters = traced_list(&config.clusters, &["spec", "clusters"], &mut trace);
    trace.patch(&config.patch);
    let spec = MultiKueueConfigSpec { clusters, quota_management: None };
    api.draft(Kind::MultiKueueConfig, named(&config.name), spec, trace)
}

pub(super) fn worker_cluster(worker: &WorkerCluster, api: Api) -> Draft {
    let location = || Some(worker.location.value.clone());
    let stored_in = |kind| Some(KubeConfig { location_type: Some(kind), location: location() });
    let (kube_config, cluster_profile_ref) = match worker.access {
        ClusterAccess::Secret => (stored_in(LocationType::Secret), None),
        ClusterAccess::Path => (stored_in(LocationType::Path), None),
        ClusterAccess::Profile => (None, Some(ClusterProfileRef { name: location() })),
    };
    let spec = if api.is_v1beta2() {
        let cluster_source = Some(ClusterSource { kube_config, cluster_profile_ref });
        MultiKueueClusterSpec { cluster_source, ..MultiKueueClusterSpec::default() }
    } else {
        MultiKueueClusterSpec { cluster_source: None, kube_config, cluster_profile_ref }
    };
    let mut trace = Trace::new(worker.name.span);
    trace.mark(&["spec"], worker.location.span);
    trace.patch(&worker.patch);
    api.draft(Kind::MultiKueueCluster, named(&worker.name), spec, trace)
}
