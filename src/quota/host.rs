//! Whether pods fit on one host.

use super::demand::Pods;
use crate::diagnostic::{Sink, codes};
use crate::hardware::{Hardware, Host, INSTANCE_TYPE_LABEL};
use crate::ir::{CPU, MEMORY, Pool};
use crate::source::{At, Span};
use crate::units::{Quantity, quoted};

/// What one host has of a resource.
struct Room {
    total: Quantity,
    /// What is left for pods. It is an estimate where it differs from the total.
    allocatable: Quantity,
    span: Span,
}

impl Room {
    fn in_pool(pool: &Pool, resource: &str) -> Option<Self> {
        let exact = |total: At<Quantity>| Self {
            total: *total,
            allocatable: *total,
            span: total.span,
        };
        let hardware = pool.hosts.hardware;
        (pool.stated.get(resource).copied().map(exact))
            .or_else(|| Self::in_machine(hardware.host()?, resource, hardware.span))
            .or_else(|| Some(exact(hardware.with(pool.per_host(resource)?))))
    }

    fn in_machine(host: Host, resource: &str, span: Span) -> Option<Self> {
        let (total, allocatable) = match resource {
            CPU => (
                Quantity::from_units(host.cpus.into()),
                allocatable_cpu(host),
            ),
            MEMORY => (host.memory, allocatable_memory(host)),
            _ => return None,
        };
        Some(Self {
            total,
            allocatable,
            span,
        })
    }

    /// A request for a whole machine is certain to fail, whatever the system's share really is.
    fn rules_out(&self, request: Quantity) -> bool {
        request > self.total || (request == self.total && self.allocatable < self.total)
    }

    fn check(
        &self,
        pods: &Pods,
        resource: &str,
        request: At<Quantity>,
        host: &str,
        sink: &mut Sink,
    ) {
        let asked = format!(
            "{} requests {} {}",
            pods.title(),
            shown(resource, *request),
            noun(resource)
        );
        let (total, left) = (
            shown(resource, self.total),
            shown(resource, self.allocatable),
        );
        let (code, message) = if self.rules_out(*request) {
            let all = if *request == self.total {
                ", of which the system keeps some"
            } else {
                ""
            };
            (
                codes::POD_TOO_LARGE,
                format!("{asked}; one host of {host} has {total}{all}"),
            )
        } else if *request > self.allocatable {
            (
                codes::TIGHT_FIT,
                format!("{asked}; one host of {host} has {total}, and about {left} for pods"),
            )
        } else {
            return;
        };
        let about = if self.allocatable < self.total {
            "about "
        } else {
            ""
        };
        (sink.report(code, request.span, message).also(self.span, format!("{total} on each host")))
            .help(format!("keep the pod's containers and sidecars to {about}{left} in all, or use a larger machine"));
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
    const BANDS: &[Band] = &[
        (4 * GIB, 2500),
        (4 * GIB, 2000),
        (8 * GIB, 1000),
        (112 * GIB, 600),
        (u128::MAX, 200),
    ];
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
    let excess = requests.find(|(name, request)| {
        Room::in_pool(pool, name).is_some_and(|room| room.rules_out(***request))
    });
    excess.map(|(name, _)| name.as_str())
}

pub fn check_in_pool(pods: &Pods, pool: &Pool, sink: &mut Sink) {
    for (resource, request) in &pods.requests {
        if let Some(room) = Room::in_pool(pool, resource) {
            room.check(
                pods,
                resource,
                *request,
                &format!("pool {}", quoted(pool.name())),
                sink,
            );
        }
    }
}

/// With no pools declared, the machine that a pod selects is all that is known.
pub fn check_in_catalogue(pods: &Pods, sink: &mut Sink) {
    let hardware = match *pods.hardware {
        Some(Hardware::Gpu(machine)) if !pods.selector.contains_key(INSTANCE_TYPE_LABEL) => {
            Hardware::Gpu(machine.largest_of_kind())
        }
        Some(hardware) => hardware,
        None => return,
    };
    let Some((host, machine_type)) = hardware.host().zip(hardware.machine_type()) else {
        return;
    };
    for (resource, request) in &pods.requests {
        if let Some(room) = Room::in_machine(host, resource, pods.hardware.span) {
            room.check(pods, resource, *request, &machine_type, sink);
        }
    }
}

/// How many of the pods one host takes at most, if anything limits that.
pub fn pods_per_host(pods: &Pods, pool: &Pool) -> Option<u64> {
    let by_resource = pods.requests.iter().filter_map(|(resource, request)| {
        let room = Room::in_pool(pool, resource)?;
        let usable = room.total.millis() - u128::from(room.allocatable < room.total);
        u64::try_from(usable.checked_div(request.millis())?).ok()
    });
    by_resource.chain(pods.is_alone_on_host.then_some(1)).min()
}

/// An amount for people. A sum of `G` and `Gi`, or an estimate, has no short exact form.
pub fn shown(resource: &str, amount: Quantity) -> String {
    let exact = amount.to_string();
    match resource {
        CPU => format!("{}", amount.millis() as f64 / 1000.0),
        _ if exact.len() > 7 && amount.units() >= 1 << 30 => {
            format!("{:.1}Gi", amount.units() as f64 / f64::from(1 << 30))
        }
        _ => exact,
    }
}

/// What follows an amount in a sentence.
pub fn noun(resource: &str) -> String {
    match resource {
        CPU => resource.into(),
        MEMORY => format!("of {resource}"),
        _ => format!("of {}", quoted(resource)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hardware::select;

    #[test]
    fn the_system_takes_its_share_of_hardware() {
        for (name, millis, mebibytes) in [
            ("e2-medium", 940, 2908),
            ("e2-standard-4", 3920, 13365),
            ("n2-standard-64", 63770, 245_782),
        ] {
            let host = select(name, None, None).unwrap().hardware.host().unwrap();
            assert_eq!(allocatable_cpu(host).millis(), millis, "{name}");
            assert_eq!(allocatable_memory(host).units() >> 20, mebibytes, "{name}");
        }
    }
}
