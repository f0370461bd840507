//! The variables by which a program learns its size and finds its peers.
//!
//! Addresses are put together at run time from the pod's own labels, so they survive kustomize's `namePrefix`.

use super::context::SpecContext;
use crate::base::source::Span;
use crate::hardware::GPU_RESOURCE;
use crate::ir::choices::Target;
use crate::ir::{Command, Container, Hosts, VariableValue};
use crate::k8s::labels::{jobset, lws};

const TORCH_PORT: u32 = 29_500;
const JAX_PORT: u32 = 6_002;
pub const LEADER_ADDRESS: &str = "$(LWS_LEADER_ADDRESS)";

/// What the first pod of an LWS replica is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstPod {
    Host,
    ExtraLeader,
}

/// The size of one replica, which spans all of `hosts`.
pub fn define_size(main: &mut Container, hosts: &[Hosts], cause: Span) {
    let sum = |count: fn(&Hosts) -> u64| hosts.iter().map(count).fold(0, u64::saturating_add);
    let slices = sum(|hosts| if hosts.is_tpu() { hosts.slices().into() } else { 0 });
    main.define("PWC_SLICES", VariableValue::text(slices.max(1)), cause);
    main.define("PWC_HOSTS", VariableValue::text(sum(|hosts| hosts.count().into())), cause);
    main.define("PWC_CHIPS", VariableValue::text(sum(Hosts::chips)), cause);
}

/// The address of the first pod of a JobSet's job. `index` may be a reference.
pub fn job_address(container: &mut Container, job: &str, index: &str, cause: Span) -> VariableValue {
    container.define("JOBSET_NAME", VariableValue::label(jobset::NAME), cause).needed_by = Some("finding peers");
    VariableValue::Text(format!("$(JOBSET_NAME)-{job}-{index}-0.$(JOBSET_NAME)"))
}

pub fn define_group_addresses(main: &mut Container, cx: &SpecContext<'_>) {
    for name in cx.spec.groups.keys() {
        let address = job_address(main, name, "0", name.span);
        let suffix = name.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        main.define(&format!("PWC_ADDR_{suffix}"), address, name.span);
    }
}

/// What the hosts of one group need in order to meet.
pub fn define_rendezvous(main: &mut Container, group: &str, hosts: &Hosts, first: FirstPod, target: Target) {
    if !hosts.is_tpu() {
        define_ranks(main, group, hosts, first, target);
    } else if target == Target::Lws && hosts.slices() > 1 {
        // GKE sets these for a JobSet only.
        let coordinator = first_host(main, group, first, target, hosts.units.span);
        define_megascale(
            main,
            VariableValue::text(hosts.slices()),
            VariableValue::label(lws::SUBGROUP_INDEX),
            coordinator,
            hosts.units.span,
        );
    }
}

pub fn define_megascale(
    container: &mut Container,
    count: VariableValue,
    id: VariableValue,
    coordinator: VariableValue,
    cause: Span,
) {
    for (name, value) in
        [("MEGASCALE_NUM_SLICES", count), ("MEGASCALE_SLICE_ID", id), ("MEGASCALE_COORDINATOR_ADDRESS", coordinator)]
    {
        container.define(name, value, cause).needed_by = Some("joining the slices");
    }
}

fn first_host(main: &mut Container, group: &str, first: FirstPod, target: Target, cause: Span) -> VariableValue {
    match (target, first) {
        (Target::JobSet, _) => job_address(main, group, "0", cause),
        (Target::Lws, FirstPod::Host) => VariableValue::text(LEADER_ADDRESS),
        (Target::Lws, FirstPod::ExtraLeader) => {
            main.define("PWC_LWS_NAME", VariableValue::label(lws::NAME), cause).needed_by = Some("finding peers");
            main.define("PWC_REPLICA", VariableValue::label(lws::GROUP_INDEX), cause).needed_by = Some("finding peers");
            VariableValue::text("$(PWC_LWS_NAME)-$(PWC_REPLICA)-1.$(PWC_LWS_NAME)")
        }
    }
}

fn define_ranks(main: &mut Container, group: &str, hosts: &Hosts, first: FirstPod, target: Target) {
    let (nodes, cause) = (*hosts.units, hosts.units.span);
    let rank = match (target, first) {
        (Target::JobSet, _) => Some(VariableValue::completion_index()),
        (Target::Lws, FirstPod::Host) => Some(VariableValue::label(lws::WORKER_INDEX)),
        // Behind an extra leader no label counts the hosts from 0; see `rank_in_script`.
        (Target::Lws, FirstPod::ExtraLeader) => (nodes == 1).then(|| VariableValue::text(0)),
    };
    let address = first_host(main, group, first, target, cause);
    let gpus = (hosts.hardware.resource() == Some(GPU_RESOURCE)).then(|| hosts.hardware.chips_per_host());
    let processes = hosts.hardware.processes_per_host().map(VariableValue::text);
    let has_rank = rank.is_some();
    let is_distributed = nodes > 1;
    let alias = |name: &str, is_wanted: bool| is_wanted.then(|| VariableValue::Text(format!("$({name})")));
    let variables = [
        ("NNODES", Some(VariableValue::text(nodes))),
        ("NODE_RANK", rank),
        ("GPUS_PER_NODE", gpus.map(VariableValue::text)),
        ("MASTER_ADDR", Some(address)),
        ("MASTER_PORT", Some(VariableValue::text(TORCH_PORT))),
        ("JAX_COORDINATOR_PORT", Some(VariableValue::text(JAX_PORT))),
        ("JAX_COORDINATOR_ADDRESS", Some(VariableValue::text("$(MASTER_ADDR):$(JAX_COORDINATOR_PORT)"))),
        // Without it, MaxText skips JAX's distributed start-up on GPUs, and each node trains alone.
        ("JAX_COORDINATOR_IP", alias("MASTER_ADDR", is_distributed && gpus.is_some())),
        ("JAX_PROCESS_COUNT", alias("NNODES", true)),
        ("JAX_PROCESS_ID", alias("NODE_RANK", has_rank)),
        // torchrun reads these in place of its flags.
        ("PET_NNODES", alias("NNODES", is_distributed)),
        ("PET_NODE_RANK", alias("NODE_RANK", is_distributed && has_rank)),
        ("PET_MASTER_ADDR", alias("MASTER_ADDR", is_distributed)),
        ("PET_MASTER_PORT", alias("MASTER_PORT", is_distributed)),
        ("PET_NPROC_PER_NODE", alias("GPUS_PER_NODE", gpus.is_some()).or(processes)),
    ];
    for (name, value) in variables.into_iter().filter_map(|(name, value)| Some((name, value?))) {
        main.define(name, value, cause);
    }
}

/// Has the launcher work out a host's rank, where no label holds it. False if the command is not a script, and so
/// has no launcher.
pub fn rank_in_script(main: &mut Container) -> bool {
    const SETUP: &str =
        "export NODE_RANK=$((LWS_WORKER_INDEX - 1)); export JAX_PROCESS_ID=$NODE_RANK PET_NODE_RANK=$NODE_RANK";
    if main.env.contains_key("NODE_RANK") {
        return true;
    }
    let Some(Command::Script { setup, .. }) = main.command.as_mut().map(|command| &mut command.value) else {
        return false;
    };
    *setup = Some(SETUP);
    true
}
