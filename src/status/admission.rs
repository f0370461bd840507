//! The first link: why Kueue holds a workload back.

use super::blame::Blame;
use super::creation::missing_priority_class;
use super::diagnosis::{Cause, Diagnosis, Outlook, brief};
use super::eviction::{deactivated, evicted, preempted};
use super::fields::{Condition, condition, is, label, name, words};
use super::queue::{broken_queue, in_line, refused_by_queue};
use super::resource::Resource;
use super::shortage::shortage;
use super::subject::Subject;
use super::summary::{WorkloadKind, WorkloadStatus};
use crate::base::json::Value;
use crate::base::wording::quoted;
use crate::k8s::labels::{kueue, lws};
use crate::k8s::{items, text};

pub const WITHOUT_SURGE: &str =
    "set `lws.max_surge = 0` and `lws.max_unavailable = 1`, so that a new replica takes the place of an old one";
const RECREATE: &str = "pwc apply --recreate";

pub fn rollout_blame() -> Blame {
    Blame::workload(&["spec", "rolloutStrategy", "rollingUpdateConfiguration", "maxSurge"])
}

/// `None` if Kueue has no say, or has let everything through.
pub fn held(subject: &Subject) -> Option<Diagnosis> {
    let is_queued = subject.summary.status == WorkloadStatus::Queued;
    if subject.summary.queue.is_none() && !is_queued {
        return None;
    }
    let admissions = subject.parts(Resource::Admissions);
    let (finished, open): (Vec<_>, Vec<_>) = admissions.into_iter().partition(|it| is(it, "Finished"));
    if let Some(admission) = open.iter().find(|it| !is(it, "Admitted") || is(it, "Evicted")) {
        return Some(waiting(subject, admission));
    }
    if !is_queued || subject.summary.kind != WorkloadKind::JobSet {
        return None;
    }
    Some(match (open.first(), finished.first()) {
        (Some(_), _) => {
            Diagnosis::new(Cause::Starting, Outlook::Yes, "Kueue has admitted it, and has yet to resume it")
        }
        (None, Some(admission)) => dead(admission),
        (None, None) => no_workload(subject),
    })
}

/// Pods that a scheduling gate holds, although no Workload of theirs is waiting.
pub fn gated(subject: &Subject, pods: &[&Value]) -> Option<Diagnosis> {
    let pod = pods.iter().find(|pod| !items(&pod["spec"]["schedulingGates"]).is_empty())?;
    let gate = text(&pod["spec"]["schedulingGates"][0]["name"]);
    let evidence = format!("held by the scheduling gate {gate}");
    let replica = label(pod, lws::GROUP_INDEX);
    let prefix = format!("leaderworkerset-{}-{replica}-", subject.summary.name);
    // Kueue shortens long names, so a Workload that is there may not show its replica.
    let admissions = subject.parts(Resource::Admissions);
    let replicas = subject.object["status"]["replicas"].as_u64().unwrap_or(1);
    let has_workload = admissions.len() as u64 >= replicas || admissions.iter().any(|it| name(it).starts_with(&prefix));
    let diagnosis = if gate != kueue::ADMISSION_GATE || has_workload {
        Diagnosis::new(Cause::Gated, Outlook::Maybe, format!("its pods wait at the scheduling gate {}", quoted(gate)))
            .cure("if this lasts, see whether the controller that owns the gate is running")
    } else if replica.parse::<u64>().ok() >= subject.object["spec"]["replicas"].as_u64().or(Some(1)) {
        let reason = format!("Kueue has made no Workload for the surge replica {}", quoted(name(pod)));
        Diagnosis::new(Cause::NoWorkload, Outlook::No, reason).cure(WITHOUT_SURGE).blame(rollout_blame())
    } else {
        no_workload(subject)
    };
    Some(diagnosis.citing(pod, evidence))
}

fn no_workload(subject: &Subject) -> Diagnosis {
    if let Some(missing) = missing_priority_class(subject) {
        return missing.detail("Kueue makes no Workload without it");
    }
    if subject.consult(Resource::Admissions).why_hidden(Resource::Admissions).is_some() {
        let unseen = || Diagnosis::new(Cause::Queued, Outlook::Maybe, "it waits for Kueue, whose reason is hidden");
        return broken_queue(subject, subject.summary.queue.as_deref().unwrap_or_default()).unwrap_or_else(unseen);
    }
    let diagnosis = Diagnosis::new(Cause::NoWorkload, Outlook::Maybe, "Kueue has made no Workload for it");
    let controller = "that Kueue is running, and set up to manage this kind and namespace";
    match &subject.summary.priority {
        Some(class) if !subject.can_see(Resource::PriorityClasses) => diagnosis
            .detail(format!(
                "that happens if its priority class {} does not exist, which pwc could not check",
                quoted(class)
            ))
            .cure(format!("check that the class exists, and {controller}")),
        _ => diagnosis.cure(format!("if this lasts, check {controller}")),
    }
}

fn dead(admission: &Value) -> Diagnosis {
    let Condition { reason, message } = condition(admission, "Finished", true).unwrap_or_default();
    let cure = match words(message, "conflict for key={},") {
        Some([key]) => format!("remove {} from the spec's pods, and run `{RECREATE}`", quoted(key)),
        None => format!("mend what Kueue objects to, and run `{RECREATE}`"),
    };
    Diagnosis::new(Cause::DeadWorkload, Outlook::No, format!("Kueue has given up on it ({})", brief(reason)))
        .citing(admission, message)
        .cure(cure)
}

fn waiting(subject: &Subject, admission: &Value) -> Diagnosis {
    let eviction = condition(admission, "Evicted", true);
    if admission["spec"]["active"] == false {
        return deactivated(subject, admission, eviction.unwrap_or_default());
    }
    let now = obstacle(subject, admission);
    match eviction {
        // What stops it for good matters more than how it came to wait.
        Some(eviction) if now.outlook == Some(Outlook::No) => now.citing(admission, eviction.message),
        Some(eviction) if eviction.reason == "Preempted" => preempted(subject, admission, eviction, now),
        Some(eviction) => evicted(admission, eviction, now),
        None => now,
    }
}

/// What keeps a Workload from being admitted now.
fn obstacle(subject: &Subject, admission: &Value) -> Diagnosis {
    if is(admission, "QuotaReserved")
        && let Some(check) = items(&admission["status"]["admissionChecks"]).iter().find(|it| it["state"] != "Ready")
    {
        let name = quoted(text(&check["name"]));
        let said = format!("check {name} is {}: {}", text(&check["state"]), text(&check["message"]));
        return Diagnosis::new(Cause::AdmissionCheck, Outlook::Maybe, format!("waiting for admission check {name}"))
            .detail("it has its quota")
            .citing(admission, said.trim_end_matches([':', ' ']))
            .cure("a check that provisions nodes, such as flex-start, passes when the cloud has room, which can take days");
    }
    let said = condition(admission, "QuotaReserved", false).or(condition(admission, "Admitted", false));
    let message = said.unwrap_or_default().message;
    let queue = admission["spec"]["queueName"].as_str().or(subject.summary.queue.as_deref()).unwrap_or_default();
    let diagnosis = shortage(subject, queue, message)
        .or_else(|| refused_by_queue(subject, queue, message))
        .or_else(|| broken_queue(subject, queue))
        .or_else(|| in_line(subject, queue, message));
    let in_its_words = || Diagnosis::new(Cause::Queued, Outlook::Maybe, brief(message));
    diagnosis.unwrap_or_else(in_its_words).citing(admission, message)
}
