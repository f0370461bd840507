//! The PriorityClasses and Kueue objects that the specs of a run share.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::cluster::with_named_queues;
use super::outcome::Outcome;
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::Span;
use crate::base::wording::quoted;
use crate::ir::{self, Cluster, Priorities};
use crate::k8s::view::Cursor;
use crate::k8s::{Kind, Object};
use crate::quota::{self, Demand};
use crate::{lower, patch, verify};

/// One copy of each object, in an order that applies in one pass. `specs` are those whose target includes Kueue,
/// and `all` are the specs of the run.
pub fn build(specs: &[&Outcome], all: &[Outcome], sink: &mut Sink) -> Vec<Object> {
    let clusters = distinct_clusters(specs.iter().copied());
    // A queue that someone else owns must not be derived anew, whichever spec tells of it.
    let unmanaged = distinct_clusters(all.iter().filter(|spec| spec.cluster.unmanaged.is_some()));
    let queues = clusters.iter().chain(&unmanaged).flat_map(|cluster| &cluster.queues);
    let names = queues.flat_map(|queue| queue.local_queues.iter().map(|local| &local.name).chain([&queue.name]));
    let declared: HashSet<&str> = names.map(|name| name.as_str()).collect();
    let (mut on_pools, mut without_pools) = (Vec::new(), Vec::new());
    for spec in specs.iter().filter(|spec| !spec.cluster.is_verbatim) {
        let demands = spec.demands_on_undeclared_queues();
        let demands = demands.filter(|it| it.queue.as_ref().is_some_and(|queue| !declared.contains(queue.as_str())));
        if spec.cluster.pools.is_empty() {
            without_pools.extend(demands);
        } else {
            on_pools.extend(demands);
        }
    }

    let mut shared = Shared::default();
    shared.add(priority_classes(&clusters, sink), sink);
    add_described_queues(specs, &on_pools, &mut shared, sink);
    add_derived_queues(&clusters, &without_pools, &mut shared, sink);

    let mut objects: Vec<Object> = shared.0.into_values().collect();
    let expects_queues = unmanaged.is_empty() && clusters.iter().any(|cluster| !cluster.is_verbatim);
    if expects_queues && !objects.iter().any(|object| object.is(Kind::ClusterQueue)) {
        let span = specs.iter().find_map(|spec| spec.wants_queues).unwrap_or_default();
        sink.report(codes::MISSING_KEY, span, "the `kueue` target needs `queue` or `[cluster.queues]`").help(
            "set `queue = \"NAME\"` in a workload, or declare `[cluster.queues.NAME]`; mark a mere base `partial = true`",
        );
    }
    objects.sort_by_key(|object| Kind::of(&object.value));
    objects
}

fn distinct_clusters<'a>(specs: impl Iterator<Item = &'a Outcome>) -> Vec<&'a Cluster> {
    let mut seen = HashSet::new();
    specs.filter(|spec| seen.insert(Arc::as_ptr(&spec.cluster))).map(|spec| &*spec.cluster).collect()
}

/// The objects of each `[cluster]`. `on_pools` are the demands on queues that none declares.
fn add_described_queues(specs: &[&Outcome], on_pools: &[&Demand], shared: &mut Shared, sink: &mut Sink) {
    let namespaces: IndexMap<_, _> = quota::namespaces(on_pools).into_iter().collect();
    let mut seen = HashSet::new();
    for spec in specs {
        let queues = spec.demands_on_undeclared_queues().filter_map(|demand| demand.queue.as_ref());
        let named: Vec<_> = queues.filter_map(|queue| namespaces.get_key_value(queue)).collect();
        let names: Vec<&str> = named.iter().map(|(name, _)| name.as_str()).collect();
        if !seen.insert((Arc::as_ptr(&spec.cluster), names)) {
            continue;
        }
        let named = named.into_iter().map(|(name, namespaces)| (name.clone(), namespaces.clone()));
        let completed = with_named_queues(&spec.cluster, named);
        let cluster = completed.as_ref().unwrap_or(&spec.cluster);
        let drafts = lower::kueue::cluster(cluster, cluster.flavors().filter(|flavor| !flavor.is_unmanaged));
        // The spec has already reported any mistake in these.
        shared.add(patch::apply(drafts, &mut Sink::default()), sink);
    }
}

/// Flavors and queues with room for the workloads that know of no pools.
fn add_derived_queues(clusters: &[&Cluster], demands: &[&Demand], shared: &mut Shared, sink: &mut Sink) {
    let stated = clusters.iter().map(|cluster| cluster.versions).find(|versions| versions.kueue.stated.is_some());
    let versions = stated.unwrap_or_default();
    let taken = shared.0.values().filter(|object| object.is(Kind::ResourceFlavor));
    let (flavors, queues) = quota::derive(demands, taken.map(Object::name));
    let derived = patch::apply(lower::kueue::queues(flavors.iter(), &queues, *versions.kueue), sink);
    verify::kueue::check(&derived, &Cluster { versions, ..Cluster::default() }, sink);
    shared.add(derived, sink);
}

fn priority_classes(clusters: &[&Cluster], sink: &mut Sink) -> Vec<Object> {
    let mut stated = Priorities::new();
    for (name, value) in clusters.iter().flat_map(|cluster| &cluster.priorities) {
        let first = stated.entry(name.clone()).or_insert_with(|| value.clone());
        if first != value {
            report_rivals(Kind::PriorityClass.name(), name, value.span, first.span, sink);
        }
    }
    let all =
        if clusters.iter().all(|cluster| cluster.is_verbatim) { stated } else { ir::with_default_priorities(stated) };
    patch::apply(lower::kueue::priority_classes(&all), sink)
}

/// Objects by kind, namespace and name.
#[derive(Default)]
struct Shared(IndexMap<[String; 3], Object>);

impl Shared {
    fn add(&mut self, objects: Vec<Object>, sink: &mut Sink) {
        for object in objects {
            let key = [object.kind(), object.namespace().unwrap_or_default(), object.name()].map(String::from);
            match self.0.entry(key) {
                Entry::Vacant(place) => {
                    place.insert(object);
                }
                Entry::Occupied(first) if first.get().value != object.value => {
                    let (again, first) = difference(Cursor::root(&object), Cursor::root(first.get()));
                    report_rivals(object.kind(), object.name(), again, first, sink);
                }
                Entry::Occupied(_) => {}
            }
        }
    }
}

/// The origins of the first field in which two objects differ.
fn difference<'a>(one: Cursor<'a>, other: Cursor<'a>) -> (Span, Span) {
    let fields = one.entries().chain(other.entries()).map(|field| (one.get(field.name), other.get(field.name)));
    let mut parts = fields.chain(one.items().zip(other.items()));
    match parts.find(|(one, other)| one.value != other.value) {
        Some((one, other)) => difference(one, other),
        None => (one.span(), other.span()),
    }
}

fn report_rivals(kind: &str, name: &str, again: Span, first: Span, sink: &mut Sink) {
    sink.report(codes::RIVAL_DEFINITIONS, again, format!("two specs define the {kind} {} differently", quoted(name)))
        .also(first, "the other definition")
        .help("keep `[cluster]` in one file that every spec `extends` as it is, or build the specs separately");
}
