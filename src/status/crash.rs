//! Containers that have ended badly, and which of them did so first.

use k8s_openapi::jiff::Timestamp;

use super::blame::Blame;
use super::containers::statuses;
use super::diagnosis::{Cause, Diagnosis, FirstFailure, Outlook};
use super::fields::{condition, event_time, is, label, name, time, words};
use super::subject::Subject;
use crate::base::json::Value;
use crate::base::wording::{counted, quoted};
use crate::ir::PREEMPTION_CODES;
use crate::k8s::labels::lws;
use crate::k8s::text;

/// How long before its replacement an LWS replica may have failed, in seconds. Its pods take a while to stop.
const REPLACEMENT: i64 = 300;

struct Crash<'a> {
    pod: &'a Value,
    /// The field of the pod spec that lists the container.
    list: &'static str,
    status: &'a Value,
    ended: &'a Value,
}

/// The first of these pods to fail. The others usually follow because they lost their peer.
pub fn first(pods: &[&Value]) -> Option<Diagnosis> {
    let crashes = pods.iter().filter(|pod| pod["status"]["phase"] != "Succeeded").flat_map(|pod| crashes(pod));
    // Times are in whole seconds. Within one, a container that was told to stop did not begin it, and one that ran
    // out of memory did not follow a peer.
    let first = crashes.min_by_key(|crash| {
        (time(&crash.ended["finishedAt"]).unwrap_or(Timestamp::MAX), crash.was_stopped(), !crash.is_out_of_memory())
    });
    match first {
        Some(crash) => Some(disrupted(crash.pod).unwrap_or_else(|| crash.diagnosis())),
        None => pods.iter().find_map(|pod| disrupted(pod)),
    }
}

/// A container that the node keeps restarting in place.
pub fn looping(pods: &[&Value]) -> Option<Diagnosis> {
    let alive: Vec<_> =
        pods.iter().copied().filter(|pod| pod["status"]["phase"] != "Failed" && !is(pod, "Ready")).collect();
    first(&alive)
}

/// A failure that the controllers are recovering from by making new pods.
pub fn restarting(subject: &Subject, pods: &[&Value]) -> Option<Diagnosis> {
    // A Job that retries keeps its failed pods beside their replacements.
    let is_replaced =
        pods.iter().filter(|pod| pod["status"]["phase"] != "Failed").count() as u64 >= subject.summary.hosts_needed;
    if !is_replaced && let Some(crash) = first(pods) {
        return Some(Diagnosis { outlook: Some(Outlook::Maybe), ..crash });
    }
    if pods.is_empty()
        && let Some(restart) = condition(subject.object, "RestartingJobSet", true)
    {
        return Some(
            Diagnosis::new(Cause::Restarting, Outlook::Yes, "it is restarting").citing(subject.object, restart.message),
        );
    }
    recreated_replica(subject, pods)
}

/// LWS deletes a replica as soon as one container fails, so only an event is left to tell it from a first start.
fn recreated_replica(subject: &Subject, pods: &[&Value]) -> Option<Diagnosis> {
    let pod = pods.iter().find(|pod| !is(pod, "Ready") && !label(pod, lws::GROUP_INDEX).is_empty())?;
    let created = time(&pod["metadata"]["creationTimestamp"])?.as_second();
    subject.events(subject.object).into_iter().find_map(|event| {
        let [failed, _, replica] =
            words(text(&event["message"]), "Worker pod {} failed, deleted leader pod {} to recreate group {}")?;
        let is_its_cause =
            replica == label(pod, lws::GROUP_INDEX) && event_time(event)?.as_second() + REPLACEMENT >= created;
        is_its_cause.then(|| {
            Diagnosis::new(
                Cause::Restarting,
                Outlook::Maybe,
                format!("replica {replica} is restarting, as pod {} failed", quoted(failed)),
            )
            .citing_event(subject.object, Some(event))
            .cure("the failed pod is gone with its logs; `pwc logs -f --all` shows the next failure")
        })
    })
}

/// Adds the restarts that a running JobSet has behind it.
pub fn with_restarts(subject: &Subject, diagnosis: Diagnosis) -> Diagnosis {
    let count = |field: &str| subject.object["status"][field].as_u64();
    let Some(restarts) = count("restarts").filter(|restarts| *restarts > 0) else {
        return diagnosis;
    };
    let allowed = subject.object["spec"]["failurePolicy"]["maxRestarts"].as_u64().unwrap_or(0);
    let left = allowed.saturating_sub(count("restartsCountTowardsMax").unwrap_or(restarts));
    let mut detail =
        format!("it has restarted {}, and has {} left", counted(restarts, "time"), counted(left, "restart"));
    let events = subject.events(subject.object);
    if let Some(job) = events.iter().find_map(|event| first_failed_job(text(&event["message"]))) {
        detail += &format!("; the last began in Job {}, whose failed pod is gone", quoted(job));
    }
    diagnosis.detail(detail)
}

pub fn first_failed_job(message: &str) -> Option<&str> {
    words(message, "(first failed job: {})").map(|[job]| job)
}

pub fn exited(pod: &str, container: &str, code: i64) -> Diagnosis {
    let first_failure =
        Some(FirstFailure { pod: pod.into(), container: Some(container.into()), exit_code: Some(code) });
    let diagnosis = Diagnosis::new(Cause::Crashed, Outlook::No, format!("pod {} exited with code {code}", quoted(pod)));
    Diagnosis { first_failure, ..diagnosis }.detail(format!("container {} was the first to fail", quoted(container)))
}

fn crashes(pod: &Value) -> impl Iterator<Item = Crash<'_>> {
    statuses(pod).filter_map(move |(list, status)| {
        let (now, before) = (&status["state"]["terminated"], &status["lastState"]["terminated"]);
        // A container that is ready again has recovered.
        let ended = if now.is_object() || status["ready"] == true { now } else { before };
        let is_looping = status["state"]["waiting"]["reason"] == "CrashLoopBackOff";
        (ended["exitCode"].as_i64()? != 0 || is_looping).then_some(Crash { pod, list, status, ended })
    })
}

/// A pod that the cluster stopped or turned away, through no fault of its program.
fn disrupted(pod: &Value) -> Option<Diagnosis> {
    let status = &pod["status"];
    let (reason, message) = match condition(pod, "DisruptionTarget", true) {
        Some(disruption) => (disruption.reason, disruption.message),
        None if status["phase"] == "Failed" => (status["reason"].as_str()?, text(&status["message"])),
        None => return None,
    };
    let what = match reason {
        "PreemptionByScheduler" => "was preempted by the scheduler",
        "EvictionByEvictionAPI" => "was evicted, as when a node is drained",
        "DeletionByTaintManager" | "DeletionByPodGC" => "lost its node",
        _ => "was stopped by its node",
    };
    let first_failure = Some(FirstFailure { pod: name(pod).into(), container: None, exit_code: None });
    let diagnosis = Diagnosis::new(Cause::Disrupted, Outlook::Maybe, format!("pod {} {what}", quoted(name(pod))))
        .citing(pod, format!("{reason}: {message}"))
        .cure("with `ignore_disruptions = true`, a job restarts after this without spending `max_restarts`");
    Some(Diagnosis { first_failure, ..diagnosis })
}

impl Crash<'_> {
    fn code(&self) -> i64 {
        self.ended["exitCode"].as_i64().unwrap_or_default()
    }

    fn is_out_of_memory(&self) -> bool {
        self.ended["reason"] == "OOMKilled"
    }

    fn was_stopped(&self) -> bool {
        PREEMPTION_CODES.map(i64::from).contains(&self.code()) && !self.is_out_of_memory()
    }

    fn diagnosis(&self) -> Diagnosis {
        let Self { pod, list, status, ended } = *self;
        let container = text(&status["name"]);
        let mut evidence =
            format!("container {container} ended with {} and exit code {}", text(&ended["reason"]), self.code());
        if let Some(time) = ended["finishedAt"].as_str() {
            evidence += &format!(" at {time}");
        }
        if let Some(restarts) = status["restartCount"].as_u64().filter(|restarts| *restarts > 0) {
            evidence += &format!(", and has restarted {}", counted(restarts, "time"));
        }
        let mut diagnosis =
            exited(name(pod), container, self.code()).citing(pod, evidence).citing(pod, text(&ended["message"]));
        if status["state"]["running"].is_object() {
            diagnosis.outlook = Some(Outlook::Maybe);
        }
        if self.is_out_of_memory() {
            let reason = format!("pod {} ran out of memory", quoted(name(pod)));
            return Diagnosis { cause: Cause::OutOfMemory, reason, ..diagnosis }
                .cure("raise `resources.memory`, or use less; files in /dev/shm count too")
                .blame(Blame::pod(pod, &[list, container, "resources", "limits", "memory"]));
        }
        let cure = match self.code() {
            0 => "a server must not end; keep its program in the foreground",
            126 | 127 => "a shell gives that code for a program that it cannot find or run; `pwc logs` shows which",
            _ => "`pwc logs` shows its output",
        };
        diagnosis.cure(cure).blame(Blame::pod(pod, &[list, container, "command"]))
    }
}
