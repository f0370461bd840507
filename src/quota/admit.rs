//! Simulates admission on an idle cluster, in Kueue's order: each pod set takes the first flavor with room.

use std::collections::BTreeSet;

use super::candidate::Candidate;
use super::demand::{Demand, Pods};
use super::fit::{kueue_accepts, mismatch};
use super::packing::{self, Admitted};
use super::supply::{Offer, Supply};
use super::{no_pool, over_quota};
use crate::base::SmallMap;
use crate::base::diagnostic::{Sink, codes};
use crate::base::units::Quantity;
use crate::hardware::INSTANCE_TYPE_LABEL;
use crate::k8s::labels::gke;

/// Amounts in use, by offer and resource.
pub type Usage<'a> = SmallMap<(usize, &'a str), Quantity>;

pub fn admit(demands: &[&Demand], supply: &Supply, sink: &mut Sink) {
    if supply.has_foreign_flavors {
        return;
    }
    let mut found = Sink::default();
    let candidates = Vec::from_iter(demands.iter().map(|demand| candidates(demand, supply, &mut found)));
    if !found.has_errors() {
        place_all(&candidates, supply, &mut found);
    }
    sink.extend(found.finish());
}

/// Adds a workload to what is in use, and returns the offers that it draws on. A copy for which there is no room left
/// counts where it would go on an idle cluster.
pub fn charge<'a>(demand: &'a Demand, supply: &Supply, used: &mut Usage<'a>) -> BTreeSet<usize> {
    let candidates = candidates(demand, supply, &mut Sink::default());
    let (mut offers, mut left) = (BTreeSet::new(), *demand.copies);
    while left > 0 && !candidates.is_empty() {
        let with_room = place_one(&candidates, used, supply).map(|placement| (placement, 1));
        let idle = |_| place_one(&candidates, &Usage::new(), supply).map(|placement| (placement, left));
        let Ok(((one, placed), times)) = with_room.or_else(idle) else { break };
        add(used, one, times);
        offers.extend(placed);
        left -= times;
    }
    offers
}

/// What is in use once every copy of these has joined `used`. `None` if there is no room for them all.
pub fn beside<'a>(demands: &'a [Demand], used: &Usage<'a>, supply: &Supply) -> Option<Usage<'a>> {
    let mut used = used.clone();
    for demand in demands {
        let candidates = candidates(demand, supply, &mut Sink::default());
        let mut left = *demand.copies;
        while left > 0 {
            let (one, _) = place_one(&candidates, &used, supply).ok()?;
            let times = repeats(&one, &used, left, supply);
            add(&mut used, one, times);
            left -= times;
        }
    }
    Some(used)
}

fn candidates<'a>(demand: &'a Demand, supply: &Supply, sink: &mut Sink) -> Vec<Candidate<'a>> {
    demand.pods.iter().flat_map(|pods| candidates_of(demand, pods, supply, sink)).collect()
}

/// One for each resource group that the pods draw on.
fn candidates_of<'a>(demand: &'a Demand, pods: &'a Pods, supply: &Supply, sink: &mut Sink) -> Vec<Candidate<'a>> {
    let mut groups: Vec<_> = supply.charges(pods).into_iter().map(|(group, charges)| (Some(group), charges)).collect();
    if groups.is_empty() {
        let is_uncounted = !pods.requests.keys().any(|name| supply.counts(name));
        if pods.requests.is_empty() {
            no_pool::no_requests(demand, pods, supply, sink);
        }
        let is_tied_to_pools = pods.selector.contains_key(INSTANCE_TYPE_LABEL) && !supply.cluster.is_verbatim;
        if is_uncounted && !is_tied_to_pools {
            return Vec::new();
        }
        groups.push((None, Vec::new()));
    }
    let candidate = |(group, charges): (Option<usize>, _)| {
        let within = || supply.offers.iter().enumerate().filter(|(_, it)| group.is_none_or(|group| it.group == group));
        let fitting = within().filter(|(_, offer)| mismatch(pods, offer, supply).is_none());
        let offers: Vec<usize> = fitting.map(|(index, _)| index).collect();
        if offers.is_empty() {
            no_pool::no_pool(pods, &within().map(|(_, offer)| offer).collect::<Vec<_>>(), supply, sink);
        }
        Candidate { demand, pods, charges, offers }
    };
    groups.into_iter().map(candidate).collect()
}

fn place_all(workloads: &[Vec<Candidate>], supply: &Supply, sink: &mut Sink) {
    let (mut used, mut admitted) = (Usage::new(), Vec::new());
    for candidates in workloads {
        let mut left = candidates.first().map_or(0, |candidate| *candidate.demand.copies);
        while left > 0 {
            let (one, placed) = match place_one(candidates, &used, supply) {
                Ok(placement) => placement,
                Err(stuck) => return over_quota::report(stuck, workloads, supply, sink),
            };
            let times = repeats(&one, &used, left, supply);
            for (candidate, offer) in candidates.iter().zip(placed) {
                check_choice(candidate, offer, &used, supply, sink);
                admitted.push(Admitted { candidate, offer, copies: times });
            }
            add(&mut used, one, times);
            left -= times;
        }
    }
    packing::check(&admitted, supply, sink);
    check_node_pools(&admitted, supply, sink);
    for candidates in workloads {
        // In a queue, no amount of room would let such a rollout end, and `verify` has said so.
        if let Some(demand) = candidates.first().map(|candidate| candidate.demand)
            && demand.queue.is_none()
            && let Some(span) = demand.spare
            && !sink.has_errors()
            && !fits_one_more(candidates, &admitted, &used, supply)
        {
            let message = format!("a rollout needs one more replica than {} has room for", no_pool::owner(supply));
            sink.report(codes::ROLLOUT_STALLS, span, message)
                .help("leave room for one more replica, or set `max_unavailable = 1`");
        }
    }
}

/// Kueue adds the labels of all of a pod's flavors to it, so one for cpu can take it away from its chips.
fn check_node_pools(admitted: &[Admitted], supply: &Supply, sink: &mut Sink) {
    // The flavors of one pod set are admitted one after another.
    for flavors in admitted.chunk_by(|one, other| std::ptr::eq(one.candidate.pods, other.candidate.pods)) {
        let pods = flavors[0].candidate.pods;
        let offers = || flavors.iter().map(|it| &supply.offers[it.offer]);
        let Some(of_chips) = pods.accelerator().and_then(|chips| offers().find(|it| it.allowance(chips).is_some()))
        else {
            continue;
        };
        for offer in offers().filter(|it| it.group != of_chips.group && it.pool.chip_resource().is_none()) {
            if let Some(node_pool) = offer.labels.get(gke::NODE_POOL)
                && of_chips.labels.get(gke::NODE_POOL) != Some(node_pool)
                && !pods.selector.contains_key(gke::NODE_POOL)
            {
                no_pool::split_flavors(pods, offer, node_pool, sink);
            }
        }
    }
}

/// Whether one more copy has room, both in sum and on the nodes.
fn fits_one_more<'a>(
    candidates: &'a [Candidate<'a>],
    admitted: &[Admitted<'a>],
    used: &Usage,
    supply: &Supply,
) -> bool {
    let Ok((_, placed)) = place_one(candidates, used, supply) else {
        return false;
    };
    let (mut admitted, mut found) = (admitted.to_vec(), Sink::default());
    for (candidate, offer) in candidates.iter().zip(placed) {
        match admitted.iter_mut().find(|it| std::ptr::eq(it.candidate, candidate) && it.offer == offer) {
            Some(earlier) => earlier.copies += 1,
            None => admitted.push(Admitted { candidate, offer, copies: 1 }),
        }
    }
    packing::check(&admitted, supply, &mut found);
    !found.has_errors()
}

/// How many of the `left` copies go the same way as `one`, before something runs out.
fn repeats(one: &Usage, used: &Usage, left: u64, supply: &Supply) -> u64 {
    let times = one.iter().filter_map(|(&(offer, resource), amount)| {
        let free = free(supply.offers.get(offer)?.limit(resource)?, used.get(&(offer, resource)));
        u64::try_from(free.millis().checked_div(amount.millis())?).ok()
    });
    times.min().unwrap_or(left).clamp(1, left)
}

fn add<'a>(used: &mut Usage<'a>, one: Usage<'a>, times: u64) {
    for (key, amount) in one {
        let total = used.entry(key).or_default();
        *total = total.saturating_add(amount.saturating_mul(times));
    }
}

fn free(limit: Quantity, used: Option<&Quantity>) -> Quantity {
    limit.saturating_sub(used.copied().unwrap_or_default())
}

/// What one more copy would use, and the offer of each candidate; or the candidate for which there is no room.
fn place_one<'a, 'c>(
    candidates: &'c [Candidate<'a>],
    used: &Usage,
    supply: &Supply,
) -> Result<(Usage<'a>, Vec<usize>), &'c Candidate<'a>> {
    let (mut one, mut placed) = (Usage::new(), Vec::new());
    for candidate in candidates {
        let fits = |index: usize, most: &dyn Fn(&Offer, &str) -> Option<Quantity>| {
            candidate.charges.iter().all(|&(name, total)| {
                let room = |most| free(free(most, one.get(&(index, name))), used.get(&(index, name)));
                most(&supply.offers[index], name).is_none_or(|most| total <= room(most))
            })
        };
        let mut with_room =
            candidate.offers.iter().copied().filter(|&index| fits(index, &|offer, name| offer.limit(name)));
        let first = with_room.clone().next().ok_or(candidate)?;
        let offer = if supply.avoids_borrowing {
            with_room.find(|&index| fits(index, &|offer, name| offer.nominal(name))).unwrap_or(first)
        } else {
            first
        };
        for (resource, total) in candidate.charges.iter().copied() {
            let sum = one.entry((offer, resource)).or_default();
            *sum = sum.saturating_add(total);
        }
        placed.push(offer);
    }
    Ok((one, placed))
}

/// Looks for a flavor that Kueue would take although the pods cannot run there.
fn check_choice(candidate: &Candidate, chosen: usize, used: &Usage, supply: &Supply, sink: &mut Sink) {
    let (pods, right) = (candidate.pods, &supply.offers[chosen]);
    let fits = |index: usize, most: &dyn Fn(&str) -> Option<Quantity>| {
        let mut charges = candidate.charges.iter();
        charges.all(|&(name, total)| most(name).is_some_and(|most| total <= free(most, used.get(&(index, name)))))
    };
    let is_trap = |(index, offer): &(usize, &Offer)| {
        !candidate.offers.contains(index)
            && !candidate.charges.is_empty()
            && fits(*index, &|name| offer.admissible(name))
            && kueue_accepts(pods, offer, supply)
    };
    if let Some((index, trap)) = supply.offers.iter().enumerate().find(is_trap) {
        let rank = |index: usize| {
            let borrows = !fits(index, &|name| supply.offers[index].nominal(name));
            (supply.avoids_borrowing && borrows, index)
        };
        no_pool::wrong_pool(pods, trap, right, rank(index) < rank(chosen), supply, sink);
    }
}
