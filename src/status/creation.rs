//! Why pods do not come to exist, and the objects that they name and that are missing.

use super::blame::Blame;
use super::diagnosis::{Cause, Diagnosis, Outlook, brief};
use super::fields::{is, is_being_deleted, label, words};
use super::resource::Resource;
use super::subject::Subject;
use super::summary::WorkloadKind;
use crate::base::json::Value;
use crate::base::wording::quoted;
use crate::k8s::labels::kueue;
use crate::k8s::{Kind, text};

/// An object that pods can name.
struct Dependency {
    cause: Cause,
    kind: &'static str,
    /// How Kubernetes says that one is missing.
    complaint: &'static str,
    /// The fields of a pod spec that name one.
    fields: &'static [&'static str],
}

const PRIORITY_CLASS: Dependency = Dependency {
    cause: Cause::MissingPriorityClass,
    kind: "PriorityClass",
    complaint: "no PriorityClass with name {} was found",
    fields: &["priorityClassName"],
};

const DEPENDENCIES: [Dependency; 6] = [
    PRIORITY_CLASS,
    Dependency {
        cause: Cause::MissingServiceAccount,
        kind: "ServiceAccount",
        complaint: "serviceaccount \"{}\" not found",
        fields: &["serviceAccountName"],
    },
    Dependency {
        cause: Cause::MissingSecret,
        kind: "Secret",
        complaint: "secret \"{}\" not found",
        fields: &["secret", "secretRef", "secretKeyRef"],
    },
    Dependency {
        cause: Cause::MissingConfigMap,
        kind: "ConfigMap",
        complaint: "configmap \"{}\" not found",
        fields: &["configMap", "configMapRef", "configMapKeyRef"],
    },
    Dependency {
        cause: Cause::MissingClaim,
        kind: "PersistentVolumeClaim",
        complaint: "persistentvolumeclaim \"{}\" not found",
        fields: &["claimName"],
    },
    Dependency {
        cause: Cause::MissingClaim,
        kind: "ResourceClaimTemplate",
        complaint: "resourceclaimtemplate.resource.k8s.io \"{}\" not found",
        fields: &["resourceClaimTemplateName"],
    },
];

impl Dependency {
    fn missing(&self, name: &str) -> Diagnosis {
        Diagnosis::new(self.cause, Outlook::No, format!("{} {} does not exist", self.kind, quoted(name)))
            .cure(format!("create it, and the workload goes on by itself; or name another {}", self.kind))
            .blame(Blame::Reference { name: name.into(), within: self.fields })
    }
}

/// The missing object, or the missing key of one, that a message of Kubernetes complains of.
pub fn missing(message: &str) -> Option<Diagnosis> {
    if let Some([key, kind, path]) = words(message, "couldn't find key {} in {} {}") {
        let dependency = DEPENDENCIES.iter().find(|dependency| dependency.kind == kind)?;
        let name = path.rsplit('/').next().unwrap_or(path);
        let reason = format!("{kind} {} has no key {}", quoted(name), quoted(key));
        return Some(Diagnosis { reason, ..dependency.missing(name) }.cure("add the key, or name one that it has"));
    }
    DEPENDENCIES.iter().find_map(|it| words(message, it.complaint).map(|[name]| it.missing(name)))
}

/// The class that sets its place in Kueue's line, if the cluster is known to lack it. No event tells of that.
pub fn missing_priority_class(subject: &Subject) -> Option<Diagnosis> {
    let class = subject.summary.priority.as_deref()?;
    let lacks = |resource, kind| subject.can_see(resource) && subject.find(resource, kind, class).is_none();
    if label(subject.object, kueue::PRIORITY_CLASS).is_empty() {
        return lacks(Resource::PriorityClasses, Kind::PriorityClass.name()).then(|| PRIORITY_CLASS.missing(class));
    }
    let dependency = Dependency { kind: "WorkloadPriorityClass", ..PRIORITY_CLASS };
    let blame = Blame::workload(&["metadata", "labels", kueue::PRIORITY_CLASS]);
    lacks(Resource::WorkloadPriorityClasses, dependency.kind).then(|| dependency.missing(class).blame(blame))
}

/// The API server's refusal of pods, or of the Jobs and StatefulSets that make them.
pub fn refused(subject: &Subject) -> Option<Diagnosis> {
    let children = children(subject);
    // An event outlives its cause, so only an object that still lacks something counts.
    let mut makers: Vec<_> = children.iter().copied().filter(|child| lacks_pods(child)).collect();
    if (children.len() as u64) < expected_children(subject) {
        makers.push(subject.object);
    }
    makers.into_iter().find_map(|maker| {
        let events = subject.events(maker).into_iter();
        let refusals = events.filter(|it| ["FailedCreate", "JobCreationFailed"].contains(&text(&it["reason"])));
        let message = refusals.map(|it| text(&it["message"])).find(|message| !is_routine(message))?;
        Some(missing(message).unwrap_or_else(|| refusal(message)).citing(maker, message))
    })
}

/// JobSet refuses the other pods of a slice until the first has a node, in healthy jobs too.
fn is_routine(message: &str) -> bool {
    ["follower pod", "expected, transient error", "already exists"].iter().any(|sign| message.contains(sign))
}

fn refusal(message: &str) -> Diagnosis {
    let refused =
        |outlook, by: String| Diagnosis::new(Cause::PodsRefused, outlook, format!("its pods are refused{by}"));
    if let Some([quota]) = words(message, "exceeded quota: {},") {
        refused(Outlook::Maybe, format!(" by ResourceQuota {}", quoted(quota)))
            .cure("wait for other pods of the namespace to end, ask for less, or have the quota raised")
    } else if let Some([level]) = words(message, "violates PodSecurity \"{}\"") {
        refused(Outlook::No, format!(" by Pod Security {}", quoted(level)))
            .cure("drop what that level forbids, or use a namespace that allows it")
    } else if let Some([webhook]) = words(message, "failed calling webhook \"{}\"") {
        refused(Outlook::Maybe, format!(", as webhook {} does not answer", quoted(webhook)))
            .cure("if this lasts, tell the cluster's owner")
    } else {
        let by = words(message, "admission webhook \"{}\" denied").map(|[it]| format!(" by webhook {}", quoted(it)));
        let why = message.split_once("is forbidden: ").map_or(message, |(_, why)| why);
        refused(Outlook::No, by.unwrap_or_else(|| format!(": {}", brief(why))))
            .cure("change the spec to meet that rule")
    }
}

pub fn no_children(subject: &Subject) -> Option<Diagnosis> {
    let (kind, resource) = (subject.summary.kind, subject.summary.kind.children());
    let is_elsewhere = subject.object["spec"]["managedBy"] == kueue::MULTIKUEUE;
    // A controller that has written a status is at work.
    let is_untouched = subject.object["status"].as_object().is_none_or(|status| status.is_empty());
    if is_elsewhere || !is_untouched || !subject.can_see(resource) || !children(subject).is_empty() {
        return None;
    }
    let reason = format!("the {kind} controller has made no {} for it", resource.noun());
    Some(
        Diagnosis::new(Cause::NoChildren, Outlook::Maybe, reason)
            .cure("if this lasts, check that the controller is running"),
    )
}

fn children<'a>(subject: &Subject<'a>) -> Vec<&'a Value> {
    let mut children = subject.parts(subject.summary.kind.children());
    children.retain(|child| !is_being_deleted(child));
    children
}

fn expected_children(subject: &Subject) -> u64 {
    let spec = &subject.object["spec"];
    match subject.summary.kind {
        WorkloadKind::JobSet => {
            subject.pod_sets().iter().fold(0, |sum, pods| sum.saturating_add(pods.copies.unsigned_abs()))
        }
        // One StatefulSet of leaders, and one of workers for each replica that has any.
        _ if spec["leaderWorkerTemplate"]["size"].as_u64() > Some(1) => {
            spec["replicas"].as_u64().unwrap_or(1).saturating_add(1)
        }
        WorkloadKind::LeaderWorkerSet => 1,
    }
}

fn lacks_pods(child: &Value) -> bool {
    let count = |field: &str| child["status"][field].as_u64().unwrap_or(0);
    let wanted = |field: &str| child["spec"][field].as_u64().unwrap_or(1);
    if child["kind"] == "StatefulSet" {
        return count("replicas") < wanted("replicas");
    }
    let is_idle = ["Suspended", "Complete", "Failed"].iter().any(|state| is(child, state));
    !is_idle && count("active").saturating_add(count("succeeded")) < wanted("parallelism")
}
