//! The last stage: each spec's pods against its cluster, and then the objects that all the specs share.

use indexmap::IndexMap;
use indexmap::map::Entry;

use crate::diagnostic::{Sink, codes};
use crate::ir::{Cluster, Queue, Quota, Workload};
use crate::k8s::{Object, kueue};
use crate::quota::{self, Demand};
use crate::source::{At, Span};
use crate::units::quoted;
use crate::{lower, patch, verify};

/// What one spec contributes to the shared objects.
pub struct Need {
    /// The workload's name, or else the `[cluster]` table.
    span: Span,
    cluster: Cluster,
    /// Those that name a queue which this spec does not declare.
    demands: Vec<Demand>,
}

pub fn check(cluster: &Cluster, workload: Option<(&Workload, &[Object])>, sink: &mut Sink) -> Need {
    let mut demands = workload.map_or(Vec::new(), |(_, objects)| quota::demands(objects));
    let completed = with_named_queues(cluster, &demands.iter().collect::<Vec<_>>());
    let judged = completed.as_ref().unwrap_or(cluster);
    let mut objects = queue_objects(judged, sink);
    let mut own = cluster.priorities.clone();
    own.retain(|_, value| !value.span.is_nowhere());
    objects.extend(patch::apply(lower::kueue::priority_classes(&own), sink));
    if !sink.has_errors() {
        verify::kueue::check(&objects, &cluster.versions, sink);
    }
    if !sink.has_errors() {
        quota::check(&demands, judged, &objects, sink);
    }
    demands.retain(|demand| {
        demand
            .queue
            .as_ref()
            .is_some_and(|queue| !cluster.declares_queue(queue))
    });
    let span = workload.map_or(cluster.span, |(workload, _)| workload.name.span);
    Need {
        span,
        cluster: cluster.clone(),
        demands,
    }
}

/// One copy of each shared object, in an order that applies in one pass.
pub fn build(needs: Vec<Need>, sink: &mut Sink) -> Vec<Object> {
    let declaring = |queue: &str| {
        needs
            .iter()
            .map(|need| &need.cluster)
            .find(|it| it.declares_queue(queue))
    };
    let mut owners = IndexMap::new();
    let (mut on_pools, mut to_derive) = (Vec::new(), Vec::new());
    for (need, first) in needs
        .iter()
        .filter_map(|need| Some((need, need.demands.first()?.queue.as_ref()?)))
    {
        match *owners
            .entry(first.as_str())
            .or_insert_with(|| declaring(first))
        {
            // A workload that does not extend the cluster's file is still held to it.
            Some(cluster) => {
                quota::check(&need.demands, cluster, &queue_objects(cluster, sink), sink)
            }
            None if need.cluster.pools.is_empty() => to_derive.extend(&need.demands),
            None => on_pools.extend(&need.demands),
        }
    }

    let mut shared = Shared::default();
    shared.add(priority_classes(&needs, sink), sink);
    for need in needs.iter().filter(|need| !need.cluster.pools.is_empty()) {
        let is_named_here = |queue: &Queue| {
            need.demands
                .iter()
                .any(|demand| demand.queue.as_ref() == Some(&queue.name))
        };
        let mut completed = with_named_queues(&need.cluster, &on_pools);
        completed
            .iter_mut()
            .for_each(|cluster| cluster.queues.retain(is_named_here));
        // `check` has reported what there is to say of these.
        shared.add(
            queue_objects(
                completed.as_ref().unwrap_or(&need.cluster),
                &mut Sink::default(),
            ),
            sink,
        );
    }
    let stated = needs
        .iter()
        .map(|need| need.cluster.versions)
        .find(|versions| !versions.kueue.span.is_nowhere());
    let versions = stated.unwrap_or_default();
    let taken = shared
        .0
        .values()
        .filter(|object| object.kind() == kueue::RESOURCE_FLAVOR);
    let (flavors, queues) = quota::derive(&to_derive, taken.map(Object::name));
    let derived = patch::apply(
        lower::kueue::queues(flavors.iter(), &queues, *versions.kueue),
        sink,
    );
    verify::kueue::check(&derived, &versions, sink);
    shared.add(derived, sink);

    let mut objects: Vec<Object> = shared.0.into_values().collect();
    if let Some(need) = needs
        .first()
        .filter(|_| objects.iter().all(|it| it.kind() != kueue::CLUSTER_QUEUE))
    {
        sink.report(codes::MISSING_KEY, need.span, "the `kueue` target needs `queue` or `[cluster.queues]`").help(
            "set `queue = \"NAME\"` in a workload, or declare `[cluster.queues.NAME]`; mark a mere base `partial = true`",
        );
    }
    objects.sort_by_key(|object| kueue::KINDS.iter().position(|kind| *kind == object.kind()));
    objects
}

fn queue_objects(cluster: &Cluster, sink: &mut Sink) -> Vec<Object> {
    patch::apply(
        lower::kueue::queues(cluster.flavors(), &cluster.queues, *cluster.versions.kueue),
        sink,
    )
}

/// Where there are pools but no queues, each queue that a workload names has all of every pool.
fn with_named_queues(cluster: &Cluster, demands: &[&Demand]) -> Option<Cluster> {
    (cluster.queues.is_empty() && !cluster.pools.is_empty()).then(|| {
        let queue = |(name, namespaces)| {
            Queue::new(
                name,
                namespaces,
                cluster.pools.iter().map(Quota::all_of).collect(),
            )
        };
        Cluster {
            queues: quota::namespaces(demands).into_iter().map(queue).collect(),
            ..cluster.clone()
        }
    })
}

/// A value that any spec states replaces the default.
fn priority_classes(needs: &[Need], sink: &mut Sink) -> Vec<Object> {
    let mut merged = IndexMap::<String, At<u32>>::new();
    for (name, value) in needs.iter().flat_map(|need| &need.cluster.priorities) {
        let kept = merged.entry(name.clone()).or_insert(*value);
        if kept.span.is_nowhere() {
            *kept = *value;
        } else if kept != value && !value.span.is_nowhere() {
            report_rivals(kueue::PRIORITY_CLASS, name, value.span, kept.span, sink);
        }
    }
    patch::apply(lower::kueue::priority_classes(&merged), sink)
}

/// Objects by kind, namespace and name.
#[derive(Default)]
struct Shared(IndexMap<[String; 3], Object>);

impl Shared {
    fn add(&mut self, objects: Vec<Object>, sink: &mut Sink) {
        for object in objects {
            match self.0.entry(
                [
                    object.kind(),
                    object.namespace().unwrap_or_default(),
                    object.name(),
                ]
                .map(String::from),
            ) {
                Entry::Vacant(place) => drop(place.insert(object)),
                Entry::Occupied(first) if first.get().value != object.value => {
                    let (again, first) =
                        difference(verify::Node::root(&object), verify::Node::root(first.get()));
                    report_rivals(object.kind(), object.name(), again, first, sink);
                }
                Entry::Occupied(_) => {}
            }
        }
    }
}

/// The origins of the first field in which two objects differ.
fn difference<'a>(one: verify::Node<'a>, other: verify::Node<'a>) -> (Span, Span) {
    let fields = one
        .entries()
        .chain(other.entries())
        .map(|field| (one.get(field.name), other.get(field.name)));
    let mut parts = fields.chain(one.items().zip(other.items()));
    match parts.find(|(one, other)| one.value != other.value) {
        Some((one, other)) => difference(one, other),
        None => (one.span, other.span),
    }
}

fn report_rivals(kind: &str, name: &str, again: Span, first: Span, sink: &mut Sink) {
    sink.report(codes::RIVAL_DEFINITIONS, again, format!("two specs define the {kind} {} differently", quoted(name)))
        .also(first, "the other definition")
        .help("keep `[cluster]` in one file that every spec `extends` as it is, or build the specs separately");
}
