//! `[serve]`, `[lws]` and `[autoscale]`.

use super::container::int_or_string;
use super::context::{SpecContext, key_of};
use super::hosts::count;
use super::on_selector::Seat;
use super::patch::{self, Part};
use super::placement;
use crate::base::diagnostic::codes;
use crate::base::source::At;
use crate::base::units::Duration;
use crate::ir::choices::{LwsRestart, Target};
use crate::ir::{
    Autoscale, DEFAULT_GRACE_PERIOD, Hosts, IntOrString, Pod, PodRole, Port, Probe, ProbeHandler, Probes, Rollout,
    Service, Serving, Stage,
};
use crate::k8s::view::Share;
use crate::spec::{AutoscaleKeys, RoleKeys, ServeKeys};

const STARTUP_TIMEOUT: Duration = Duration::from_seconds(30 * 60);
const PROBE_SECONDS: u32 = 10;
/// A busy model server often misses Kubernetes' default of one second.
const PROBE_TIMEOUT: Duration = Duration::from_seconds(5);

/// `front` is the pod that takes requests: a leader, a head, or all the hosts of a JobSet's group.
pub fn resolve(keys: &RoleKeys, front: &mut Pod, hosts: &Hosts, cx: &mut SpecContext<'_>) -> Serving {
    let service = keys.serving.serve.as_ref().and_then(|serve| service(serve, front, hosts, cx));
    if cx.target == Target::JobSet {
        return Serving { service, ..Serving::default() };
    }
    let autoscale = keys.serving.autoscale.as_ref().and_then(|autoscale| self::autoscale(autoscale, keys, cx));
    let mut rollout = rollout(keys, cx);
    if cx.spec.workload.queue.is_some() || cx.has_default_queue() {
        let most = autoscale.as_ref().map(|autoscale| *autoscale.max).or(keys.hardware.replicas.map(|count| count.0));
        count_surge(&mut rollout, most.unwrap_or(1));
    }
    Serving { service, rollout, autoscale, lws_patch: patch::part(&keys.program.patch, Part::Lws) }
}

fn service(keys: &At<Box<ServeKeys>>, front: &mut Pod, hosts: &Hosts, cx: &mut SpecContext<'_>) -> Option<At<Service>> {
    let patch = patch::object(&keys.patch, cx.sink);
    let port = cx.require(&keys.port, &At::new("`[serve]`", keys.key), "port = 8000")?;
    let port = port.with(port.0);
    let is_declared = front.containers.iter().flat_map(|container| &container.ports).any(|other| other.number == port);
    // The Service needs no declared port, and one would give the leader a template of its own.
    if !is_declared
        && !placement::needs_one_template(front, hosts)
        && let Some(main) = front.mains_mut().next()
    {
        main.ports.push(Port { name: None, number: port });
    }
    add_health_check(keys, port, front, hosts, cx);
    Some(At::new(
        Service {
            name: keys.name.clone(),
            port_name: keys.port_name.clone(),
            port: keys.service_port.map_or(port, |own| own.with(own.0)),
            target_port: port,
            other_ports: keys.ports.iter().map(|(name, port)| (name.clone(), port.with(port.0))).collect(),
            kind: keys.service_type.map(|kind| *kind),
            patch,
        },
        keys.key,
    ))
}

/// Adds the probes that `health` or `startup_timeout` asks for, or warns that it cannot.
fn add_health_check(
    keys: &At<Box<ServeKeys>>,
    port: At<u32>,
    front: &mut Pod,
    hosts: &Hosts,
    cx: &mut SpecContext<'_>,
) {
    let Some(span) = key_of(&keys.health).or(key_of(&keys.startup_timeout)) else { return };
    let shares_template = front.role == PodRole::Worker && hosts.count() > 1;
    let (message, instead) = match front.mains_mut().next() {
        None => ("there is no main container to probe", "the Service sends traffic once the head is ready"),
        Some(_) if shares_template => (
            "the hosts of a JobSet's group share their probes, and only the first serves",
            "no probes are emitted, so the Service sends traffic at once; `probes` checks every host",
        ),
        Some(main) if main.probes.startup.is_some() && main.probes.readiness.is_some() => {
            ("`probes` has a startup and a readiness probe already", "those stay as they are; delete them, or this key")
        }
        Some(main) => return add_probes(&mut main.probes, keys, port),
    };
    cx.sink.report(codes::UNUSED_HEALTH_CHECK, span, message).help(instead);
}

/// Holds SIGTERM back in every pod of a replica, since a request needs them all.
pub fn drain(pod: &mut Pod, seat: &Seat<'_>, cx: &mut SpecContext<'_>) {
    let role = seat.group.map_or(&cx.spec.role, |group| &group.keys);
    let Some(drain) = role.serving.serve.as_ref().and_then(|serve| serve.drain).filter(|time| time.seconds() > 0)
    else {
        return;
    };
    for container in pod.containers.iter_mut().filter(|container| container.stage == Stage::Run) {
        container.drain = Some(drain);
    }
    // The grace period includes the drain.
    match seat.keys.grace_period {
        Some(period) if *period < *drain => {
            cx.sink
                .report(codes::CONFLICTING_KEYS, drain.span, format!("a drain of {drain} outlasts `grace_period`"))
                .also(period.span, "the pod is killed after this")
                .help("lengthen `grace_period`, or leave it out to have it follow `drain`");
        }
        Some(_) => {}
        None => {
            let after = pod.grace_period.map_or(DEFAULT_GRACE_PERIOD, |period| *period);
            pod.grace_period =
                Some(drain.with(Duration::from_seconds(drain.seconds().saturating_add(after.seconds()))));
        }
    }
}

/// The user's own probes stay.
fn add_probes(probes: &mut Probes, keys: &At<Box<ServeKeys>>, port: At<u32>) {
    let number = IntOrString::Int(i32::try_from(*port).unwrap_or_default());
    let check = match &keys.health {
        Some(path) => path.with(ProbeHandler::Http { path: path.value.clone(), port: number }),
        None => port.with(ProbeHandler::Tcp(number)),
    };
    let ready = Probe { timeout: Some(PROBE_TIMEOUT), ..Probe::every(PROBE_SECONDS, check.value.clone()) };
    let timeout = keys.startup_timeout.map_or(STARTUP_TIMEOUT, |timeout| *timeout);
    let failures = Some(timeout.seconds().div_ceil(PROBE_SECONDS).max(1));
    // `verify` warns of a slow start at this probe's origin, which should then be the long timeout.
    let cause = keys.startup_timeout.filter(|timeout| **timeout > STARTUP_TIMEOUT).map_or(check.span, |it| it.span);
    probes.startup.get_or_insert(At::new(Probe { failures, ..ready.clone() }, cause));
    probes.readiness.get_or_insert(check.with(ready));
}

fn rollout(keys: &RoleKeys, cx: &mut SpecContext<'_>) -> Rollout {
    let written = keys.serving.lws.clone().unwrap_or_default().value;
    let elastic = cx.elastic_slices();
    if let (Some(elastic), Some(restart)) = (elastic, written.restart.filter(|restart| **restart != LwsRestart::Pod)) {
        cx.sink
            .report(
                codes::ELASTIC_WITH_REPLICA_RESTART,
                elastic.key,
                "`elastic_slices` has no effect while a lost pod restarts its whole replica",
            )
            .also(restart.span, "as this asks")
            .help("set `lws.restart = \"pod\"`, or leave it out");
    }
    Rollout {
        restart: written.restart.or(elastic.map(|elastic| elastic.with(LwsRestart::Pod))),
        start: written.start,
        max_surge: written.max_surge.map(|surge| surge.with(int_or_string(&surge))),
        max_unavailable: written.max_unavailable.map(|unavailable| unavailable.with(int_or_string(&unavailable))),
    }
}

/// Kueue admits no extra replica for a percentage, so a queued set gets the number that LWS would work out.
fn count_surge(rollout: &mut Rollout, replicas: u32) {
    if let Some(surge) = &mut rollout.max_surge
        && let IntOrString::String(text) = &surge.value
        && let Some(share) = Share::percentage(text)
    {
        surge.value = IntOrString::Int(i32::try_from(share.rounded_up(replicas.into())).unwrap_or(i32::MAX));
    }
}

fn autoscale(keys: &At<Box<AutoscaleKeys>>, role: &RoleKeys, cx: &mut SpecContext<'_>) -> Option<At<Autoscale>> {
    let table = At::new("`[autoscale]`", keys.key);
    let patch = patch::object(&keys.patch, cx.sink);
    if let Some(replicas) = role.hardware.replicas {
        cx.sink
            .report(codes::AUTOSCALED_REPLICAS, replicas.key, "`replicas` has no effect beside `[autoscale]`")
            .also(keys.key, "the autoscaler decides")
            .help("the set starts at `autoscale.min`; delete `replicas`");
    }
    cx.exactly_one(&[("cpu", key_of(&keys.cpu)), ("metric", key_of(&keys.metric))], &table);
    cx.only_with(("target", key_of(&keys.target)), "`metric`", keys.metric.is_some() || keys.cpu.is_none());
    let metric = keys.metric.clone().and_then(|name| Some((name, cx.require(&keys.target, &table, "target = 10")?)));
    let max = cx.require(&keys.max, &table, "max = 8")?;
    let autoscale = Autoscale {
        min: count(keys.min, 1, keys.key),
        max: max.with(max.0),
        cpu_percent: keys.cpu.map(|percent| percent.with(percent.0)),
        metric,
        patch,
    };
    Some(table.with(autoscale))
}
