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

    /// GKE reserves a falling share of each further core and gibibyte.
    fn in_machine(host: Host, resource: &str, span: Span) -> Option<Self> {
        const GIB: u128 = 1 << 30;
        /// The size of each band, and the ten-thousandths of it that are reserved.
        const CPU_BANDS: &[(u128, u128)] = &[(1000, 600), (1000, 100), (2000, 50), (u128::MAX, 25)];
        const MEMORY_BANDS: &[(u128, u128)] = &[
            (4 * GIB, 2500),
            (4 * GIB, 2000),
            (8 * GIB, 1000),
            (112 * GIB, 600),
            (u128::MAX, 200),
        ];
        let left = |total: u128, bands: &[(u128, u128)]| {
            let (_, reserved) =
                bands
                    .iter()
                    .fold((total, 0), |(rest, reserved), &(size, share)| {
                        (
                            rest.saturating_sub(size),
                            reserved + rest.min(size) * share / 10_000,
                        )
                    });
            total - reserved
        };
        let (total, allocatable) = match resource {
            CPU => {
                let total = Quantity::from_units(host.cpus.into());
                (
                    total,
                    Quantity::from_millis(left(total.millis(), CPU_BANDS)),
                )
            }
            MEMORY => (
                host.memory,
                Quantity::binary_bytes(left(host.memory.units().into(), MEMORY_BANDS)),
            ),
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
