//! Reads the objects that a diagnosis asks for, and no others. Each resource is read at most once, for all workloads.

use std::collections::BTreeSet;

use super::kubectl::{GET, Kubectl, KubectlError, in_parallel, objects_only};
use super::objects::selector;
use crate::base::json::Value;
use crate::status::{self, Diagnosis, Resource, Snapshot, Summary, WorkloadKind};

/// Most events are of these kinds, and say only that all is well.
const ROUTINE_EVENTS: [&str; 7] =
    ["Scheduled", "Pulled", "Created", "Started", "Killing", "SuccessfulCreate", "SuccessfulDelete"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Enough for a short reason. It leaves out nodes, queues and other namespaces.
    Reason,
    Full,
}

/// The diagnosis of each workload. What cannot be read is noted in the snapshot, and done without.
pub fn diagnose(kubectl: &Kubectl, snapshot: &mut Snapshot, workloads: &[Summary], depth: Depth) -> Vec<Diagnosis> {
    let is_detail =
        |it| matches!(it, Resource::Nodes | Resource::LocalQueues | Resource::ClusterQueues | Resource::AllAdmissions);
    loop {
        let diagnoses: Vec<_> = workloads.iter().map(|workload| status::diagnose(workload, snapshot)).collect();
        let mut wanted: BTreeSet<_> = diagnoses.iter().flat_map(|diagnosis| diagnosis.consulted.clone()).collect();
        wanted.retain(|&it| !snapshot.is_read(it) && snapshot.why_hidden(it).is_none());
        wanted.retain(|&it| depth == Depth::Full || !is_detail(it));
        if wanted.is_empty() {
            return diagnoses;
        }
        for (resource, found) in wanted.iter().zip(in_parallel(&wanted, |&it| read(kubectl, it, workloads))) {
            record(snapshot, *resource, found);
        }
    }
}

pub fn record(snapshot: &mut Snapshot, resource: Resource, found: Result<Vec<Value>, KubectlError>) {
    match found {
        Ok(objects) => snapshot.add(resource, objects),
        Err(KubectlError::NoSuchKind(_)) => snapshot.add(resource, Vec::new()),
        Err(error) if error.is_forbidden() => snapshot.hide(resource, "you may not list them".into()),
        Err(error) => snapshot.hide(resource, error.to_string()),
    }
}

/// The objects of one resource, narrowed to these workloads where labels allow it.
pub fn read(kubectl: &Kubectl, resource: Resource, workloads: &[Summary]) -> Result<Vec<Value>, KubectlError> {
    let name = resource.api_name();
    match resource {
        Resource::Pods | Resource::Jobs | Resource::StatefulSets => {
            let mut objects = Vec::new();
            for kind in
                WorkloadKind::ALL.into_iter().filter(|kind| [Resource::Pods, kind.children()].contains(&resource))
            {
                let names: Vec<_> = workloads.iter().filter(|it| it.kind == kind).map(|it| it.name.as_str()).collect();
                if !names.is_empty() {
                    objects.extend(get(kubectl, &[&name, &selector(kind, &names)])?);
                }
            }
            Ok(objects)
        }
        Resource::Events => {
            let terms = ROUTINE_EVENTS.map(|reason| format!("reason!={reason}"));
            get(kubectl, &[&name, &format!("--field-selector={}", terms.join(","))])
        }
        Resource::AllAdmissions => get(kubectl, &[&name, "--all-namespaces"]),
        _ => get(kubectl, &[&name]),
    }
}

/// As [`Kubectl::get`], but keeping only the fields that `status` reads.
pub fn get(kubectl: &Kubectl, arguments: &[&str]) -> Result<Vec<Value>, KubectlError> {
    let output = kubectl.run(&[GET, arguments].concat(), &[])?;
    objects_only(status::read(&output).map_err(|_| KubectlError::Nonsense)?)
}
