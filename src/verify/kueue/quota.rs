//! What Kueue refuses in the quota of ClusterQueues and Cohorts.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::{Known, at_most, check_reference};
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::{list, quoted};
use crate::k8s::names::{dns_subdomain, label_key};
use crate::k8s::view::{Cursor, cohort_of};
use crate::k8s::{Kind, Object, Release, since};
use crate::verify::duplicates::{check_unique, repeats};
use crate::verify::quantities;
use crate::verify::report::Blame;
use crate::verify::versions::too_old;

/// `object` is a ClusterQueue or a Cohort.
pub fn check_groups(object: Cursor, known: &Known, kueue: Release, sink: &mut Sink) {
    let (cohort, weight) = (cohort_of(object), object.at(&["spec", "fairSharing", "weight"]));
    if cohort.exists() {
        cohort.check_name(sink, dns_subdomain);
    }
    if weight.exists() {
        quantities::check_quantity(weight, sink);
    }
    let groups = object.at(&["spec", "resourceGroups"]);
    let flavors = || groups.items().flat_map(|group| group.get("flavors").items());
    let covered = || groups.items().flat_map(|group| group.get("coveredResources").items());
    at_most(groups, groups.count(), 16, "resource groups", sink);
    at_most(groups, flavors().count(), 256, "pools in one queue", sink);
    at_most(groups, covered().count(), 256, "resources in one queue", sink);
    check_unique(flavors(), "name", "flavor", sink);
    for (_, again) in repeats(covered(), |resource| Some(resource.text())) {
        again
            .report(sink, codes::DUPLICATE_ENTRY, format!("the resource {} is covered twice", quoted(again.text())))
            .help("a resource belongs to one group");
    }
    for group in groups.items() {
        let (flavors, covered) = (group.get("flavors"), group.get("coveredResources"));
        at_most(flavors, flavors.count(), 64, "pools in one queue", sink);
        at_most(covered, covered.count(), 64, "resources in one group", sink);
        if *kueue < since::kueue::LARGE_GROUPS {
            for (list, what) in [(flavors, "pools in one queue"), (covered, "resources in one group")] {
                if let Some(excess) = list.items().nth(16) {
                    let what = format!("having more than 16 {what}");
                    too_old(excess, &what, "Kueue", since::kueue::LARGE_GROUPS, kueue, sink);
                }
            }
        }
        at_most(flavors, flavors.count() * covered.count(), 512, "pairs of a pool and a resource", sink);
        if !flavors.is_set() || !covered.is_set() {
            group.report(sink, codes::MISSING_KEY, "a resource group needs `coveredResources` and `flavors`");
        }
        covered.items().for_each(|resource| resource.check_name(sink, label_key));
        for flavor in flavors.items() {
            check_reference(flavor.get("name"), Kind::ResourceFlavor, known, sink);
            let listed = flavor.get("resources");
            if !listed.names().eq(covered.items().map(Cursor::text)) {
                let message = format!(
                    "flavor {} must list the covered resources, in their order",
                    quoted(flavor.get("name").text())
                );
                listed
                    .report(sink, codes::INVALID_QUOTA, message)
                    .help(format!("list {}", list(covered.items().map(Cursor::text), "and")));
            }
            listed.items().for_each(|quota| check_quota(quota, object, sink));
        }
    }
}

fn check_quota(quota: Cursor, owner: Cursor, sink: &mut Sink) {
    let is_cohort = owner.kind() == Some(Kind::Cohort);
    let [nominal, borrowing, lending] =
        ["nominalQuota", "borrowingLimit", "lendingLimit"].map(|field| quota.get(field));
    if !nominal.exists() {
        quota.report(sink, codes::MISSING_KEY, "a resource's quota needs a `nominalQuota`");
    }
    for amount in [nominal, borrowing, lending].into_iter().filter(|amount| amount.exists()) {
        quantities::check_quantity(amount, sink);
        if amount.name != nominal.name && !cohort_of(owner).exists() {
            amount.report(sink, codes::INVALID_QUOTA, format!("`{}` needs a cohort", amount.name)).help(if is_cohort {
                "set the cohort's `parent`"
            } else {
                "set the queue's `cohort`"
            });
        }
    }
    // A cohort lends its members' quota too.
    if !is_cohort && nominal.exists() && lending.quantity() > nominal.quantity() {
        lending
            .report(sink, codes::INVALID_QUOTA, "`lendingLimit` cannot exceed `nominalQuota`")
            .also(nominal.span(), "the quota");
    }
}

/// The API server accepts a cycle of cohorts, and Kueue then admits nothing in any of their queues.
pub fn check_cycles(objects: &[Object], sink: &mut Sink) {
    let cohorts = objects.iter().filter(|object| object.is(Kind::Cohort));
    let parents: IndexMap<&str, Cursor> = cohorts.map(|it| (it.name(), cohort_of(Cursor::root(it)))).collect();
    // The walk that first reached each cohort, and how far along it.
    let mut reached = HashMap::new();
    for (walk, mut name) in parents.keys().copied().enumerate() {
        let mut path = Vec::new();
        while let Some(parent) = parents.get(name)
            && !reached.contains_key(name)
        {
            reached.insert(name, (walk, path.len()));
            path.push((name, *parent));
            name = parent.text();
        }
        let Some(&(_, start)) = reached.get(name).filter(|(earlier, _)| *earlier == walk) else { continue };
        let Some(((last, closing), rest)) = path[start..].split_last() else { continue };
        let diagnostic = closing.report(sink, codes::CYCLE, format!("the cohort {} is its own ancestor", quoted(last)));
        for (name, parent) in rest.iter().take(8) {
            diagnostic.also(parent.span(), format!("the parent of {}", quoted(name)));
        }
        diagnostic.help("Kueue admits nothing in such a tree; make one of these cohorts the root, with no `parent`");
    }
}
