//! Quota, as Kueue's resource groups.
//!
//! A pod gets one flavor from each group, and a resource is in one group only. Pools that share a resource therefore
//! share a group. All quota in hosts is in one, so that a pod takes its cpu, memory and chips from the same pool.

use indexmap::IndexSet;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::non_empty;
use crate::base::source::At;
use crate::hardware::TPU_RESOURCE;
use crate::ir::{ALWAYS_COVERED, Amounts, Quota};
use crate::k8s::kueue::{FlavorQuotas, ResourceGroup, ResourceQuota};
use crate::k8s::{Trace, index_name};

pub(super) fn resource_groups(quotas: &[Quota], trace: &mut Trace) -> Option<Vec<ResourceGroup>> {
    let groups = partition(quotas).into_iter().enumerate();
    non_empty(groups.map(|(index, members)| resource_group(&members, &index_name(index), trace)))
}

fn resources(quota: &Quota) -> impl Iterator<Item = &str> {
    let always = if quota.is_of_hosts { ALWAYS_COVERED.as_slice() } else { &[] };
    let always = always.iter().copied().filter(|&name| !(quota.is_on_aws && name == TPU_RESOURCE));
    always.chain(quota.nominal.keys().map(String::as_str))
}

/// The members of each group. Groups and members keep the order in which they were written.
fn partition(quotas: &[Quota]) -> Vec<Vec<&Quota>> {
    let mut groups: Vec<(IndexSet<&str>, Vec<usize>)> = Vec::new();
    for (index, quota) in quotas.iter().enumerate() {
        let (mut covered, mut members) = (resources(quota).collect::<IndexSet<_>>(), vec![index]);
        for (more, others) in groups.extract_if(.., |(other, _)| resources(quota).any(|name| other.contains(name))) {
            covered.extend(more);
            members.extend(others);
        }
        groups.push((covered, members));
    }
    let mut groups: Vec<Vec<usize>> = groups.into_iter().map(|(_, members)| members).collect();
    groups.iter_mut().for_each(|members| members.sort_unstable());
    groups.sort_unstable();
    groups.iter().map(|members| members.iter().map(|&index| &quotas[index]).collect()).collect()
}

/// Kueue wants every flavor to list all the covered resources, in their order.
fn resource_group(quotas: &[&Quota], index: &str, trace: &mut Trace) -> ResourceGroup {
    let covered: IndexSet<&str> = quotas.iter().flat_map(|quota| resources(quota)).collect();
    let flavors = quotas.iter().map(|quota| {
        trace.mark(&["spec", "resourceGroups", index, "flavors", &quota.flavor], quota.nominal.span);
        let resources = covered.iter().map(|&name| {
            let amount = |amounts: &At<Amounts>| amounts.get(name).map(|amount| Quantity(amount.to_string()));
            ResourceQuota {
                name: Some(name.into()),
                nominal_quota: Some(amount(&quota.nominal).unwrap_or_else(|| Quantity("0".into()))),
                borrowing_limit: quota.borrow.as_ref().and_then(amount),
                lending_limit: quota.lend.as_ref().and_then(amount),
            }
        });
        FlavorQuotas { name: Some(quota.flavor.value.clone()), resources: Some(resources.collect()) }
    });
    let flavors = Some(flavors.collect());
    for (place, name) in covered.iter().enumerate() {
        if let Some(quota) = quotas.iter().find(|quota| !quota.is_of_hosts && quota.nominal.contains_key(*name)) {
            trace.mark(&["spec", "resourceGroups", index, "coveredResources", &index_name(place)], quota.nominal.span);
        }
    }
    ResourceGroup { flavors, covered_resources: Some(covered.into_iter().map(String::from).collect()) }
}
