//! The rules of LeaderWorkerSet's webhook, and of the StatefulSets that it makes.

use super::duplicates::check_unique;
use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::k8s::Versions;
use crate::k8s::labels::lws::SUBGROUP_EXCLUSIVE_TOPOLOGY;
use crate::k8s::since;
use crate::k8s::view::{Cursor, PodSet, SLICE_VARIABLES, uses_tpus};

pub fn check(lws: Cursor, pod_sets: &[PodSet], versions: &Versions, sink: &mut Sink) {
    let spec = lws.get("spec");
    let (group, replicas) = (spec.get("leaderWorkerTemplate"), spec.get("replicas"));
    let pods = replicas.int().unwrap_or(1).saturating_mul(group.get("size").int().unwrap_or(1));
    if pods > i64::from(i32::MAX) {
        let message = format!("there would be {pods} pods, and LeaderWorkerSet takes at most {}", i32::MAX);
        replicas.conflict(group.get("size"), sink, message);
    }

    check_subgroups(lws, group, sink);
    let claims = group.get("volumeClaimTemplates").items();
    check_unique(claims.map(|claim| claim.get("metadata")), "name", "claim name", sink);
    for pods in pod_sets {
        check_split_host(pods, group, versions, sink);
        let (restart, deadline) = (pods.spec().get("restartPolicy"), pods.spec().get("activeDeadlineSeconds"));
        if matches!(restart.text(), "Never" | "OnFailure") {
            restart
                .refuse(sink, "must be `Always` in a LeaderWorkerSet, whose pods belong to StatefulSets")
                .help("remove it; `restart` in `[lws]` says what a failure restarts");
        }
        if deadline.exists() {
            deadline
                .refuse(sink, "is not allowed in a LeaderWorkerSet, whose pods belong to StatefulSets")
                .help("remove it, or build for `jobset` and set `timeout`");
        }
    }
}

/// In a subgroup, and in older releases, only the first container with TPUs learns of its slice.
fn check_split_host(pods: &PodSet, group: Cursor, versions: &Versions, sink: &mut Sink) {
    let mut later = pods.spec().get("containers").items().filter(|container| uses_tpus(*container)).skip(1);
    let Some(container) = later.find(|it| !it.get("env").names().any(|name| SLICE_VARIABLES.contains(&name))) else {
        return;
    };
    let (name, release) = (quoted(container.get("name").text()), versions.lws);
    let span = container.span();
    if group.get("subGroupPolicy").exists() {
        let message = format!("with subgroups, LeaderWorkerSet gives the container {name} no TPU variables");
        sink.report(codes::CONFLICTING_KEYS, span, message)
            .also(group.get("size").span(), "several slices, or an extra leader, need subgroups")
            .help("remove `containers_per_host`, use one slice and no extra leader, or build for `jobset`");
    } else if *release < since::lws::SPLIT_HOSTS {
        let message =
            format!("before {}, LeaderWorkerSet gives the container {name} no TPU variables", since::lws::SPLIT_HOSTS);
        sink.report(codes::VERSION_TOO_OLD, span, message)
            .also(release.span(), format!("the cluster has {release}"))
            .help("upgrade LeaderWorkerSet and `cluster.lws`, or remove `containers_per_host`");
    }
}

fn check_subgroups(lws: Cursor, group: Cursor, sink: &mut Sink) {
    let policy = group.get("subGroupPolicy");
    let exclusive = lws.at(&["metadata", "annotations", SUBGROUP_EXCLUSIVE_TOPOLOGY]);
    if exclusive.exists() && !policy.exists() {
        exclusive.refuse(sink, "needs a `subGroupPolicy`");
    }
    let (part, whole) = (policy.get("subGroupSize"), group.get("size"));
    let (Some(subgroup @ 1..), size @ 1..) = (part.int(), whole.int().unwrap_or(1)) else {
        return;
    };
    let excludes_leader = policy.get("subGroupPolicyType").text() == "LeaderExcluded";
    let divides = (size - 1) % subgroup == 0 || !excludes_leader && size % subgroup == 0;
    if subgroup > size || !divides {
        let rule = if excludes_leader { "`size` - 1" } else { "`size` or `size` - 1" };
        part.conflict(whole, sink, format!("a replica of {size} pods cannot be cut into subgroups of {subgroup}"))
            .help(format!("`subGroupSize` must divide {rule}"));
    }
}
