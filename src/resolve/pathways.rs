//! A Pathways cluster: a CPU head that holds the user's program, and workers that only hold the chips.

mod components;
mod rules;
mod servers;

use servers::Servers;

use super::context::SpecContext;
use super::hosts::count;
use super::on_selector::Seat;
use super::patch::{self, Part};
use super::{group, mounts, pod, rendezvous, serving};
use crate::base::diagnostic::codes;
use crate::base::limits;
use crate::base::source::At;
use crate::hardware::{Hardware, TPU_RESOURCE};
use crate::ir::choices::{Forbidden, HostPathType, Medium, PathwaysMode, Target};
use crate::ir::{Group, HEAD_ROLE, Hosts, Loan, Pathways, Pod, PodRole, SliceIds, Stage, VolumeSource};
use crate::k8s::labels;
use crate::k8s::since;
use crate::spec::{MergedGroup, PathwaysKeys};

/// Enough to ride out a flaky host, few enough that a crash loop soon frees the TPUs.
const BATCH_SLICE_RESTARTS: u32 = 4;
/// For clusters that are meant to outlive their slices.
const ENDLESS_SLICE_RESTARTS: u32 = 1_000_000;

pub fn resolve(keys: &At<Box<PathwaysKeys>>, all_hosts: &[Hosts], cx: &mut SpecContext<'_>) -> (Vec<Group>, Pathways) {
    let mode = keys.mode.map(|mode| *mode).unwrap_or_default();
    rules::check(keys, mode, all_hosts, cx);
    let replicas = count(cx.spec.role.hardware.replicas, 1, cx.name.span);
    let slice_ids = slice_ids(*replicas, mode, all_hosts, cx);
    let servers = Servers::new(keys, mode, all_hosts, *replicas, slice_ids, cx);

    let mut head = head(&servers, cx);
    let scale = all_hosts.first().cloned().unwrap_or_else(|| Hosts::one(At::new(Hardware::AnyCpu, keys.key)));
    let serving = serving::resolve(&cx.spec.role, &mut head, &Hosts { replicas, ..scale }, cx);
    // A client borrows another cluster's workers.
    let own_hosts = if mode == PathwaysMode::Client { &[] } else { all_hosts };
    let served = cx.roles.groups.iter().zip(own_hosts);
    let groups: Vec<_> = served.map(|(role, hosts)| workers(role, hosts, &servers, cx)).collect();
    rules::check_libtpu(keys, cx);

    let elastic_slices = cx.elastic_slices().map_or(0, |slices| *slices);
    let is_batch = mode == PathwaysMode::Job && elastic_slices == 0;
    let default_restarts = if is_batch { BATCH_SLICE_RESTARTS } else { ENDLESS_SLICE_RESTARTS };
    let pathways = Pathways {
        mode,
        one_head_per_node: one_head_per_node(&head, cx),
        head,
        replicas,
        slice_restarts: count(cx.spec.workload.max_slice_restarts, default_restarts, keys.key),
        elastic_slices,
        slice_ids,
        loan: keys.service.clone().map(|service| Loan { service, slices: all_hosts.to_vec() }),
        serving,
    };
    (groups, pathways)
}

fn slice_ids(replicas: u32, mode: PathwaysMode, all_hosts: &[Hosts], cx: &mut SpecContext<'_>) -> SliceIds {
    if cx.target == Target::Lws || mode == PathwaysMode::Client || (replicas == 1 && all_hosts.len() == 1) {
        return SliceIds::Indexed;
    }
    if replicas == 1 && *cx.cluster.versions.jobset >= since::jobset::JOB_GROUPS {
        return SliceIds::Grouped;
    }
    let jobs: usize = all_hosts.iter().map(|hosts| hosts.slices() as usize).sum();
    let most = limits::GROUPS.min(limits::EXPANDED_BYTES / cx.spec.weight.max(1));
    if let Some(hosts) = all_hosts.first()
        && jobs > most
    {
        let message = format!("these {jobs} slices need a replicated job each, and this spec can have {most}");
        cx.sink.report(codes::LIMIT_EXCEEDED, hosts.units.span, message).help("write a spec for each cluster");
    }
    SliceIds::JobPerSlice
}

fn head(servers: &Servers<'_>, cx: &mut SpecContext<'_>) -> Pod {
    let Some((keys, declared)) = &cx.roles.head else {
        return Pod::default();
    };
    let own = cx.spec.head.as_ref();
    let span = own.map_or(servers.cause, |head| head.key);
    let patch = own.map(|head| &head.patch);
    let seat = Seat { role: PodRole::Head, group: None, hosts: None, keys, patch, declared: *declared, span };
    let mut pod = pod::start(&seat, cx);
    // The head inherits no other patch, but its containers are among all those of the top level.
    pod.container_patches.insert(0, patch::part(&cx.spec.role.program.patch, Part::AllContainers));
    pod.labels.insert(labels::ROLE.to_owned(), At::new(HEAD_ROLE.to_owned(), span));

    let has_main = rules::has_main(servers.mode, cx);
    // Beside a program they are sidecars, so that its exit status is the pod's.
    let stage = if has_main { Stage::Support } else { Stage::Run };
    if servers.mode != PathwaysMode::Client {
        pod.containers.push(components::resource_manager(servers, stage, cx));
    }
    if servers.mode != PathwaysMode::Shared {
        pod.containers.push(components::proxy(servers, stage, cx));
    }
    if has_main {
        let program = &cx.spec.role.program;
        let mut main = pod::main(program, cx.name.span);
        rendezvous::define_size(&mut main, servers.hosts, servers.cause);
        components::connect_client(&mut main, servers);
        pod::add_main(&mut pod, main, program, &seat, cx);
        if let Some(chips) = program.container.resources.get(TPU_RESOURCE) {
            cx.sink
                .report(
                    codes::CONFLICTING_KEYS,
                    chips.key,
                    "under Pathways the program runs on a CPU node, and holds no chips",
                )
                .also(servers.cause, "Pathways is turned on here")
                .help("delete the resource; the workers get theirs from `accelerator`");
        }
    }
    pod::finish(pod, &seat, cx)
}

fn one_head_per_node(head: &Pod, cx: &mut SpecContext<'_>) -> bool {
    let packed = cx.spec.head.as_ref().and_then(|head| head.exclusive).filter(|exclusive| !**exclusive);
    if let (Some(packed), Some(host_network)) = (packed, head.host_network) {
        cx.sink
            .report(codes::CONFLICTING_KEYS, packed.span, "heads on the host's network cannot share a node")
            .also(host_network.span, "they would listen on the same ports, and one job could reach another's head")
            .help("delete `exclusive`, or set `head.host_network = false`");
    }
    packed.is_none()
}

fn workers(role: &MergedGroup<'_>, hosts: &Hosts, servers: &Servers<'_>, cx: &mut SpecContext<'_>) -> Group {
    let program = &role.keys.program;
    let (keys, patch, declared, span) = (&program.pod, Some(&program.patch), role.declared, role.name.span);
    let seat = Seat { role: PodRole::Worker, group: Some(role), hosts: Some(hosts), keys, patch, declared, span };
    let mut pod = pod::start(&seat, cx);
    components::add_worker(&mut pod, servers, hosts, cx);
    let mut worker = pod::finish(pod, &seat, cx);
    let tmp = if cx.cluster.pod_security.is_some() || cx.cluster.policy.ban(Forbidden::HostPath).is_some() {
        VolumeSource::Empty { medium: Medium::Disk, size: None }
    } else {
        VolumeSource::HostPath { path: "/tmp".to_owned(), kind: Some(HostPathType::DirectoryOrCreate) }
    };
    mounts::add_default(&mut worker, ("shared-tmp", tmp), "/tmp", servers.cause, |container| {
        matches!(container.stage, Stage::Run | Stage::Support)
    });
    group::of_workers(role, hosts, worker, cx)
}
