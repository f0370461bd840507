//! Why a workload would not run, in the user's units.

use super::admit::{Claim, totals};
use super::demand::Pods;
use super::fit::{Misfit, misfit};
use super::host::{self, noun, shown};
use super::supply::{Offer, Supply};
use crate::choices::{Capacity, Slicing};
use crate::diagnostic::{Sink, codes};
use crate::hardware::{Hardware, INSTANCE_TYPE_LABEL, TPU_RESOURCE};
use crate::ir::Pool;
use crate::k8s::labels::gke;
use crate::source::Span;
use crate::units::{Quantity, list, quoted};

/// Who has the pools: "queue `research`" or "the cluster".
pub fn owner(supply: &Supply) -> String {
    supply.queue.map_or("the cluster".into(), |queue| {
        format!("queue {}", quoted(&queue.name))
    })
}

/// Explains the misfit of the pool that came closest.
pub fn no_pool(pods: &Pods, supply: &Supply, sink: &mut Sink) {
    let misfits = supply
        .offers
        .iter()
        .rev()
        .filter_map(|offer| Some((offer, misfit(pods, offer, supply)?)));
    let size = |offer: &Offer, misfit: &Misfit| match misfit {
        Misfit::TooLarge(resource) => offer.pool.per_host(resource),
        _ => None,
    };
    let Some((offer, misfit)) =
        misfits.max_by_key(|(offer, misfit)| (misfit.closeness(), size(offer, misfit)))
    else {
        return no_hardware(pods, supply, sink);
    };
    let (pool, name) = (offer.pool, quoted(offer.pool.name()));
    let (who, owner, here) = (&pods.title, owner(supply), pool.flavor.name.span);
    let mut report = |span, message: String, there: (Span, String), help: String| {
        sink.report(codes::NO_POOL, span, message)
            .also(there.0, there.1)
            .help(help);
    };
    match misfit {
        Misfit::Hardware => no_hardware(pods, supply, sink),
        Misfit::Capacity => {
            let (asked, span) = [(gke::SPOT, "spot "), (gke::QUEUED, "flex ")]
                .into_iter()
                .find_map(|(key, word)| Some((word, pods.selector.get(key)?.span)))
                .unwrap_or(("on-demand ", pods.hardware.span));
            let has = capacity(pool.capacity());
            report(
                span,
                format!("{who} needs {asked}{}, and {owner} has none", wanted(pods)),
                (
                    pool.hosts.capacity.map_or(here, |it| it.span),
                    format!("pool {name} is {has}"),
                ),
                format!("set `capacity = \"{has}\"`, or add a pool of {asked}nodes"),
            );
        }
        Misfit::Slicing => {
            let (is, help) = match pool.slicing() {
                Some(Slicing::Sub) => ("sub-sliced", "set `slicing = \"sub\"` in the workload"),
                Some(Slicing::Super) => {
                    ("super-sliced", "set `slicing = \"super\"` in the workload")
                }
                None => (
                    "not sliced",
                    "remove `slicing` from the workload, or give the pool the same",
                ),
            };
            report(
                pods.slicing.map_or(pods.hardware.span, |it| it.span),
                format!("{who} and pool {name} differ in `slicing`"),
                (
                    pool.hosts.slicing.map_or(here, |it| it.span),
                    format!("the pool is {is}"),
                ),
                help.into(),
            );
        }
        Misfit::Label(key) => {
            let selected = pods.selector.get(key).cloned().unwrap_or_default();
            let there = offer.labels.get(key).map_or_else(
                || {
                    (
                        pool.hosts.hardware.span,
                        format!("pool {name} is {}", pool.hosts.hardware),
                    )
                },
                |value| (value.span, format!("pool {name} has {}", quoted(value))),
            );
            let message = format!(
                "{who} selects {} = {}, and {owner} has no such pool",
                quoted(key),
                quoted(&selected)
            );
            report(selected.span, message, there, "make the two agree".into());
        }
        Misfit::Affinity => report(
            pods.hardware.span,
            format!("the node affinity of {who} rules out pool {name}"),
            (here, "this pool".into()),
            "loosen the affinity, or add a pool that meets it".into(),
        ),
        Misfit::Level(level) => {
            let levels = &pool.flavor.levels;
            let what = level.map_or("topology-aware scheduling".into(), |level| {
                format!("the topology level {}", quoted(level))
            });
            let help = match levels.is_empty() {
                true => "give the pool `topology_levels`, or remove `place`".into(),
                false => format!(
                    "use {}, or add it to the pool's `topology_levels`",
                    list(levels, "or")
                ),
            };
            let span = level.map_or(pods.hardware.span, |level| level.span);
            report(
                span,
                format!("{who} asks for {what}, which pool {name} lacks"),
                (here, "this pool".into()),
                help,
            );
        }
        Misfit::Unplaced => {
            let level = pool.flavor.levels.first().cloned().unwrap_or_default();
            report(
                pods.hardware.span,
                format!(
                    "pool {name} has a topology, so in {owner} it takes only pods that ask for one"
                ),
                (level.span, "the pool's topology".into()),
                match pool.slicing() {
                    Some(_) => "set `slicing = \"sub\"` in the workload".into(),
                    None => format!("set `place = {{ preferred = \"{level}\" }}`"),
                },
            );
        }
        Misfit::Taint(taint) => report(
            pods.hardware.span,
            format!(
                "{who} does not tolerate the taint {} of pool {name}",
                quoted(&taint.value.key)
            ),
            (taint.span, "tainted here".into()),
            format!(
                "add `{{ key = \"{}\", operator = \"Exists\" }}` to `tolerations`{}",
                taint.value.key,
                if supply.queue.is_none() {
                    ", or set `queue`"
                } else {
                    ""
                }
            ),
        ),
        Misfit::Uncovered(resource) => {
            let request = pods.requests.get(resource).copied().unwrap_or_default();
            let message = format!(
                "{who} requests {}, and {owner} has no quota for it in pool {name}",
                quoted(resource)
            );
            (sink
                .report(codes::UNCOVERED_RESOURCE, request.span, message)
                .also(here, "this pool"))
            .help(format!(
                "say what one host has in the pool: `resources.\"{resource}\" = \"{request}\"`"
            ));
        }
        Misfit::TooLarge(_) => host::check_in_pool(pods, pool, sink),
    }
}

fn no_hardware(pods: &Pods, supply: &Supply, sink: &mut Sink) {
    let pools = supply.offers.iter().map(|offer| {
        format!(
            "{} ({})",
            quoted(offer.pool.name()),
            offer.pool.hosts.hardware
        )
    });
    let pools = pools.collect::<Vec<_>>().join(", ");
    let is_listed = |pool: &Pool| {
        supply
            .offers
            .iter()
            .any(|offer| offer.pool.name() == pool.name())
    };
    let holds = |pool: &Pool| {
        pods.hardware
            .is_some_and(|hardware| pool.may_hold(&hardware))
    };
    let help = match supply
        .cluster
        .pools
        .iter()
        .find(|pool| holds(pool) && !is_listed(pool))
    {
        Some(pool) => format!(
            "the cluster's pool {} would do: add it to the queue's `quota`",
            quoted(pool.name())
        ),
        None if pods.accelerator().is_none() => {
            "add a CPU pool, such as `[cluster.pools.cpu]` with `accelerator = \"n2-standard-64\"`"
                .into()
        }
        None => "ask for the hardware of one of these pools, or add a pool of this one".into(),
    };
    let message = format!(
        "{} needs {}, and {} has no such pool",
        pods.title,
        wanted(pods),
        owner(supply)
    );
    let first = supply
        .offers
        .first()
        .map_or(supply.cluster.span, |offer| offer.pool.flavor.name.span);
    let declared = supply
        .queue
        .filter(|queue| supply.cluster.span.source == queue.name.span.source)
        .map(|queue| queue.name.span);
    sink.report(codes::NO_POOL, pods.hardware.span, message)
        .also(
            declared.unwrap_or(first),
            format!("{} has {pools}", owner(supply)),
        )
        .help(help);
}

fn wanted(pods: &Pods) -> String {
    match *pods.hardware {
        Some(Hardware::AnyCpu) => "CPU nodes".into(),
        Some(Hardware::AnyGpu { .. }) => "GPU nodes".into(),
        Some(Hardware::Gpu(machine)) => format!("{} GPUs", machine.label),
        Some(hardware) => hardware.to_string(),
        None => "TPUs".into(),
    }
}

fn capacity(kind: Capacity) -> &'static str {
    match kind {
        Capacity::OnDemand => "on-demand",
        Capacity::Spot => "spot",
        Capacity::Flex => "flex",
    }
}

pub fn wrong_pool(
    pods: &Pods,
    trap: &Offer,
    right: &Offer,
    is_certain: bool,
    supply: &Supply,
    sink: &mut Sink,
) {
    let why = match misfit(pods, trap, supply) {
        Some(Misfit::TooLarge(resource)) => {
            format!("whose hosts have too little {}", quoted(resource))
        }
        Some(Misfit::Capacity) => format!("which is {}", capacity(trap.pool.capacity())),
        _ => format!("whose {} nodes it cannot use", trap.pool.hosts.hardware),
    };
    let (name, right_name) = (quoted(trap.pool.name()), quoted(right.pool.name()));
    let (code, message) = match is_certain {
        true => (
            codes::WRONG_POOL,
            format!("Kueue would put {} in pool {name}, {why}", pods.title),
        ),
        false => (
            codes::MAY_OVERFLOW,
            format!(
                "when pool {right_name} is busy, Kueue may put {} in {name}, {why}",
                pods.title
            ),
        ),
    };
    // Kueue looks only at the keys that the flavor has.
    let mut telling = right
        .labels
        .iter()
        .filter(|(key, value)| trap.labels.get(*key).is_some_and(|other| other != *value));
    let help = match telling.next() {
        Some((key, value)) => {
            format!("select pool {right_name} with `node_selector = {{ \"{key}\" = \"{value}\" }}`")
        }
        None => format!(
            "tell the pools apart: give both a `node_selector` on one label, such as `{INSTANCE_TYPE_LABEL}`, and select it in the pod"
        ),
    };
    sink.report(code, pods.hardware.span, message)
        .also(
            trap.pool.flavor.name.span,
            if is_certain {
                "tried first"
            } else {
                "tried later"
            },
        )
        .also(right.pool.flavor.name.span, "the pod fits here")
        .help(help);
}

/// `stuck` found no room. The message adds up everything that competes with it.
pub fn over_quota(stuck: &Claim, workloads: &[Vec<Claim>], supply: &Supply, sink: &mut Sink) {
    let offers: Vec<&Offer> = stuck
        .offers
        .iter()
        .filter_map(|index| supply.offers.get(*index))
        .collect();
    let rivals = || {
        workloads
            .iter()
            .flatten()
            .filter(|claim| claim.offers.iter().any(|it| stuck.offers.contains(it)))
    };
    let need = |resource: &str| {
        let amounts = rivals().flat_map(|claim| {
            totals(claim.pods)
                .map(|(name, total)| (name, total.saturating_mul(*claim.demand.copies)))
        });
        amounts
            .filter(|(name, _)| *name == resource)
            .fold(Quantity::ZERO, |sum, (_, amount)| {
                sum.saturating_add(amount)
            })
    };
    let resources = || {
        stuck
            .pods
            .accelerator()
            .into_iter()
            .chain(stuck.pods.requests.keys().map(String::as_str))
    };
    let is_short = |offer: &Offer, resource: &str| {
        offer
            .limit(resource)
            .is_some_and(|limit| need(resource) > limit)
    };
    let shortages = offers
        .iter()
        .filter_map(|offer| Some((*offer, resources().find(|name| is_short(offer, name))?)));
    let Some((offer, resource)) = shortages
        .rev()
        .max_by_key(|(offer, resource)| offer.limit(resource))
    else {
        return;
    };

    let (pool, need) = (offer.pool, need(resource));
    let allowance = offer
        .allowance(resource)
        .filter(|_| offer.limit(resource) == offer.admissible(resource));
    let held = allowance.map_or(
        [offer.physical(resource).unwrap_or_default(), Quantity::ZERO],
        |it| [it.nominal, it.borrowable],
    );
    let unit = Unit::of(pool, resource, [need, held[0], held[1]]);
    let (name, [has, borrowable]) = (quoted(pool.name()), held.map(|amount| unit.number(amount)));
    let (holder, there, mut help) = match allowance {
        Some(allowance) => (
            owner(supply),
            allowance.span,
            "ask for less, or raise the queue's `quota` or what it may `borrow`".to_owned(),
        ),
        None => (
            format!("pool {name}"),
            pool.hosts.units.span,
            "ask for less, or enlarge the pool".into(),
        ),
    };
    let borrowing = if held[1].is_zero() {
        String::new()
    } else {
        format!(" and can borrow {borrowable}")
    };
    if offers.len() > 1 {
        help += &format!(
            "; the pods of one group cannot be split between pools {}",
            list(offers.iter().map(|it| it.pool.name()), "and")
        );
    }
    let (pods, copies) = (stuck.pods, stuck.demand.copies);
    let span = match pods.requests.get(resource) {
        _ if *copies > 1 => copies.span,
        Some(request) if *pods.count == 1 && Some(resource) != pods.accelerator() => request.span,
        _ => pods.count.span,
    };
    let message = format!(
        "needs {} {}; {holder} has {has}{borrowing}",
        unit.number(need),
        unit.name(need)
    );
    let diagnostic = sink.report(codes::OVER_QUOTA, span, message);
    diagnostic
        .also(there, format!("{has} {}", unit.name(held[0])))
        .help(help);
    if *copies > 1 || rivals().count() > 1 || Some(resource) != pods.accelerator() {
        let each = pods
            .requests
            .get(resource)
            .map_or(String::new(), |each| shown(resource, **each));
        let replicas = if *copies > 1 {
            format!("{copies} replicas × ")
        } else {
            String::new()
        };
        let count = format!(
            "{} pod{}",
            pods.count,
            if *pods.count == 1 { "" } else { "s" }
        );
        let others = if rivals().count() > 1 {
            ", and the other groups"
        } else {
            ""
        };
        diagnostic.label(format!(
            "{replicas}{count} × {each} {}{others}",
            noun(resource)
        ));
    }
}

/// What to count a resource in: the pool's slices or nodes where every amount is a whole number of them.
struct Unit<'a> {
    pool: &'a Pool,
    resource: &'a str,
    size: Option<u128>,
}

impl<'a> Unit<'a> {
    fn of(pool: &'a Pool, resource: &'a str, amounts: [Quantity; 3]) -> Self {
        let size = pool.amounts(1).get(resource).map(|size| size.millis());
        let is_whole = |size: &u128| {
            *size > 0
                && amounts
                    .iter()
                    .all(|amount| amount.millis().is_multiple_of(*size))
        };
        Self {
            pool,
            resource,
            size: size
                .filter(is_whole)
                .filter(|_| pool.hosts.hardware.resource() == Some(resource)),
        }
    }

    fn number(&self, amount: Quantity) -> String {
        match self.size {
            Some(size) => (amount.millis() / size).to_string(),
            None if self.is_chips() => amount.units().to_string(),
            None => shown(self.resource, amount),
        }
    }

    fn name(&self, amount: Quantity) -> String {
        let hardware = self.pool.hosts.hardware;
        let word = match self.size {
            Some(_) => self.pool.unit(),
            None if self.resource == TPU_RESOURCE => "chip",
            None if self.is_chips() => "GPU",
            None => {
                return format!(
                    "{} in pool {}",
                    noun(self.resource),
                    quoted(self.pool.name())
                );
            }
        };
        format!(
            "{word}{} of {hardware}",
            if self.number(amount) == "1" { "" } else { "s" }
        )
    }

    fn is_chips(&self) -> bool {
        self.pool.hosts.hardware.resource() == Some(self.resource)
    }
}
