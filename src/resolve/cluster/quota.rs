//! The parts of pools that queues and cohorts have, in whichever unit they are written.

use indexmap::IndexMap;

use crate::base::diagnostic::{Sink, codes};
use crate::base::source::At;
use crate::base::units::Quantity;
use crate::base::wording::{list, quoted, suggest};
use crate::document::Either;
use crate::ir::{Amounts, Pool, Quota, QuotaUnit};
use crate::spec::{ClusterKeys, Count, Limit, Named, QuotaKeys};

/// Whose quota is being resolved.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub name: &'a At<String>,
    pub is_cohort: bool,
    /// Whether it has a cohort or a parent to borrow from and lend to.
    pub shares: bool,
}

/// Resolves quota, and adds up what is promised of each pool.
pub struct Ledger<'a> {
    cluster: &'a ClusterKeys,
    is_verbatim: bool,
    pools: IndexMap<&'a str, (&'a Pool, Vec<Promise<'a>>)>,
}

/// So many slices, nodes or chips of a pool, promised to a queue or a cohort.
struct Promise<'a> {
    owner: &'a str,
    count: At<u32>,
    unit: QuotaUnit,
}

impl<'a> Ledger<'a> {
    pub fn new(cluster: &'a ClusterKeys, pools: &'a [Pool], is_verbatim: bool) -> Self {
        Self { cluster, is_verbatim, pools: pools.iter().map(|pool| (pool.name(), (pool, Vec::new()))).collect() }
    }

    pub fn all_of_every_pool(&mut self, owner: Owner<'a>, sink: &mut Sink) -> Vec<Quota> {
        let name = owner.name;
        if self.cluster.pools.is_empty() {
            sink.report(codes::MISSING_KEY, name.span, format!("queue {} has no pool to draw on", quoted(name))).help(
                "describe the nodes in `[cluster.pools.NAME]`, or remove `[cluster.queues]` to have quota derived",
            );
        }
        let all = name.with(QuotaKeys::default());
        self.cluster.pools.keys().filter_map(|pool| self.quota(owner, pool, all.with(&all.value), sink)).collect()
    }

    pub fn listed(&mut self, owner: Owner<'a>, listed: &Named<QuotaKeys>, sink: &mut Sink) -> Vec<Quota> {
        let pools = &self.cluster.pools;
        let known = || pools.keys().map(|pool| pool.as_str());
        for unknown in listed.keys().filter(|pool| !pools.contains_key(*pool)) {
            let help = match suggest(unknown, known()) {
                Some(help) => help,
                None if pools.is_empty() => "describe it in `[cluster.pools.NAME]`".into(),
                None => format!("the pools are {}", list(known(), "and")).into(),
            };
            sink.report(codes::UNKNOWN_REFERENCE, unknown.span, format!("there is no pool called {}", quoted(unknown)))
                .help(help);
        }
        listed.iter().filter_map(|(pool, keys)| self.quota(owner, pool, pool.with(keys), sink)).collect()
    }

    fn quota(&mut self, owner: Owner<'a>, pool: &str, keys: At<&QuotaKeys>, sink: &mut Sink) -> Option<Quota> {
        let (pool, promises) = self.pools.get_mut(pool)?;
        let (unit, count) = count(pool, keys, sink)?;
        let is_of_hosts = unit == QuotaUnit::Hosts || (unit == QuotaUnit::Chips && !self.is_verbatim);
        let amounts = |count: u32| unit.amounts(count, pool, is_of_hosts);
        let mut nominal = count.with(amounts(*count));
        if let Some(resources) = &keys.resources {
            nominal.value.extend(by_name(resources));
        }
        if keys.counts_hosts() && keys.slices.or(keys.nodes).is_none() {
            nominal = pool.hosts.units.with(nominal.value);
        }

        let mut limit = |key: &str, limit: &Option<At<Limit>>| {
            let limit = limit.as_ref()?;
            check_limit(key, limit, unit, &nominal, owner, sink);
            Some(limit.with(match &limit.value {
                Either::Short(Count(count)) => amounts(*count),
                Either::Long(resources) => by_name(resources).collect(),
            }))
        };
        let (borrow, lend) = (limit("borrow", &keys.borrow), limit("lend", &keys.lend));
        if owner.is_cohort {
            check_no_admission_checks(&keys, sink);
        } else if unit != QuotaUnit::Resources {
            check_lending(&keys, count, if unit == QuotaUnit::Chips { "chips" } else { key_of_hosts(pool) }, sink);
        }
        if is_of_hosts && *count > 0 {
            promises.push(Promise { owner: owner.name, count, unit });
        }
        let (flavor, admission_checks) = (keys.with(pool.name().into()), keys.admission_checks.to_vec());
        let is_on_aws = pool.hosts.hardware.is_aws();
        Some(Quota { flavor, unit, is_of_hosts, is_on_aws, nominal, borrow, lend, admission_checks })
    }

    /// Warns of each pool of which more is promised than it has.
    pub fn finish(self, sink: &mut Sink) {
        for (pool, promises) in self.pools.values() {
            check_promises(pool, promises, sink);
        }
    }
}

fn by_name(resources: &Named<At<Quantity>>) -> impl Iterator<Item = (String, Quantity)> {
    resources.iter().map(|(name, amount)| (name.value.clone(), **amount))
}

fn key_of_hosts(pool: &Pool) -> &'static str {
    if pool.hosts.is_tpu() { "slices" } else { "nodes" }
}

/// The unit of a quota, and how many of it there are. Quota in resources alone counts none.
fn count(pool: &Pool, keys: At<&QuotaKeys>, sink: &mut Sink) -> Option<(QuotaUnit, At<u32>)> {
    let (name, right) = (quoted(pool.name()), key_of_hosts(pool));
    let (hosts, miscounted, wrong) =
        if pool.hosts.is_tpu() { (keys.slices, keys.nodes, "nodes") } else { (keys.nodes, keys.slices, "slices") };
    if let Some(miscounted) = miscounted {
        sink.report(
            codes::INVALID_QUOTA,
            miscounted.key,
            format!("pool {name} is counted in `{right}`, not `{wrong}`"),
        )
        .also(pool.hosts.hardware.span, "its hardware")
        .help(format!("write `{right}`"));
    }
    match (hosts, keys.chips, &keys.resources) {
        (Some(hosts), Some(chips), _) => {
            sink.report(codes::CONFLICTING_KEYS, chips.key, format!("this quota has both `{right}` and `chips`"))
                .also(hosts.key, format!("`{right}` is set here"))
                .help("keep one; if the other is inherited, drop it with `unset`");
            None
        }
        (Some(hosts), None, _) => Some((QuotaUnit::Hosts, hosts.with(hosts.0))),
        (None, Some(chips), _) if pool.chip_resource().is_none() => {
            sink.report(codes::INVALID_QUOTA, chips.key, format!("pool {name} is not known to have TPUs or GPUs"))
                .also(pool.flavor.name.span, "this pool")
                .help("give it an `accelerator`, or name the resource, as in `resources = { \"nvidia.com/gpu\" = 8 }`");
            None
        }
        (None, Some(chips), _) => Some((QuotaUnit::Chips, chips.with(chips.0))),
        (None, None, Some(resources)) if resources.is_empty() => {
            sink.report(codes::INVALID_QUOTA, resources.span, "this quota names no resource")
                .help("list some, as in `{ cpu = 9, memory = \"36Gi\" }`");
            None
        }
        (None, None, Some(resources)) => Some((QuotaUnit::Resources, resources.with(0))),
        (None, None, None) => {
            if pool.size().is_none() && miscounted.is_none() {
                let message = format!("pool {name} is of unknown size, so a quota cannot be all of it");
                sink.report(codes::MISSING_KEY, keys.span, message)
                    .also(pool.flavor.name.span, "this pool")
                    .help(format!("give the pool `{right}`, or write its `quota` in `chips` or `resources`"));
            }
            Some((QuotaUnit::Hosts, keys.with(*pool.hosts.units)))
        }
    }
}

fn check_limit(key: &str, limit: &At<Limit>, unit: QuotaUnit, nominal: &Amounts, owner: Owner, sink: &mut Sink) {
    if !owner.shares {
        let (needed, help) = if owner.is_cohort {
            ("parent", "give this cohort and those that it shares with the same `parent`")
        } else {
            ("cohort", "give this queue and those that it shares with the same `cohort`")
        };
        sink.report(codes::INVALID_QUOTA, limit.key, format!("`{key}` needs a `{needed}`")).help(help);
    }
    match &limit.value {
        Either::Short(Count(count)) if unit == QuotaUnit::Resources => {
            let resource = nominal.keys().next().map_or("cpu", String::as_str);
            sink.report(
                codes::INVALID_QUOTA,
                limit.span,
                format!("this quota is in resources, so `{key}` must be too"),
            )
            .help(format!("write `{key} = {{ \"{resource}\" = {count} }}`"));
        }
        Either::Short(_) => {}
        Either::Long(resources) => {
            for name in resources.keys().filter(|name| !nominal.contains_key(name.as_str())) {
                let help = suggest(name, nominal.keys().map(String::as_str));
                sink.report(codes::INVALID_QUOTA, name.span, format!("this quota has no {} to limit", quoted(name)))
                    .help(help.unwrap_or_else(|| "add it to `resources`, where 0 will do".into()));
            }
        }
    }
}

/// A cohort may lend more than its own quota, since it lends its members' too.
fn check_lending(keys: &QuotaKeys, count: At<u32>, unit: &str, sink: &mut Sink) {
    if let Some(At { value: Either::Short(Count(lent)), span, .. }) = keys.lend
        && lent > *count
    {
        sink.report(codes::INVALID_QUOTA, span, format!("a queue cannot lend {lent} of its {count} {unit}"))
            .also(count.span, "its quota")
            .help(format!("lend at most {count}"));
    }
}

fn check_no_admission_checks(keys: &QuotaKeys, sink: &mut Sink) {
    if let Some(check) = keys.admission_checks.first() {
        sink.report(codes::CONFLICTING_KEYS, check.span, "a cohort has no admission checks")
            .help("name them in the quota of each of its queues");
    }
}

fn check_promises(pool: &Pool, promises: &[Promise], sink: &mut Sink) {
    let (Some(size), Some(last)) = (pool.size(), promises.last()) else {
        return;
    };
    // Counted in chips as soon as one of them is.
    let (word, scale) = if promises.iter().all(|promise| promise.unit == QuotaUnit::Hosts) {
        (pool.unit(), 1)
    } else if let Some(chips) = pool.chips_per_unit() {
        ("chip", chips)
    } else {
        return;
    };
    let amount =
        |it: &Promise| u64::from(*it.count).saturating_mul(if it.unit == QuotaUnit::Hosts { scale } else { 1 });
    let total = promises.iter().map(amount).fold(0, u64::saturating_add);
    let has = u64::from(*size).saturating_mul(scale);
    if total <= has {
        return;
    }
    let message = format!("queues are promised {total} {word}s of pool {}, which has {has}", quoted(pool.name()));
    let label = |promise: &Promise| format!("{} for {}", amount(promise), quoted(promise.owner));
    let diagnostic = sink.report(codes::OVERSUBSCRIBED, last.count.span, message);
    diagnostic.label(label(last));
    for promise in promises {
        diagnostic.also(promise.count.span, label(promise));
    }
    diagnostic
        .also(size.span, "the pool's size")
        .help("split the pool with `quota`, and share what is idle through a `cohort`");
}
