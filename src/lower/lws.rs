//! A LeaderWorkerSet for each group, or one for a Pathways cluster.

use super::pod::{self, PodOptions};
use super::{controller_metadata, int, serve, traced};
use crate::base::source::At;
use crate::ir::choices::{LwsRestart, LwsStart};
use crate::ir::{Entries, Hosts, Pod, Rollout, Serving, Workload};
use crate::k8s::labels::{self, gke};
use crate::k8s::lws::*;
use crate::k8s::{Draft, Kind, Trace};

/// What differs between the LWS of a group and that of a Pathways cluster.
struct LwsPlan<'a> {
    name: At<String>,
    replicas: At<u32>,
    serving: &'a Serving,
    /// `None` for a Pathways client, which is only a head.
    hosts: Option<&'a Hosts>,
    worker: &'a Pod,
    leader: Option<LeaderPod<'a>>,
}

enum LeaderPod<'a> {
    /// A host like the others. Its template is left out if it equals the workers' and has no keys of its own.
    Host { pod: &'a Pod, is_declared: bool },
    /// A CPU pod besides the hosts.
    Extra(&'a Pod),
}

pub fn lower(workload: &Workload, name: &At<String>) -> Vec<Draft> {
    let sets = match &workload.pathways {
        Some(pathways) => {
            let group = workload.groups.first();
            vec![LwsPlan {
                name: name.clone(),
                replicas: pathways.replicas,
                serving: &pathways.serving,
                hosts: group.map(|group| &group.hosts),
                worker: group.map_or(&pathways.head, |group| &group.worker),
                leader: group.map(|_| LeaderPod::Extra(&pathways.head)),
            }]
        }
        None => Vec::from_iter(workload.groups.iter().map(|group| LwsPlan {
            name: group.object_name(name),
            replicas: group.hosts.replicas,
            serving: &group.serving,
            hosts: Some(&group.hosts),
            worker: &group.worker,
            leader: group.leader.as_ref().map(|leader| {
                if leader.is_extra {
                    LeaderPod::Extra(&leader.pod)
                } else {
                    LeaderPod::Host { pod: &leader.pod, is_declared: leader.is_declared }
                }
            }),
        })),
    };
    let drafts = sets.iter().flat_map(|set| {
        let leaders = vec![(labels::lws::NAME, set.name.value.clone()), (labels::lws::WORKER_INDEX, "0".to_owned())];
        let service = serve::service(workload, &set.name, set.serving, leaders);
        [Some(set.lower(workload, name)), service, serve::autoscaler(workload, &set.name, set.serving)]
    });
    drafts.flatten().collect()
}

impl LwsPlan<'_> {
    fn lower(&self, workload: &Workload, owner: &At<String>) -> Draft {
        let sub_group_policy = self.sub_groups();
        let mut annotations = Entries::new();
        if let Some(hosts) = self.hosts.filter(|hosts| hosts.owns_node_pools()) {
            // The plain annotation would pin the workers to a CPU leader's pool, or all slices to one.
            let key = if sub_group_policy.is_some() {
                labels::lws::SUBGROUP_EXCLUSIVE_TOPOLOGY
            } else {
                labels::lws::EXCLUSIVE_TOPOLOGY
            };
            annotations.insert(key.to_owned(), hosts.hardware.with(gke::NODE_POOL.to_owned()));
        }
        let (metadata, mut trace) = controller_metadata(workload, &self.name, annotations);
        let rollout = &self.serving.rollout;
        let (template, inner) = self.templates(workload, owner);
        trace.nest(&["spec", "leaderWorkerTemplate"], inner);
        let restart = traced(rollout.restart.as_ref(), &["spec", "leaderWorkerTemplate", "restartPolicy"], &mut trace);
        let restart_policy = Some(match restart.unwrap_or(LwsRestart::Group) {
            LwsRestart::Group => RestartPolicy::RecreateGroupOnPodRestart,
            LwsRestart::GroupAfterStart => RestartPolicy::RecreateGroupAfterStart,
            LwsRestart::Pod => RestartPolicy::None,
        });
        // An autoscaler owns the count, and applying the manifest again must not reset it.
        let replicas = self.serving.autoscale.is_none().then_some(&self.replicas);
        let spec = LeaderWorkerSetSpec {
            replicas: traced(replicas, &["spec", "replicas"], &mut trace).map(int),
            startup_policy: traced(rollout.start.as_ref(), &["spec", "startupPolicy"], &mut trace).map(|start| {
                match start {
                    LwsStart::Together => StartupPolicy::LeaderCreated,
                    LwsStart::LeaderReady => StartupPolicy::LeaderReady,
                }
            }),
            rollout_strategy: rollout_strategy(rollout, &mut trace),
            network_config: None,
            leader_worker_template: Some(LeaderWorkerTemplate { restart_policy, sub_group_policy, ..template }),
        };
        trace.patch(&self.serving.lws_patch);
        let set = LeaderWorkerSet {
            api_version: Some(Kind::LeaderWorkerSet.api_version()),
            kind: Some(Kind::LeaderWorkerSet.to_string()),
            metadata: Some(metadata),
            spec: Some(spec),
        };
        Draft::new(&set, trace)
    }

    fn has_extra_leader(&self) -> bool {
        matches!(self.leader, Some(LeaderPod::Extra(_)))
    }

    /// Each slice is a subgroup, because LWS places hosts and numbers them for libtpu by subgroup.
    fn sub_groups(&self) -> Option<SubGroupPolicy> {
        let hosts = self.hosts.filter(|hosts| hosts.is_tpu() && (hosts.slices() > 1 || self.has_extra_leader()))?;
        let kind = if self.has_extra_leader() { SubGroupKind::LeaderExcluded } else { SubGroupKind::LeaderWorker };
        Some(SubGroupPolicy { sub_group_size: Some(int(hosts.per_slice())), sub_group_policy_type: Some(kind) })
    }

    fn templates(&self, workload: &Workload, owner: &At<String>) -> (LeaderWorkerTemplate, Trace) {
        let head = || PodOptions {
            avoid: workload.pathways.as_deref().map(pod::nodes_of_other_heads).unwrap_or_default(),
            ..PodOptions::default()
        };
        let host = |pod_set_group| match self.hosts {
            Some(hosts) => PodOptions {
                // A JobSet's pods lack LWS's label, so a second term avoids their pools too.
                avoid: if hosts.owns_node_pools() {
                    let other_replicas = pod::pools_of_others(labels::lws::GROUP_KEY, workload);
                    other_replicas.into_iter().chain([pod::pools_with(labels::jobset::JOB_KEY)]).collect()
                } else {
                    Vec::new()
                },
                slice_size: (hosts.slices() > 1).then(|| hosts.per_slice()),
                pod_set_group,
                ..PodOptions::default()
            },
            None => head(),
        };
        let lower = |pod, options| pod::lower(pod, owner, options);
        // Kueue places the two templates of a replica's hosts as one group.
        let grouped = |leader| (Some(lower(leader, host(Some("replica")))), lower(self.worker, host(Some("replica"))));
        let (leader, worker) = match self.leader {
            None => (None, lower(self.worker, host(None))),
            Some(LeaderPod::Extra(pod)) => (Some(lower(pod, head())), lower(self.worker, host(None))),
            Some(LeaderPod::Host { pod, is_declared: true }) => grouped(pod),
            Some(LeaderPod::Host { pod, is_declared: false }) => {
                let worker = lower(self.worker, host(None));
                if lower(pod, host(None)).0 == worker.0 { (None, worker) } else { grouped(pod) }
            }
        };

        let mut trace = Trace::default();
        let mut nest = |field, (template, inner)| {
            trace.nest(&[field], inner);
            template
        };
        let (leader_template, worker_template) =
            (leader.map(|leader| nest("leaderTemplate", leader)), Some(nest("workerTemplate", worker)));
        let size =
            self.hosts.map(|hosts| hosts.units.with(hosts.count().saturating_add(self.has_extra_leader().into())));
        let size = Some(traced(size.as_ref(), &["size"], &mut trace).map_or(1, int));
        (LeaderWorkerTemplate { size, leader_template, worker_template, ..LeaderWorkerTemplate::default() }, trace)
    }
}

fn rollout_strategy(rollout: &Rollout, trace: &mut Trace) -> Option<RolloutStrategy> {
    const PATH: [&str; 3] = ["spec", "rolloutStrategy", "rollingUpdateConfiguration"];
    trace.mark(&PATH, rollout.max_unavailable.as_ref().or(rollout.max_surge.as_ref())?.span);
    let mut field = |value: &Option<_>, name| traced(value.as_ref(), &[&PATH[..], &[name]].concat(), trace);
    let update = RollingUpdate {
        max_surge: field(&rollout.max_surge, "maxSurge"),
        max_unavailable: field(&rollout.max_unavailable, "maxUnavailable"),
        partition: None,
    };
    Some(RolloutStrategy { kind: Some(RolloutKind::RollingUpdate), rolling_update_configuration: Some(update) })
}
