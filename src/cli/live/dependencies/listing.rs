//! Lists a namespace's dependencies, and all that could use them, in one call.

use std::collections::BTreeSet;

use crate::base::json::Value;
use crate::cli::live::kubectl::{GET, Kubectl, KubectlError, parse_objects};
use crate::cli::live::objects::LiveObjects;
use crate::k8s::{Kind, labels};

/// Kubernetes' own resources that hold a pod or its template.
const BUILT_IN_USERS: &str =
    "pods,controllerrevisions.apps,deployments.apps,statefulsets.apps,daemonsets.apps,jobs.batch,cronjobs.batch";

pub struct Listing {
    pub objects: Vec<Value>,
    /// False if there is a kind of user that the caller may not list.
    pub has_all_users: bool,
}

pub struct Lister {
    /// Without those that the cluster has proved to lack.
    kinds: Vec<Kind>,
}

impl Lister {
    pub fn new(dependencies: BTreeSet<Kind>) -> Self {
        // kubectl lists them in this order, so a dependency is never newer than the list of its users.
        Self { kinds: dependencies.into_iter().chain([Kind::JobSet, Kind::LeaderWorkerSet]).collect() }
    }

    /// The objects in `known` are read by name if they may not be listed.
    pub fn list(&mut self, kubectl: &Kubectl, known: &[Value]) -> Result<Listing, KubectlError> {
        let (mut objects, refusals) = self.list_permitted(kubectl)?;
        let is_of_dependency = |refusal: &String| {
            Kind::DEPENDENCIES.iter().any(|kind| refusal.contains(&format!("resource \"{}\"", kind.plural())))
        };
        if refusals.iter().any(is_of_dependency) {
            let listed = LiveObjects::new(&objects);
            let unseen = Vec::from_iter(known.iter().filter(|object| listed.find(object).is_none()).cloned());
            if !unseen.is_empty() {
                objects.extend(kubectl.get(&["--show-managed-fields"], &unseen)?);
            }
        }
        Ok(Listing { objects, has_all_users: refusals.iter().all(is_of_dependency) })
    }

    /// The objects, and kubectl's line for each resource that is forbidden. kubectl goes on past those.
    fn list_permitted(&mut self, kubectl: &Kubectl) -> Result<(Vec<Value>, Vec<String>), KubectlError> {
        // A JobSet's volumes cannot change, so its Jobs and pods, which may be very many, would add nothing.
        let selector = format!("--selector=!{}", labels::jobset::JOB_INDEX);
        loop {
            let resources = String::from_iter(self.kinds.iter().map(|kind| kind.resource() + ",")) + BUILT_IN_USERS;
            let arguments = [GET, &["--show-managed-fields", &selector, &resources]].concat();
            let reply = kubectl.call(&arguments, &[]);
            let refusals = match reply.outcome {
                Ok(()) => Vec::new(),
                Err(KubectlError::NoSuchKind(missing)) if self.kinds.iter().any(|kind| kind.plural() == missing) => {
                    self.kinds.retain(|kind| kind.plural() != missing);
                    continue;
                }
                Err(error) => match error.only_forbidden() {
                    Some(lines) => lines.to_vec(),
                    None => return Err(error),
                },
            };
            return Ok((parse_objects(&reply.stdout)?, refusals));
        }
    }
}
