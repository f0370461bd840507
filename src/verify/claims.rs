//! Resource claims that a pod could never be given, and the one that it should not be without.

use std::collections::HashMap;

use crate::base::diagnostic::{Sink, codes};
use crate::base::source::At;
use crate::base::wording::{list, quoted};
use crate::hardware::{Attachment, CHANNEL_CLASS, Hardware, NIC_CLASSES};
use crate::ir::Workload;
use crate::k8s::view::{self, Devices, PodSet};
use crate::k8s::{Kind, Object};

pub fn check(pod_sets: &[PodSet], objects: &[Object], resolved: &Workload, sink: &mut Sink) {
    let has_nvlink = resolved.groups.iter().any(|group| group.hosts.hardware.has_nvlink_domain());
    for pods in pod_sets {
        let claims = view::claims(pods, objects);
        if claims.is_empty() && !has_nvlink {
            continue;
        }
        let known = Vec::from_iter(claims.iter().filter_map(|claim| Some(claim.with(claim.value.as_ref()?))));
        check_host_network(pods, &known, sink);
        let Some(hardware) = view::hardware(pods) else { continue };
        check_counts(hardware, &known, sink);
        // A template that is not pwc's may be a channel's.
        let may_have_channel = claims.iter().any(|claim| claim.as_ref().is_none_or(|it| it.class == CHANNEL_CLASS));
        if hardware.has_nvlink_domain() && !may_have_channel {
            warn_of_missing_domain(pods, pod_sets, hardware, resolved, sink);
        }
    }
}

fn check_host_network(pods: &PodSet, claims: &[At<&Devices>], sink: &mut Sink) {
    let host_network = pods.spec().get("hostNetwork");
    if host_network.is_true()
        && let Some(claim) = claims.iter().find(|claim| NIC_CLASSES.contains(&claim.class.as_str()))
    {
        let message = format!("a pod on the host's network cannot claim the network cards of {}", quoted(&claim.class));
        sink.report(codes::CONFLICTING_KEYS, claim.span, message)
            .also(host_network.span(), "the host's network is chosen here")
            .help(format!("delete `host_network`, or do without the claim{}", other_networks(pods)));
    }
}

/// The values of `gpu_network` that need no claim, if the pods' hardware has a stack that does.
fn other_networks(pods: &PodSet) -> String {
    let stacks = view::hardware(pods).into_iter().flat_map(|hardware| hardware.links().collect::<Vec<_>>());
    let (claimed, others): (Vec<_>, Vec<_>) =
        stacks.map(|link| link.stack).partition(|stack| matches!(stack.attachment, Attachment::Claim { .. }));
    if claimed.is_empty() {
        return String::new();
    }
    let names = others.iter().map(|stack| stack.name).chain(["none"]);
    format!(": `gpu_network` may be {}", list(names.map(|name| format!("\"{name}\"")), "or"))
}

fn check_counts(hardware: Hardware, claims: &[At<&Devices>], sink: &mut Sink) {
    let mut totals = HashMap::<&str, u32>::new();
    for claim in claims {
        let total = totals.entry(&claim.value.class).or_default();
        *total = total.saturating_add(claim.count);
        if let Some(most) = hardware.claimable(&claim.class)
            && *total > most
        {
            let message =
                format!("each pod claims {total} of {}; one host of {hardware} has {most}", quoted(&claim.class));
            sink.report(codes::POD_TOO_LARGE, claim.span, message)
                .help("claim fewer; `gpu_network = \"managed-rdma\"` and `compute_domain` make claims of their own");
        }
    }
}

fn warn_of_missing_domain(pods: &PodSet, all: &[PodSet], hardware: Hardware, resolved: &Workload, sink: &mut Sink) {
    let hosts = if pods.kind == Kind::LeaderWorkerSet { view::accelerator_hosts(all) } else { pods.count() };
    let mut groups = resolved.groups.iter().map(|group| &group.hosts);
    let undecided =
        groups.find(|it| it.hardware.node_labels() == hardware.node_labels() && it.compute_domain.is_none());
    if let Some(undecided) = undecided
        && hosts > 1
    {
        let message =
            format!("without a ComputeDomain, these hosts of {} cannot use NVLink between them", undecided.hardware);
        sink.report(codes::NO_COMPUTE_DOMAIN, undecided.hardware.span, message)
            .help("set `compute_domain = true`, or `false` if the program does without");
    }
}
