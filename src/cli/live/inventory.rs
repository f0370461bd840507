//! Reads what `pwc import --from-cluster` needs, as far as the user may list it.

use super::kubectl::{Kubectl, KubectlError, in_parallel};
use crate::base::json::Value;
use crate::base::wording::list;
use crate::cli::{Failure, Result};
use crate::import::{NAMESPACE, NODE};
use crate::k8s::Kind;

const KINDS: [Kind; 11] = [
    Kind::ClusterQueue,
    Kind::LocalQueue,
    Kind::ResourceFlavor,
    Kind::Cohort,
    Kind::Topology,
    Kind::AdmissionCheck,
    Kind::ProvisioningRequestConfig,
    Kind::MultiKueueConfig,
    Kind::MultiKueueCluster,
    Kind::WorkloadPriorityClass,
    Kind::PriorityClass,
];

#[derive(Default)]
pub struct Inventory {
    pub objects: Vec<Value>,
    /// The kinds of which the user may not list all.
    pub unlisted: Vec<&'static str>,
    pub notes: Vec<String>,
}

pub fn inventory(kubectl: &Kubectl) -> Result<Inventory> {
    let mut resources = Vec::from(KINDS.map(|kind| (kind.name(), kind.resource())));
    resources.extend([(NODE, "nodes".to_owned()), (NAMESPACE, "namespaces".to_owned())]);
    let answers = in_parallel(&resources, |(_, resource)| match kubectl.namespace {
        Some(_) => kubectl.get(&[resource], &[]),
        None => kubectl.get(&[resource, "--all-namespaces"], &[]),
    });

    let (mut inventory, mut forbidden) = (Inventory::default(), Vec::new());
    for ((kind, _), answer) in resources.into_iter().zip(answers) {
        match answer {
            Ok(objects) => inventory.objects.extend(objects),
            Err(KubectlError::NoSuchKind(_)) if kind == Kind::ClusterQueue.name() => {
                let message =
                    format!("Kueue is not installed on this cluster: it has no {} CRD", Kind::ClusterQueue.resource());
                return Err(
                    Failure::input(message).help("check `--context`, or describe the nodes in `[cluster.pools]`")
                );
            }
            // Older releases lack some of the kinds.
            Err(KubectlError::NoSuchKind(_)) => {}
            Err(error) if error.is_forbidden() => {
                inventory.unlisted.push(kind);
                if kind != Kind::LocalQueue.name() || !inventory.add_own_local_queues(kubectl)? {
                    forbidden.push(kind);
                }
            }
            Err(error) => return Err(error.into()),
        }
    }
    if forbidden.contains(&Kind::ClusterQueue.name()) {
        return Err(Failure::input("you may not list ClusterQueues on this cluster, and they hold the quota")
            .help("ask for that permission, or have an administrator run `pwc import --from-cluster`"));
    }
    if !forbidden.is_empty() {
        let kinds = list(forbidden, "or");
        inventory.notes.push(format!("you may not list objects of the kind {kinds}, so what they say stays unknown"));
    }
    Ok(inventory)
}

impl Inventory {
    /// Falls back on the context's namespace. False if that is forbidden too.
    fn add_own_local_queues(&mut self, kubectl: &Kubectl) -> Result<bool> {
        match kubectl.get(&[&Kind::LocalQueue.resource()], &[]) {
            Ok(objects) => self.objects.extend(objects),
            Err(error) if error.is_forbidden() => return Ok(false),
            Err(error) => return Err(error.into()),
        }
        self.notes.push("you may not list the LocalQueues of every namespace, so only your own are read".into());
        Ok(true)
    }
}
