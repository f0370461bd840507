//! What containers and pods ask the scheduler for, and the hardware that this means.

use super::container::keeps_running;
use super::cursor::Cursor;
use super::pod_set::PodSet;
use crate::base::SmallMap;
use crate::base::source::At;
use crate::base::units::Quantity;
use crate::hardware::{GPU_RESOURCE, Hardware, Slice, TPU_ACCELERATOR_LABEL, TPU_RESOURCE, TpuFamily};
use crate::k8s::labels::gke;

/// Amounts, by the name of the resource.
pub type Requests<'a> = SmallMap<&'a str, Quantity>;

/// The limits and then the requests that a container, or a pod for all its containers, states.
pub fn amounts(owner: Cursor<'_>) -> impl Iterator<Item = Cursor<'_>> {
    let resources = owner.get("resources");
    resources.get("limits").entries().chain(resources.get("requests").entries())
}

/// What a container or a pod asks for, which is its limit where it states no request.
pub fn request(owner: Cursor, resource: &str) -> Option<At<Quantity>> {
    let resources = owner.get("resources");
    ["requests", "limits"].into_iter().find_map(|side| {
        let amount = resources.at(&[side, resource]);
        Some(At::new(amount.quantity()?, amount.span()))
    })
}

/// The [`request`] for each resource that a container or a pod names.
pub fn requests(owner: Cursor<'_>) -> Requests<'_> {
    let mut requests = Requests::default();
    let resources = owner.get("resources");
    for side in ["requests", "limits"] {
        for amount in resources.get(side).entries() {
            if !requests.contains_key(amount.name)
                && let Some(quantity) = amount.quantity()
            {
                requests.insert(amount.name, quantity);
            }
        }
    }
    requests
}

/// The most that a pod's containers ask for at any one time.
pub fn peak_requests<'a>(pods: &PodSet<'a>) -> Requests<'a> {
    let mut running = Requests::default();
    let mut peaks = Requests::default();
    for container in pods.containers() {
        let keeps_running = keeps_running(container);
        for (resource, amount) in requests(container) {
            let (running, peak) = (running.entry(resource).or_default(), peaks.entry(resource).or_default());
            let with_this = running.saturating_add(amount);
            *peak = with_this.max(*peak);
            if keeps_running {
                *running = with_this;
            }
        }
    }
    peaks
}

/// What the scheduler counts for one pod, without zeros. The pod's own requests replace its containers'.
pub fn pod_requests<'a>(pods: &PodSet<'a>) -> Requests<'a> {
    let mut totals = peak_requests(pods);
    totals.extend(requests(pods.spec()));
    totals.retain(|_, amount| !amount.is_zero());
    totals
}

/// The TPU chips and the GPUs of one pod.
pub fn chips(pods: &PodSet) -> (u32, u32) {
    chips_among(&pod_requests(pods))
}

fn chips_among(requests: &Requests) -> (u32, u32) {
    let count = |resource| requests.get(resource).map_or(0, |chips| u32::try_from(chips.units()).unwrap_or(u32::MAX));
    (count(TPU_RESOURCE), count(GPU_RESOURCE))
}

pub fn has_accelerators(pods: &PodSet) -> bool {
    chips(pods) != (0, 0)
}

/// How many of these pods have TPUs or GPUs.
pub fn accelerator_hosts(pod_sets: &[PodSet]) -> i64 {
    pod_sets.iter().filter(|pods| has_accelerators(pods)).map(PodSet::count).fold(0, i64::saturating_add)
}

/// The hardware that pods select and request. `None` for TPUs that the catalogue lacks.
pub fn hardware(pods: &PodSet) -> Option<Hardware> {
    hardware_for(pods, &pod_requests(pods))
}

/// The same, for a caller that has their [`pod_requests`].
pub fn hardware_for(pods: &PodSet, requests: &Requests) -> Option<Hardware> {
    let ((tpus, gpus), selector) = (chips_among(requests), pods.spec().get("nodeSelector"));
    let label = |key: &str| selector.value[key].as_str();
    // Sub-slices and super-slices state their shape in an annotation.
    if tpus > 0
        && let Some(shape) = pods.annotation(gke::SLICE_TOPOLOGY).value.as_str()
        && let Ok(topology) = shape.parse()
        && let Some(family) = label(TPU_ACCELERATOR_LABEL).and_then(TpuFamily::labelled)
    {
        return Some(Hardware::Tpu(Slice { family, topology, chips_per_host: tpus }));
    }
    Hardware::from_labels(label, tpus, gpus)
}
