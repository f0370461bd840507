//! Replicated jobs that wait for each other, and so can keep a JobSet from starting in time or from ending.

use std::collections::HashSet;

use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::ir::{HEAD_JOB, Workload};
use crate::k8s::view::{Cursor, PodSet};

pub fn check(jobset: Cursor, pod_sets: &[PodSet], resolved: &Workload, sink: &mut Sink) {
    if resolved.is_queued(jobset) {
        for pods in pod_sets {
            check_ready_timeout(pods, sink);
        }
    }
    // Only earlier jobs count, since any other dependency is an error already.
    let (mut earlier, mut servers) = (HashSet::new(), Vec::new());
    for pods in pod_sets {
        servers.extend(awaited(pods, "Ready").filter(|name| earlier.contains(name.text())));
        earlier.insert(pods.name);
    }
    if resolved.pathways.is_some() {
        // The workers wait for the head, which ends with the program.
        servers.retain(|server| server.text() != HEAD_JOB);
    }
    check_ending(jobset.at(&["spec", "successPolicy"]), &servers, pod_sets, sink);
}

/// The names of the jobs that must reach `status` before these pods start.
fn awaited<'a>(pods: &PodSet<'a>, status: &'a str) -> impl Iterator<Item = Cursor<'a>> + use<'a> {
    pods.dependencies().filter(move |other| other.get("status").text() == status).map(|other| other.get("name"))
}

fn check_ready_timeout(pods: &PodSet, sink: &mut Sink) {
    if let Some(earlier) = awaited(pods, "Complete").next() {
        earlier
            .report(
                sink,
                codes::READY_TIMEOUT,
                "Kueue's `waitForPodsReady` counts the pods that `depends_on` holds back",
            )
            .help(
                "the job is evicted unless this group starts within that timeout, 30 minutes by default; \
                 raise it, or submit the stages one by one",
            );
    }
}

/// `servers` name the jobs that others need ready. A policy without targets waits for every job.
fn check_ending(policy: Cursor, servers: &[Cursor], pod_sets: &[PodSet], sink: &mut Sink) {
    let targets = policy.get("targetReplicatedJobs");
    if policy.get("operator").text() == "Any" {
        let server_names: HashSet<&str> = servers.iter().map(|server| server.text()).collect();
        let is_target = |name| !targets.is_set() || targets.items().any(|target| target.text() == name);
        if pod_sets.iter().any(|pods| is_target(pods.name) && !server_names.contains(pods.name)) {
            return;
        }
    }
    for server in servers {
        let named = targets.items().find(|target| target.text() == server.text());
        if named.is_some() || !targets.is_set() {
            let message = format!("the job ends only when the server {} does", quoted(server.text()));
            named
                .unwrap_or(*server)
                .report(sink, codes::WAITS_ON_SERVER, message)
                .also(server.span(), "needed ready here, so it probably runs until it is stopped")
                .help("set `done_when` to the groups that finish by themselves");
        }
    }
}
