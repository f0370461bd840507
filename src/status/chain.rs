//! Follows a workload from its queue to its containers, as far as the first link that is broken.

use super::blame::Blame;
use super::diagnosis::{Cause, Diagnosis, Outlook};
use super::fields::{condition, is, is_being_deleted, name};
use super::hosts::pods_in_order;
use super::resource::Resource;
use super::snapshot::{Snapshot, key_of};
use super::subject::Subject;
use super::summary::{Summary, WorkloadKind, WorkloadStatus};
use super::{admission, containers, crash, creation, ending, scheduling};
use crate::base::json::Value;
use crate::base::wording::{counted, quoted};
use crate::k8s::labels::jobset;
use crate::k8s::{items, text};

/// The workloads of a snapshot by name, each with its reason if the snapshot already shows one.
pub fn workloads(snapshot: &Snapshot) -> Vec<Summary> {
    let mut workloads = Vec::new();
    for kind in WorkloadKind::ALL {
        for object in snapshot.all(kind.listed_as()) {
            let mut summary = Summary::new(kind, object, &snapshot.under(Resource::Admissions, &key_of(object)));
            let diagnosis = diagnose(&summary, snapshot);
            if diagnosis.cause != Cause::Unknown {
                summary.reason = diagnosis.complaint();
            }
            workloads.push(summary);
        }
    }
    workloads.sort_by(|a, b| a.name.cmp(&b.name));
    workloads
}

pub fn diagnose(workload: &Summary, snapshot: &Snapshot) -> Diagnosis {
    let subject = Subject::new(workload, snapshot);
    let diagnosis = match workload.status {
        WorkloadStatus::Succeeded => Diagnosis::new(Cause::Finished, None, "it finished without error"),
        WorkloadStatus::Failed => ending::failed(&subject),
        _ if is_being_deleted(subject.object) => Diagnosis::new(Cause::Deleting, Outlook::No, "it is being deleted"),
        _ if is(subject.object, "UpdateInProgress") => rollout(&subject),
        _ => unfinished(&subject),
    };
    Diagnosis { consulted: subject.into_consulted(), ..diagnosis }
}

fn unfinished(subject: &Subject) -> Diagnosis {
    let Summary { status, hosts_needed, hosts_running, hosts_done, available, .. } = *subject.summary;
    let is_whole = available || hosts_running.saturating_add(hosts_done) >= hosts_needed;
    if status == WorkloadStatus::Running && is_whole {
        return running(subject);
    }
    first_broken_link(subject).unwrap_or_else(|| match status {
        WorkloadStatus::Running if subject.can_see(Resource::Pods) => running(subject),
        _ => unknown(subject),
    })
}

fn first_broken_link(subject: &Subject) -> Option<Diagnosis> {
    if let Some(held) = admission::held(subject).or_else(|| suspended(subject)) {
        return Some(held);
    }
    let mut pods = pods_in_order(subject);
    pods.retain(|pod| !is_being_deleted(pod));
    // Faults come before what is merely slow, and a pod's own fault before the refusal of those that wait for it.
    containers::fault(subject, &pods)
        .or_else(|| crash::looping(&pods))
        .or_else(|| scheduling::unplaced(subject, &pods))
        .or_else(|| creation::refused(subject))
        .or_else(|| admission::gated(subject, &pods))
        .or_else(|| crash::restarting(subject, &pods))
        .or_else(|| containers::slow(subject, &pods))
        .or_else(|| creation::no_children(subject))
}

fn suspended(subject: &Subject) -> Option<Diagnosis> {
    if subject.summary.status != WorkloadStatus::Suspended {
        return None;
    }
    let patch = r#"--type=merge -p '{"spec":{"suspend":false}}'"#;
    let Summary { name, namespace, .. } = subject.summary;
    Some(
        Diagnosis::new(Cause::Suspended, Outlook::No, "it is suspended, and in no queue that would resume it")
            .cure(format!("resume it with `kubectl patch jobset {name} -n {namespace} {patch}`"))
            .blame(Blame::workload(&["spec", "suspend"])),
    )
}

fn rollout(subject: &Subject) -> Diagnosis {
    let count = |field: &str| subject.object["status"][field].as_u64().unwrap_or(0);
    let state = format!(
        "{} ready, {} of {} updated",
        counted(count("readyReplicas"), "replica"),
        count("updatedReplicas"),
        count("replicas")
    );
    let Some(mut link) = first_broken_link(subject) else {
        return Diagnosis::new(Cause::RollingOut, Outlook::Maybe, "rolling out").citing(subject.object, state);
    };
    let has_surge = subject.object["spec"]["replicas"].as_u64().is_some_and(|wanted| count("replicas") > wanted);
    if has_surge && matches!(link.cause, Cause::WaitingForQuota | Cause::NoNodeFree) {
        link = link.cure(admission::WITHOUT_SURGE).blame(admission::rollout_blame());
    }
    let (cause, opening) = match link.cause {
        Cause::Starting | Cause::NotReady | Cause::ScalingUp => (Cause::RollingOut, "rolling out"),
        _ => (Cause::StuckRollout, "stuck rollout"),
    };
    Diagnosis { cause, reason: format!("{opening}: {}", link.reason), ..link }.citing(subject.object, state)
}

fn running(subject: &Subject) -> Diagnosis {
    let Summary { hosts_needed, hosts_running, .. } = *subject.summary;
    if let Some(scaling) = below_minimum(subject) {
        return scaling;
    }
    let hosts = format!("{hosts_running} of {} running", counted(hosts_needed, "host"));
    let mut diagnosis = Diagnosis::new(Cause::Running, None, hosts);
    if let Some(stage) = waiting_stage(subject) {
        diagnosis = diagnosis.detail(stage);
    }
    crash::with_restarts(subject, diagnosis)
}

/// An LWS starts with one replica, and calls itself available before its autoscaler has acted.
fn below_minimum(subject: &Subject) -> Option<Diagnosis> {
    if subject.summary.kind != WorkloadKind::LeaderWorkerSet {
        return None;
    }
    let autoscaler = subject.parts(Resource::Autoscalers).pop()?;
    let fewest = autoscaler["spec"]["minReplicas"].as_u64()?;
    let replicas = subject.object["spec"]["replicas"].as_u64().unwrap_or(1);
    // An autoscaler leaves a set that was scaled to nothing alone.
    if replicas >= fewest || replicas == 0 {
        return None;
    }
    let obstacle = condition(autoscaler, "AbleToScale", false);
    let outlook = if obstacle.is_some() { Outlook::No } else { Outlook::Yes };
    let reason = format!("its autoscaler has yet to raise it from {} to {fewest}", counted(replicas, "replica"));
    Some(Diagnosis::new(Cause::ScalingUp, outlook, reason).citing(autoscaler, obstacle.map_or("", |it| it.message)))
}

/// A group that has no Jobs yet, because it depends on another.
fn waiting_stage(subject: &Subject) -> Option<String> {
    let counts = items(&subject.object["status"]["replicatedJobsStatus"]);
    let has_begun = |name: &str| {
        let has_jobs = |it: &Value| ["active", "ready", "succeeded"].iter().any(|state| it[state].as_u64() > Some(0));
        counts.iter().any(|it| it["name"] == name && has_jobs(it))
    };
    subject.pod_sets().iter().filter(|pods| !has_begun(pods.name)).find_map(|pods| {
        let awaited = pods.dependencies().next()?;
        let (other, milestone) = (quoted(awaited.get("name").text()), awaited.get("status").text().to_lowercase());
        Some(format!("{} starts once {other} is {milestone}", quoted(pods.name)))
    })
}

fn unknown(subject: &Subject) -> Diagnosis {
    let Summary { namespace, kind, .. } = subject.summary;
    let mut diagnosis = Diagnosis::new(Cause::Unknown, Outlook::Maybe, "pwc cannot tell why");
    let manager = text(&subject.object["spec"]["managedBy"]);
    if !manager.is_empty() && manager != jobset::CONTROLLER {
        diagnosis = diagnosis.detail(format!("it is managed by {}, so its pods may be elsewhere", quoted(manager)));
    }
    let warning = subject.events(subject.object).into_iter().find(|event| event["type"] == "Warning");
    let describe = format!("kubectl describe {} {} -n {namespace}", kind.short(), name(subject.object));
    let selector = format!("{}={}", kind.name_label(), name(subject.object));
    diagnosis
        .citing_event(subject.object, warning)
        .cure(format!("ask again in a moment, or see `{describe}` and its pods, which have the label `{selector}`"))
}
