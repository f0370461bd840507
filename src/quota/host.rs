//! Whether pods fit on one host.

use super::demand::Pods;
use super::measure::{noun, shown};
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{At, Span};
use crate::base::units::Quantity;
use crate::base::wording::quoted;
use crate::hardware::{Attachment, GPU_RESOURCE, Hardware, Host, INSTANCE_TYPE_LABEL, Link, Slice, TPU_RESOURCE};
use crate::ir::{CPU, MEMORY, Pool};

/// What one host has of a resource.
struct Room {
    total: Quantity,
    /// What is left for pods. It is an estimate where it differs from the total.
    allocatable: Quantity,
    span: Span,
}

impl Room {
    fn in_pool(pool: &Pool, resource: &str) -> Option<Self> {
        let exact = |total: At<Quantity>| Self { total: *total, allocatable: *total, span: total.span };
        let hardware = pool.hosts.hardware;
        (pool.stated.get(resource).copied().map(exact))
            .or_else(|| Self::in_machine(hardware.host()?, resource, hardware.span))
            .or_else(|| Self::of_chips(*pool.hardware()?, resource, hardware.span))
    }

    /// A host has none of the other kind of accelerator.
    fn of_chips(hardware: Hardware, resource: &str, span: Span) -> Option<Self> {
        let is_card = |link: &Link| matches!(link.stack.attachment, Attachment::Resource(name) if name == resource);
        let chips = match resource {
            _ if hardware.resource() == Some(resource) => hardware.chips_per_host(),
            TPU_RESOURCE | GPU_RESOURCE => 0,
            _ => hardware.links().find(is_card)?.count,
        };
        let total = Quantity::from_units(chips.into());
        Some(Self { total, allocatable: total, span })
    }

    fn in_machine(host: Host, resource: &str, span: Span) -> Option<Self> {
        let (total, allocatable) = match resource {
            CPU => (Quantity::from_units(host.cpus.into()), allocatable_cpu(host)),
            MEMORY => (host.memory, allocatable_memory(host)),
            _ => return None,
        };
        Some(Self { total, allocatable, span })
    }

    /// A request for a whole machine is certain to fail, whatever the system's share really is.
    fn rules_out(&self, request: Quantity) -> bool {
        request > self.total || (request == self.total && self.allocatable < self.total)
    }

    /// `host` names the pool or the machine, if there is something to report.
    fn check(&self, pods: &Pods, resource: &str, request: At<Quantity>, host: impl Fn() -> String, sink: &mut Sink) {
        if !self.rules_out(*request) && *request <= self.allocatable {
            return;
        }
        let host = host();
        let asked = format!("{} requests {} {}", pods.title(), shown(resource, *request), noun(resource));
        let (total, left) = (shown(resource, self.total), shown(resource, self.allocatable));
        let (code, message) = if self.rules_out(*request) {
            let all = if *request == self.total { ", of which the system keeps some" } else { "" };
            (codes::POD_TOO_LARGE, format!("{asked}; one host of {host} has {total}{all}"))
        } else {
            (codes::TIGHT_FIT, format!("{asked}; one host of {host} has {total}, and about {left} for pods"))
        };
        let about = if self.allocatable < self.total { "about " } else { "" };
        let help = if self.total.is_zero() {
            "remove the request, or choose an `accelerator` that has it".into()
        } else {
            format!("keep the pod's containers and sidecars to {about}{left} in all, or use a larger machine")
        };
        sink.report(code, request.span, message).also(self.span, format!("{total} on each host")).help(help);
    }
}

fn allocatable_cpu(host: Host) -> Quantity {
    const BANDS: &[Band] = &[(1000, 600), (1000, 100), (2000, 50), (u128::MAX, 25)];
    // A shared-core machine counts as one core, however many it shows.
    let cores = if host.shares_cores { 1 } else { host.cpus };
    let millis = u128::from(cores) * 1000;
    Quantity::from_millis(millis - reserved(millis, BANDS))
}

fn allocatable_memory(host: Host) -> Quantity {
    const MIB: u128 = 1 << 20;
    const GIB: u128 = 1 << 30;
    const EVICTION_THRESHOLD: u128 = 100 * MIB;
    const BANDS: &[Band] = &[(4 * GIB, 2500), (4 * GIB, 2000), (8 * GIB, 1000), (112 * GIB, 600), (u128::MAX, 200)];
    let total = u128::from(host.memory.units());
    // What the kernel keeps never shows in the node's capacity.
    let kernel = total / 64;
    let kubelet = reserved(total, BANDS).max(255 * MIB);
    Quantity::binary_bytes(total.saturating_sub(kernel + kubelet + EVICTION_THRESHOLD))
}

/// An amount, and the ten-thousandths of it that are reserved.
type Band = (u128, u128);

/// GKE reserves a falling share of each further core and gibibyte.
fn reserved(total: u128, bands: &[Band]) -> u128 {
    let (mut rest, mut reserved) = (total, 0);
    for &(size, share) in bands {
        reserved += rest.min(size) * share / 10_000;
        rest = rest.saturating_sub(size);
    }
    reserved
}

/// A resource of which a pod wants more than one of the pool's hosts has.
pub fn excess<'a>(pods: &'a Pods, pool: &Pool) -> Option<&'a str> {
    let mut requests = pods.requests.iter();
    let excess =
        requests.find(|(name, request)| Room::in_pool(pool, name).is_some_and(|room| room.rules_out(***request)));
    excess.map(|(name, _)| name.as_str())
}

pub fn check_in_pool(pods: &Pods, pool: &Pool, sink: &mut Sink) {
    let host = || format!("pool {}", quoted(pool.name()));
    for (resource, request) in &pods.requests {
        if let Some(room) = Room::in_pool(pool, resource) {
            room.check(pods, resource, *request, host, sink);
        }
    }
}

/// With no pools declared, the machine that a pod selects is all that is known.
pub fn check_in_catalogue(pods: &Pods, sink: &mut Sink) {
    let Some(hardware) = largest_selected(pods) else {
        return;
    };
    let name = hardware.machine_type().unwrap_or_else(|| hardware.to_string());
    // GPUs attach to N1 machines, and a node counts a divided or shared GPU several times.
    let has_unknown_gpus = name.starts_with("n1-") || GPU_SHARING.iter().any(|key| pods.selector.contains_key(*key));
    let span = pods.hardware.span;
    for (resource, request) in &pods.requests {
        if resource == GPU_RESOURCE && has_unknown_gpus {
            continue;
        }
        let room = hardware
            .host()
            .and_then(|host| Room::in_machine(host, resource, span))
            .or_else(|| Room::of_chips(hardware, resource, span));
        if let Some(room) = room {
            room.check(pods, resource, *request, || name.clone(), sink);
        }
    }
}

const GPU_SHARING: [&str; 2] = ["cloud.google.com/gke-gpu-partition-size", "cloud.google.com/gke-gpu-sharing-strategy"];

/// The largest machine that a pod's selector picks. `pods.hardware` will not do, as it follows the chips requested.
fn largest_selected(pods: &Pods) -> Option<Hardware> {
    const MOST_CHIPS: u32 = 16;
    const SLICED_CHIPS: u32 = 4;
    let label = |key: &str| pods.selector.get(key).map(|value| value.as_str());
    let own = match *pods.hardware {
        Some(Hardware::Tpu(slice)) if pods.slicing.is_some() => {
            return Some(Hardware::Tpu(Slice { chips_per_host: SLICED_CHIPS, ..slice }));
        }
        Some(own @ Hardware::Tpu(_)) if label(INSTANCE_TYPE_LABEL).is_none() => return Some(own),
        Some(Hardware::Gpu(machine)) => Some(Hardware::Gpu(machine.largest_of_kind())),
        // Without a selector there is no machine to look for.
        _ if pods.selector.is_empty() => return None,
        _ => None,
    };
    let sizes = (1..=MOST_CHIPS).flat_map(|chips| [(chips, 0), (0, chips)]);
    let machines = sizes
        .chain([(0, 0)])
        .filter_map(|(tpus, gpus)| Hardware::from_labels(label, tpus, gpus))
        .chain(own)
        .filter(|it| !matches!(it, Hardware::AnyCpu | Hardware::AnyGpu { .. }));
    machines.max_by_key(|machine| {
        let is_named = label(INSTANCE_TYPE_LABEL).is_some_and(|name| machine.machine_type().as_deref() == Some(name));
        let cpus = machine.host().map(|host| host.cpus);
        (is_named, machine.chips_per_host(), cpus)
    })
}

/// How many of the pods one host takes at most, if anything limits that.
pub fn pods_per_host(pods: &Pods, pool: &Pool) -> Option<u64> {
    let by_resource = pods.requests.iter().filter_map(|(resource, request)| {
        u64::try_from(most_usable(pool, resource)?.checked_div(request.millis())?).ok()
    });
    let most = by_resource.min();
    if pods.is_alone_on_host || !pods.host_ports.is_empty() { Some(most.unwrap_or(1).min(1)) } else { most }
}

/// The thousandths of a resource that pods could have of one host, however little the system keeps.
pub fn most_usable(pool: &Pool, resource: &str) -> Option<u128> {
    let room = Room::in_pool(pool, resource)?;
    Some(room.total.millis() - u128::from(room.allocatable < room.total))
}

/// Whether a host is expected to have room for the requests of these two pods. False if nothing is known of its room.
pub fn holds_both(one: &Pods, other: &Pods, pool: &Pool) -> bool {
    let fits = |(resource, request): (&String, &At<Quantity>)| {
        let both = request.saturating_add(other.requests.get(resource).map_or(Quantity::ZERO, |it| **it));
        Some(both <= Room::in_pool(pool, resource)?.allocatable)
    };
    let verdicts: Vec<bool> = one.requests.iter().filter_map(fits).collect();
    one.requests.is_empty() || (!verdicts.is_empty() && !verdicts.contains(&false))
}

/// Whether a pod takes so much of a machine that a second would not fit.
pub fn takes_half(pods: &Pods, machine: Host) -> bool {
    pods.requests.iter().any(|(resource, request)| {
        Room::in_machine(machine, resource, request.span)
            .is_some_and(|room| request.saturating_mul(2) > room.allocatable)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hardware::select;

    #[test]
    fn the_system_takes_its_share_of_hardware() {
        for (name, millis, mebibytes) in
            [("e2-medium", 940, 2908), ("e2-standard-4", 3920, 13365), ("n2-standard-64", 63770, 245_782)]
        {
            let host = select(name, None, None).unwrap().hardware.host().unwrap();
            assert_eq!(allocatable_cpu(host).millis(), millis, "{name}");
            assert_eq!(allocatable_memory(host).units() >> 20, mebibytes, "{name}");
        }
    }
}
