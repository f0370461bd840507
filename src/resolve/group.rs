//! The groups of a workload without Pathways, in which every host runs the user's program.

use super::context::{SpecContext, key_of, suggest_or_list};
use super::on_selector::Seat;
use super::rendezvous::{self, FirstPod};
use super::{hosts, order, placement, pod, serving};
use crate::base::diagnostic::codes;
use crate::base::source::At;
use crate::base::wording::quoted;
use crate::ir::choices::{Milestone, Target};
use crate::ir::{Group, Hosts, Leader, Pod, PodRole, Serving};
use crate::spec::{HardwareKeys, MergedGroup, NumberOrText, ProgramKeys, ServeKeys};

/// `all_hosts` has an entry for each of the roles' groups.
pub fn resolve(all_hosts: &[Hosts], cx: &mut SpecContext<'_>) -> Vec<Group> {
    refuse_pathways_keys(cx);
    let groups = cx.roles.groups.iter().zip(all_hosts).map(|(role, hosts)| match cx.target {
        Target::JobSet => replicated_job(role, hosts, all_hosts, cx),
        Target::Lws => leader_worker_set(role, hosts, cx),
    });
    let groups = groups.collect();
    in_dependency_order(groups, cx)
}

/// A group with no leader, which neither waits nor serves.
pub fn of_workers(role: &MergedGroup<'_>, hosts: &Hosts, worker: Pod, cx: &SpecContext<'_>) -> Group {
    Group {
        name: role.name.clone(),
        is_named: !cx.spec.groups.is_empty(),
        hosts: hosts.clone(),
        worker,
        leader: None,
        depends_on: Vec::new(),
        serving: Serving::default(),
    }
}

fn refuse_pathways_keys(cx: &mut SpecContext<'_>) {
    let keys = &cx.spec.workload;
    for (key, span) in [
        ("elastic_slices", key_of(&cx.elastic_slices())),
        ("max_slice_restarts", key_of(&keys.max_slice_restarts)),
        ("head", key_of(&cx.spec.head)),
    ] {
        if let Some(span) = span {
            cx.sink
                .report(
                    codes::CONFLICTING_KEYS,
                    span,
                    format!("`{key}` is for Pathways, and this spec has no `[pathways]`"),
                )
                .help(format!("add a `[pathways]` table with its `scratch`, or delete `{key}`"));
        }
    }
}

/// One kind of pod in a group.
struct Member<'a> {
    role: PodRole,
    group: &'a MergedGroup<'a>,
    program: &'a ProgramKeys,
    /// What this pod runs on, which for an extra leader is not the group's hosts.
    hosts: &'a Hosts,
    /// The hosts of all the groups that run one program together.
    replica: &'a [Hosts],
    /// `None` for an extra leader, which has no rank.
    first: Option<FirstPod>,
}

impl Member<'_> {
    fn pod(&self, cx: &mut SpecContext<'_>) -> Pod {
        let Self { role, group, program, hosts, .. } = *self;
        let span = match &group.keys.leader {
            Some(leader) if role == PodRole::Leader => leader.key,
            _ => group.name.span,
        };
        let (keys, patch, declared) = (&program.pod, Some(&program.patch), group.declared);
        let seat = Seat { role, group: Some(group), hosts: Some(hosts), keys, patch, declared, span };
        let mut main = pod::main(program, group.name.span);
        rendezvous::define_size(&mut main, self.replica, hosts.hardware.span);
        if cx.target == Target::JobSet {
            rendezvous::define_group_addresses(&mut main, cx);
        }
        if let Some(first) = self.first {
            rendezvous::define_rendezvous(&mut main, &group.name, hosts, first, cx.target);
        }
        let mut pod = pod::start(&seat, cx);
        pod::add_main(&mut pod, main, program, &seat, cx);
        pod::finish(pod, &seat, cx)
    }
}

fn replicated_job(role: &MergedGroup<'_>, hosts: &Hosts, replica: &[Hosts], cx: &mut SpecContext<'_>) -> Group {
    let (program, first) = (&role.keys.program, Some(FirstPod::Host));
    let mut worker = Member { role: PodRole::Worker, group: role, program, hosts, replica, first }.pod(cx);
    let serving = serving::resolve(&role.keys, &mut worker, hosts, cx);
    let depends_on = dependencies(role, cx);
    Group { depends_on, serving, ..of_workers(role, hosts, worker, cx) }
}

fn leader_worker_set(role: &MergedGroup<'_>, hosts: &Hosts, cx: &mut SpecContext<'_>) -> Group {
    let extra = extra_leader(role, cx);
    let first = Some(if extra.is_some() { FirstPod::ExtraLeader } else { FirstPod::Host });
    let replica = std::slice::from_ref(hosts);
    let worker = Member { role: PodRole::Worker, group: role, program: &role.keys.program, hosts, replica, first };
    let mut leader = Member {
        role: PodRole::Leader,
        program: role.leader.as_deref().unwrap_or(worker.program),
        hosts: extra.as_ref().unwrap_or(hosts),
        first: if extra.is_some() { None } else { first },
        ..worker
    }
    .pod(cx);
    let serving = serving::resolve(&role.keys, &mut leader, hosts, cx);
    check_slices(hosts, cx);
    if extra.is_none() && placement::needs_one_template(&leader, hosts) {
        refuse_a_leader_apart(role, &leader, cx);
    }
    let (worker, leader) = if extra.is_none() && hosts.count() == 1 {
        (leader, None)
    } else {
        let mut worker = worker.pod(cx);
        if extra.is_some() && !hosts.is_tpu() && !worker.mains_mut().all(rendezvous::rank_in_script) {
            cx.sink
                .report(codes::NO_RANK, leader.span, "behind an extra leader, only a script gets `NODE_RANK`")
                .help("write `command` as text, or have the program subtract 1 from `LWS_WORKER_INDEX`");
        }
        warn_of_inherited_probes(role, cx);
        (worker, Some(Box::new(Leader { pod: leader, is_extra: extra.is_some(), is_declared: role.leader.is_some() })))
    };
    Group { leader, serving, ..of_workers(role, hosts, worker, cx) }
}

/// The host of a leader that names hardware of its own.
fn extra_leader(role: &MergedGroup<'_>, cx: &mut SpecContext<'_>) -> Option<Hosts> {
    let name = role.keys.leader.as_ref()?.accelerator.as_ref()?;
    let keys = HardwareKeys { accelerator: Some(name.clone()), ..HardwareKeys::default() };
    let hosts = hosts::resolve(&keys, name.span, cx.sink)?;
    if hosts.hardware.resource().is_some() || hosts.count() > 1 {
        cx.sink
            .report(codes::INVALID_HARDWARE, name.span, "a leader is its group's first host, or one extra CPU pod")
            .help("write `\"cpu\"` or a CPU machine type, or leave `accelerator` out");
        return None;
    }
    Some(hosts)
}

fn check_slices(hosts: &Hosts, cx: &mut SpecContext<'_>) {
    if hosts.slices() > 1 && hosts.per_slice() == 1 {
        cx.sink
            .report(codes::CONFLICTING_KEYS, hosts.units.span, "an LWS cannot number slices of one host from 0")
            .also(hosts.hardware.span, "each slice is one host")
            .help("use `replicas` for independent copies, a larger topology, Pathways, or a JobSet");
    }
}

fn refuse_a_leader_apart(role: &MergedGroup<'_>, leader: &Pod, cx: &mut SpecContext<'_>) {
    let serve = role.keys.serving.serve.as_ref();
    let probes = serve.and_then(|serve| key_of(&serve.health).or(key_of(&serve.startup_timeout)));
    if let (Some(apart), Some(placement)) = (key_of(&role.keys.leader).or(probes), &leader.placement) {
        cx.sink
            .report(
                codes::CONFLICTING_KEYS,
                apart,
                "this sets the leader apart, and Kueue places several slices only if all their hosts are alike",
            )
            .also(placement.span, "Kueue places each slice because of this")
            .help("make the leader an extra pod with `leader.accelerator = \"cpu\"`, or use one slice in each replica");
    }
}

fn warn_of_inherited_probes(role: &MergedGroup<'_>, cx: &mut SpecContext<'_>) {
    let (Some(own), Some(merged)) = (&role.keys.leader, &role.leader) else {
        return;
    };
    // `verify` finds the server's probes on the workers, which is the opposite mistake.
    if role.keys.serving.serve.as_ref().is_some_and(|serve| is_probed(serve, merged)) {
        return;
    }
    let own = &own.program.container;
    if let (Some(command), None, Some(probes)) = (&own.command, &own.probes, &merged.container.probes) {
        cx.sink
            .report(
                codes::INHERITED_PROBES,
                command.key,
                "the leader runs a command of its own, under the workers' probes",
            )
            .also(probes.key, "these are inherited")
            .help("give the leader its own `probes`, or `unset = [\"probes\"]`");
    }
}

/// Whether a probe of the program connects to the port that it serves on.
fn is_probed(serve: &ServeKeys, program: &ProgramKeys) -> bool {
    let Some(served) = serve.port else { return false };
    let probes = program.container.probes.iter().flat_map(|all| [&all.startup, &all.readiness, &all.liveness]);
    let mut ports = probes.flatten().filter_map(|probe| probe.port.as_ref().or(probe.tcp.as_ref()));
    ports.any(|port| matches!(**port, NumberOrText::Number(number) if number.try_into() == Ok(served.0)))
}

fn dependencies(role: &MergedGroup<'_>, cx: &mut SpecContext<'_>) -> Vec<At<(String, Milestone)>> {
    let groups = &cx.spec.groups;
    let Some(written) = groups.get(&role.name).and_then(|group| group.depends_on.as_ref()) else {
        return Vec::new();
    };
    for name in written.keys().filter(|name| !groups.contains_key(*name)) {
        cx.sink
            .report(codes::UNKNOWN_REFERENCE, name.span, format!("there is no group {}", quoted(name)))
            .help(suggest_or_list(name, groups.keys().map(|name| name.as_str())));
    }
    written.iter().map(|(name, milestone)| name.with((name.value.clone(), **milestone))).collect()
}

/// JobSet lets a job depend only on those listed before it.
fn in_dependency_order(groups: Vec<Group>, cx: &mut SpecContext<'_>) -> Vec<Group> {
    let index_of = |name: &str| groups.iter().position(|group| *group.name == name);
    let needs = |index: usize| groups[index].depends_on.iter().filter_map(|on| index_of(&on.0)).collect();
    match order::sort(groups.len(), needs) {
        Ok(order) => order::arrange(groups, &order).collect(),
        Err(circle) => {
            let next = circle.iter().cycle().skip(1);
            let links = circle.iter().zip(next).filter_map(|(&from, &to)| {
                let from = groups.get(from)?;
                let link = from.depends_on.iter().find(|on| index_of(&on.0) == Some(to))?;
                Some(link.with(from.name.as_str()))
            });
            order::report(&Vec::from_iter(links), "groups depend on each other", cx.sink)
                .help("none of them could ever start; delete one link");
            // Without the dependencies, later phases do not report the circle again.
            groups.into_iter().map(|group| Group { depends_on: Vec::new(), ..group }).collect()
        }
    }
}
