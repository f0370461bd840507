//! Probes that allow a server too little time to start, or more than Kueue waits for it.

use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::units::Duration;
use crate::ir::Workload;
use crate::k8s::kueue::READY_TIMEOUT;
use crate::k8s::since;
use crate::k8s::view::{Cursor, PodSet, uses_accelerators};

/// A liveness probe that allows less than this is unlikely to have been chosen with a model's loading in mind.
const LOADING_SECONDS: i64 = 600;

pub fn check_liveness(container: Cursor, sink: &mut Sink) {
    let probe = container.get("livenessProbe");
    if !probed_port(probe).exists() || container.get("startupProbe").exists() || !uses_accelerators(container) {
        return;
    }
    let seconds = seconds_to_fail(probe);
    if seconds < LOADING_SECONDS {
        let message = format!("this probe kills the server if its model takes more than {seconds} seconds to load");
        probe
            .report(sink, codes::EARLY_LIVENESS, message)
            .help("set `serve.health`, or add `probes.startup`; the liveness probe then waits until that has passed");
    }
}

pub fn check_ready_timeout(workload: Cursor, pod_sets: &[PodSet], resolved: &Workload, sink: &mut Sink) {
    if !resolved.is_queued(workload) || *resolved.versions.kueue < since::kueue::READY_TIMEOUT {
        return;
    }
    let slowest = pod_sets.iter().flat_map(PodSet::containers).map(time_to_start).max_by_key(|(seconds, _)| *seconds);
    let Some((seconds, cause)) = slowest.filter(|(seconds, _)| *seconds > READY_TIMEOUT.seconds().into()) else {
        return;
    };
    let time = Duration::from_seconds(u32::try_from(seconds).unwrap_or(u32::MAX));
    let message =
        format!("this allows {time} to start, but Kueue evicts pods that are not ready after {READY_TIMEOUT}");
    cause.report(sink, codes::SLOW_START, message).help(
        "raise `waitForPodsReady.timeout` in Kueue's configuration and allow this rule, or start within that time",
    );
}

/// The seconds for which its probes let a container stay unready, and the field that says so.
fn time_to_start(container: Cursor) -> (i64, Cursor) {
    let (startup, delay) = (container.get("startupProbe"), container.at(&["readinessProbe", "initialDelaySeconds"]));
    let (starting, waiting) = (seconds_to_fail(startup), positive_or(delay, 0));
    if startup.exists() && starting > waiting { (starting, startup.get("failureThreshold")) } else { (waiting, delay) }
}

/// How long a probe takes to give up on a container that never answers.
fn seconds_to_fail(probe: Cursor) -> i64 {
    let number = |field, default| positive_or(probe.get(field), default);
    let tries = number("failureThreshold", 3).saturating_mul(number("periodSeconds", 10));
    tries.saturating_add(number("initialDelaySeconds", 0))
}

fn positive_or(field: Cursor, default: i64) -> i64 {
    field.int().filter(|number| *number > 0).unwrap_or(default)
}

/// The port of a probe that connects to one.
pub fn probed_port(probe: Cursor) -> Cursor {
    let ports = ["httpGet", "tcpSocket", "grpc"].map(|handler| probe.at(&[handler, "port"]));
    ports.into_iter().find(|port| port.exists()).unwrap_or(ports[0])
}
