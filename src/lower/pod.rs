//! One pod template, and the rules that keep pods apart.

use k8s_openapi::api::core::v1 as core;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement, ObjectMeta};

use super::{claims, container, non_empty, restricted, traced, traced_list, traced_map, volume};
use crate::base::source::At;
use crate::ir::{Affinity, Entries, HEAD_ROLE, Pathways, Placement, Pod, RunAs, Stage, Workload};
use crate::k8s::labels::{self, gke, kueue};
use crate::k8s::since;
use crate::k8s::view::REQUIRED_AFFINITY;
use crate::k8s::{Trace, index_name};

/// The parts of a pod template that depend on the JobSet or LWS around it.
#[derive(Default)]
pub struct PodOptions {
    pub restart_policy: Option<&'static str>,
    pub avoid: Vec<core::PodAffinityTerm>,
    /// The hosts of one slice, where the template stands for several slices.
    pub slice_size: Option<u32>,
    /// Ties a leader's template to its workers', for Kueue to place as one.
    pub pod_set_group: Option<&'static str>,
    /// The slice that a Pathways worker serves, where each has its own template.
    pub slice: u32,
}

/// `owner` is the name of the whole workload.
pub fn lower(pod: &Pod, owner: &At<String>, options: PodOptions) -> (core::PodTemplateSpec, Trace) {
    let mut trace = Trace::new(pod.span);
    let mut annotations = topology_annotations(pod, &options);
    annotations.extend(pod.annotations.clone());
    let metadata = ObjectMeta {
        labels: traced_map(&pod.labels, &["metadata", "labels"], &mut trace),
        annotations: traced_map(&annotations, &["metadata", "annotations"], &mut trace),
        ..ObjectMeta::default()
    };
    let (spec, spec_trace) = spec(pod, owner, options);
    trace.nest(&["spec"], spec_trace);
    let metadata = (metadata.labels.is_some() || metadata.annotations.is_some()).then_some(metadata);
    (core::PodTemplateSpec { metadata, spec: Some(spec) }, trace)
}

fn spec(pod: &Pod, owner: &At<String>, options: PodOptions) -> (core::PodSpec, Trace) {
    let mut trace = Trace::default();
    let running = pod.containers.iter().filter(|container| container.stage == Stage::Run).count();
    let (mut containers, mut init_containers) =
        (Vec::with_capacity(running), Vec::with_capacity(pod.containers.len() - running));
    for container in &pod.containers {
        let (list, field) = match container.stage {
            Stage::Run => (&mut containers, "containers"),
            _ => (&mut init_containers, "initContainers"),
        };
        let (lowered, inner) = container::lower(container, options.slice);
        for patch in &pod.container_patches {
            trace.patch_at(&[field, &container.name], patch);
        }
        trace.nest(&[field, &container.name], inner);
        list.push(lowered);
    }
    let volumes = non_empty(pod.volumes.iter().map(|volume| {
        let (lowered, inner) = volume::lower(volume);
        trace.nest(&["volumes", &volume.name], inner);
        lowered
    }));
    let image_pull_secrets = non_empty(pod.pull_secrets.iter().map(|name| {
        trace.mark(&["imagePullSecrets", name], name.span);
        core::LocalObjectReference { name: name.value.clone() }
    }));
    let host_aliases = non_empty(pod.host_aliases.iter().map(|(address, names)| {
        trace.mark(&["hostAliases", address], address.span);
        let hostnames = traced_list(names, &["hostAliases", address, "hostnames"], &mut trace);
        core::HostAlias { ip: address.value.clone(), hostnames }
    }));
    let host_network = traced(pod.host_network.as_ref(), &["hostNetwork"], &mut trace);
    let mut spec = core::PodSpec {
        containers,
        init_containers: non_empty(init_containers),
        volumes,
        tolerations: traced_list(&pod.tolerations, &["tolerations"], &mut trace),
        image_pull_secrets,
        host_aliases,
        restart_policy: options.restart_policy.map(str::to_owned),
        node_selector: traced_map(&pod.node_selector, &["nodeSelector"], &mut trace),
        affinity: affinity(pod, options.avoid, &mut trace),
        priority_class_name: traced(pod.priority_class.as_ref(), &["priorityClassName"], &mut trace),
        service_account_name: traced(pod.service_account.as_ref(), &["serviceAccountName"], &mut trace),
        security_context: pod.run_as.map(|run_as| security(run_as, &mut trace)),
        resource_claims: claims::references(pod, owner, &mut trace),
        scheduler_name: traced(pod.scheduler.as_ref(), &["schedulerName"], &mut trace),
        termination_grace_period_seconds: pod.grace_period.map(|period| period.seconds().into()),
        active_deadline_seconds: traced(pod.timeout.as_ref(), &["activeDeadlineSeconds"], &mut trace)
            .map(|timeout| timeout.seconds().into()),
        set_hostname_as_fqdn: traced(pod.full_hostname.as_ref(), &["setHostnameAsFQDN"], &mut trace).map(|()| true),
        host_network: host_network.map(|()| true),
        // Without it, a pod on the host's network cannot resolve its peers.
        dns_policy: host_network.map(|()| "ClusterFirstWithHostNet".to_owned()),
        ..core::PodSpec::default()
    };
    if pod.is_restricted {
        restricted::conform(&mut spec, pod);
    }
    trace.patch(&pod.patch);
    pod.container_patches.iter().for_each(|patch| trace.patch_added_containers(patch));
    (spec, trace)
}

fn security(run_as: At<RunAs>, trace: &mut Trace) -> core::PodSecurityContext {
    trace.mark(&["securityContext"], run_as.span);
    let mut id = |id: Option<At<u32>>, field| traced(id.as_ref(), &["securityContext", field], trace).map(i64::from);
    core::PodSecurityContext {
        run_as_user: id(Some(run_as.user), "runAsUser"),
        run_as_group: id(run_as.group, "runAsGroup"),
        fs_group: id(run_as.group, "fsGroup"),
        ..core::PodSecurityContext::default()
    }
}

fn topology_annotations(pod: &Pod, options: &PodOptions) -> Entries {
    let Some(placement) = &pod.placement else {
        return Entries::new();
    };
    let mut annotations = match (&placement.value, options.slice_size) {
        // The plain annotation would ask for all the slices in one domain.
        (Placement::Required(level), Some(size)) => {
            vec![(kueue::SLICE_REQUIRED_TOPOLOGY, level.clone()), (kueue::SLICE_SIZE, size.to_string())]
        }
        (Placement::Required(level), None) => vec![(kueue::REQUIRED_TOPOLOGY, level.clone())],
        (Placement::NodePoolsNear(level), Some(size)) => vec![
            (kueue::PREFERRED_TOPOLOGY, level.clone()),
            (kueue::SLICE_REQUIRED_TOPOLOGY, gke::NODE_POOL.to_owned()),
            (kueue::SLICE_SIZE, size.to_string()),
        ],
        (Placement::NodePoolsNear(_), None) => vec![(kueue::REQUIRED_TOPOLOGY, gke::NODE_POOL.to_owned())],
        (Placement::Preferred(level), _) => vec![(kueue::PREFERRED_TOPOLOGY, level.clone())],
    };
    if let Some(group) = options.pod_set_group {
        annotations.push((kueue::POD_SET_GROUP, group.to_owned()));
    }
    annotations.into_iter().map(|(key, value)| (key.to_owned(), placement.with(value))).collect()
}

fn affinity(pod: &Pod, avoid: Vec<core::PodAffinityTerm>, trace: &mut Trace) -> Option<core::Affinity> {
    const TERM: [&str; 5] = ["affinity", "nodeAffinity", REQUIRED_AFFINITY, "nodeSelectorTerms", "0"];
    let rule = |key: &str, operator: &str, values| core::NodeSelectorRequirement {
        key: key.to_owned(),
        operator: operator.to_owned(),
        values,
    };
    let mut rules = Vec::new();
    for (operator, labels) in [("In", &pod.node_choices), ("NotIn", &pod.avoided_nodes)] {
        for (label, values) in labels {
            trace.mark(&[&TERM[..], &["matchExpressions", &index_name(rules.len())]].concat(), values.span);
            rules.push(rule(label, operator, Some(values.value.clone())));
        }
    }
    if pod.keeps_off_spot {
        rules.push(rule(gke::SPOT, "DoesNotExist", None));
    }
    let node_affinity = non_empty(rules).map(|rules| {
        let term = core::NodeSelectorTerm { match_expressions: Some(rules), match_fields: None };
        core::NodeAffinity {
            required_during_scheduling_ignored_during_execution: Some(core::NodeSelector {
                node_selector_terms: vec![term],
            }),
            ..core::NodeAffinity::default()
        }
    });
    let pod_anti_affinity = non_empty(avoid).map(|terms| core::PodAntiAffinity {
        required_during_scheduling_ignored_during_execution: Some(terms),
        ..core::PodAntiAffinity::default()
    });
    let pod_affinity = traced(pod.affinity.as_ref(), &["affinity", "podAffinity"], trace).map(near_its_replica);
    let affinity = core::Affinity { node_affinity, pod_affinity, pod_anti_affinity };
    (affinity != core::Affinity::default()).then_some(affinity)
}

/// The first host to be scheduled may go anywhere, since it matches this rule itself.
fn near_its_replica(affinity: Affinity) -> core::PodAffinity {
    let hosts = Some([(labels::FABRIC.to_owned(), "true".to_owned())].into());
    let term = core::PodAffinityTerm {
        label_selector: Some(LabelSelector { match_labels: hosts, match_expressions: None }),
        match_label_keys: Some(vec![affinity.replica_label.to_owned()]),
        topology_key: affinity.node_label.to_owned(),
        ..core::PodAffinityTerm::default()
    };
    core::PodAffinity { required_during_scheduling_ignored_during_execution: Some(vec![term]), ..Default::default() }
}

/// Keeps a pod out of node pools that hold any pod with `label`, in any namespace.
pub fn pools_with(label: &str) -> core::PodAffinityTerm {
    let exists = LabelSelectorRequirement { key: label.to_owned(), operator: "Exists".to_owned(), values: None };
    away_from(LabelSelector { match_expressions: Some(vec![exists]), match_labels: None }, gke::NODE_POOL)
}

/// The same, sparing pods that share this pod's value of `label`. The controllers' own rules for exclusive
/// placement stop at the edge of a priority or a namespace, so two slices could end up in one pool.
pub fn pools_of_others(label: &str, workload: &Workload) -> Vec<core::PodAffinityTerm> {
    if *workload.versions.kubernetes < since::kubernetes::MISMATCH_LABEL_KEYS {
        return Vec::new();
    }
    vec![core::PodAffinityTerm { mismatch_label_keys: Some(vec![label.to_owned()]), ..pools_with(label) }]
}

/// Keeps a Pathways head off the nodes of other heads, whatever their workload, namespace or priority.
pub fn nodes_of_other_heads(pathways: &Pathways) -> Vec<core::PodAffinityTerm> {
    if !pathways.one_head_per_node {
        return Vec::new();
    }
    let heads = Some([(labels::ROLE.to_owned(), HEAD_ROLE.to_owned())].into());
    vec![away_from(LabelSelector { match_labels: heads, match_expressions: None }, labels::HOSTNAME)]
}

fn away_from(pods: LabelSelector, topology_key: &str) -> core::PodAffinityTerm {
    core::PodAffinityTerm {
        label_selector: Some(pods),
        namespace_selector: Some(LabelSelector::default()),
        topology_key: topology_key.to_owned(),
        ..core::PodAffinityTerm::default()
    }
}
