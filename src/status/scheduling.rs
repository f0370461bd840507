//! Why the scheduler finds no node for a pod. The nodes give the exact reason, and its message a rough one.

use k8s_openapi::api::core::v1::{Taint, Toleration};
use serde::Deserialize;

use super::blame::Blame;
use super::creation::missing;
use super::diagnosis::{Cause, Diagnosis, Outlook};
use super::fields::{condition, label, name, words};
use super::resource::Resource;
use super::subject::Subject;
use crate::base::json::Value;
use crate::base::wording::{counted, quoted};
use crate::k8s::labels::{HOSTNAME, gke};
use crate::k8s::view::{Cursor, PodSet, pod_requests};
use crate::k8s::{items, text};
use crate::quota;

const SELECTOR: &str = "didn't match Pod's node affinity";
const TAINT: &str = "untolerated taint";

pub fn unplaced(subject: &Subject, pods: &[&Value]) -> Option<Diagnosis> {
    let verdict = |pod| condition(pod, "PodScheduled", false).filter(|it| it.reason != "SchedulingGated");
    let mut unplaced = pods.iter().filter_map(|pod| Some((*pod, verdict(pod)?.message)));
    let (pod, full_message) = unplaced.next()?;
    // The rest says why preempting would not help.
    let message = full_message.split(" preemption:").next().unwrap_or_default();
    let diagnosis = storage(subject, pod, message)
        .or_else(|| by_nodes(subject, pod))
        .unwrap_or_else(|| by_message(pod, message))
        .citing(pod, full_message);
    let others = unplaced.count();
    let others =
        if others > 0 { format!("no node for {} either", counted(others, "other pod")) } else { String::new() };
    Some(with_autoscaler(subject, pod, diagnosis).citing(subject.object, others))
}

fn storage(subject: &Subject, pod: &Value, message: &str) -> Option<Diagnosis> {
    if message.contains("unbound immediate PersistentVolumeClaims") {
        return Some(
            Diagnosis::new(Cause::UnboundClaim, Outlook::Maybe, "a claim that it mounts has no volume yet")
                .cure("if this lasts, `kubectl describe pvc` says why"),
        );
    }
    let claim = || subject.latest_event(pod, &["FailedResourceClaimCreation"]);
    missing(message).or_else(|| missing(text(&claim()?["message"])))
}

/// A cluster autoscaler can add a node that nothing matches yet, and says in events whether it will.
fn with_autoscaler(subject: &Subject, pod: &Value, mut diagnosis: Diagnosis) -> Diagnosis {
    let event = subject.latest_event(pod, &["TriggeredScaleUp", "NotTriggerScaleUp", "FailedScaleUp"]);
    let depends_on_nodes = matches!(diagnosis.cause, Cause::NoNodeSelector | Cause::NoNodeTaint | Cause::NoNodeSize);
    match event.map(|event| text(&event["reason"])) {
        Some("TriggeredScaleUp") => {
            let scaling = Diagnosis::new(Cause::ScalingUp, Outlook::Yes, "the autoscaler is adding nodes for it");
            diagnosis = Diagnosis { evidence: diagnosis.evidence, ..scaling };
        }
        Some("FailedScaleUp") => {
            diagnosis.outlook = Some(Outlook::Maybe);
            diagnosis = diagnosis.detail("the autoscaler tried to add nodes, and failed");
        }
        None if depends_on_nodes && !subject.can_see(Resource::Events) => diagnosis.outlook = Some(Outlook::Maybe),
        _ => {}
    }
    diagnosis.citing_event(pod, event)
}

/// Narrows the nodes down by selector, taints and size. `None` if some are left, or they cannot be seen.
fn by_nodes(subject: &Subject, pod: &Value) -> Option<Diagnosis> {
    if !subject.can_see(Resource::Nodes) {
        return None;
    }
    if let Some(split) = split_slice(subject, pod) {
        return Some(split);
    }
    let all = subject.consult(Resource::Nodes).all(Resource::Nodes);
    let mut nodes: Vec<_> = all.iter().collect();
    for wanted in Cursor::of(pod).at(&["spec", "nodeSelector"]).entries() {
        let has_it = |node: &Value| node["metadata"]["labels"][wanted.name] == *wanted.value;
        nodes.retain(|node| has_it(node));
        if nodes.is_empty() {
            let besides = if all.iter().any(has_it) { " as well as the others that it selects" } else { "" };
            let reason = format!("no node has the label `{}={}`{besides}", wanted.name, wanted.text());
            return Some(no_match(reason).blame(Blame::pod(pod, &["nodeSelector", wanted.name])));
        }
    }
    let tolerations = Vec::<Toleration>::deserialize(&pod["spec"]["tolerations"]).unwrap_or_default();
    let barrier = nodes.iter().find_map(|node| untolerated(node, &tolerations));
    nodes.retain(|node| untolerated(node, &tolerations).is_none());
    match barrier {
        Some(taint) if nodes.is_empty() => Some(tainted(&taint.key)),
        _ => too_small(subject, pod, &nodes),
    }
}

/// Kueue's topology-aware scheduling pins a pod to a host, and JobSet pins it to the node pool of its slice's first pod.
fn split_slice(subject: &Subject, pod: &Value) -> Option<Diagnosis> {
    let selector = &pod["spec"]["nodeSelector"];
    let (host, pool) = (selector[HOSTNAME].as_str()?, selector[gke::NODE_POOL].as_str()?);
    let node = subject.consult(Resource::Nodes).all(Resource::Nodes).iter().find(|it| label(it, HOSTNAME) == host)?;
    let actual = label(node, gke::NODE_POOL);
    (actual != pool).then(|| {
        Diagnosis::new(Cause::SplitSlice, Outlook::No, "Kueue spread one slice over several node pools")
            .detail(format!(
                "pod {} must be in {}, and was given a node of {}",
                quoted(name(pod)),
                quoted(pool),
                quoted(actual)
            ))
            .cure(format!("make `{}` the level that `place` requires, and apply with `--recreate`", gke::NODE_POOL))
    })
}

fn untolerated(node: &Value, tolerations: &[Toleration]) -> Option<Taint> {
    let taints = items(&node["spec"]["taints"]).iter().filter_map(|taint| Taint::deserialize(taint).ok());
    let mut barriers = taints.filter(|taint| taint.effect != "PreferNoSchedule");
    barriers.find(|taint| !tolerations.iter().any(|toleration| quota::tolerates(toleration, taint)))
}

fn too_small(subject: &Subject, pod: &Value, nodes: &[&Value]) -> Option<Diagnosis> {
    let kind = subject.summary.kind.kind();
    let alone = PodSet::of_one(kind, Cursor::of(pod));
    pod_requests(&alone).into_iter().find_map(|(resource, asked)| {
        let offered = |node: &&Value| Cursor::of(node).at(&["status", "allocatable", resource]).quantity();
        let most = nodes.iter().map(|node| offered(node).unwrap_or_default()).max().filter(|most| *most < asked)?;
        let (asked, most) = (quota::shown(resource, asked), quota::shown(resource, most));
        let container = text(&pod["spec"]["containers"][0]["name"]);
        Some(
            Diagnosis::new(Cause::NoNodeSize, Outlook::No, "no node is large enough")
                .detail(format!("a pod asks for {asked} {}, and the largest has {most}", quota::noun(resource)))
                .cure("ask for less in `resources`, or choose a larger machine")
                .blame(Blame::pod(pod, &["containers", container, "resources", "requests", resource])),
        )
    })
}

/// The scheduler counts each node under the first test that it fails, so the latest test says most.
fn by_message(pod: &Value, message: &str) -> Diagnosis {
    let busy = |detail: String| {
        Diagnosis::new(Cause::NoNodeFree, Outlook::Maybe, "no node has room for it")
            .detail(detail)
            .cure("wait for other pods to end, ask for less, or have nodes added")
    };
    if let Some([resource]) = words(message, "Insufficient {}") {
        return busy(format!("those that suit it have too little {} left", quoted(resource.trim_end_matches('.'))));
    }
    if ["anti-affinity", "pod affinity", "free ports", "Too many pods"].iter().any(|sign| message.contains(sign)) {
        return busy("those that suit it are taken by other pods".into());
    }
    match (message.contains(SELECTOR), message.contains(TAINT)) {
        (true, false) => no_match("no node matches its selector".into()).blame(Blame::pod(pod, &["nodeSelector"])),
        (false, true) => tainted(words(message, "untolerated taint {{}:").map_or("", |[key]| key)),
        (true, true) => {
            Diagnosis::new(Cause::NoNode, Outlook::Maybe, "no node suits both its selector and its tolerations")
                .cure("compare its hardware, `node_selector` and `tolerations` with the cluster's nodes")
        }
        (false, false) => Diagnosis::new(Cause::NoNode, Outlook::Maybe, "the scheduler finds no node for it"),
    }
}

fn no_match(reason: String) -> Diagnosis {
    Diagnosis::new(Cause::NoNodeSelector, Outlook::No, reason)
        .cure("change its hardware, `capacity` or `node_selector`, or have such nodes added")
}

/// `key` is empty where the scheduler does not name the taint.
fn tainted(key: &str) -> Diagnosis {
    let taint = if key.is_empty() { "a taint".to_owned() } else { format!("the taint {}", quoted(key)) };
    let reason = format!("the nodes that suit it have {taint}");
    // Kubernetes sets these itself, on a node that is unwell or cordoned.
    if key.starts_with("node.kubernetes.io/") {
        return Diagnosis::new(Cause::NoNodeTaint, Outlook::Maybe, reason)
            .cure("if this lasts, have the nodes repaired");
    }
    Diagnosis::new(Cause::NoNodeTaint, Outlook::No, reason)
        .cure("add it to `tolerations`, if those nodes are meant for this")
}
