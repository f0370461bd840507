//! Whether the pods that run at the same time fit their pool's nodes. Quota is a sum, but a pod cannot straddle two.

use indexmap::IndexSet;

use super::bins::{self, Items};
use super::candidate::Candidate;
use super::demand::{HostPort, Pods};
use super::supply::{Offer, Supply};
use super::{heads, host, topology};
use crate::base::SmallMap;
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::Span;
use crate::base::wording::quoted;
use crate::ir::Pool;

/// So many copies of a pod set, admitted to the offer of this index.
#[derive(Clone, Copy)]
pub struct Admitted<'a> {
    pub candidate: &'a Candidate<'a>,
    pub offer: usize,
    pub copies: u64,
}

impl Admitted<'_> {
    fn pods(&self) -> &Pods {
        self.candidate.pods
    }

    fn count(&self) -> u64 {
        self.pods().count.saturating_mul(self.copies)
    }

    fn span(&self) -> Span {
        self.candidate.size_span(self.copies)
    }
}

pub fn check(admitted: &[Admitted], supply: &Supply, sink: &mut Sink) {
    for (index, offer) in supply.offers.iter().enumerate() {
        let here: Vec<Admitted> = admitted.iter().filter(|it| it.offer == index).copied().collect();
        for group in &here {
            check_one_host(group.pods(), offer.pool, sink);
            topology::check_slices(group.pods(), offer, sink);
        }
        let bound: Vec<Admitted> = here.into_iter().filter(|it| !it.candidate.may_spread(offer, supply)).collect();
        let stages: IndexSet<usize> = bound.iter().map(|it| *it.pods().stages.start()).collect();
        for stage in stages {
            let together: Vec<Admitted> =
                bound.iter().filter(|it| it.pods().stages.contains(&stage)).copied().collect();
            check_together(&together, offer, sink);
        }
    }
    if !sink.has_errors() {
        let sets: Vec<_> = admitted.iter().map(|it| (it.candidate, it.offer)).collect();
        heads::check(&sets, supply, sink);
    }
}

fn check_one_host(pods: &Pods, pool: &Pool, sink: &mut Sink) {
    host::check_in_pool(pods, pool, sink);
    if pool.hardware().is_none() && pool.stated.is_empty() {
        host::check_in_catalogue(pods, sink);
    }
    if let (Some(span), Some(each)) = (pods.on_one_host, host::pods_per_host(pods, pool))
        && *pods.count > each
    {
        let name = quoted(pool.name());
        let message = format!("{} pods are to share one host, and one of pool {name} holds {each}", pods.count);
        sink.report(codes::POD_TOO_LARGE, span, message).help("require a wider level, or only prefer this one");
    }
}

fn check_together(groups: &[Admitted], offer: &Offer, sink: &mut Sink) {
    let pool = offer.pool;
    let mut found = Sink::default();
    check_ports(groups, pool, &mut found);
    if !found.has_errors() {
        groups.iter().for_each(|group| check_alone(group, pool, &mut found));
    }
    if !found.has_errors() {
        check_sizes(groups, pool, &mut found);
    }
    if !found.has_errors() {
        let counts: Vec<_> = groups.iter().map(|group| (group.pods(), group.count())).collect();
        topology::check_apart(&counts, offer, &mut found);
    }
    sink.extend(found.finish());
}

/// Whether there is a node for each pod that takes one port of its host.
fn check_ports(groups: &[Admitted], pool: &Pool, sink: &mut Sink) {
    let Some(hosts) = pool.host_count() else { return };
    let mut holders = SmallMap::<&HostPort, u64>::new();
    for group in groups {
        for port in &group.pods().host_ports {
            let count = holders.entry(&port.value).or_default();
            *count = count.saturating_add(group.count());
            if *count > hosts {
                let message = format!(
                    "needs {count} nodes, since pods that take port {} of their host cannot share one; pool {} has {hosts}",
                    port.number,
                    quoted(pool.name())
                );
                sink.report(codes::OVER_QUOTA, group.span(), message)
                    .also(port.span, "a port of the host")
                    .also(pool.hosts.units.span, "the pool's size")
                    .help("add nodes, use fewer pods, or keep them off the host's network and ports");
                return;
            }
        }
    }
}

fn check_alone(group: &Admitted, pool: &Pool, sink: &mut Sink) {
    let (Some(each), Some(hosts)) = (host::pods_per_host(group.pods(), pool), pool.host_count()) else {
        return;
    };
    let count = group.count();
    let needed = count.div_ceil(each.max(1));
    if needed <= hosts {
        return;
    }
    let help = if group.pods().is_alone_on_host {
        "add nodes, or let heads share them with `head.exclusive = false`"
    } else {
        "add nodes, or make the pods smaller or fewer"
    };
    let name = quoted(pool.name());
    let message = format!("needs {needed} nodes, for {count} pods at {each} to a node; pool {name} has {hosts}");
    sink.report(codes::OVER_QUOTA, group.span(), message).also(pool.hosts.units.span, "the pool's size").help(help);
}

/// What a node has only so much of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scarce<'a> {
    Resource(&'a str),
    Port(&'a HostPort),
    /// The place of the one exclusive Pathways head.
    Head,
}

impl<'a> Scarce<'a> {
    fn taken_by(pods: &'a Pods) -> SmallMap<Self, u128> {
        let resources = pods.requests.iter().map(|(name, amount)| (Self::Resource(name), amount.millis()));
        let ports = pods.host_ports.iter().map(|port| (Self::Port(&port.value), 1));
        let mut taken: SmallMap<Self, u128> = resources.chain(ports).collect();
        if pods.is_alone_on_host {
            taken.insert(Self::Head, 1);
        }
        taken
    }

    fn room(self, pool: &Pool) -> Option<u128> {
        match self {
            Self::Resource(name) => host::most_usable(pool, name),
            Self::Port(_) | Self::Head => Some(1),
        }
    }
}

fn check_sizes(groups: &[Admitted], pool: &Pool, sink: &mut Sink) {
    let ([others @ .., last], Some(hosts)) = (groups, pool.host_count()) else {
        return;
    };
    if groups.iter().map(Admitted::count).fold(0, u64::saturating_add) <= hosts {
        return;
    }
    let taken: Vec<_> = groups.iter().map(|group| Scarce::taken_by(group.pods())).collect();
    let room: SmallMap<Scarce, u128> =
        taken.iter().flat_map(SmallMap::keys).filter_map(|scarce| Some((*scarce, scarce.room(pool)?))).collect();
    let items = groups.iter().zip(&taken).map(|(group, taken)| Items {
        count: group.count(),
        size: room.keys().map(|scarce| taken.get(scarce).copied().unwrap_or(0)).collect(),
    });
    let Some(needed) = bins::shortage(&Vec::from_iter(items), &Vec::from_iter(room.values().copied()), hosts) else {
        return;
    };
    let name = quoted(pool.name());
    let message = format!("the pods that run at the same time need at least {needed} nodes; pool {name} has {hosts}");
    let diagnostic = sink.report(codes::OVER_QUOTA, last.pods().size_span(), message);
    diagnostic.label(last.pods().title());
    for group in others {
        diagnostic.also(group.pods().size_span(), group.pods().title());
    }
    diagnostic
        .also(pool.hosts.units.span, "the pool's size")
        .help("a pod cannot straddle two nodes: add nodes, or make the pods smaller or fewer");
}
