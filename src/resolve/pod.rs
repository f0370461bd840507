//! Builds a pod around the containers that its role calls for.

use super::context::SpecContext;
use super::on_selector::Seat;
use super::patch::{self, Part};
use super::{claims, container, debug, entries, flags, gpu_network, lifecycle, mounts, placement, serving};
use crate::base::diagnostic::codes;
use crate::base::source::{At, Span};
use crate::base::units::Quantity;
use crate::base::wording::quoted;
use crate::hardware::{GPU_RESOURCE, TPU_RESOURCE};
use crate::ir::choices::{PodSecurity, Target};
use crate::ir::{Bounds, Container, Hosts, MAIN_CONTAINER, Pod, RunAs, Stage};
use crate::spec::{HelperKeys, ProgramKeys, RunAsKeys};

/// A pod with its settings and its place, and no containers yet.
pub fn start(seat: &Seat<'_>, cx: &mut SpecContext<'_>) -> Pod {
    let keys = seat.keys;
    let part = |part| seat.patch.map(|keys| patch::part(keys, part)).unwrap_or_default();
    let mut pod = Pod {
        role: seat.role,
        span: seat.span,
        labels: entries(&keys.pod_labels),
        annotations: entries(&keys.pod_annotations),
        job_annotations: entries(&keys.job_annotations),
        host_aliases: keys.host_aliases.iter().map(|(address, names)| (address.clone(), names.to_vec())).collect(),
        priority_class: cx.priority_class.clone(),
        service_account: keys.service_account.clone(),
        run_as: keys.run_as.as_ref().and_then(|run_as| self::run_as(run_as, cx)),
        pull_secrets: keys.pull_secrets.to_vec(),
        grace_period: keys.grace_period,
        retries: lifecycle::retries(keys, cx),
        timeout: if cx.target == Target::JobSet { keys.pod_timeout } else { None },
        scheduler: keys.scheduler.clone(),
        host_network: keys.host_network.filter(|on| **on).map(|on| on.with(())),
        full_hostname: keys.full_hostname.filter(|on| **on).map(|on| on.with(())),
        patch: part(Part::Pod),
        job_patch: part(Part::Job),
        container_patches: vec![part(Part::AllContainers)],
        is_restricted: cx.cluster.pod_security.is_some_and(|level| *level == PodSecurity::Restricted),
        ..Pod::default()
    };
    placement::place(&mut pod, seat, cx);
    gpu_network::expect_use(seat, cx);
    pod
}

fn run_as(keys: &At<RunAsKeys>, cx: &mut SpecContext<'_>) -> Option<At<RunAs>> {
    let user = cx.require(&keys.user, &At::new("`run_as`", keys.key), "user = 1000")?;
    Some(keys.with(RunAs { user: user.with(user.0), group: keys.group.map(|group| group.with(group.0)) }))
}

/// The main container before anything is set on it.
pub fn main(program: &ProgramKeys, anchor: Span) -> Container {
    Container {
        name: program.container_name.clone().unwrap_or_else(|| At::new(MAIN_CONTAINER.to_owned(), anchor)),
        is_main: true,
        patch: patch::part(&program.patch, Part::Container),
        ..Container::default()
    }
}

/// Adds the main container, with the user's keys over what the hardware and `[debug]` set.
pub fn add_main(pod: &mut Pod, mut main: Container, program: &ProgramKeys, seat: &Seat<'_>, cx: &mut SpecContext<'_>) {
    gpu_network::connect(pod, &mut main, seat, cx);
    debug::instrument(pod, &mut main, cx);
    flags::define_xla(&mut main, seat, cx);
    container::apply(&mut main, &program.container, |cx| seat.path_of(&["shell"], cx), cx);
    if let Some(hosts) = seat.hosts {
        add_accelerator(&mut main, hosts, cx);
    }
    pod.containers.push(main);
}

pub fn add_accelerator(container: &mut Container, hosts: &Hosts, cx: &mut SpecContext<'_>) {
    let Some(resource) = hosts.hardware.resource() else { return };
    let chips = Quantity::from_units((hosts.hardware.chips_per_host() / *hosts.containers_per_host).into());
    let is_of_chips = |name: &str| [TPU_RESOURCE, GPU_RESOURCE, resource].contains(&name);
    for (name, written) in container.resources.iter().filter(|(name, _)| is_of_chips(name)) {
        if name != resource || [written.request, written.limit].into_iter().flatten().any(|amount| *amount != chips) {
            let message = format!("a container on {} gets {chips} of `{resource}`", hosts.hardware);
            cx.sink
                .report(codes::CONFLICTING_KEYS, written.span, message)
                .also(hosts.hardware.span, "the hardware decides this")
                .help("delete the resource; `accelerator` and `chips_per_host` choose other hardware");
        }
    }
    container.resources.insert(resource.to_owned(), Bounds::exactly(hosts.hardware.with(chips)));
}

/// Adds the user's sidecars, init containers and mounts.
pub fn finish(mut pod: Pod, seat: &Seat<'_>, cx: &mut SpecContext<'_>) -> Pod {
    for (table, stage, helpers) in
        [("init", Stage::Init, &seat.keys.init), ("sidecars", Stage::Sidecar, &seat.keys.sidecars)]
    {
        for (name, keys) in helpers.iter() {
            if seat.gets(&pod, table, name, keys.on.as_ref(), cx) {
                add_helper(&mut pod, (table, stage), name, keys, seat, cx);
            }
        }
    }
    mounts::attach(&mut pod, seat, cx);
    claims::check_shared(&pod, cx);
    serving::drain(&mut pod, seat, cx);
    if let Some(hosts) = seat.hosts.filter(|hosts| *hosts.containers_per_host > 1) {
        split_main(&mut pod, hosts.containers_per_host);
    }
    pod.containers.sort_by_key(|container| container.stage);
    pod
}

/// Adds a sidecar or an init container, or adjusts the sidecar of that name that pwc has added.
fn add_helper(
    pod: &mut Pod,
    (table, stage): (&str, Stage),
    name: &At<String>,
    keys: &HelperKeys,
    seat: &Seat<'_>,
    cx: &mut SpecContext<'_>,
) {
    let shell = |cx: &SpecContext<'_>| seat.path_of(&[table, name, "shell"], cx);
    let patch = patch::part(&keys.patch, Part::Container);
    let is_adjustable = stage == Stage::Sidecar && (gpu_network::is_daemon(name) || debug::is_sidecar(name));
    if is_adjustable
        && let Some(ours) = pod.containers.iter_mut().find(|other| other.stage == Stage::Support && other.name == *name)
    {
        cx.usage.mark_used(seat.path_of(&[table, name], cx));
        ours.patch = patch;
        return container::apply(ours, &keys.container, shell, cx);
    }
    if is_adjustable && keys.container.command.is_none() && keys.container.args.is_none() {
        let message = format!("pwc adds no sidecar {} here, so there is none to change", quoted(name));
        cx.usage
            .unless_used(seat.path_of(&[table, name], cx), codes::ABSENT_SIDECAR, name.span, message)
            .help("it comes with `gpu_network` or `[debug]`; a sidecar of your own by this name needs a `command`");
        return;
    }
    let mut helper = Container { name: name.clone(), stage, patch, ..Container::default() };
    container::apply(&mut helper, &keys.container, shell, cx);
    pod.containers.push(helper);
}

/// The copies share the pod's network, so only the first keeps the ports and the probes on them.
fn split_main(pod: &mut Pod, copies: At<u32>) {
    let Some(index) = pod.containers.iter().position(|container| container.is_main) else {
        return;
    };
    let mut main = pod.containers.remove(index);
    for copy in 1..=*copies {
        let name = format!("{}-{copy}", main.name);
        // A name that is pwc's own is blamed on the key that asks for the copies.
        let name = if *main.name == MAIN_CONTAINER { copies.with(name) } else { main.name.with(name) };
        pod.containers.push(Container { name, ..main.clone() });
        main.ports.clear();
        main.probes = Default::default();
    }
}
