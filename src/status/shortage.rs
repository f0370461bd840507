//! Reads Kueue's account of why no flavor has room. It lists every flavor, even those that the pods could never use.

use std::cmp::Reverse;

use super::blame::{Blame, pod_set_named};
use super::diagnosis::{Cause, Diagnosis, Outlook};
use super::fields::{all_words, name, words};
use super::queue::{cluster_queue, queue_blame};
use super::resource::Resource;
use super::subject::Subject;
use crate::base::json::Value;
use crate::base::units::Quantity;
use crate::base::wording::{counted, list, quoted};
use crate::hardware::{GPU_RESOURCE, TPU_RESOURCE};
use crate::k8s::{Kind, text, view};
use crate::quota;

const IN_USE: &str = "insufficient unused quota for {} in flavor {}, {} more needed";
const TOO_BIG: &str = "insufficient quota for {} in flavor {}, previously considered podsets requests ({}) \
                       + current podset request ({}) > maximum capacity ({})";
/// The same, in older releases.
const TOO_BIG_BEFORE: &str = "insufficient quota for {} in flavor {}, request > maximum capacity ({} > {})";
/// How many of those who hold the quota are named.
const HOLDERS_SHOWN: usize = 3;

/// `None` if the message is not about flavors.
pub fn shortage(subject: &Subject, queue: &str, message: &str) -> Option<Diagnosis> {
    let accounts = message.split("couldn't assign flavors to pod set ").skip(1).filter_map(|it| it.split_once(": "));
    let verdicts = accounts.filter_map(|(set, account)| Shortage { subject, queue, set, account }.verdict());
    // One pod set that never fits decides for all.
    verdicts.min_by_key(|verdict| verdict.cause != Cause::NeverFits)
}

/// Kueue's account for one pod set.
struct Shortage<'a> {
    subject: &'a Subject<'a>,
    queue: &'a str,
    set: &'a str,
    account: &'a str,
}

/// A request that is over a flavor's quota even when that is idle.
struct Excess<'a> {
    resource: &'a str,
    flavor: &'a str,
    asked: Quantity,
    most: Quantity,
}

impl Shortage<'_> {
    fn verdict(&self) -> Option<Diagnosis> {
        let excesses = self.excesses();
        let could_fit = |[_, flavor, _]: &[&str; 3]| excesses.iter().all(|excess| excess.flavor != *flavor);
        let in_use = all_words(self.account, IN_USE).filter(could_fit);
        if let Some([resource, flavor, more]) = in_use.min_by_key(|[resource, ..]| !is_accelerator(resource)) {
            return Some(self.waiting(resource, flavor, quantity(more)));
        }
        if self.account.contains("allows to fit only") || self.account.contains("allow to fit") {
            let reason = format!("waiting for nodes that are close enough together in queue {}", quoted(self.queue));
            let cure = "wait, or loosen `place`; if no domain is large enough even when idle, waiting will not help";
            return Some(Diagnosis::new(Cause::WaitingForQuota, Outlook::Maybe, reason).cure(cure));
        }
        self.never_fits(&excesses)
    }

    fn excesses(&self) -> Vec<Excess<'_>> {
        let now = all_words(self.account, TOO_BIG).map(|[resource, flavor, earlier, asked, most]| Excess {
            resource,
            flavor,
            asked: quantity(earlier).saturating_add(quantity(asked)),
            most: quantity(most),
        });
        let before = all_words(self.account, TOO_BIG_BEFORE).map(|[resource, flavor, asked, most]| Excess {
            resource,
            flavor,
            asked: quantity(asked),
            most: quantity(most),
        });
        now.chain(before).collect()
    }

    fn waiting(&self, resource: &str, flavor: &str, more: Quantity) -> Diagnosis {
        let subject = self.subject;
        let reason = format!("waiting for quota in queue {}", quoted(self.queue));
        let mut diagnosis = Diagnosis::new(Cause::WaitingForQuota, Outlook::Yes, reason);
        let mut detail = format!("it is {} short in pool {}", self.amount(resource, more), quoted(flavor));
        if self.account.contains("Pending the preemption") {
            return diagnosis.detail(detail + ", and Kueue is preempting others to make room");
        }
        if let Some(holders) = self.holders(resource, flavor) {
            detail += &format!(", where {holders}");
        }
        if let Some(shared) = cluster_queue(subject, self.queue)
            && let Some(cohort) = cohort(shared)
        {
            diagnosis = diagnosis.citing(shared, format!("shares its quota with the other queues of cohort {cohort}"));
        }
        diagnosis.detail(detail).cure("wait, ask for less, or raise `priority` if the queue preempts")
    }

    /// Who holds most of the quota, in its own queue and in those of its cohort, which may have borrowed it.
    fn holders(&self, resource: &str, flavor: &str) -> Option<String> {
        let subject = self.subject;
        let local = subject.find(Resource::LocalQueues, Kind::LocalQueue.name(), self.queue);
        let mut queues = vec![local.map_or(self.queue, |local| text(&local["spec"]["clusterQueue"]))];
        if let Some(own) = cluster_queue(subject, self.queue).and_then(cohort) {
            let all = subject.consult(Resource::ClusterQueues).all(Resource::ClusterQueues);
            queues = all.iter().filter(|it| cohort(it) == Some(own)).map(name).collect();
        }
        let all = subject.consult(Resource::AllAdmissions).holders();
        let by_queue: Vec<_> = queues.into_iter().filter_map(|queue| all.of(queue, flavor, resource)).collect();
        let count: usize = by_queue.iter().map(|holders| holders.len()).sum();
        let mut largest: Vec<_> = by_queue.iter().flat_map(|holders| holders.iter().take(HOLDERS_SHOWN)).collect();
        largest.sort_by_key(|(_, held)| Reverse(held.millis()));
        let named = largest.into_iter().take(HOLDERS_SHOWN).map(|(owner, held)| {
            format!("{} holds {}", quoted(&owner.seen_from(&subject.summary.namespace)), self.amount(resource, *held))
        });
        let mut sentence = named.collect::<Vec<_>>().join(", ");
        if count > HOLDERS_SHOWN {
            sentence += &format!(" and {} more hold the rest", count - HOLDERS_SHOWN);
        }
        (count > 0).then_some(sentence)
    }

    fn never_fits(&self, excesses: &[Excess]) -> Option<Diagnosis> {
        let diagnosis =
            Diagnosis::new(Cause::NeverFits, Outlook::No, format!("it never fits queue {}", quoted(self.queue)));
        let offered = excesses.iter().filter(|excess| !excess.most.is_zero());
        if let Some(excess) = offered.max_by_key(|excess| (is_accelerator(excess.resource), excess.most.millis())) {
            let [asked, most] = [excess.asked, excess.most].map(|amount| self.amount(excess.resource, amount));
            return Some(
                diagnosis
                    .detail(format!("it asks for {asked}, and pool {} gives at most {most}", quoted(excess.flavor)))
                    .cure("ask for less, choose another `queue`, or have its quota raised")
                    .blame(Blame::Count { set: self.set.into() }),
            );
        }
        let tainted: Vec<_> = (self.account.split("untolerated taint ").skip(1))
            .filter_map(|rest| words(rest, " in flavor {}").map(|[flavor]| flavor))
            .collect();
        let others: Vec<_> = all_words(self.account, "flavor {} doesn't match node affinity").map(|[it]| it).collect();
        let uncovered = words(self.account, "resource {} unavailable in ClusterQueue").map(|[resource]| resource);
        let mut faults = Vec::new();
        if !others.is_empty() {
            faults.push(format!("its node selector rules out {}", list(others, "and")));
        }
        if !tainted.is_empty() {
            faults.push(format!("it does not tolerate the taints of {}", list(tainted, "and")));
        }
        if let Some(resource) = uncovered.or(excesses.first().map(|excess| excess.resource)) {
            faults.push(format!("no pool that it can use has quota for {}", quoted(resource)));
        }
        let cure = "compare its hardware and `capacity` with the queue's pools, or choose another `queue`";
        (!faults.is_empty()).then(|| diagnosis.detail(faults.join(", and ")).cure(cure).blame(queue_blame()))
    }

    /// In the user's units: whole slices or nodes where the amount comes to that.
    fn amount(&self, resource: &str, amount: Quantity) -> String {
        let (chip, unit) = match resource {
            TPU_RESOURCE => ("TPU chip", "slice"),
            GPU_RESOURCE => ("GPU", "node"),
            _ => return format!("{} {}", quota::shown(resource, amount), quota::noun(resource)),
        };
        let hardware = pod_set_named(&self.subject.pod_sets(), self.set).and_then(|pods| view::hardware(&pods));
        let per_unit = hardware.map_or(0, |it| u64::from(it.chips_per_host()) * u64::from(it.hosts_per_slice()));
        let chips = amount.units();
        match chips.checked_rem(per_unit) {
            Some(0) => format!("{} ({})", counted(chips / per_unit, unit), counted(chips, chip)),
            _ => counted(chips, chip),
        }
    }
}

fn cohort(cluster_queue: &Value) -> Option<&str> {
    view::cohort_of(view::Cursor::of(cluster_queue)).value.as_str()
}

fn quantity(text: &str) -> Quantity {
    text.parse().unwrap_or_default()
}

fn is_accelerator(resource: &str) -> bool {
    [TPU_RESOURCE, GPU_RESOURCE].contains(&resource)
}
