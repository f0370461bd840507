//! Hardware keys, from a pod's selectors and requests.

use super::draft::Reading;
use super::pod_template::{LEADER, PodTemplate};
use super::workload::{PodDraft, WorkloadDraft};
use crate::base::json::Value;
use crate::base::wording::quoted;
use crate::hardware::{
    Attachment, CUBE, GPU_NETWORKS, GPU_RESOURCE, GpuMachine, GpuNetwork, HUGE_PAGES, Hardware, Link, TPU_RESOURCE,
    TPU_TOPOLOGY_LABEL,
};
use crate::import::json::{items, put, take, text};
use crate::k8s::labels::gke;

pub fn recognise(workload: &mut WorkloadDraft, is_pathways: bool, reading: Reading) {
    let count = |value: &Value| value.as_u64().unwrap_or(1);
    if workload.is_lws() {
        let spec = &workload.object["spec"];
        let group = &spec["leaderWorkerTemplate"];
        let Some((workers, leader)) = workload.pods.split_last_mut() else {
            return;
        };
        let leader = leader.iter_mut().find(|pod| pod.wanted.name == LEADER);
        let is_extra = group["subGroupPolicy"]["subGroupPolicyType"] == "LeaderExcluded"
            || (workers.wanted.has_accelerators() && leader.as_ref().is_some_and(|it| !it.wanted.has_accelerators()));
        if is_extra
            && !is_pathways
            && let Some(leader) = leader
        {
            put(&mut leader.keys, &["accelerator"], "cpu");
        }
        let hosts = count(&group["size"]).saturating_sub(is_extra.into()).max(1);
        let per_slice = hardware(&workers.wanted, reading).hosts_per_slice().max(1);
        describe(workers, (hosts / u64::from(per_slice)).max(1), hosts, reading);
        put(&mut workload.keys, &["replicas"], spec["replicas"].as_u64().filter(|replicas| *replicas != 1));
        return;
    }
    let heads = match workload.pods.first() {
        Some(head) if is_pathways => count(&head.wanted.replicated["replicas"]),
        _ => 1,
    };
    put(&mut workload.keys, &["replicas"], (heads != 1).then_some(heads));
    for pod in workload.pods.iter_mut().skip(is_pathways.into()) {
        let jobs = pod.copies.iter().chain([&pod.wanted]).map(|job| count(&job.replicated["replicas"]));
        let slices = jobs.fold(0, u64::saturating_add) / heads.max(1);
        describe(pod, slices, count(&pod.wanted.job["parallelism"]), reading);
    }
}

/// Notes mistakes in the hosts that would otherwise end up in a patch, where the compiler accepts them.
pub fn check(workload: &mut WorkloadDraft, notes: &mut Vec<String>) {
    for pod in workload.pods.iter_mut().map(|pod| &mut pod.wanted) {
        let (title, chips) = (quoted(&pod.name), pod.amount(TPU_RESOURCE));
        match (hardware(pod, Reading::Literal).slice(), pod.job["parallelism"].as_u64()) {
            (None, _) if chips > 0 => notes.push(format!(
                "{title} asks for {chips} TPU chips a host, but its selectors name no TPU slice with such hosts; \
                 set `accelerator` in place of `nodes` and the chips in `resources`"
            )),
            (Some(slice), Some(pods)) if pods != u64::from(slice.hosts()) => notes.push(format!(
                "{title} has {pods} pods for a {slice} slice of {} hosts, and would wait for the others; \
                 correct `accelerator`, set `slicing` if it is a sub-slice, and delete `patch.job`",
                slice.hosts()
            )),
            _ => {}
        }
        if text(&pod.spec["nodeSelector"][gke::RESERVATION_NAME]).contains('/') {
            take(&mut pod.spec, &["nodeSelector", gke::RESERVATION_NAME]);
            notes.push(format!(
                "{title} has a reservation's path in one selector, which Kubernetes refuses; `reservation` splits it"
            ));
        }
    }
}

/// What the pod runs on. TPUs that the catalogue lacks stay selectors and resources.
pub fn hardware(pod: &PodTemplate, reading: Reading) -> Hardware {
    let label = |key: &str| match key {
        TPU_TOPOLOGY_LABEL => sliced(pod).or(pod.spec["nodeSelector"][key].as_str()),
        _ => pod.spec["nodeSelector"][key].as_str(),
    };
    let found = Hardware::from_labels(label, pod.amount(TPU_RESOURCE), pod.amount(GPU_RESOURCE));
    // xpk leaves the selector to Kueue, but some stacks exist on one machine only.
    if reading == Reading::Idiomatic
        && let Some(machine) = stack(pod).and_then(GpuMachine::implied_by)
        && found == Some(Hardware::AnyGpu { gpus: machine.gpus })
    {
        return Hardware::Gpu(machine);
    }
    match found {
        // A pod may select a Trainium machine and take only some of its chips.
        Some(aws @ Hardware::Aws(_)) if aws.resource().map(|it| pod.amount(it)) != Some(aws.chips_per_host()) => {
            Hardware::AnyCpu
        }
        _ => found.unwrap_or(Hardware::AnyCpu),
    }
}

/// The shape of a sub-slice or super-slice.
fn sliced(pod: &PodTemplate) -> Option<&str> {
    let shape = pod.metadata["annotations"][gke::SLICE_TOPOLOGY].as_str();
    shape.filter(|shape| pod.spec["nodeSelector"][TPU_TOPOLOGY_LABEL] != *shape)
}

fn stack(pod: &PodTemplate) -> Option<&'static GpuNetwork> {
    GPU_NETWORKS.iter().copied().find(|network| uses(pod, network))
}

/// A stack that works by claims is found with the pod's claims.
fn uses(pod: &PodTemplate, network: &GpuNetwork) -> bool {
    match (&network.sidecar, &network.attachment) {
        (Some(daemon), _) => items(&pod.spec["initContainers"]).iter().any(|it| it["name"] == daemon.name),
        (_, Attachment::Networks { .. }) => has_volumes(pod, network),
        (_, Attachment::Claim { .. }) => false,
        // Nodes that the manifest runs on need not have huge pages, unless it asks for them.
        (_, Attachment::Resource(cards)) => {
            let has_pages = |container: &Value| !container["resources"]["requests"][HUGE_PAGES].is_null();
            pod.amount(cards) > 0 && (network.huge_pages.is_none() || pod.containers().any(has_pages))
        }
    }
}

pub fn has_volumes(pod: &PodTemplate, network: &GpuNetwork) -> bool {
    network.volumes.iter().all(|needed| {
        items(&pod.spec["volumes"]).iter().any(|volume| volume["hostPath"]["path"].as_str() == needed.host_path)
    })
}

/// Writes the hardware keys. `slices` applies to TPUs, and `nodes` to anything else.
fn describe(pod: &mut PodDraft, slices: u64, nodes: u64, reading: Reading) {
    let (pod, keys) = (&pod.wanted, &mut pod.keys);
    let hardware = hardware(pod, reading);
    let spelling = hardware.spelling();
    put(keys, &["accelerator"], (hardware != Hardware::AnyCpu).then_some(spelling.accelerator));
    put(keys, &["chips_per_host"], spelling.chips_per_host);
    if let Some(slice) = hardware.slice() {
        put(keys, &["slices"], (slices != 1).then_some(slices));
        put(keys, &["slicing"], sliced(pod).map(|_| if CUBE.fits_in(slice.topology) { "super" } else { "sub" }));
    } else {
        put(keys, &["nodes"], (nodes != 1).then_some(nodes));
    }
    if let Some(Link { stack, .. }) = hardware.default_link() {
        let is_used = reading == Reading::Idiomatic && uses(pod, stack);
        if is_used != (nodes > 1) {
            put(keys, &["gpu_network"], if is_used { stack.name } else { "none" });
        }
        if is_used && matches!(stack.attachment, Attachment::Networks { .. }) {
            put(keys, &["networks"], networks(pod));
        }
    }

    let selector = |key: &str| pod.spec["nodeSelector"][key].as_str();
    let avoids_spot = pod.node_rules().iter().any(|it| it["key"] == gke::SPOT && it["operator"] == "DoesNotExist");
    let capacity = match (selector(gke::SPOT), selector(gke::QUEUED)) {
        (Some("true"), _) => Some("spot"),
        (_, Some("true")) => Some("flex"),
        _ if selector(gke::FLEX_START) == Some("true") => Some("flex-start"),
        _ => avoids_spot.then_some("on-demand"),
    };
    put(keys, &["capacity"], capacity);
    put(keys, &["placement_policy"], selector(gke::PLACEMENT_POLICY));
    put(
        keys,
        &["reservation"],
        selector(gke::RESERVATION_NAME).map(|name| {
            let part = |key, before: &str, after: &str| {
                selector(key).map(|it| format!("{before}{it}{after}")).unwrap_or_default()
            };
            let project = part(gke::RESERVATION_PROJECT, "projects/", "/reservations/");
            let block = part(gke::RESERVATION_BLOCK, "/reservationBlocks/", "");
            format!("{project}{name}{block}{}", part(gke::RESERVATION_SUB_BLOCK, "/reservationSubBlocks/", ""))
        }),
    );
}

fn networks(pod: &PodTemplate) -> Vec<String> {
    let interfaces: Value =
        serde_json::from_str(text(&pod.metadata["annotations"][gke::INTERFACES])).unwrap_or_default();
    let names = items(&interfaces).iter().map(|interface| text(&interface["network"]));
    names.filter(|name| *name != "default").map(str::to_owned).collect()
}
