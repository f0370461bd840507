//! Why a pod has no pool, or would be given the wrong one.

use super::demand::{Demand, Pods};
use super::fit::{Mismatch, mismatch};
use super::host;
use super::supply::{Offer, Supply};
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{At, Span};
use crate::base::wording::{list, quoted};
use crate::hardware::{Hardware, INSTANCE_TYPE_LABEL};
use crate::ir::choices::{Capacity, Slicing};
use crate::ir::{Pool, QuotaUnit};

pub const SET_RESOURCES: &str = "set `resources`, such as `{ cpu = 1, memory = \"1Gi\" }`";

/// Who has the pools: "queue `research`" or "the cluster".
pub fn owner(supply: &Supply) -> String {
    supply.queue.map_or("the cluster".into(), |queue| format!("queue {}", quoted(&queue.name)))
}

/// Explains the mismatch of the pool that came closest, among `offers`, which are of one resource group or all.
pub fn no_pool(pods: &Pods, offers: &[&Offer], supply: &Supply, sink: &mut Sink) {
    let mismatches = offers.iter().rev().filter_map(|&offer| Some((offer, mismatch(pods, offer, supply)?)));
    let size = |offer: &Offer, mismatch: &Mismatch| match mismatch {
        Mismatch::TooLarge(resource) => offer.pool.per_host(resource),
        _ => None,
    };
    let Some((offer, mismatch)) =
        mismatches.max_by_key(|(offer, mismatch)| (mismatch.closeness(), size(offer, mismatch)))
    else {
        return no_hardware(pods, offers, supply, sink);
    };
    let (pool, name) = (offer.pool, quoted(offer.pool.name()));
    let (who, owner, here) = (pods.title(), owner(supply), pool.flavor.name.span);
    let mut report = |span, message: String, there: (Span, String), help: String| {
        sink.report(codes::NO_POOL, span, message).also(there.0, there.1).help(help);
    };
    match mismatch {
        Mismatch::Hardware => no_hardware(pods, offers, supply, sink),
        Mismatch::Capacity => {
            let selected = Capacity::selected_by(&pods.selector).unwrap_or(pods.hardware.with(Capacity::OnDemand));
            let (asked, has) = (selected.name(), pool.capacity().name());
            let message = format!("{who} needs {asked} {}, and {owner} has none", wanted(pods));
            let (there, help) = if pool.unknown.capacity {
                (
                    (here, "no admission check provisions nodes for this pool".into()),
                    "remove `capacity`, or use a queue with such a check".into(),
                )
            } else {
                (
                    (pool.hosts.capacity.map_or(here, |it| it.span), format!("pool {name} is {has}")),
                    format!("set `capacity = \"{has}\"`, or add a pool of {asked} nodes"),
                )
            };
            report(selected.span, message, there, help);
        }
        Mismatch::Slicing => {
            let (is, help) = match pool.slicing() {
                Some(Slicing::Sub) => ("sub-sliced", "set `slicing = \"sub\"` in the workload"),
                Some(Slicing::Super) => ("super-sliced", "set `slicing = \"super\"` in the workload"),
                None => ("not sliced", "remove `slicing` from the workload, or give the pool the same"),
            };
            report(
                pods.slicing.map_or(pods.hardware.span, |it| it.span),
                format!("{who} and pool {name} differ in `slicing`"),
                (pool.hosts.slicing.map_or(here, |it| it.span), format!("the pool is {is}")),
                help.into(),
            );
        }
        Mismatch::Label(key) => {
            let selected = pods.selector.get(key).cloned().unwrap_or_default();
            let there = offer.labels.get(key).map_or_else(
                || (pool.hosts.hardware.span, format!("pool {name} is {}", pool.describe())),
                |value| (value.span, format!("pool {name} has {}", quoted(value))),
            );
            let message =
                format!("{who} selects {} = {}, and {owner} has no such pool", quoted(key), quoted(&selected));
            report(selected.span, message, there, "make the two agree".into());
        }
        Mismatch::Affinity => report(
            pods.hardware.span,
            format!("the node affinity of {who} rules out pool {name}"),
            (here, "this pool".into()),
            "loosen the affinity, or add a pool that meets it".into(),
        ),
        Mismatch::Level(level) => {
            let levels = &pool.flavor.levels;
            let what = level
                .map_or("topology-aware scheduling".into(), |level| format!("the topology level {}", quoted(level)));
            let help = if levels.is_empty() {
                "give the pool `topology_levels`, or remove `place`".into()
            } else {
                format!("use {}, or add it to the pool's `topology_levels`", list(levels, "or"))
            };
            let span = level.map_or(pods.hardware.span, |level| level.span);
            report(span, format!("{who} asks for {what}, which pool {name} lacks"), (here, "this pool".into()), help);
        }
        Mismatch::Unplaced => {
            let level = pool.flavor.levels.first().cloned().unwrap_or_default();
            report(
                pods.hardware.span,
                format!("pool {name} has a topology, so in {owner} it takes only pods that ask for one"),
                (level.span, "the pool's topology".into()),
                match pool.slicing() {
                    Some(_) => "set `slicing = \"sub\"` in the workload".into(),
                    None => {
                        format!("set `place = {{ preferred = \"{level}\" }}`; with groups, in this one's table alone")
                    }
                },
            );
        }
        Mismatch::Taint(taint) => report(
            pods.hardware.span,
            format!("{who} does not tolerate the taint {} of pool {name}", quoted(&taint.value.key)),
            (taint.span, "tainted here".into()),
            format!(
                "add `{{ key = \"{}\", operator = \"Exists\" }}` to `tolerations`{}{}",
                taint.value.key,
                pods.table(),
                if supply.queue.is_none() { ", or set `queue`" } else { "" }
            ),
        ),
        Mismatch::Uncovered(resource) => {
            let request = pods.requests.get(resource).copied().unwrap_or_default();
            let message =
                format!("{who} requests {}, and {owner} has no quota for it in pool {name}", quoted(resource));
            let help = if offer.unit == QuotaUnit::Hosts {
                format!("say what one host has in the pool: `resources.\"{resource}\" = \"{request}\"`")
            } else {
                "remove the request, or give the queue quota for it; if Kueue is configured not to count it, \
                 list it in `cluster.ignored_resources`"
                    .into()
            };
            sink.report(codes::UNCOVERED_RESOURCE, request.span, message).also(here, "this pool").help(help);
        }
        Mismatch::TooLarge(_) => host::check_in_pool(pods, pool, sink),
    }
}

/// Kueue assigns a pool for each resource requested, so such a pod gets none. That is fatal if it has to be placed.
pub fn no_requests(demand: &Demand, pods: &Pods, supply: &Supply, sink: &mut Sink) {
    let Some(queue) = supply.queue else { return };
    let (who, queue) = (pods.title(), quoted(&queue.name));
    if pods.wants_topology || (supply.is_all_topology && !supply.offers.is_empty()) {
        let message = format!("{who} requests nothing, so Kueue cannot place it, and never admits the workload");
        let diagnostic = sink.report(codes::NO_POOL, pods.hardware.span, message).help(SET_RESOURCES);
        if let Some(level) = pods.levels.first() {
            diagnostic.also(level.span, "placed because of this");
        } else if let Some(level) = supply.offers.iter().find_map(|offer| offer.pool.flavor.levels.first()) {
            diagnostic.also(level.span, format!("every pool of queue {queue} has a topology"));
        }
        return;
    }
    let message = format!("{who} requests nothing, so queue {queue} does not count it");
    let span = demand.queue.as_ref().map_or(pods.hardware.span, |queue| queue.span);
    sink.report(codes::UNCOUNTED_POD, span, message).help(SET_RESOURCES);
}

fn no_hardware(pods: &Pods, offers: &[&Offer], supply: &Supply, sink: &mut Sink) {
    let pools = offers.iter().map(|offer| format!("{} ({})", quoted(offer.pool.name()), offer.pool.describe()));
    let pools = if offers.is_empty() { "no quota".into() } else { pools.collect::<Vec<_>>().join(", ") };
    // Kueue adds the node labels of every flavor that it gives a pod, so each must suit it.
    if offers.len() < supply.offers.len()
        && let Some(offer) = offers.first()
        && let Some((resource, request)) = pods.requests.iter().find(|(name, _)| offer.allowance(name).is_some())
    {
        let (who, resource) = (pods.title(), quoted(resource));
        let message =
            format!("{who} needs {}, and {} has its quota for {resource} on other nodes", wanted(pods), owner(supply));
        sink.report(codes::NO_POOL, request.span, message)
            .also(offer.pool.flavor.name.span, format!("{resource} comes from {pools}"))
            .help(format!("request no {resource} in these pods, or give their own pool quota for it"));
        return;
    }
    let is_listed = |pool: &Pool| supply.offers.iter().any(|offer| offer.pool.name() == pool.name());
    let holds = |pool: &Pool| !pool.unknown.hardware && pods.hardware.is_some_and(|hardware| pool.may_hold(&hardware));
    let help = match supply.cluster.pools.iter().find(|pool| holds(pool) && !is_listed(pool)) {
        Some(pool) => format!("the cluster's pool {} would do: add it to the queue's `quota`", quoted(pool.name())),
        None if supply.cluster.unmanaged.is_some() => {
            "ask for the hardware of one of these pools, or use another queue".into()
        }
        None if pods.accelerator().is_none() => {
            "add a CPU pool, such as `[cluster.pools.cpu]` with `accelerator = \"n2-standard-64\"`".into()
        }
        None => "ask for the hardware of one of these pools, or add a pool of this one".into(),
    };
    let message = format!("{} needs {}, and {} has no such pool", pods.title(), wanted(pods), owner(supply));
    let declared = supply.queue.map_or(supply.cluster.span, |queue| queue.name.span);
    sink.report(codes::NO_POOL, pods.hardware.span, message)
        .also(declared, format!("{} has {pools}", owner(supply)))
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

/// Kueue would take `trap`, where the pods cannot run. With `is_certain` it does so even while `right` has room.
pub fn wrong_pool(pods: &Pods, trap: &Offer, right: &Offer, is_certain: bool, supply: &Supply, sink: &mut Sink) {
    let mismatch = mismatch(pods, trap, supply);
    let span = match mismatch {
        Some(Mismatch::TooLarge(resource)) => pods.requests.get(resource).map(|request| request.span),
        _ => None,
    };
    let why = match mismatch {
        Some(Mismatch::TooLarge(resource)) => {
            format!("whose hosts have too little {}", quoted(resource))
        }
        Some(Mismatch::Capacity) => format!("which is {}", trap.pool.capacity().name()),
        _ => format!("whose {} nodes it cannot use", trap.pool.describe()),
    };
    let (name, right_name) = (quoted(trap.pool.name()), quoted(right.pool.name()));
    let who = pods.title();
    let (code, message) = if is_certain {
        (codes::WRONG_POOL, format!("Kueue would put {who} in pool {name}, {why}"))
    } else {
        (codes::MAY_OVERFLOW, format!("when pool {right_name} is busy, Kueue may put {who} in {name}, {why}"))
    };
    // Kueue looks only at the keys that the flavor has.
    let mut telling =
        right.labels.iter().filter(|(key, value)| trap.labels.get(*key).is_some_and(|other| other != *value));
    let help = match telling.next() {
        Some((key, value)) => {
            format!("select pool {right_name} with `node_selector = {{ \"{key}\" = \"{value}\" }}`{}", pods.table())
        }
        None => format!(
            "tell the pools apart: give both a `node_selector` on one label, such as `{INSTANCE_TYPE_LABEL}`, and select it in the pod"
        ),
    };
    sink.report(code, span.unwrap_or(pods.hardware.span), message)
        .also(trap.pool.flavor.name.span, if is_certain { "tried first" } else { "tried later" })
        .also(right.pool.flavor.name.span, "the pod fits here")
        .help(help);
}

/// `offer` supplies something other than the pod's chips, and would tie it to `node_pool`.
pub fn split_flavors(pods: &Pods, offer: &Offer, node_pool: &At<&str>, sink: &mut Sink) {
    let Some((resource, request)) = pods.requests.iter().find(|(name, _)| offer.allowance(name).is_some()) else {
        return;
    };
    let (who, resource) = (pods.title(), quoted(resource));
    let message = format!("for its {resource}, Kueue would tie {who} to the node pool {}", quoted(node_pool));
    sink.report(codes::SPLIT_FLAVORS, request.span, message)
        .also(node_pool.span, format!("the queue's {resource} is here"))
        .help(format!("unless those nodes are {}, request no {resource} in these pods", wanted(pods)));
}
