//! What a workload's final pods ask of the cluster.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use indexmap::IndexSet;
use k8s_openapi::api::core::v1::{NodeSelectorTerm, Toleration};
use serde::de::DeserializeOwned;

use super::stages;
use crate::base::SmallMap;
use crate::base::source::{At, Span};
use crate::base::units::Quantity;
use crate::base::wording::quoted;
use crate::hardware::{
    CUBE, GPU_LABEL, GPU_RESOURCE, Hardware, INSTANCE_TYPE_LABEL, TPU_ACCELERATOR_LABEL, TPU_RESOURCE,
    TPU_TOPOLOGY_LABEL,
};
use crate::ir::choices::Slicing;
use crate::ir::{Entries, HEAD_JOB, HEAD_ROLE, Taint};
use crate::k8s::labels::{self, gke, kueue};
use crate::k8s::view::{self, Cursor, PodSet, REQUIRED_AFFINITY, RollingUpdate, keeps_running, pod_sets};
use crate::k8s::{Kind, Object};

/// A JobSet, which Kueue admits whole, or an LWS, which it admits one replica at a time.
#[derive(Clone, Debug)]
pub struct Demand {
    pub kind: Kind,
    pub queue: Option<At<String>>,
    pub namespace: Option<At<String>>,
    pub workload_priority: Option<At<String>>,
    /// The most replicas that run at once. One for a JobSet.
    pub copies: At<u64>,
    /// The fewest, to which an autoscaler may bring `copies` down.
    fewest_copies: u64,
    /// Set when a rollout cannot start until there is room for one more than `copies`.
    pub spare: Option<Span>,
    pub pods: Vec<Pods>,
}

/// The pods of one template, in one copy. Kueue gives them all the same flavor.
#[derive(Clone, Debug)]
pub struct Pods {
    name: String,
    pub is_head: bool,
    pub count: At<u64>,
    /// Of one pod, without zeros. A span points at the largest part.
    pub requests: SmallMap<String, At<Quantity>>,
    /// The claims of one pod that are not among its `requests`, as far as their templates are known.
    pub uncounted_claims: Vec<At<view::Devices>>,
    /// Set when it names a ResourceClaim that exists, in place of a template.
    pub named_claim: Option<Span>,
    /// `None` for TPUs that the catalogue lacks.
    pub hardware: At<Option<Hardware>>,
    pub selector: Entries,
    /// Required node affinity. One term must hold.
    pub affinity: Vec<NodeSelectorTerm>,
    pub tolerations: Vec<Toleration>,
    pub slicing: Option<At<Slicing>>,
    /// The topology levels that it names.
    pub levels: Vec<At<String>>,
    /// Those of them within which it, or each of its slices, must stay.
    pub required_levels: Vec<At<String>>,
    /// Whether it asks for topology-aware scheduling, with or without a level.
    pub wants_topology: bool,
    pub is_alone_on_host: bool,
    /// Set when all of them must share one host.
    pub on_one_host: Option<Span>,
    pub host_ports: Vec<At<HostPort>>,
    /// Set when it is on the host's network, and neither a port nor a rule keeps others off its node.
    pub shares_host_network: Option<Span>,
    /// The [`stages`] in which it runs.
    pub stages: RangeInclusive<usize>,
}

/// A port of the node, which the scheduler gives to one pod at a time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostPort {
    pub number: i64,
    protocol: String,
    address: String,
}

pub fn demands(objects: &[Object]) -> Vec<Demand> {
    let demand = |object: &Object| {
        let root = Cursor::root(object);
        let kind = root.kind().filter(|kind| kind.is_workload())?;
        let (fewest_copies, copies, spare) =
            if kind == Kind::LeaderWorkerSet { replicas(root, objects) } else { (1, At::new(1, root.span()), None) };
        let sets = pod_sets(root);
        let staged = sets.iter().zip(stages::of(root, &sets)).filter(|(set, _)| set.count() > 0);
        Some(Demand {
            kind,
            queue: text(view::queue(root)),
            namespace: text(root.at(&["metadata", "namespace"])),
            workload_priority: text(root.at(&["metadata", "labels", kueue::PRIORITY_CLASS])),
            fewest_copies,
            copies,
            spare,
            pods: staged.map(|(set, stages)| pods(root, set, stages, objects)).collect(),
        })
    };
    objects.iter().filter_map(demand).collect()
}

/// An LWS's `fewest_copies`, `copies` and `spare`.
fn replicas(lws: Cursor, objects: &[Object]) -> (u64, At<u64>, Option<Span>) {
    let view::Replicas { fewest, most } = view::replicas(lws, objects);
    let update = RollingUpdate::of(lws);
    // An autoscaled set has room to spare whenever it is below its maximum.
    let needs_spare = fewest == most && *most > 0 && update.most_down(*most) == Some(0);
    (
        fewest.unsigned_abs(),
        most.with(u64::try_from(*most).unwrap_or(0)),
        needs_spare.then_some(update.max_unavailable.span()),
    )
}

fn pods(workload: Cursor, set: &PodSet, stages: RangeInclusive<usize>, objects: &[Object]) -> Pods {
    let spec = set.spec();
    let selector = spec.get("nodeSelector").entries();
    let selector: Entries =
        selector.map(|label| (label.name.into(), At::new(label.text().into(), label.span()))).collect();
    let totals = view::pod_requests(set);
    let requests = requests(set, &totals, &selector);
    let levels = [kueue::REQUIRED_TOPOLOGY, kueue::PREFERRED_TOPOLOGY, kueue::SLICE_REQUIRED_TOPOLOGY];
    let levels: Vec<At<String>> = levels.into_iter().filter_map(|key| text(set.annotation(key))).collect();

    let slicing = slicing(set, &levels);
    let size = match set.job {
        Some(job) if set.copies > 1 || requests.contains_key(TPU_RESOURCE) => job.get("replicas"),
        Some(job) => job.at(&["template", "spec", "parallelism"]),
        None => workload.at(&["spec", "leaderWorkerTemplate", "size"]),
    };
    let is_head = set.label(labels::ROLE).text() == HEAD_ROLE || set.name == HEAD_JOB;
    let mut repelled = spec.at(&["affinity", "podAntiAffinity", REQUIRED_AFFINITY]).items();
    let repels = repelled.any(|term| term.get("topologyKey").text() == labels::HOSTNAME);
    let (host_network, host_ports) = (spec.get("hostNetwork"), host_ports(set));
    let is_kept_apart = repels || !host_ports.is_empty() || spec.get("topologySpreadConstraints").is_set();
    let required = set.annotation(kueue::REQUIRED_TOPOLOGY);
    Pods {
        name: set.name.into(),
        is_head,
        count: At::new(set.count().unsigned_abs(), size.span()),
        hardware: At::new(
            view::hardware_for(set, &totals),
            hardware_origin(&selector, &requests).unwrap_or(set.template().span()),
        ),
        affinity: typed(set.node_selector_terms()),
        tolerations: typed(spec.get("tolerations")),
        // GKE's slice controller gives a super-slice its levels.
        wants_topology: !levels.is_empty()
            || slicing.is_some()
            || set.annotation(kueue::UNCONSTRAINED_TOPOLOGY).exists(),
        is_alone_on_host: is_head && repels,
        on_one_host: (required.text() == labels::HOSTNAME).then_some(required.span()),
        required_levels: [required, set.annotation(kueue::SLICE_REQUIRED_TOPOLOGY)]
            .into_iter()
            .filter_map(text)
            .collect(),
        shares_host_network: (host_network.is_true() && !is_kept_apart).then_some(host_network.span()),
        uncounted_claims: (view::claims(set, objects).into_iter())
            .filter_map(|claim| Some(At::new(claim.value?, claim.span)))
            .collect(),
        named_claim: (spec.get("resourceClaims").items())
            .find_map(|claim| Some(text(claim.get("resourceClaimName"))?.span)),
        host_ports,
        stages,
        requests,
        selector,
        slicing,
        levels,
    }
}

/// A sub-slice is smaller than a cube, and asks Kueue for the topology level of its shape.
fn slicing(set: &PodSet, levels: &[At<String>]) -> Option<At<Slicing>> {
    let shape = text(set.annotation(gke::SLICE_TOPOLOGY))?;
    let part = shape.parse().ok().filter(|shape| !CUBE.fits_in(*shape));
    let is_sub_slice = part.is_some_and(|part| levels.iter().any(|level| **level == gke::sub_slice_id(part)));
    Some(shape.with(if is_sub_slice { Slicing::Sub } else { Slicing::Super }))
}

fn host_ports(set: &PodSet) -> Vec<At<HostPort>> {
    let field = set.host_port_field();
    let host_port = |port: Cursor| {
        let taken = HostPort {
            number: port.get(field).int().filter(|number| *number > 0)?,
            protocol: view::protocol(port).into(),
            address: port.get("hostIP").text_or("0.0.0.0").into(),
        };
        Some(At::new(taken, port.get(field).span()))
    };
    let running = set.containers().filter(|it| keeps_running(*it));
    let ports = running.flat_map(|container| container.get("ports").items());
    let distinct: IndexSet<_> = ports.filter_map(host_port).collect();
    distinct.into_iter().collect()
}

/// What one pod asks for, each amount blamed on its largest part.
fn requests(set: &PodSet, totals: &view::Requests, selector: &Entries) -> SmallMap<String, At<Quantity>> {
    // The chips that `accelerator` asks for fit by themselves, so any other request for them is the cause.
    let blame = |amount: At<Quantity>| {
        let is_written = selector.values().all(|label| label.span != amount.span);
        (is_written && !amount.is_zero(), *amount)
    };
    let mut causes = SmallMap::<&str, At<Quantity>>::new();
    for container in set.containers() {
        for (name, amount) in stated(container) {
            let cause = causes.entry(name).or_default();
            if blame(amount) > blame(*cause) {
                *cause = amount;
            }
        }
    }
    causes.extend(stated(set.spec()));
    causes.into_iter().filter_map(|(name, cause)| Some((name.into(), cause.with(*totals.get(name)?)))).collect()
}

fn stated(owner: Cursor<'_>) -> impl Iterator<Item = (&str, At<Quantity>)> {
    let limits = &owner.value["resources"]["limits"];
    let distinct = view::amounts(owner).filter(|amount| amount.parent == "limits" || limits[amount.name].is_null());
    distinct.filter_map(move |amount| Some((amount.name, view::request(owner, amount.name)?)))
}

/// The text that chose the pods' hardware.
fn hardware_origin(selector: &Entries, requests: &SmallMap<String, At<Quantity>>) -> Option<Span> {
    let labels = [TPU_TOPOLOGY_LABEL, TPU_ACCELERATOR_LABEL, GPU_LABEL, INSTANCE_TYPE_LABEL];
    let selected = labels.into_iter().find_map(|key| Some(selector.get(key)?.span));
    selected.or_else(|| [TPU_RESOURCE, GPU_RESOURCE].into_iter().find_map(|name| Some(requests.get(name)?.span)))
}

fn text(node: Cursor) -> Option<At<String>> {
    node.is_set().then(|| At::new(node.text().into(), node.span()))
}

pub(super) fn typed<T: DeserializeOwned>(list: Cursor) -> Vec<T> {
    list.items().filter_map(|item| T::deserialize(item.value).ok()).collect()
}

impl Demand {
    /// What it holds even when it is idle.
    pub fn at_its_smallest(&self) -> Self {
        Self { copies: self.copies.with(self.fewest_copies), ..self.clone() }
    }

    /// Whether some of its pods start only after others have ended.
    pub fn has_stages(&self) -> bool {
        self.pods.iter().any(|pods| *pods.stages.start() > 0)
    }

    /// For each stage, the demand of the pods that run in it.
    pub fn by_stage(&self) -> impl Iterator<Item = Self> {
        let stages: IndexSet<usize> = self.pods.iter().map(|pods| *pods.stages.start()).collect();
        stages.into_iter().map(|stage| {
            let mut demand = self.clone();
            demand.pods.retain(|pods| pods.stages.contains(&stage));
            demand
        })
    }
}

impl Pods {
    /// The text to blame for how large one of them is.
    pub fn size_span(&self) -> Span {
        let chips = self.accelerator().and_then(|name| self.requests.get(name));
        chips.or(self.requests.values().next()).map_or(self.count.span, |request| request.span)
    }

    /// How messages refer to one of them.
    pub fn title(&self) -> String {
        if self.is_head { "the Pathways head".into() } else { format!("each {} pod", quoted(&self.name)) }
    }

    /// Where advice about pod keys applies, if not at the top level, which skips the head.
    pub fn table(&self) -> &'static str {
        if self.is_head { " under `[head]`" } else { "" }
    }

    /// What all of them request together.
    pub fn totals(&self) -> impl Iterator<Item = (&str, Quantity)> {
        self.requests.iter().map(|(name, request)| (name.as_str(), request.saturating_mul(*self.count)))
    }

    /// The resource that counts its chips.
    pub fn accelerator(&self) -> Option<&'static str> {
        [TPU_RESOURCE, GPU_RESOURCE].into_iter().find(|name| self.requests.contains_key(*name))
    }

    /// Whether `capacity` asks for flex-start. The selector alone does not tell, as queued provisioning has it too.
    pub fn wants_flex_start(&self) -> bool {
        static TOLERATION: LazyLock<Toleration> = LazyLock::new(|| Taint::flex_start().toleration());
        self.tolerations.contains(&TOLERATION)
    }

    pub fn selects(&self, key: &str) -> bool {
        self.selector.get(key).is_some_and(|value| **value == "true")
    }
}
