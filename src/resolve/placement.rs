//! Which nodes a pod may land on: selectors, tolerations and Kueue's topology.

use k8s_openapi::api::core::v1::Toleration;

use super::context::{SpecContext, key_of};
use super::on_selector::Seat;
use super::{hosts, pools};
use crate::base::diagnostic::codes;
use crate::base::source::{At, Span};
use crate::base::wording::quoted;
use crate::document::{Either, Scalar};
use crate::hardware::{Hardware, TPU_TOPOLOGY_LABEL};
use crate::ir::choices::{Capacity, KubernetesWord, Slicing, Target};
use crate::ir::{Hosts, Placement, Pod, PodRole, Taint};
use crate::k8s::labels::gke;
use crate::spec::{MergedGroup, PlaceKeys, TolerationKeys};

/// A group's hosts, or a stand-in if they are refused, so that its other keys are still judged.
pub fn hosts_of(role: &MergedGroup<'_>, cx: &mut SpecContext<'_>) -> Hosts {
    let Some(mut hosts) = hosts::resolve(&role.keys.hardware, role.name.span, cx.sink) else {
        cx.knows_hardware = false;
        return Hosts::one(role.name.with(Hardware::AnyCpu));
    };
    if hosts.capacity.is_none()
        && let Some(queue) = &cx.spec.workload.queue
        && let Some(default) = cx.cluster.default_capacity(cx.queue, &hosts.hardware)
    {
        let mut selector = role.keys.program.pod.node_selector.iter();
        let spot = selector
            .find(|(key, value)| ***key == gke::SPOT && matches!(&***value, Either::Short(it) if it.0 == "true"));
        hosts.capacity = Some(spot.map_or(queue.with(default), |(_, value)| value.with(Capacity::Spot)));
    }
    if let Some(flex) = hosts.capacity
        && flex.is_flex()
        && !hosts.hardware.has_flex()
    {
        cx.sink
            .report(codes::INVALID_HARDWARE, flex.span, format!("GKE has no flex capacity of {}", hosts.hardware))
            .also(hosts.hardware.span, "for this hardware")
            .help("use other capacity, or other hardware");
    }
    hosts
}

pub fn place(pod: &mut Pod, seat: &Seat<'_>, cx: &mut SpecContext<'_>) {
    let (keys, hosts) = (seat.keys, seat.hosts);
    for (label, written) in keys.node_selector.iter() {
        match &written.value {
            Either::Short(value) => {
                pod.node_selector.insert(label.value.clone(), written.with(value.0.clone()));
            }
            Either::Long(values) => allow_any(pod, label, written.with(values), cx),
        }
    }
    pod.placement = keys.place.as_ref().and_then(|place| topology_level(place, cx));
    if let Some(hosts) = hosts {
        select_hardware(pod, hosts, cx);
        select_capacity(pod, hosts, cx);
        slice(pod, hosts, cx);
    }
    for (label, written) in keys.avoid_nodes.iter() {
        avoid(pod, label, written, cx);
    }
    let mut for_pools = Vec::new();
    if let Some(queue) = &cx.spec.workload.queue {
        suit_pools(pod, seat, queue, cx);
        for_pools = cx.cluster.tolerations(cx.queue, hosts, &pod.node_selector);
    }
    let written = keys.tolerations.iter().map(|keys| keys.with(toleration(keys)));
    for toleration in for_pools.into_iter().chain(written) {
        if !pod.tolerations.contains(&toleration) {
            pod.tolerations.push(toleration);
        }
    }
}

fn allow_any(pod: &mut Pod, label: &At<String>, values: At<&Vec<Scalar>>, cx: &mut SpecContext<'_>) {
    if values.is_empty() {
        cx.sink
            .report(codes::INVALID_VALUE, values.span, format!("no node can match an empty list for {}", quoted(label)))
            .help("give a value, or delete the entry");
        return;
    }
    pod.node_choices.insert(label.value.clone(), values.with(values.iter().map(|value| value.0.clone()).collect()));
}

/// Call it once the pod has all its selectors. An empty list avoids nothing, which lets a layer lift a base's rule.
fn avoid(pod: &mut Pod, label: &str, written: &At<Either<Scalar, Vec<Scalar>>>, cx: &mut SpecContext<'_>) {
    let avoided: Vec<_> = match &written.value {
        Either::Short(value) => vec![value.0.clone()],
        Either::Long(values) => values.iter().map(|value| value.0.clone()).collect(),
    };
    if avoided.is_empty() {
        return;
    }
    let selected = pod.node_selector.get(label).map(|value| value.with(vec![value.value.clone()]));
    if let Some(allowed) = selected.as_ref().or(pod.node_choices.get(label))
        && allowed.iter().all(|value| avoided.contains(value))
    {
        let message = format!("this avoids every value of {} that the pods select", quoted(label));
        cx.sink
            .report(codes::CONFLICTING_KEYS, written.span, message)
            .also(allowed.span, "they are selected here")
            .help("no node can match both; delete one of them");
    }
    pod.avoided_nodes.insert(label.to_owned(), written.with(avoided));
}

fn suit_pools(pod: &mut Pod, seat: &Seat<'_>, queue: &At<String>, cx: &SpecContext<'_>) {
    let hosts = seat.hosts;
    if hosts.is_none_or(|hosts| hosts.capacity.is_none()) {
        let hardware = hosts.map_or(Hardware::AnyCpu, |hosts| *hosts.hardware);
        pod.keeps_off_spot = pools::must_keep_off_spot(pod, &hardware, cx.queue, cx.cluster);
    }
    let has_leader_apart =
        cx.target == Target::Lws && cx.spec.pathways.is_none() && seat.group.is_some_and(sets_leader_apart);
    if let Some(hosts) = hosts
        && !(has_leader_apart && hosts.slices() > 1)
        && let Some(placement) = pools::whole_slices(pod, hosts, queue.with(cx.queue), cx.cluster)
    {
        pod.placement = Some(placement);
    }
}

/// Whether a group's leader is a host with a template of its own.
fn sets_leader_apart(group: &MergedGroup<'_>) -> bool {
    let serve = group.keys.serving.serve.as_ref();
    match &group.keys.leader {
        Some(leader) => leader.accelerator.is_none(),
        None => serve.is_some_and(|serve| serve.health.is_some() || serve.startup_timeout.is_some()),
    }
}

/// Kueue cuts one pod template into slices at a time, so a leader that is a host of one cannot have its own.
pub fn needs_one_template(leader: &Pod, hosts: &Hosts) -> bool {
    let is_required = matches!(leader.placement.as_deref(), Some(Placement::Required(_) | Placement::NodePoolsNear(_)));
    leader.role == PodRole::Leader && hosts.slices() > 1 && is_required
}

fn select_hardware(pod: &mut Pod, hosts: &Hosts, cx: &mut SpecContext<'_>) {
    let hardware = &hosts.hardware;
    for (label, value) in hardware.node_labels() {
        // Nodes carry their pool's shape, which a sliced workload does not share.
        if label != TPU_TOPOLOGY_LABEL || hosts.slicing.is_none() {
            select(pod, label, hardware.with(value), cx);
        }
    }
    if let Some(resource) = hardware.resource() {
        tolerate(pod, &Taint::accelerator(resource), hardware.span);
    }
    if hardware.is_arm() {
        tolerate(pod, &Taint::arm(), hardware.span);
    }
    if let Some(policy) = &hosts.placement_policy {
        select(pod, gke::PLACEMENT_POLICY, policy.clone(), cx);
    }
}

fn select_capacity(pod: &mut Pod, hosts: &Hosts, cx: &mut SpecContext<'_>) {
    if let Some(reservation) = &hosts.reservation {
        for (label, value) in reservation.node_labels() {
            select(pod, label, reservation.with(value), cx);
        }
    }
    // Capacity taints are only on the flavors that pwc makes.
    let own_queue = if cx.cluster.is_verbatim { None } else { cx.spec.workload.queue.as_ref() };
    match hosts.capacity.map(|capacity| (*capacity, capacity.span)) {
        Some((Capacity::Spot, cause)) => tolerate(pod, &Taint::spot(), cause),
        Some((Capacity::Flex, cause)) => tolerate(pod, &Taint::flex(), cause),
        Some((Capacity::FlexStart, cause)) => {
            if own_queue.is_some() {
                tolerate(pod, &Taint::flex_start(), cause);
            }
        }
        Some((Capacity::OnDemand, _)) | None => {
            if let Some(queue) = own_queue
                && hosts.hardware.resource().is_some()
            {
                tolerate(pod, &Taint::on_demand(), queue.span);
            }
        }
    }
    if let Some(capacity) = hosts.capacity
        && let Some(label) = capacity.node_label()
    {
        select(pod, label, capacity.with("true".to_owned()), cx);
    }
    let Some(capacity) = hosts.capacity.filter(|capacity| **capacity != Capacity::Spot) else {
        return;
    };
    pod.keeps_off_spot = true;
    let selected = pod.node_selector.get(gke::SPOT).map(|value| value.key);
    if let Some(spot) = selected.or(pod.node_choices.get(gke::SPOT).map(|values| values.key)) {
        cx.sink
            .report(codes::CONFLICTING_KEYS, spot, "this selects spot nodes, which the pods keep off")
            .also(capacity.span, "because of this")
            .help("write `capacity = \"spot\"` in place of the selector");
    }
}

fn slice(pod: &mut Pod, hosts: &Hosts, cx: &mut SpecContext<'_>) {
    let (Some(slicing), Some(slice)) = (hosts.slicing, hosts.hardware.slice()) else {
        return;
    };
    if let Some(place) = &pod.placement {
        cx.sink
            .report(codes::CONFLICTING_KEYS, place.span, "`slicing` places the pods itself")
            .also(slicing.span, "slicing is chosen here")
            .help("delete `place`");
    }
    let shape = slicing.with(slice.topology.to_string());
    pod.annotations.entry(gke::SLICE_TOPOLOGY.to_owned()).or_insert(shape);
    if *slicing == Slicing::Sub {
        if let Some(largest) = slice.sub_slices().next().filter(|largest| *largest != slice.topology) {
            let message = format!("{} is too large for a sub-slice, which is at most {largest}", slice.topology);
            cx.sink.report(codes::INVALID_HARDWARE, slicing.span, message).help("delete `slicing`, or use `\"super\"`");
        }
        pod.placement = Some(slicing.with(Placement::Required(gke::sub_slice_id(slice.topology))));
    }
}

fn topology_level(place: &At<PlaceKeys>, cx: &mut SpecContext<'_>) -> Option<At<Placement>> {
    let modes = [("required", key_of(&place.required)), ("preferred", key_of(&place.preferred))];
    cx.exactly_one(&modes, &At::new("`place`", place.key))?;
    let required = place.required.as_ref().map(|level| level.with(Placement::Required(level.value.clone())));
    required.or(place.preferred.as_ref().map(|level| level.with(Placement::Preferred(level.value.clone()))))
}

fn select(pod: &mut Pod, label: &str, value: At<String>, cx: &mut SpecContext<'_>) {
    if let Some(written) = pod.node_selector.get(label).filter(|written| **written != value) {
        let message = format!("`{label}` has to be {}, not {}", quoted(&value), quoted(written));
        cx.sink
            .report(codes::CONFLICTING_KEYS, written.span, message)
            .also(value.span, "because of this")
            .help("delete the selector: pwc derives it");
    }
    if let Some(choices) = pod.node_choices.get(label).filter(|choices| !choices.contains(&value)) {
        cx.sink
            .report(codes::CONFLICTING_KEYS, choices.span, format!("`{label}` has to be {}", quoted(&value)))
            .also(value.span, "because of this")
            .help("delete the selector: pwc derives it");
    }
    pod.node_selector.insert(label.to_owned(), value);
}

fn tolerate(pod: &mut Pod, taint: &Taint, cause: Span) {
    pod.tolerations.push(At::new(taint.toleration(), cause));
}

pub fn toleration(keys: &TolerationKeys) -> Toleration {
    Toleration {
        key: keys.key.as_ref().map(|key| key.value.clone()),
        operator: keys.operator.map(|operator| operator.word()),
        value: keys.value.as_ref().map(|value| value.0.clone()),
        effect: keys.effect.map(|effect| effect.word()),
        toleration_seconds: keys.seconds.map(|seconds| seconds.0.into()),
    }
}
