//! `[cluster]`. The syntax of its names and labels is for `verify` to judge, on the objects.

mod pool;
mod queue;

use crate::diagnostic::Sink;
use crate::ir::Cluster;
use crate::k8s::Versions;
use crate::source::At;
use crate::spec::ClusterKeys;

pub fn resolve(keys: &At<ClusterKeys>, sink: &mut Sink) -> Cluster {
    let newest = Versions::default();
    let versions = Versions {
        kubernetes: keys.kubernetes.unwrap_or(newest.kubernetes),
        jobset: keys.jobset.unwrap_or(newest.jobset),
        lws: keys.lws.unwrap_or(newest.lws),
        kueue: keys.kueue.unwrap_or(newest.kueue),
    };
    let pools = pool::resolve_all(&keys.pools, versions.kueue, sink);
    let queues = queue::resolve_all(keys, &pools, sink);
    let mut cluster = Cluster {
        span: keys.span,
        versions,
        pools,
        queues,
        ..Cluster::default()
    };
    for (name, value) in keys.priorities.iter() {
        cluster
            .priorities
            .insert(name.value.clone(), value.with(value.0));
    }
    cluster
}
