//! PriorityClasses and Kueue's objects.

mod admission;
mod flavor;
mod multikueue;
mod priority;
mod queue;
mod quota;

use std::collections::HashSet;

use indexmap::IndexMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Serialize;

pub use priority::priority_classes;

use super::{non_empty, traced, traced_list, traced_map};
use crate::base::source::At;
use crate::base::units::Version;
use crate::ir::{Admission, Cluster, Flavor, Queue};
use crate::k8s::kueue::Resource;
use crate::k8s::since;
use crate::k8s::{Draft, Kind, Trace};

/// Kueue's objects for a cluster, with only these of its flavors.
pub fn cluster<'a>(cluster: &Cluster, flavors: impl Iterator<Item = &'a Flavor> + Clone) -> Vec<Draft> {
    let api = Api(cluster.kueue_api());
    let mut drafts = priority::workload_priority_classes(&cluster.workload_priorities, api);
    drafts.extend(cluster.provisioning.iter().map(|config| admission::provisioning(config, api)));
    drafts.extend(cluster.worker_clusters.iter().map(|worker| multikueue::worker_cluster(worker, api)));
    drafts.extend(cluster.multikueue.iter().map(|config| multikueue::config(config, api)));
    drafts.extend(cluster.admission_checks.iter().map(|check| admission::check(check, api)));
    drafts.extend(cluster.cohorts.iter().map(|cohort| queue::cohort(cohort, api)));
    drafts.extend(flavors_and_queues(flavors, own_checks(cluster.flavors()), &cluster.queues, api));
    drafts
}

/// The objects of flavors and queues that no `[cluster]` declares.
pub fn queues<'a>(flavors: impl Iterator<Item = &'a Flavor> + Clone, queues: &[Queue], release: Version) -> Vec<Draft> {
    flavors_and_queues(flavors.clone(), own_checks(flavors), queues, Api(release))
}

/// The check that pwc adds for a flavor, by the flavor's name.
type OwnChecks<'a> = IndexMap<&'a str, At<Admission>>;

fn own_checks<'a>(flavors: impl Iterator<Item = &'a Flavor>) -> OwnChecks<'a> {
    flavors.filter_map(|flavor| Some((flavor.name.as_str(), flavor.check?))).collect()
}

/// Each object comes after those that it refers to.
fn flavors_and_queues<'a>(
    flavors: impl Iterator<Item = &'a Flavor>,
    checks: OwnChecks,
    queues: &[Queue],
    api: Api,
) -> Vec<Draft> {
    let mut drafts = Vec::new();
    let mut topologies = HashSet::new();
    for flavor in flavors {
        if let Some(name) = flavor.topology()
            && !flavor.levels.is_empty()
            && topologies.insert(name)
        {
            drafts.push(flavor::topology(name, &flavor.levels, api));
        }
        drafts.push(flavor::flavor(flavor, api));
    }
    for check in [Admission::Flex, Admission::SuperSlice] {
        if let Some(cause) = checks.values().find(|cause| ***cause == check) {
            drafts.extend(admission::own(*cause, api));
        }
    }
    for queue in queues {
        drafts.push(queue::cluster_queue(queue, &checks, api));
        drafts.extend(queue.local_queues.iter().map(|local| queue::local_queue(local, queue, api)));
    }
    drafts
}

/// The newest API version of this release of Kueue.
#[derive(Clone, Copy)]
struct Api(Version);

impl Api {
    fn is_v1beta2(self) -> bool {
        self.0 >= since::kueue::V1BETA2
    }

    fn draft(self, kind: Kind, metadata: ObjectMeta, spec: impl Serialize, trace: Trace) -> Draft {
        let object = Resource {
            api_version: Some(kind.api_version_for(self.0)),
            kind: Some(kind.to_string()),
            metadata: Some(metadata),
            spec: Some(spec),
        };
        Draft::new(&object, trace)
    }
}

fn named(name: &str) -> ObjectMeta {
    ObjectMeta { name: Some(name.into()), ..ObjectMeta::default() }
}
