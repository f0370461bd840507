//! The arithmetic of a workload that does not fit, in the user's units.

use indexmap::IndexSet;

use super::candidate::Candidate;
use super::cohort::{Allowance, Obstacle};
use super::measure::Measure;
use super::no_pool::owner;
use super::supply::{Offer, PODS, Supply};
use crate::base::diagnostic::{Sink, codes};
use crate::base::units::Quantity;
use crate::base::wording::{counted, list, quoted};

/// A cohort may have hundreds of members, and a few make the point.
const MOST_OBSTACLES: usize = 8;

/// A resource of which some pools, taken together, have less than is needed.
struct Shortfall<'a> {
    offers: &'a [&'a Offer<'a>],
    resource: &'a str,
    need: Quantity,
    limit: Quantity,
}

/// `stuck` found no room in any one pool. Everything that competes with it counts towards the need.
pub fn report(stuck: &Candidate, workloads: &[Vec<Candidate>], supply: &Supply, sink: &mut Sink) {
    let offers: Vec<&Offer> = stuck.offers.iter().filter_map(|index| supply.offers.get(*index)).collect();
    let competes = |candidate: &&Candidate| candidate.offers.iter().any(|offer| stuck.offers.contains(offer));
    let rivals: Vec<&Candidate> = workloads.iter().flatten().filter(competes).collect();
    let together = Shortfall::find(&offers, stuck, &rivals);
    // The scheduler spreads pods over pools. Kueue gives each pod set one, so there the largest may fall short.
    let alone = offers.chunks(1).rev().filter_map(|offer| Shortfall::find(offer, stuck, &rivals));
    let largest = if supply.queue.is_some() { alone.max_by_key(|it| it.limit) } else { None };
    let Some(shortfall) = together.or(largest) else {
        return;
    };
    let mut help = if shortfall.is_of_quota() {
        format!("ask for less, {}", shortfall.more_quota(supply))
    } else {
        "ask for less, or enlarge the pool".into()
    };
    if shortfall.offers.len() < offers.len() {
        let pools = list(offers.iter().map(|offer| offer.pool.name()), "and");
        help += &format!("; Kueue does not split a group between {pools}");
    }
    shortfall.report(stuck, rivals.len() > 1, help, supply, sink);
}

fn sum(amounts: impl Iterator<Item = Quantity>) -> Quantity {
    amounts.fold(Quantity::ZERO, Quantity::saturating_add)
}

impl<'a> Shortfall<'a> {
    /// Chips come first, because they are what the user counted.
    fn find(offers: &'a [&'a Offer<'a>], stuck: &Candidate<'a>, rivals: &[&Candidate]) -> Option<Self> {
        let mut resources: Vec<&str> = stuck.charges.iter().map(|(name, _)| *name).collect();
        resources.sort_by_key(|name| Some(*name) != stuck.pods.accelerator());
        resources.into_iter().find_map(|resource| {
            let need = sum(rivals.iter().filter_map(|candidate| {
                let (_, total) = candidate.charges.iter().find(|(name, _)| *name == resource)?;
                Some(total.saturating_mul(*candidate.demand.copies))
            }));
            let limits: Option<Vec<Quantity>> = offers.iter().map(|offer| offer.limit(resource)).collect();
            let limit = sum(limits?.into_iter());
            (need > limit).then_some(Self { offers, resource, need, limit })
        })
    }

    /// Whether it is the queue that sets the limit, rather than the hardware.
    fn is_of_quota(&self) -> bool {
        self.offers.iter().all(|offer| offer.limit(self.resource) == offer.admissible(self.resource))
    }

    fn allowances(&self) -> impl Iterator<Item = &Allowance<'a>> {
        self.offers.iter().filter_map(|it| it.allowance(self.resource))
    }

    /// Whether it would be short even if it could borrow all that its cohort lends.
    fn lacks_lenders(&self) -> bool {
        self.need > sum(self.allowances().map(|it| it.nominal.saturating_add(it.lent)))
    }

    /// The limits of other queues and of cohorts that stand in the way.
    fn obstacles(&self) -> Vec<Obstacle<'a>> {
        if !self.is_of_quota() || !self.lacks_lenders() {
            return Vec::new();
        }
        self.allowances().flat_map(|it| it.obstacles.iter().copied()).take(MOST_OBSTACLES).collect()
    }

    /// The ways to get the quota, of which a higher `borrow` is one only if there is more to borrow.
    fn more_quota(&self, supply: &Supply) -> String {
        if supply.cluster.unmanaged.is_some() {
            return "or have the cluster's owners raise the quota, and then update `[cluster]`".into();
        }
        let Some(cohort) = supply.cohort else {
            return "raise the queue's `quota`, or put it in a `cohort` with a queue that lends".into();
        };
        if !self.lacks_lenders() {
            return "or raise the queue's `quota` or what it may `borrow`".into();
        }
        let obstacles = self.obstacles();
        let raise = |key: &str| {
            let names: IndexSet<&str> = obstacles.iter().filter(|it| it.key == key).map(|it| it.name).collect();
            (!names.is_empty()).then(|| format!("raise the `{key}` of {}", list(names, "and")))
        };
        let cure = raise("borrow").or_else(|| raise("lend"));
        let cure = cure.unwrap_or_else(|| format!("give another queue of cohort {} more to lend", quoted(cohort)));
        let most = |it: &Allowance| it.nominal.saturating_add(it.borrowing_limit.unwrap_or(self.need));
        let besides =
            if sum(self.allowances().map(most)) < self.need { ", along with this queue's `borrow`" } else { "" };
        format!("raise the queue's `quota`, or {cure}{besides}")
    }

    fn report(&self, stuck: &Candidate, has_rivals: bool, help: String, supply: &Supply, sink: &mut Sink) {
        let Self { offers, resource, need, limit } = *self;
        let Some(first) = offers.first() else { return };
        let allowance = |offer: &'a Offer| if self.is_of_quota() { offer.allowance(resource) } else { None };
        let borrowable = sum(offers.iter().filter_map(|offer| Some(allowance(offer)?.borrowable)));
        let own = limit.saturating_sub(borrowable);
        let measure = Measure::of(first, resource, [need, own, borrowable]);
        let holder = match offers {
            _ if self.is_of_quota() => owner(supply),
            [only] => format!("pool {}", quoted(only.pool.name())),
            _ => "the cluster".into(),
        };
        let mut message = format!("needs {}; {holder} has {}", measure.amount(need), measure.number(own));
        if !borrowable.is_zero() {
            message += &format!(" and can borrow {}", measure.number(borrowable));
        }

        let (pods, copies) = (stuck.pods, stuck.demand.copies);
        let request = pods.requests.get(resource).copied().unwrap_or_default();
        let span = match (*copies, *pods.count) {
            (2.., _) => copies.span,
            (_, 1) if !measure.is_chips() && resource != PODS => request.span,
            _ => pods.count.span,
        };
        let diagnostic = sink.report(codes::OVER_QUOTA, span, message).help(help);
        for offer in offers {
            let whole_pool = (offer.pool.hosts.units.span, offer.limit(resource).unwrap_or_default());
            let (span, has) = allowance(offer).map_or(whole_pool, |it| (it.span, it.nominal));
            diagnostic.also(span, Measure::of(offer, resource, [has; 3]).amount(has));
        }
        for Obstacle { name, owner, key, span } in self.obstacles() {
            let does = if key == "lend" { "holds quota back" } else { "may borrow no more" };
            diagnostic.also(span, format!("{owner} {} {does}", quoted(name)));
        }
        if *copies > 1 || has_rivals || !measure.is_chips() {
            let replicas = if *copies > 1 { format!("{copies} replicas × ") } else { String::new() };
            let each = if resource == PODS {
                counted(pods.count, "pod")
            } else if measure.is_chips() {
                measure.amount(request.saturating_mul(*pods.count))
            } else if *pods.count == 1 {
                measure.amount(*request)
            } else {
                format!("{} pods × {}", pods.count, measure.amount(*request))
            };
            let besides = if has_rivals { ", besides the other groups" } else { "" };
            diagnostic.label(format!("{replicas}{each}{besides}"));
        }
    }
}
