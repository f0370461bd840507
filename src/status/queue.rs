//! Queues that are missing, inactive or closed to a workload.

use super::blame::Blame;
use super::diagnosis::{Cause, Diagnosis, Outlook, brief};
use super::fields::{condition, name};
use super::resource::Resource;
use super::subject::Subject;
use crate::base::json::Value;
use crate::base::wording::{counted, quoted, suggest};
use crate::k8s::labels::kueue;
use crate::k8s::{Kind, text};

/// Kueue says nothing of a Workload that it has not reached, as happens behind the head of a strict queue.
pub fn in_line(subject: &Subject, queue: &str, message: &str) -> Option<Diagnosis> {
    if !message.is_empty() {
        return None;
    }
    let diagnosis = Diagnosis::new(Cause::Queued, Outlook::Maybe, format!("in line in queue {}", quoted(queue)));
    Some(match cluster_queue(subject, queue) {
        Some(shared) if shared["spec"]["queueingStrategy"] == "StrictFIFO" => {
            let waiting = counted(shared["status"]["pendingWorkloads"].as_u64().unwrap_or(0), "workload");
            diagnosis.detail("that queue admits strictly in order").citing(shared, format!("{waiting} waiting"))
        }
        _ => diagnosis.detail("Kueue has not considered it yet"),
    })
}

pub fn cluster_queue<'a>(subject: &Subject<'a>, queue: &str) -> Option<&'a Value> {
    let local = subject.find(Resource::LocalQueues, Kind::LocalQueue.name(), queue)?;
    subject.find(Resource::ClusterQueues, Kind::ClusterQueue.name(), text(&local["spec"]["clusterQueue"]))
}

/// What Kueue's message says of the queue, which serves a user who may not read queues.
pub fn refused_by_queue(subject: &Subject, queue: &str, message: &str) -> Option<Diagnosis> {
    if message.contains("doesn't match ClusterQueue selector") {
        let reason = format!("queue {} does not admit namespace {}", quoted(queue), quoted(&subject.summary.namespace));
        let cure = "choose another `queue`, or have this namespace added to the queue's `namespaces`";
        return Some(Diagnosis::new(Cause::InactiveQueue, Outlook::No, reason).cure(cure).blame(queue_blame()));
    }
    if message.contains("resources validation failed") || message.contains("satisfy LimitRange constraints") {
        let reason = "its requests break a LimitRange, or exceed its own limits";
        return Some(Diagnosis::new(Cause::PodsRefused, Outlook::No, reason).cure("change `resources`"));
    }
    let (kind, rest) = message.split_once(' ').filter(|(kind, _)| ["LocalQueue", "ClusterQueue"].contains(kind))?;
    let (name, state) = rest.split_once(' ')?;
    match state {
        "doesn't exist" | "not found" | "is terminating or missing" => Some(missing_queue(subject, kind, name)),
        "is inactive" | "is stopped" => {
            Some(broken_queue(subject, queue).unwrap_or_else(|| inactive_queue(kind, name)))
        }
        _ => None,
    }
}

/// What the queues say of themselves.
pub fn broken_queue(subject: &Subject, queue: &str) -> Option<Diagnosis> {
    let local = subject.find(Resource::LocalQueues, Kind::LocalQueue.name(), queue)?;
    let shared = cluster_queue(subject, queue);
    let (object, state) =
        shared.into_iter().chain([local]).find_map(|it| Some((it, condition(it, "Active", false)?)))?;
    let shared_name = text(&local["spec"]["clusterQueue"]);
    let diagnosis = match state.reason {
        "ClusterQueueDoesNotExist" => missing_queue(subject, "ClusterQueue", shared_name),
        "ClusterQueueIsInactive" => inactive_queue("ClusterQueue", shared_name),
        "Stopped" => inactive_queue(text(&object["kind"]), name(object)).detail("its `stopPolicy` holds it"),
        _ => {
            let fault = state.message.trim_start_matches("Can't admit new workloads: ").trim_end_matches('.');
            inactive_queue(text(&object["kind"]), name(object)).detail(brief(fault))
        }
    };
    Some(diagnosis.citing(object, state.message))
}

fn missing_queue(subject: &Subject, kind: &str, queue: &str) -> Diagnosis {
    let diagnosis =
        Diagnosis::new(Cause::MissingQueue, Outlook::No, format!("{kind} {} does not exist", quoted(queue)));
    let create = "have it created, as `pwc apply` of the cluster's spec does";
    if kind != "LocalQueue" {
        return diagnosis.cure(format!("choose another `queue`, or {create}")).blame(queue_blame());
    }
    let here = &subject.summary.namespace;
    let all = subject.consult(Resource::LocalQueues).all(Resource::LocalQueues);
    let others: Vec<_> = all.iter().filter(|it| it["metadata"]["namespace"] == **here).map(name).collect();
    let cure = match (suggest(queue, others.iter().copied()), others.first()) {
        (Some(near), _) => near.text,
        (None, Some(other)) => format!("set `queue` to one that is there, such as {}, or {create}", quoted(other)),
        (None, None) => format!("check `queue` and `namespace`, or {create}"),
    };
    diagnosis.detail(format!("it was looked for in namespace {}", quoted(here))).cure(cure).blame(queue_blame())
}

fn inactive_queue(kind: &str, name: &str) -> Diagnosis {
    Diagnosis::new(Cause::InactiveQueue, Outlook::No, format!("{kind} {} is inactive", quoted(name)))
        .cure("choose another `queue`, or ask the queue's owner to mend it")
        .blame(queue_blame())
}

pub fn queue_blame() -> Blame {
    Blame::workload(&["metadata", "labels", kueue::QUEUE])
}
