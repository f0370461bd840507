//! Why the containers of a pod that has a node do not start, or are not ready.

use super::blame::Blame;
use super::creation::missing;
use super::diagnosis::{Cause, Diagnosis, Outlook};
use super::fields::{is, name};
use super::subject::Subject;
use crate::base::json::Value;
use crate::base::wording::quoted;
use crate::k8s::{items, text};

const PULL_FAILURES: [&str; 5] =
    ["ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError"];
/// What a kubelet or a registry says when a pull may succeed the next time.
const PASSING_TROUBLE: [&str; 5] =
    ["QPS exceeded", "Too Many Requests", "toomanyrequests", "Service Unavailable", "connection reset"];
const START_FAILURES: [&str; 3] = ["CreateContainerConfigError", "CreateContainerError", "RunContainerError"];
const SETUP_FAILURES: [&str; 4] =
    ["FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox", "FailedPrepareDynamicResources"];

/// The status of each container, init containers first, with the field of the pod spec that lists it.
pub fn statuses(pod: &Value) -> impl Iterator<Item = (&'static str, &Value)> {
    let lists = [("initContainers", "initContainerStatuses"), ("containers", "containerStatuses")];
    lists.into_iter().flat_map(|(list, field)| items(&pod["status"][field]).iter().map(move |status| (list, status)))
}

/// A pull, a mount or a start that has failed.
pub fn fault(subject: &Subject, pods: &[&Value]) -> Option<Diagnosis> {
    let of_container = |pod: &&Value| statuses(pod).find_map(|(list, status)| cannot_start(subject, pod, list, status));
    pods.iter().find_map(of_container).or_else(|| pods.iter().find_map(|pod| cannot_set_up(subject, pod)))
}

fn cannot_start(subject: &Subject, pod: &Value, list: &str, status: &Value) -> Option<Diagnosis> {
    let (container, waiting) = (text(&status["name"]), &status["state"]["waiting"]);
    let (reason, message) = (waiting["reason"].as_str()?, text(&waiting["message"]));
    if PULL_FAILURES.contains(&reason) {
        return Some(cannot_pull(subject, pod, list, status));
    }
    START_FAILURES.contains(&reason).then(|| {
        let other = || {
            Diagnosis::new(Cause::CannotStart, Outlook::No, format!("container {} cannot start", quoted(container)))
                .cure("mend what the node objects to, and apply with `--recreate`")
        };
        missing(message).unwrap_or_else(other).citing(pod, format!("{reason}: {message}"))
    })
}

fn cannot_pull(subject: &Subject, pod: &Value, list: &str, status: &Value) -> Diagnosis {
    let (container, waiting) = (text(&status["name"]), &status["state"]["waiting"]);
    let (reason, message) = (text(&waiting["reason"]), text(&waiting["message"]));
    let declared = items(&pod["spec"][list]).iter().find(|it| it["name"] == container).unwrap_or(status);
    // While it backs off, only an event has the registry's answer.
    let answer = subject.events(pod).into_iter().find(|it| text(&it["message"]).starts_with("Failed to pull"));
    let said = [message, answer.map_or("", |event| text(&event["message"]))];
    let (outlook, cure) = if PASSING_TROUBLE.iter().any(|sign| said.iter().any(|it| it.contains(sign))) {
        (Outlook::Maybe, "the node tries again; if this lasts, copy the image to a registry near the cluster")
    } else {
        (Outlook::No, "check the name and tag in `image`, and that the nodes or `pull_secrets` may read the registry")
    };
    Diagnosis::new(Cause::ImagePull, outlook, format!("image {} cannot be pulled", quoted(text(&declared["image"]))))
        .citing(pod, format!("{reason}: {message}"))
        .citing_event(pod, answer)
        .cure(cure)
        .blame(Blame::pod(pod, &[list, container, "image"]))
}

fn cannot_set_up(subject: &Subject, pod: &Value) -> Option<Diagnosis> {
    let has_begun =
        is(pod, "PodReadyToStartContainers") || statuses(pod).any(|(_, it)| it["state"]["running"].is_object());
    if pod["status"]["phase"] != "Pending" || !pod["spec"]["nodeName"].is_string() || has_begun {
        return None;
    }
    // A pull begins only once the pod is set up, so it outdates these events.
    let events = subject.events(pod).into_iter().take_while(|event| event["reason"] != "Pulling");
    let failures: Vec<_> = events.filter(|event| SETUP_FAILURES.contains(&text(&event["reason"]))).collect();
    if let Some(found) = failures.iter().find_map(|it| Some(missing(text(&it["message"]))?.citing_event(pod, Some(it))))
    {
        return Some(found);
    }
    let event = failures.first()?;
    let what = match text(&event["reason"]) {
        "FailedCreatePodSandBox" => "network or sandbox",
        "FailedPrepareDynamicResources" => "devices",
        _ => "volumes",
    };
    Some(
        Diagnosis::new(
            Cause::CannotStart,
            Outlook::Maybe,
            format!("the node cannot set up the {what} of pod {}", quoted(name(pod))),
        )
        .citing_event(pod, Some(event))
        .cure("the node tries again; if this lasts, mend what it objects to"),
    )
}

/// A pod that is on its way, with nothing known to be wrong.
pub fn slow(subject: &Subject, pods: &[&Value]) -> Option<Diagnosis> {
    let starting = |reason: String| Diagnosis::new(Cause::Starting, Outlook::Yes, reason);
    if let Some(pod) = pods.iter().find(|pod| pod["status"]["phase"] == "Pending") {
        let pod_name = quoted(name(pod));
        if !pod["spec"]["nodeName"].is_string() {
            let reason = format!("the scheduler has not looked at pod {pod_name} yet");
            return Some(Diagnosis::new(Cause::Starting, Outlook::Maybe, reason).cure(format!(
                "if this lasts, check that {} is running",
                quoted(text(&pod["spec"]["schedulerName"]))
            )));
        }
        let init = statuses(pod).find(|(_, it)| it["state"]["running"].is_object() && it["ready"] != true);
        return Some(match init {
            Some((_, init)) => {
                starting(format!("pod {pod_name} waits for its container {}", quoted(text(&init["name"]))))
            }
            None => starting(format!("pod {pod_name} is starting"))
                .citing_event(pod, subject.latest_event(pod, &["Pulling"])),
        });
    }
    pods.iter().filter(|pod| pod["status"]["phase"] == "Running").find_map(|pod| {
        let (list, status) =
            statuses(pod).find(|(_, it)| it["ready"] == false && it["state"]["running"].is_object())?;
        let container = text(&status["name"]);
        let probe = if status["started"] == false { "startupProbe" } else { "readinessProbe" };
        let reason = format!("container {} of pod {} is not ready", quoted(container), quoted(name(pod)));
        Some(
            Diagnosis::new(Cause::NotReady, Outlook::Maybe, reason)
                .citing_event(pod, subject.latest_event(pod, &["Unhealthy"]))
                .cure("see in `pwc logs` whether it is still loading; if not, check the probe's port and path")
                .blame(Blame::pod(pod, &[list, container, probe])),
        )
    })
}
