//! What each kind of failure restarts, and when the workload ends.

use indexmap::IndexMap;

use super::outline::Outline;
use super::workload::SizedWorkload;
use crate::base::units::Duration;
use crate::base::wording::counted;
use crate::ir;
use crate::ir::choices::PathwaysMode;
use crate::k8s::kueue::READY_TIMEOUT;
use crate::k8s::since;
use crate::k8s::view::{self, Cursor, PodSet};
use crate::lower::launcher;

pub fn describe(workloads: &[SizedWorkload], resolved: &ir::Workload) -> Outline {
    let mode = resolved.pathways.as_ref().map(|pathways| pathways.mode);
    let elastic_slices = resolved.pathways.as_ref().map_or(0, |pathways| pathways.elastic_slices);
    let only_serves = matches!(mode, Some(PathwaysMode::Headless | PathwaysMode::Shared));
    let mut outline = Outline::new("What happens when");
    for workload in workloads {
        let mut events = if workload.is_lws() { of_lws(workload) } else { of_jobset(workload, only_serves) };
        if elastic_slices > 0 {
            let most = counted(elastic_slices, "slice");
            events.push(Outline::new(format!("slices are down: Pathways carries on without up to {most}")));
        }
        if resolved.is_queued(workload.root) {
            events.extend(of_queue(workload, resolved).into_iter().map(Outline::new));
        }
        if workloads.len() > 1 {
            events = vec![Outline::with(format!("in {}", workload.name), events)];
        }
        events.into_iter().for_each(|event| outline.push(event));
    }
    outline
}

fn of_queue(workload: &SizedWorkload, resolved: &ir::Workload) -> Vec<String> {
    let mut preempted = "Kueue preempts it: its pods stop and wait in the queue, which counts as no restart".to_owned();
    if workload.pod_sets.iter().any(may_fail_when_stopped) {
        preempted += "; but if the program answers SIGTERM with an exit code that fails the JobSet, it fails";
    }
    let mut events = vec![preempted];
    if *resolved.versions.kueue >= since::kueue::READY_TIMEOUT {
        let evicted = if workload.is_lws() { "its replica" } else { "the whole JobSet" };
        events.push(format!("a pod is not ready for {READY_TIMEOUT}: by default, Kueue requeues {evicted}"));
    }
    events
}

/// Whether an exit code can fail the Job in a container without the launcher, which exits 143 whatever its script does.
fn may_fail_when_stopped(pods: &PodSet) -> bool {
    let rules = pods.job.into_iter().flat_map(|job| job.at(&["template", "spec", "podFailurePolicy", "rules"]).items());
    let mut judged = rules.filter(|rule| rule.get("action").text() == "FailJob").map(|rule| rule.get("onExitCodes"));
    judged.any(|codes| {
        let name = codes.get("containerName");
        let containers = pods.spec().get("containers").items();
        let mut containers = containers.filter(|it| !name.is_set() || it.get("name").text() == name.text());
        codes.exists()
            && containers.any(|container| {
                launcher::parse(&Vec::from_iter(container.get("command").items().map(Cursor::text))).is_none()
            })
    })
}

fn of_lws(workload: &SizedWorkload) -> Vec<Outline> {
    let spec = workload.root.get("spec");
    let has_workers = spec.at(&["leaderWorkerTemplate", "size"]).int() > Some(1);
    let failure = match spec.at(&["leaderWorkerTemplate", "restartPolicy"]).text() {
        // The leader's pod owns the workers' StatefulSet.
        "None" | "Default" if has_workers => "only it restarts, but a lost leader pod takes its whole replica with it",
        "None" | "Default" => "only it restarts",
        "RecreateGroupAfterStart" => "its whole replica is recreated, unless a pod of it is still pending",
        _ => "its whole replica is recreated, and other replicas carry on",
    };
    let mut events = Vec::new();
    if spec.get("startupPolicy").text() == "LeaderReady" {
        events.push("a replica starts: its workers wait until its leader is ready".to_owned());
    }
    events.push(format!("a container exits or a pod is lost: {failure}"));
    let update = view::RollingUpdate::of(workload.root);
    if let (Some(down), Some(extra)) = (update.unavailable(), update.surge()) {
        events
            .push(format!("the pods change: replicas are replaced in turn, with up to {down} down and {extra} extra"));
    }
    events.push("it ends: never; a LeaderWorkerSet runs until it is deleted".to_owned());
    events.into_iter().map(Outline::new).collect()
}

fn of_jobset(workload: &SizedWorkload, only_serves: bool) -> Vec<Outline> {
    let spec = workload.root.get("spec");
    // Jobs that behave alike share one entry.
    let mut behaviours: IndexMap<Vec<String>, Vec<&str>> = IndexMap::new();
    for pods in &workload.pod_sets {
        behaviours.entry(of_job(pods, spec.get("failurePolicy"))).or_default().push(pods.name);
    }
    let by_job = behaviours
        .into_iter()
        .map(|(events, jobs)| Outline::with(format!("in {}", jobs.join(", ")), events.into_iter().map(Outline::new)));
    let mut events: Vec<Outline> = by_job.collect();

    let success = spec.get("successPolicy");
    let targets: Vec<&str> = success.get("targetReplicatedJobs").items().map(Cursor::text).collect();
    let which = if success.get("operator").text() == "Any" { "any" } else { "every" };
    let of = if targets.is_empty() { String::new() } else { format!(" of {}", targets.join(", ")) };
    let kept = spec
        .get("ttlSecondsAfterFinished")
        .int()
        .map_or("stays until it is deleted".into(), |ttl| format!("is deleted {} later", duration(ttl)));
    events.push(Outline::new(if only_serves {
        "it ends: never by itself; Pathways serves until it is deleted".into()
    } else {
        format!("{which} Job{of} succeeds: the JobSet is complete, and {kept}")
    }));
    events
}

fn of_job(pods: &PodSet, policy: Cursor) -> Vec<String> {
    let Some(job) = pods.job.map(|job| job.at(&["template", "spec"])) else {
        return Vec::new();
    };
    let outcome = |reason, message: &str| outcome(policy, pods.name, reason, message);
    let (per_index, retries) = (job.get("backoffLimitPerIndex").int(), job.get("backoffLimit").int().unwrap_or(6));
    let retry =
        if pods.spec().get("restartPolicy").text() == "Never" { "its pod is replaced" } else { "only it restarts" };
    let counted_failure = match (per_index, retries) {
        (Some(times), _) => {
            format!("{retry}, up to {} for each pod; then {}", counted(times, "time"), outcome("FailedIndexes", ""))
        }
        (None, 0) => outcome("BackoffLimitExceeded", ""),
        (None, times) => format!(
            "{retry}, up to {} in each Job; then {}",
            counted(times, "time"),
            outcome("BackoffLimitExceeded", "")
        ),
    };

    let mut events = Vec::new();
    let mut covers_eviction = false;
    for rule in job.at(&["podFailurePolicy", "rules"]).items() {
        let (event, message) = trigger(rule);
        covers_eviction |= message.contains(DISRUPTION);
        let result = match rule.get("action").text() {
            "FailJob" => outcome("PodFailurePolicy", &message),
            "FailIndex" => outcome("FailedIndexes", ""),
            "Ignore" => "its pod is replaced, which is not counted".into(),
            _ => counted_failure.clone(),
        };
        events.push(format!("{event}: {result}"));
    }
    let otherwise = if events.is_empty() { "" } else { " in another way" };
    let eviction = if covers_eviction { "" } else { " or a pod is evicted" };
    events.push(format!("a container fails{otherwise}{eviction}: {counted_failure}"));
    if pods.spec().get("containers").count() > 1 && pods.spec().get("restartPolicy").text() == "Never" {
        events.push("one container ends and another runs on: nothing yet; the pod lasts as long as any does".into());
    }
    if pods.containers().any(|container| container.name == "initContainers" && view::keeps_running(container)) {
        // A Job whose containers restart in place counts the restarts of its sidecars too.
        let is_counted = pods.spec().get("restartPolicy").text() == "OnFailure";
        events.push(format!("a sidecar exits: {}", if is_counted { &counted_failure } else { "only it restarts" }));
    }
    if let Some(seconds) = pods.spec().get("activeDeadlineSeconds").int() {
        events.push(format!("a pod has run for {}: it is stopped, and counts as failed", duration(seconds)));
    }
    if let Some(seconds) = job.get("activeDeadlineSeconds").int() {
        events.push(format!("it has run for {}: {}", duration(seconds), outcome("DeadlineExceeded", "")));
    }
    events
}

const DISRUPTION: &str = "DisruptionTarget";
const CONDITION_MESSAGE: &str = "has condition ";

/// The event that a Job's rule is about, and the fixed part of the message with which it fails the Job.
fn trigger(rule: Cursor) -> (String, String) {
    let exit = rule.get("onExitCodes");
    if !exit.exists() {
        let conditions: Vec<&str> = rule.get("onPodConditions").items().map(|it| it.get("type").text()).collect();
        let conditions = conditions.join(" or ");
        let event =
            if conditions == DISRUPTION { "a pod is evicted".into() } else { format!("a pod fails with {conditions}") };
        return (event, format!("{CONDITION_MESSAGE}{conditions}"));
    }
    let except = if exit.get("operator").text() == "NotIn" { "a code other than " } else { "" };
    let codes = ranges(exit.get("values").items().filter_map(Cursor::int));
    let container = exit.get("containerName").text_or("a container");
    (format!("{container} fails with {except}{codes}"), "failed with exit code".into())
}

/// `42, 128-255`.
fn ranges(numbers: impl Iterator<Item = i64>) -> String {
    let numbers: Vec<i64> = numbers.collect();
    let runs = numbers.chunk_by(|a, b| a.saturating_add(1) == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(i64::to_string).collect(),
    });
    runs.collect::<Vec<_>>().join(", ")
}

/// What the JobSet does when one of `job`'s Jobs fails. The first rule that matches decides.
fn outcome(policy: Cursor, job: &str, reason: &str, message: &str) -> String {
    let admits = |list: Cursor, value: &str| !list.is_set() || list.items().any(|item| item.text() == value);
    let mut text = String::new();
    let mut action = "RestartJobSet";
    for rule in policy.get("rules").items() {
        if !admits(rule.get("onJobFailureReasons"), reason) || !admits(rule.get("targetReplicatedJobs"), job) {
            continue;
        }
        let patterns: Vec<&str> = rule.get("onJobFailureMessagePatterns").items().map(Cursor::text).collect();
        if patterns.is_empty() || patterns.iter().any(|pattern| message.contains(pattern)) {
            action = rule.get("action").text();
            break;
        }
        // Whether any other pattern matches depends on the whole message.
        if !patterns.iter().all(|pattern| pattern.starts_with(CONDITION_MESSAGE)) {
            let result = result(rule.get("action").text(), policy);
            text += &format!("if the message matches `{}`, {result}; otherwise ", patterns.join("|"));
        }
    }
    text + &result(action, policy)
}

fn result(action: &str, policy: Cursor) -> String {
    let what = if action.starts_with("RestartJobSet") { "every pod restarts" } else { "its Job restarts" };
    match policy.get("maxRestarts").int().unwrap_or(0) {
        _ if action.ends_with("IgnoreMaxRestarts") => format!("{what}, which is not counted"),
        times if times > 0 && action != "FailJobSet" => {
            format!("{what}, up to {} in all", counted(times, "time"))
        }
        _ => "the JobSet fails".into(),
    }
}

fn duration(seconds: i64) -> Duration {
    Duration::from_seconds(u32::try_from(seconds).unwrap_or(u32::MAX))
}
