//! Two questions with different answers: whether a pod can run in a pool, and whether Kueue thinks so.

use std::cell::LazyCell;

use k8s_openapi::api::core::v1::{NodeSelectorRequirement, Taint, Toleration};

use super::demand::Pods;
use super::host;
use super::supply::{Offer, Supply};
use crate::base::source::At;
use crate::base::units::Quantity;
use crate::hardware::{GPU_LABEL, Hardware, INSTANCE_TYPE_LABEL, TPU_ACCELERATOR_LABEL, TPU_RESOURCE};
use crate::ir::QuotaUnit;
use crate::ir::choices::{Capacity, Slicing};
use crate::k8s::labels::gke;

/// Why a pod cannot run in a pool. The later the variant, the closer it came.
pub enum Mismatch<'a> {
    Hardware,
    Capacity,
    Slicing,
    Label(&'a str),
    Affinity,
    /// It asks for topology-aware scheduling, or for this level, and the pool lacks it.
    Level(Option<&'a At<String>>),
    /// The pool takes only pods that ask for topology-aware scheduling.
    Unplaced,
    Taint(&'a At<Taint>),
    Uncovered(&'a str),
    TooLarge(&'a str),
}

impl Mismatch<'_> {
    pub fn closeness(&self) -> u8 {
        match self {
            Self::Hardware => 0,
            Self::Capacity => 1,
            Self::Slicing => 2,
            Self::Label(_) | Self::Affinity => 3,
            Self::Level(_) | Self::Unplaced => 4,
            Self::Taint(_) => 5,
            Self::Uncovered(_) => 6,
            Self::TooLarge(_) => 7,
        }
    }
}

pub fn mismatch<'a>(pods: &'a Pods, offer: &'a Offer, supply: &Supply) -> Option<Mismatch<'a>> {
    if !has_hardware(pods, offer) {
        return Some(Mismatch::Hardware);
    }
    let pool = offer.pool;
    let machine_type = LazyCell::new(|| pool.hosts.hardware.machine_type());
    // A pool's description need not give every label of its nodes, but it does settle these.
    let is_settled = |key: &str| match key {
        gke::SPOT => !pool.unknown.capacity,
        // Such nodes appear only when an admission check asks for them.
        gke::QUEUED => !pool.unknown.capacity || !offer.has_admission_check,
        TPU_ACCELERATOR_LABEL => !pool.unknown.hardware,
        GPU_LABEL | INSTANCE_TYPE_LABEL => machine_type.is_some(),
        _ => false,
    };
    let label = |key: &str| match offer.labels.get(key) {
        Some(value) => Some(Some(**value)),
        None if key == INSTANCE_TYPE_LABEL => machine_type.as_deref().map(Some),
        None => is_settled(key).then_some(None),
    };
    let is_flex = label(gke::QUEUED).map(|value| value.is_some());
    let differs_in_flex_start = match pool.capacity() {
        Capacity::FlexStart => !pods.selects(gke::FLEX_START),
        _ => pods.wants_flex_start(),
    };
    let slicing = pods.slicing.map(|slicing| *slicing);
    let is_whole_sub_pool =
        slicing.is_none() && pool.slicing() == Some(Slicing::Sub) && *pods.hardware == Some(*pool.hosts.hardware);
    let spot_only = |key: &str| if key == gke::SPOT { label(key) } else { None };
    Some(
        if is_flex.is_some_and(|is_flex| is_flex != pods.selects(gke::QUEUED))
            || differs_in_flex_start
            || !agrees(pods, &spot_only)
        {
            Mismatch::Capacity
        } else if slicing != pool.slicing() && !is_whole_sub_pool && !pool.unknown.hardware {
            Mismatch::Slicing
        } else if let Some(key) = disagreement(pods, &label) {
            Mismatch::Label(key)
        } else if !meets_affinity(pods, &label) {
            Mismatch::Affinity
        } else {
            return (topology_misfit(pods, offer, supply))
                .or_else(|| untolerated(pods, offer).map(Mismatch::Taint))
                .or_else(|| uncovered(pods, offer, supply).map(Mismatch::Uncovered))
                .or_else(|| host::excess(pods, pool).map(Mismatch::TooLarge));
        },
    )
}

fn has_hardware(pods: &Pods, offer: &Offer) -> bool {
    let pool = offer.pool;
    match *pods.hardware {
        Some(Hardware::AnyCpu) if welcomes_cpu_pods(offer) => true,
        Some(hardware) => pool.may_hold(&hardware),
        None => pool.chip_resource().map_or(pool.unknown.hardware, |chips| chips == TPU_RESOURCE),
    }
}

/// Whether the flavor itself lets pods without chips past the taint of its nodes.
fn welcomes_cpu_pods(offer: &Offer) -> bool {
    offer.pool.chip_resource().is_some_and(|chips| offer.tolerations.iter().any(|it| it.key.as_deref() == Some(chips)))
}

/// Kueue's own test. It ignores every selector key that the flavor lacks, and knows nothing of hosts.
pub fn kueue_accepts(pods: &Pods, offer: &Offer, supply: &Supply) -> bool {
    agrees(pods, &|key| offer.labels.get(key).map(|value| Some(**value)))
        && topology_misfit(pods, offer, supply).is_none()
        && untolerated(pods, offer).is_none()
}

/// A node's value for a label: `Some(None)` if it lacks the label, and `None` if that is not known.
type Labels<'a> = &'a dyn Fn(&str) -> Option<Option<&'a str>>;

fn agrees(pods: &Pods, label: Labels) -> bool {
    disagreement(pods, label).is_none() && meets_affinity(pods, label)
}

fn disagreement<'a>(pods: &'a Pods, label: Labels) -> Option<&'a str> {
    let mut selector = pods.selector.iter();
    selector.find(|(key, wanted)| label(key).is_some_and(|found| found != Some(wanted))).map(|(key, _)| key.as_str())
}

fn meets_affinity(pods: &Pods, label: Labels) -> bool {
    let holds = |rule: &NodeSelectorRequirement| {
        let Some(found) = label(&rule.key) else {
            return true;
        };
        let values = rule.values.as_deref().unwrap_or_default();
        let is_listed = found.is_some_and(|found| values.iter().any(|value| value == found));
        let numbers = || Some((found?.parse::<i64>().ok()?, values.first()?.parse::<i64>().ok()?));
        match rule.operator.as_str() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => found.is_some(),
            "DoesNotExist" => found.is_none(),
            "Gt" => numbers().is_some_and(|(found, bound)| found > bound),
            _ => numbers().is_some_and(|(found, bound)| found < bound),
        }
    };
    pods.affinity.is_empty() || pods.affinity.iter().any(|term| term.match_expressions.iter().flatten().all(holds))
}

fn topology_misfit<'a>(pods: &'a Pods, offer: &Offer, supply: &Supply) -> Option<Mismatch<'a>> {
    // Only Kueue knows of topologies.
    supply.queue?;
    match (pods.wants_topology, offer.has_topology) {
        // A flavor that supplies nothing that the pods request has no say in where they go.
        (true, false)
            if !pods.requests.is_empty() && pods.requests.keys().all(|name| offer.allowance(name).is_none()) =>
        {
            None
        }
        // Someone else's flavor may have a Topology that is not described.
        (true, false) if offer.pool.flavor.is_unmanaged => None,
        // Of this Topology, only the name is known.
        (true, true) if offer.pool.flavor.levels.is_empty() && offer.pool.flavor.topology_name.is_some() => None,
        (true, false) => Some(Mismatch::Level(pods.levels.first())),
        (true, true) => pods
            .levels
            .iter()
            .find(|level| !offer.pool.flavor.levels.contains(level))
            .map(|level| Mismatch::Level(Some(level))),
        (false, true) => (!supply.is_all_topology).then_some(Mismatch::Unplaced),
        (false, false) => None,
    }
}

fn untolerated<'a>(pods: &Pods, offer: &'a Offer) -> Option<&'a At<Taint>> {
    let tolerations = || pods.tolerations.iter().chain(&offer.tolerations);
    offer.taints.iter().find(|taint| !tolerations().any(|toleration| tolerates(toleration, taint)))
}

pub fn tolerates(toleration: &Toleration, taint: &Taint) -> bool {
    fn text(field: &Option<String>) -> &str {
        field.as_deref().unwrap_or_default()
    }
    ["", &taint.key].contains(&text(&toleration.key))
        && ["", &taint.effect].contains(&text(&toleration.effect))
        && (text(&toleration.operator) == "Exists" || text(&toleration.value) == text(&taint.value))
}

/// A resource that the queue does not cover, or of which this pool has none to give.
fn uncovered<'a>(pods: &'a Pods, offer: &Offer, supply: &Supply) -> Option<&'a str> {
    supply.queue?;
    let is_lacking = |name: &str| match offer.unit {
        QuotaUnit::Hosts => {
            offer.nominal(name).is_some_and(Quantity::is_zero) && !offer.pool.amounts(1).contains_key(name)
        }
        QuotaUnit::Chips | QuotaUnit::Resources => false,
    };
    pods.requests
        .keys()
        .map(String::as_str)
        .find(|name| supply.counts(name) && (!supply.covers(name) || is_lacking(name)))
}
