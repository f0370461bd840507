//! Hardware keys to the hosts that they describe, for a group or a pool.

use super::context::key_of;
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{At, Span};
use crate::base::wording::{Invalid, list, quoted};
use crate::hardware::{self, Blame, GpuNetwork, Hardware, Link, Selected};
use crate::ir::choices::{Capacity, Slicing};
use crate::ir::{Hosts, Reservation};
use crate::spec::{Count, HardwareKeys, NetworkChoice};

/// `anchor` takes the blame for defaults.
pub fn resolve(keys: &HardwareKeys, anchor: Span, sink: &mut Sink) -> Option<Hosts> {
    let reservation = keys.reservation.as_ref().and_then(|path| parse_path(path, reservation, sink));
    let placement_policy = keys.placement_policy.as_ref().and_then(|path| parse_path(path, placement_policy, sink));
    let selected = select(keys, anchor, sink)?;
    let hardware = selected.with(selected.hardware);
    let units = units(keys, &selected, sink)?;
    check_capacity(keys, &hardware, sink);
    Some(Hosts {
        replicas: count(keys.replicas, 1, anchor),
        capacity: keys.capacity,
        reservation,
        placement_policy,
        slicing: slicing(keys, &hardware, sink),
        containers_per_host: containers_per_host(keys, &hardware, sink),
        network: network(keys, &hardware, *units, sink),
        compute_domain: compute_domain(keys, &hardware, sink),
        hardware,
        units,
    })
}

pub fn count<const MIN: u32, const MAX: u32>(
    written: Option<At<Count<MIN, MAX>>>,
    default: u32,
    anchor: Span,
) -> At<u32> {
    written.map_or(At::new(default, anchor), |count| count.with(count.0))
}

fn select(keys: &HardwareKeys, anchor: Span, sink: &mut Sink) -> Option<At<Selected>> {
    let Some(name) = &keys.accelerator else {
        let shape = keys.topology.map(|key| ("topology", key.key));
        let Some((key, span)) = shape.or(keys.chips_per_host.map(|key| ("chips_per_host", key.key))) else {
            return Some(At::new(Selected { hardware: Hardware::AnyCpu, nodes: None }, anchor));
        };
        sink.report(codes::MISSING_KEY, span, format!("`{key}` is set, but `accelerator` is not"))
            .help("add `accelerator = \"v6e\"`, or another name from `pwc accelerators`");
        return None;
    };
    let refusal = match hardware::select(name, keys.topology.map(|key| *key), keys.chips_per_host.map(|key| key.0)) {
        Ok(selected) => return Some(name.with(selected)),
        Err(refusal) => refusal,
    };
    let span = |blame| match blame {
        Blame::Accelerator => name.span,
        Blame::Topology => keys.topology.map_or(name.span, |key| key.span),
        Blame::ChipsPerHost => keys.chips_per_host.map_or(name.span, |key| key.span),
    };
    let code = if refusal.unknown_name { codes::UNKNOWN_ACCELERATOR } else { codes::INVALID_HARDWARE };
    let diagnostic = sink.report(code, span(refusal.blame), refusal.message).help(*refusal.help);
    if let Some(other) = refusal.also {
        diagnostic.also(span(other), "together with this");
    }
    None
}

fn units(keys: &HardwareKeys, selected: &At<Selected>, sink: &mut Sink) -> Option<At<u32>> {
    let hardware = selected.hardware;
    let (span, message, help) = match (hardware.slice(), keys.slices, keys.nodes, selected.nodes) {
        (Some(_), _, Some(nodes), _) => (
            nodes.key,
            format!("`nodes` counts GPU or CPU hosts, and {hardware} is a TPU slice"),
            "`topology` decides a slice's hosts, and `slices` counts slices",
        ),
        (None, Some(slices), ..) => (
            slices.key,
            "`slices` counts TPU slices, and this hardware has no TPUs".to_owned(),
            "count hosts with `nodes`, or set `accelerator` to a TPU",
        ),
        (None, _, Some(nodes), Some(named)) if nodes.0 != named => (
            nodes.span,
            format!("`nodes` is {}, but the accelerator's name says {named}", nodes.0),
            "state it once: name the machine type alone, or delete `nodes`",
        ),
        (Some(_), slices, ..) => return Some(count(slices, 1, selected.span)),
        (None, _, nodes, named) => return Some(count(nodes, named.unwrap_or(1), selected.span)),
    };
    let diagnostic = sink.report(codes::CONFLICTING_KEYS, span, message).help(help);
    if keys.accelerator.is_some() {
        diagnostic.also(selected.span, "the hardware is chosen here");
    }
    None
}

fn check_capacity(keys: &HardwareKeys, hardware: &At<Hardware>, sink: &mut Sink) {
    if let (Some(capacity), Some(reservation)) = (keys.capacity, &keys.reservation)
        && *capacity != Capacity::OnDemand
    {
        sink.report(codes::CONFLICTING_KEYS, capacity.span, "spot and flex nodes do not come from a reservation")
            .also(reservation.key, "the reservation is named here")
            .help("with `reservation`, leave `capacity` out or make it \"on-demand\"");
    }
    if matches!(**hardware, Hardware::AnyGpu { .. } | Hardware::Aws(_)) {
        let elsewhere = match **hardware {
            Hardware::Aws(machine) => format!("{machine} is one of AWS's machines"),
            _ => "`gpu` is for any cloud".to_owned(),
        };
        let gke_keys = [
            ("capacity", key_of(&keys.capacity)),
            ("reservation", key_of(&keys.reservation)),
            ("placement_policy", key_of(&keys.placement_policy)),
        ];
        for (key, span) in gke_keys.into_iter().filter_map(|(key, span)| Some((key, span?))) {
            sink.report(codes::CONFLICTING_KEYS, span, format!("`{key}` selects by GKE's labels, and {elsewhere}"))
                .also(hardware.span, "nothing of GKE is emitted for this")
                .help("name a GKE machine type, or select your cloud's labels with `node_selector`");
        }
    }
}

fn slicing(keys: &HardwareKeys, hardware: &At<Hardware>, sink: &mut Sink) -> Option<At<Slicing>> {
    let slicing = keys.slicing?;
    let verdict = match (hardware.slice(), *slicing) {
        (Some(slice), Slicing::Sub) => slice.check_sub_slice(),
        (Some(slice), Slicing::Super) => slice.check_super_slice(),
        (None, _) => Err(Invalid::new("only TPUs can be sliced", "`\"sub\"` is for v6e, and `\"super\"` for tpu7x")),
    };
    if let Err(invalid) = verdict {
        let shape = keys.topology.map_or(hardware.span, |topology| topology.span);
        sink.invalid(codes::INVALID_HARDWARE, slicing.span, invalid).also(shape, "for this hardware");
        return None;
    }
    Some(slicing)
}

fn containers_per_host(keys: &HardwareKeys, hardware: &At<Hardware>, sink: &mut Sink) -> At<u32> {
    let containers = count(keys.containers_per_host, 1, hardware.span);
    if *containers == 1 || hardware.slice().is_some_and(|slice| slice.can_split_host()) {
        return containers;
    }
    sink.report(codes::INVALID_HARDWARE, containers.span, format!("a host of {hardware} cannot be split"))
        .also(hardware.span, "for this hardware")
        .help("only the 4-chip hosts of tpu7x take 2; elsewhere it is 1");
    containers.with(1)
}

fn network(keys: &HardwareKeys, hardware: &At<Hardware>, nodes: u32, sink: &mut Sink) -> Option<At<Link>> {
    let Some(choice) = keys.gpu_network else {
        // A stack that needs claims is the default only for a spec that uses claims anyway.
        let claimed = || hardware.links().next().zip(keys.compute_domain.filter(|is_on| **is_on));
        let default = hardware.default_link().map(|link| hardware.with(link));
        return if nodes > 1 { default.or_else(|| claimed().map(|(link, cause)| cause.with(link))) } else { None };
    };
    let NetworkChoice(Some(chosen)) = *choice else { return None };
    let link = hardware.links().find(|link| link.stack.name == chosen.name);
    if link.is_none() {
        let names = hardware.links().map(|link| link.stack.name).chain(["none"]);
        let only = if hardware.links().next().is_none() { "only " } else { "" };
        let choices = list(names.map(|name| format!("\"{name}\"")), "or");
        sink.report(codes::INVALID_HARDWARE, choice.span, format!("{hardware} has no {chosen} network"))
            .also(hardware.span, "for this hardware")
            .help(format!("it takes {only}{choices}; {}", GpuNetwork::overview()));
    }
    link.map(|link| choice.with(link))
}

fn compute_domain(keys: &HardwareKeys, hardware: &At<Hardware>, sink: &mut Sink) -> Option<At<bool>> {
    let choice = keys.compute_domain?;
    if *choice && !hardware.has_nvlink_domain() {
        let machines = hardware::catalogue().into_iter().filter(|row| row.hardware.has_nvlink_domain());
        sink.report(codes::INVALID_HARDWARE, choice.key, format!("{hardware} has no NVLink between hosts"))
            .also(hardware.span, "for this hardware")
            .help(format!("delete `compute_domain`, which is for {}", list(machines.map(|row| row.name), "and")));
        return None;
    }
    Some(choice)
}

/// Reads a Google Cloud name, resource path or URL. The error of `parse` lists the forms that it takes.
fn parse_path<T>(text: &At<String>, parse: fn(&[&str]) -> Result<T, &'static str>, sink: &mut Sink) -> Option<At<T>> {
    let path = text.trim();
    let path = path.find("/projects/").and_then(|at| path.get(at + 1..)).unwrap_or(path);
    let parts: Vec<_> = path.split('/').collect();
    let parts = if parts.contains(&"") { &[] } else { parts.as_slice() };
    let report = |forms| {
        sink.report(codes::INVALID_VALUE, text.span, format!("{} is neither a name nor a resource path", quoted(text)))
            .help(format!("write {forms}"));
    };
    parse(parts).map(|value| text.with(value)).map_err(report).ok()
}

fn reservation(parts: &[&str]) -> Result<Reservation, &'static str> {
    const FORMS: &str = "`NAME` or `projects/PROJECT/reservations/NAME`, \
        then `/reservationBlocks/BLOCK` and `/reservationSubBlocks/SUB_BLOCK` if you need them";
    let (project, rest) = match parts {
        ["projects", project, "reservations", rest @ ..]
        | ["projects", project, "zones", _, "reservations", rest @ ..] => (Some(project), rest),
        _ => (None, parts),
    };
    let (name, block, sub_block) = match rest {
        [name] => (name, None, None),
        [name, "reservationBlocks", block] => (name, Some(block), None),
        [name, "reservationBlocks", block, "reservationSubBlocks", sub_block] => (name, Some(block), Some(sub_block)),
        _ => return Err(FORMS),
    };
    let own = |part: Option<&&str>| part.map(ToString::to_string);
    Ok(Reservation { name: name.to_string(), project: own(project), block: own(block), sub_block: own(sub_block) })
}

fn placement_policy(parts: &[&str]) -> Result<String, &'static str> {
    match parts {
        [name] | ["projects", _, "regions", _, "resourcePolicies", name] => Ok(name.to_string()),
        _ => Err("`NAME` or `projects/PROJECT/regions/REGION/resourcePolicies/NAME`"),
    }
}
