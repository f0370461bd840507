//! How a LeaderWorkerSet starts its replicas, and replaces them in an update.

use super::pathways;
use super::report::Blame;
use super::versions::too_old;
use crate::base::diagnostic::{Sink, codes};
use crate::ir::Workload;
use crate::k8s::view::{self, Cursor, PodSet, RollingUpdate, Share};
use crate::k8s::{Kind, Object, Versions, since};

pub fn check(lws: Cursor, pod_sets: &[PodSet], objects: &[Object], resolved: &Workload, sink: &mut Sink) {
    let update = RollingUpdate::of(lws);
    for (field, share) in [(update.max_surge, update.surge()), (update.max_unavailable, update.unavailable())] {
        if share.is_none() {
            field
                .report(sink, codes::INVALID_VALUE, format!("{} is not a number of replicas", field.value))
                .help("write a whole number without quotes, or a percentage up to \"100%\"");
        }
    }
    check_progress(update, lws.at(&["spec", "replicas"]).int().unwrap_or(1), sink);
    let (replicas, is_queued) = (*view::replicas(lws, objects).fewest, resolved.is_queued(lws));
    if is_queued {
        check_queued_surge(update, replicas, sink);
    }
    if matches!(update.unavailable(), Some(Share::Count(0) | Share::Percent(0))) && refuses_zero(&resolved.versions) {
        report_zero(update.max_unavailable, &resolved.versions, sink);
    }
    check_downtime(update, replicas, !is_queued && !refuses_zero(&resolved.versions), sink);
    check_startup(lws, pod_sets, resolved, sink);
}

fn check_progress(update: RollingUpdate, replicas: i64, sink: &mut Sink) {
    if replicas > 0 && update.most_extra(replicas) == Some(0) && update.most_down(replicas) == Some(0) {
        let message = "a rollout could neither add a replica nor take one down";
        let diagnostic = update.max_unavailable.conflict(update.max_surge, sink, message);
        diagnostic.help("raise `max_surge` or `max_unavailable` to at least 1");
        if let Some(Share::Percent(percent)) = update.unavailable() {
            diagnostic.label(format!("{percent}% of {replicas} rounds down to 0"));
        }
    }
}

/// Kueue reads a percentage as no surge, and so gives the extra replica no Workload. Given a number, it deletes that
/// Workload as soon as enough replicas are new, which is too early if no old one may stop before the extra one is ready.
fn check_queued_surge(update: RollingUpdate, replicas: i64, sink: &mut Sink) {
    let Some(extra @ 1..) = update.most_extra(replicas) else { return };
    if update.most_down(replicas) == Some(0) {
        let message = "under Kueue, an update that may take no replica down never ends";
        update
            .max_unavailable
            .report(sink, codes::QUEUED_SURGE, message)
            .also(update.max_surge.span(), "Kueue takes the extra replica's quota back too early")
            .help("set `max_unavailable = 1`, and run at least 2 replicas so that one keeps serving");
    } else if matches!(update.surge(), Some(Share::Percent(_))) {
        update
            .max_surge
            .report(sink, codes::QUEUED_SURGE, "Kueue never admits the extra replicas of a surge given as a percentage")
            .help(format!("write a whole number, such as {extra}"));
    }
}

/// Whether a `maxUnavailable` of 0 may reach a StatefulSet that refuses it.
fn refuses_zero(versions: &Versions) -> bool {
    *versions.lws < since::lws::ZERO_UNAVAILABLE && *versions.kubernetes >= since::kubernetes::MAYBE_MAX_UNAVAILABLE
}

fn report_zero(field: Cursor, versions: &Versions, sink: &mut Sink) {
    let (lws, needed) = (versions.lws, since::lws::ZERO_UNAVAILABLE);
    if versions.kubernetes.stated.is_some_and(|stated| *stated >= since::kubernetes::MAX_UNAVAILABLE) {
        return too_old(field, "`max_unavailable = 0`", Kind::LeaderWorkerSet.name(), needed, lws, sink);
    }
    let message =
        format!("with `max_unavailable = 0`, LWS {lws} makes no pods where `MaxUnavailableStatefulSet` is on");
    field
        .report(sink, codes::ZERO_UNAVAILABLE, message)
        .also(lws.span(), format!("the cluster has {lws}"))
        .help(format!("set `max_unavailable = 1`, or upgrade to LWS {needed}"));
}

/// Asking for extra replicas shows that the set is meant to keep serving.
fn check_downtime(update: RollingUpdate, replicas: i64, does_zero_work: bool, sink: &mut Sink) {
    if update.most_extra(replicas) > Some(0) && update.most_down(replicas) >= Some(replicas) {
        let (cause, default) = if update.max_unavailable.exists() {
            (update.max_unavailable, "")
        } else {
            (update.max_surge, ", 1 by default,")
        };
        cause
            .report(
                sink,
                codes::ROLLOUT_DOWNTIME,
                format!("`max_unavailable`{default} lets an update stop every replica"),
            )
            .also(update.max_surge.span(), "extra replicas do not prevent that")
            .help(if does_zero_work {
                "set `max_unavailable = 0`, so that old replicas serve until new ones are ready"
            } else {
                "run at least 2 replicas with `max_unavailable = 1`, so that one keeps serving"
            });
    }
}

fn check_startup(lws: Cursor, pod_sets: &[PodSet], resolved: &Workload, sink: &mut Sink) {
    let policy = lws.at(&["spec", "startupPolicy"]);
    if policy.text() != "LeaderReady" {
        return;
    }
    let hosts = view::accelerator_hosts(pod_sets);
    // A program on the only host needs no other, but under Pathways it runs on the head.
    let needs_workers = hosts > 1 || hosts == 1 && resolved.pathways.is_some();
    let programs = pod_sets.first().into_iter().flat_map(|leader| leader.spec().get("containers").items());
    let mut probes = programs
        .filter(|container| !pathways::is_server(*container, resolved))
        .flat_map(|container| [container.get("readinessProbe"), container.get("startupProbe")]);
    if needs_workers && let Some(probe) = probes.find(|probe| probe.exists()) {
        policy
            .report(sink, codes::MAY_DEADLOCK, "the workers start only once the leader is ready")
            .also(probe.span(), "and this passes only if the program answers without them")
            .help("use `start = \"together\"`");
    }
}
