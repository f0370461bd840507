//! The field of a workload that lies behind a cause, and from it the key of the spec.

use super::fields::label;
use crate::base::json::Value;
use crate::base::source::Span;
use crate::k8s::Object;
use crate::k8s::labels::{jobset, lws};
use crate::k8s::view::{Cursor, PodSet, pod_sets};

/// A step of a path is a field, or the `name` of a list's item.
#[derive(Clone, Debug)]
pub enum Blame {
    Workload(Vec<String>),
    /// A path in the pod spec of one pod set.
    Pods {
        set: String,
        path: Vec<String>,
    },
    /// Wherever a pod spec first refers to an object by this name, within a field that has one of these names.
    Reference {
        name: String,
        within: &'static [&'static str],
    },
    /// The size of one pod set.
    Count {
        set: String,
    },
}

impl Blame {
    pub fn workload(path: &[&str]) -> Self {
        Self::Workload(owned(path))
    }

    pub fn pod(pod: &Value, path: &[&str]) -> Self {
        Self::Pods { set: pod_set_of(pod).into(), path: owned(path) }
    }

    /// The text that caused this field of a compiled workload, if it has the field.
    pub fn span(&self, workload: &Object) -> Option<Span> {
        let root = Cursor::root(workload);
        let sets = pod_sets(root);
        let field = match self {
            Self::Workload(path) => follow(root, path),
            Self::Pods { set, path } => follow(pod_set_named(&sets, set)?.spec(), path),
            Self::Reference { name, within } => sets.iter().find_map(|pods| reference(pods.spec(), name, within))?,
            Self::Count { set } => {
                let pods = pod_set_named(&sets, set)?;
                match pods.job {
                    Some(job) if pods.copies > 1 => job.get("replicas"),
                    Some(job) => job.at(&["template", "spec", "parallelism"]),
                    None => root.at(&["spec", "leaderWorkerTemplate", "size"]),
                }
            }
        };
        // What no key caused is recorded under the workload's name, which is no help.
        (field.exists() && !field.span().is_nowhere() && field.span() != root.span()).then_some(field.span())
    }
}

/// The name of the pod set that a live pod came from.
pub fn pod_set_of(pod: &Value) -> &str {
    match label(pod, lws::WORKER_INDEX) {
        "" => label(pod, jobset::REPLICATED_JOB),
        "0" => "leader",
        _ => "worker",
    }
}

/// An LWS with one template goes by several names: `leader` and `worker` here, and `main` to Kueue.
pub fn pod_set_named<'a>(sets: &[PodSet<'a>], name: &str) -> Option<PodSet<'a>> {
    let of_lws = sets.last().filter(|pods| pods.job.is_none());
    sets.iter().find(|pods| pods.name == name).or(of_lws).copied()
}

fn owned(path: &[&str]) -> Vec<String> {
    path.iter().map(|&step| step.to_owned()).collect()
}

fn follow<'a>(start: Cursor<'a>, path: &'a [String]) -> Cursor<'a> {
    path.iter().fold(start, |node, step| node.named(step).unwrap_or_else(|| node.get(step)))
}

fn reference<'a>(spec: Cursor<'a>, name: &str, within: &[&str]) -> Option<Cursor<'a>> {
    let mut found = None;
    spec.walk(&mut |table| {
        let is_reference = |field: &Cursor| within.contains(&field.name) || within.contains(&field.parent);
        found = found.or_else(|| table.entries().find(|field| field.text() == name && is_reference(field)));
    });
    found
}
