//! Numbers a workload's pods as hosts, from 0, in the order of its spec. A Pathways head comes first.

use std::collections::{BTreeMap, HashMap};

use super::containers::statuses;
use super::fields::{is_being_deleted, label, name};
use super::resource::Resource;
use super::snapshot::Snapshot;
use super::subject::Subject;
use super::summary::{Summary, WorkloadKind};
use crate::base::json::Value;
use crate::ir::{MAIN_CONTAINER, is_pathways_server};
use crate::k8s::labels::{COMPLETION_INDEX, jobset, lws};
use crate::k8s::text;
use crate::k8s::view::Cursor;

/// The newest pod of one host.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub number: u64,
    pod: &'a Value,
}

/// The hosts that have a pod, in order.
pub fn hosts<'a>(workload: &'a Summary, snapshot: &'a Snapshot) -> Vec<Host<'a>> {
    let age = |host: &Host<'a>| (text(&host.pod["metadata"]["creationTimestamp"]), !is_being_deleted(host.pod));
    let mut all = numbered(&Subject::new(workload, snapshot));
    all.sort_by_cached_key(age);
    let newest: BTreeMap<_, _> = all.into_iter().map(|host| (host.number, host)).collect();
    newest.into_values().collect()
}

/// All its pods, those that have been replaced included.
pub fn pods_in_order<'a>(subject: &Subject<'a>) -> Vec<&'a Value> {
    let mut all = numbered(subject);
    all.sort_by_key(|host| host.number);
    all.into_iter().map(|host| host.pod).collect()
}

fn numbered<'a>(subject: &Subject<'a>) -> Vec<Host<'a>> {
    // For each pod set, its first host and the hosts in one copy of it.
    let (mut layout, mut total) = (HashMap::new(), 0_u64);
    for pods in subject.pod_sets() {
        layout.insert(pods.name, (total, pods.size.unsigned_abs()));
        total = total.saturating_add(pods.count().unsigned_abs());
    }
    let host = |pod: &'a Value| {
        let index = |key| label(pod, key).parse::<u64>().unwrap_or(0);
        let ((first, size), copy, within) = match subject.summary.kind {
            WorkloadKind::JobSet => {
                let place = layout.get(label(pod, jobset::REPLICATED_JOB)).copied().unwrap_or((total, 1));
                (place, index(jobset::JOB_INDEX), index(COMPLETION_INDEX))
            }
            WorkloadKind::LeaderWorkerSet => ((0, total), index(lws::GROUP_INDEX), index(lws::WORKER_INDEX)),
        };
        Host { number: first.saturating_add(copy.saturating_mul(size)).saturating_add(within), pod }
    };
    subject.parts(Resource::Pods).into_iter().map(host).collect()
}

impl<'a> Host<'a> {
    pub fn pod_name(self) -> &'a str {
        name(self.pod)
    }

    /// Tells this pod from one that had its name before.
    pub fn pod_uid(self) -> &'a str {
        text(&self.pod["metadata"]["uid"])
    }

    pub fn containers(self) -> impl Iterator<Item = &'a str> + Clone {
        let spec = Cursor::of(self.pod).get("spec");
        spec.get("containers").names().chain(spec.get("initContainers").names())
    }

    /// The user's program or, in a pod that runs only Pathways' servers, the first of those.
    pub fn main_container(self) -> &'a str {
        let mut names = Cursor::of(self.pod).at(&["spec", "containers"]).names();
        let program = names.clone().find(|name| *name == MAIN_CONTAINER);
        let program = program.or(names.clone().find(|name| !is_pathways_server(name)));
        program.or(names.next()).unwrap_or_default()
    }

    /// Whether the container has run, and so has a log.
    pub fn has_started(self, container: &str) -> bool {
        statuses(self.pod).any(|(_, status)| {
            let states =
                [&status["state"]["running"], &status["state"]["terminated"], &status["lastState"]["terminated"]];
            status["name"] == container && states.iter().any(|state| state.is_object())
        })
    }

    /// Whether its containers will never run again.
    pub fn has_ended(self) -> bool {
        ["Succeeded", "Failed"].contains(&text(&self.pod["status"]["phase"]))
    }
}
