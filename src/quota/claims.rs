//! Claimed devices, which Kueue counts as resources where its configuration names one for their class.

use std::borrow::Cow;

use super::demand::Demand;
use super::route;
use crate::base::diagnostic::{Sink, codes};
use crate::base::units::Quantity;
use crate::base::wording::{quoted, suggest};
use crate::ir::{Cluster, DEFAULT};
use crate::k8s::since;

/// Moves the claims that the cluster maps into the pods' requests.
pub fn count_claims(demands: &mut [Demand], cluster: &Cluster) {
    for pods in demands.iter_mut().flat_map(|demand| &mut demand.pods) {
        pods.uncounted_claims.retain(|claim| {
            let Some(resource) = cluster.device_classes.get(&claim.class) else {
                return true;
            };
            let total = pods.requests.entry(resource.value.clone()).or_insert(claim.with(Quantity::ZERO));
            total.value = total.saturating_add(Quantity::from_units(claim.count.into()));
            false
        });
    }
}

/// The same for a cluster that another spec declares. Most demands have no claims, and are not copied.
pub fn counted<'a>(demands: &'a [Demand], cluster: &Cluster) -> Cow<'a, [Demand]> {
    let mut demands = Cow::Borrowed(demands);
    if demands.iter().flat_map(|demand| &demand.pods).any(|pods| !pods.uncounted_claims.is_empty()) {
        count_claims(demands.to_mut(), cluster);
    }
    demands
}

/// Warns of the claims that are left, unless nothing is known of the Kueue that gets them.
pub fn check(demand: &Demand, cluster: &Cluster, sink: &mut Sink) {
    let mapped = &cluster.device_classes;
    let is_declared = cluster.declares_queue(demand.queue.as_ref().map_or(DEFAULT, |name| name.as_str()));
    let is_queued = route::is_queued(demand, cluster);
    let counts_claims = !mapped.is_empty() || (is_declared && *cluster.versions.kueue >= since::kueue::COUNTS_CLAIMS);
    if !is_queued || !counts_claims {
        return;
    }
    for span in demand.pods.iter().filter_map(|pods| pods.named_claim) {
        sink.report(codes::NAMED_CLAIM, span, "Kueue never admits a pod that names a ResourceClaim directly")
            .help("claim the devices with `claims.NAME = { class = \"CLASS\" }`, or name a `template` there");
    }
    for claim in demand.pods.iter().flat_map(|pods| &pods.uncounted_claims) {
        let class = &claim.class;
        let help = suggest(class, mapped.keys().map(String::as_str)).map(|help| help.text).unwrap_or_else(|| {
            format!(
                "add it to `deviceClassMappings` in Kueue's configuration, and say so with \
                 `cluster.device_classes.\"{class}\" = \"RESOURCE\"`"
            )
        });
        let message = format!("the cluster maps no resource to {}, so Kueue would never admit this", quoted(class));
        sink.report(codes::UNMAPPED_CLASS, claim.span, message).help(help);
    }
}
