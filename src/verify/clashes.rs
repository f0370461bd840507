//! Names that two workloads of one run both need, their controllers' children included.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use crate::base::diagnostic::{Diagnostic, codes};
use crate::base::source::Span;
use crate::k8s::view::{self, Cursor};
use crate::k8s::{Kind, Object};

/// A name, or a numbered series of names, that a workload takes in its namespace.
#[derive(Clone, Debug)]
pub struct TakenName {
    kind: NameKind,
    namespace: Option<Box<str>>,
    name: Box<str>,
    /// With a count, it takes `NAME-0`, `NAME-1` and so on, and not `NAME`.
    series: Option<i64>,
    /// The workload's name.
    span: Span,
    /// What sets the object's name apart within its workload, such as its group's header.
    part: Span,
}

/// The kinds that pwc emits, and those that their controllers make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum NameKind {
    JobSet,
    LeaderWorkerSet,
    HorizontalPodAutoscaler,
    Service,
    Job,
    StatefulSet,
}

/// The names that one workload's objects take.
pub fn taken_names(objects: &[Object]) -> Vec<TakenName> {
    let mut taken: Vec<TakenName> = Vec::new();
    for object in objects {
        let root = Cursor::root(object);
        let (name, spec) = (object.name(), root.get("spec"));
        let written = root.at(&["metadata", "name"]);
        let (span, part) = (taken.first().map_or(written.span(), |first| first.span), written.key());
        let mut take = |kind, name: &str, series| {
            let (namespace, name) = (object.namespace().map(Box::from), name.into());
            taken.push(TakenName { kind, namespace, name, series, span, part });
        };
        match root.kind() {
            Some(Kind::JobSet) => {
                take(NameKind::JobSet, name, None);
                if let Some(subdomain) = view::subdomain(root) {
                    take(NameKind::Service, subdomain, None);
                }
                for job in spec.get("replicatedJobs").names() {
                    take(NameKind::Job, &format!("{name}-{job}-0"), None);
                }
            }
            Some(Kind::LeaderWorkerSet) => {
                let replicas = Some(view::peak_replicas(root, objects));
                let has_own_subdomains = view::has_subdomain_per_replica(root);
                take(NameKind::LeaderWorkerSet, name, None);
                take(NameKind::Service, name, if has_own_subdomains { replicas } else { None });
                take(NameKind::StatefulSet, name, None);
                if spec.at(&["leaderWorkerTemplate", "size"]).int() > Some(1) {
                    take(NameKind::StatefulSet, name, replicas);
                }
            }
            Some(Kind::Service) => take(NameKind::Service, name, None),
            Some(Kind::HorizontalPodAutoscaler) => take(NameKind::HorizontalPodAutoscaler, name, None),
            _ => {}
        }
    }
    taken
}

/// One error for each pair of workloads, or of one workload's groups, that clash, with the indexes of the two.
pub fn clashes<'a>(workloads: impl Iterator<Item = &'a [TakenName]>) -> Vec<(Diagnostic, [usize; 2])> {
    // Each name, with the index of the workload that takes it.
    let all: Vec<(usize, &TakenName)> =
        workloads.enumerate().flat_map(|(workload, names)| names.iter().map(move |name| (workload, name))).collect();
    let mut holders = HashMap::with_capacity(all.len());
    let mut pairs = Vec::new();
    for &(workload, taken) in &all {
        match holders.entry((taken.kind, &taken.namespace, &*taken.name, taken.series.is_some())) {
            Entry::Occupied(holder) => pairs.push((*holder.get(), (workload, taken))),
            Entry::Vacant(vacancy) => {
                vacancy.insert((workload, taken));
            }
        }
    }
    let has_series = all.iter().any(|(_, taken)| taken.series.is_some());
    for &(workload, taken) in all.iter().filter(|(_, taken)| has_series && taken.series.is_none()) {
        if let Some((stem, index)) = numbered(&taken.name)
            && let Some(&(holder, series)) = holders.get(&(taken.kind, &taken.namespace, stem, true))
            && series.series > Some(index)
        {
            pairs.push(((holder, series), (workload, taken)));
        }
    }
    let mut reported = HashSet::new();
    let mut found = Vec::new();
    for ((first_workload, first), (second_workload, second)) in pairs {
        // Within one workload, a new `name` would change both sides.
        let (one, other) =
            if first_workload == second_workload { (first.part, second.part) } else { (first.span, second.span) };
        let (holder, rival) = ((first_workload, one), (second_workload, other));
        if !reported.contains(&(rival, holder)) && reported.insert((holder, rival)) {
            found.push((describe(second, other, one), [first_workload, second_workload]));
        }
    }
    found
}

/// `NAME-7` as its stem and its index.
fn numbered(name: &str) -> Option<(&str, i64)> {
    let (stem, digits) = name.rsplit_once('-')?;
    let index: i64 = digits.parse().ok()?;
    (index.to_string() == digits).then_some((stem, index))
}

fn describe(taken: &TakenName, span: Span, first: Span) -> Diagnostic {
    let (kind, name) = (taken.kind, &taken.name);
    let place = taken.namespace.as_ref().map_or(String::new(), |namespace| format!(" in namespace `{namespace}`"));
    let why = match kind {
        NameKind::Service => "every JobSet and LeaderWorkerSet makes a headless Service of its own name; ",
        NameKind::Job => "a JobSet calls its Jobs `NAME-GROUP-INDEX`; ",
        NameKind::StatefulSet => "a LeaderWorkerSet makes the StatefulSets `NAME` and `NAME-INDEX`; ",
        _ => "",
    };
    let mut found =
        Diagnostic::new(codes::NAME_CLASH, span, format!("there would be two {kind:?}s called `{name}`{place}"));
    found.also(first, "the other one comes from here").help(format!("{why}rename one of them"));
    found
}
