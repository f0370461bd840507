//! A pod's own `priority` against its class. The API server refuses the pod unless they agree.

use super::report::Blame;
use crate::base::diagnostic::Sink;
use crate::base::wording::quoted;
use crate::ir::{Cluster, PRIORITIES};
use crate::k8s::view::PodSet;

pub fn check_priorities(pod_sets: &[Vec<PodSet>], cluster: &Cluster, sink: &mut Sink) {
    for pods in pod_sets.iter().flatten() {
        let (priority, class) = (pods.spec().get("priority"), pods.spec().get("priorityClassName").text());
        if let Some(stated) = priority.int()
            && let Some(value) = value_of(class, cluster).filter(|value| *value != stated)
        {
            priority
                .refuse(sink, &format!("must be {value}, the value of the class {}", quoted(class)))
                .help("delete it: the class sets it");
        }
    }
}

fn value_of(class: &str, cluster: &Cluster) -> Option<i64> {
    match cluster.priorities.get(class) {
        Some(stated) => Some(stated.value.value.into()),
        None if cluster.is_verbatim => None,
        None => PRIORITIES.iter().find(|(name, _)| *name == class).map(|(_, value)| i64::from(*value)),
    }
}
