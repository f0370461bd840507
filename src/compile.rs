//! The one way from specs to objects: each spec alone, and then one link step for all that spans specs.
//!
//! Threads share nothing that changes. What several specs have in common, a base, a `[cluster]` or shipped files, is worked out
//! between two parallel steps, and the next step only reads it.

mod allow;
mod analysis;
mod at_once;
mod beside;
mod by_cluster;
mod cluster;
mod cluster_cache;
mod config_maps;
mod findings;
mod foreign_queues;
mod gate;
mod heads;
mod job;
mod link;
mod merged;
mod neighbours;
mod outcome;
mod premises;
mod request;
mod runs;
mod salvage;
mod shared_objects;
mod shared_service;
#[cfg(test)]
mod tests;
mod unused_flags;
mod usage;
mod workload;

pub use crate::document::Root;
pub use analysis::Analysis;
pub use at_once::at_once;
pub use link::{Compilation, CompiledSpec};
pub use outcome::BuiltWorkload;
pub use request::{Input, Purpose, Request, Targets};
pub use usage::{declared_queues, queue_usage};

use std::collections::HashMap;
use std::sync::Arc;
use std::{iter, mem};

use crate::base::diagnostic::Sink;
use crate::base::source::{Loader, SourceMap};
use crate::base::{limits, parallel};
use crate::document::sweep::Run;
use crate::document::{self, Files, Loaded, OpenedRoot, Table};
use crate::ir::Cluster;
use crate::ship::Shipper;
use cluster_cache::ClusterCache;
use gate::Gate;
use job::Job;
use merged::Merged;
use outcome::Outcome;

/// The most specs, or runs, that go through the steps together. Only their trees are in memory at one time.
const BATCH: usize = 64;
/// The most that their merged trees may weigh, since each may come to have its own copy of its bases.
const BATCH_WEIGHT: usize = 4 * limits::EXPANDED_BYTES;
/// The most specs, or runs, that one thread takes through the phases together; see [`job::run`].
const CHUNK: usize = 8;

pub fn compile(loader: &dyn Loader, request: &Request) -> Compilation {
    let mut files = Files::new(loader, crate::spec::is_top_level_key);
    let mut shipper = Shipper::new(loader);
    let mut sink = Sink::default();
    let flags = document::flags(&request.overrides, &mut files.sources, &mut sink);
    let (gate, is_unreadable) = open_gate(request, &mut files, &mut sink);
    if sink.has_errors() {
        let diagnostics = sink.finish();
        return Compilation { sources: files.sources, diagnostics, is_unreadable, ..Compilation::default() };
    }
    let roots = files.open_roots(request.inputs.iter().map(|input| (&input.root, input.identity.clone())));

    let gate = gate.as_ref();
    let pending =
        |index: usize, beside| Pending { index, input: &request.inputs[index], root: &roots[index], gate, beside };
    let specs = (0..roots.len()).map(|index| pending(index, HashMap::new()));
    let outcomes = compile_each(&Vec::from_iter(specs), &flags, request, &mut files, &mut shipper);

    let mut groups = by_cluster::split(outcomes);
    for group in &mut groups {
        let wanted = beside::clusters(&group.specs);
        let of_one_spec = wanted.chunk_by(|(one, _), (other, _)| group.specs[*one].spec == group.specs[*other].spec);
        let again = of_one_spec.map(|runs| {
            let beside = runs.iter().map(|(index, cluster)| (group.specs[*index].position, Arc::clone(cluster)));
            pending(group.specs[runs[0].0].spec, beside.collect())
        });
        let outcomes = compile_each(&Vec::from_iter(again), &flags, request, &mut files, &mut shipper);
        for ((index, _), outcome) in wanted.into_iter().zip(outcomes) {
            group.specs[index] = outcome;
        }
    }

    unused_flags::excuse(groups.iter_mut().flat_map(|group| &mut group.specs).collect());
    let is_unreadable = roots.iter().any(|root| root.file.is_err());
    Compilation { is_unreadable, ..link::link(groups, request, files) }
}

/// Reads the file that `--cluster` names, if any. Also tells whether it is unreadable.
fn open_gate(request: &Request, files: &mut Files<'_>, sink: &mut Sink) -> (Option<Gate>, bool) {
    let mut open = |files: &mut Files<'_>| match files.open_roots(request.cluster.iter().map(|root| (root, None))).pop()
    {
        Some(root) => (Gate::load(&root, files, sink), root.file.is_err()),
        None => (None, false),
    };
    let Some(loader) = &request.cluster_loader else {
        return open(files);
    };
    // Only the texts are shared, so that no spec can extend a file that its own loader would refuse.
    let mut apart = Files::new(loader.as_ref(), crate::spec::is_top_level_key);
    mem::swap(&mut apart.sources, &mut files.sources);
    let opened = open(&mut apart);
    files.sources = apart.sources;
    opened
}

/// A spec that is still to be compiled.
struct Pending<'a> {
    /// Among the inputs.
    index: usize,
    input: &'a Input,
    root: &'a OpenedRoot<'a>,
    gate: Option<&'a Gate>,
    /// The second time: the runs to compile, by position, each with the pools and queues that other specs give it.
    /// See [`beside`].
    beside: HashMap<usize, Arc<Cluster>>,
}

/// A spec, or one run of its sweep, whose layers are merged.
struct PendingRun<'a> {
    spec: &'a Pending<'a>,
    position: usize,
    merged: Box<Merged<'a>>,
    run: Option<Run>,
}

/// One outcome for each spec, or for each of its runs.
fn compile_each(
    specs: &[Pending<'_>],
    flags: &[Table],
    request: &Request,
    files: &mut Files<'_>,
    shipper: &mut Shipper<'_>,
) -> Vec<Outcome> {
    let mut clusters = ClusterCache::default();
    let mut outcomes = Vec::<Outcome>::with_capacity(specs.len());
    for specs in specs.chunks(BATCH) {
        let loaded = document::load(&Vec::from_iter(specs.iter().map(|spec| spec.root)), files);
        let heaviest = loaded.iter().map(|spec| spec.stack.weight()).fold(1, usize::max);
        let size = BATCH.min(BATCH_WEIGHT.div_ceil(heaviest));
        let mut loaded = loaded.into_iter();
        for specs in specs.chunks(size) {
            let mut runs = merge(specs, &mut loaded, flags, request).peekable();
            while runs.peek().is_some() {
                let batch = runs.by_ref().take(size);
                for outcome in compile_runs(batch, request, &files.sources, shipper, &mut clusters) {
                    add(&mut outcomes, outcome);
                }
            }
        }
    }
    outcomes
}

/// The runs of these specs. Each gets its copy of the spec only when its turn comes.
fn merge<'a>(
    specs: &'a [Pending<'a>],
    loaded: impl Iterator<Item = Loaded>,
    flags: &[Table],
    request: &Request,
) -> impl Iterator<Item = PendingRun<'a>> {
    let merged = parallel::map(specs.iter().zip(loaded), |(spec, loaded)| {
        merged::merge(spec.input, loaded, flags, spec.gate, request)
    });
    specs.iter().zip(merged).flat_map(|(spec, (merged, runs))| {
        let copies = iter::repeat_n(merged, runs.len()).zip(runs).enumerate();
        let wanted = copies.filter(|(position, _)| spec.beside.is_empty() || spec.beside.contains_key(position));
        wanted.map(move |(position, (merged, run))| PendingRun { spec, position, merged, run })
    })
}

fn compile_runs<'a>(
    batch: impl Iterator<Item = PendingRun<'a>>,
    request: &Request,
    sources: &SourceMap,
    shipper: &mut Shipper<'_>,
    clusters: &mut ClusterCache,
) -> Vec<Outcome> {
    let mut filled = parallel::map(batch, |it| (it.spec, it.position, it.merged.fill(it.run, request, sources)));
    for (_, _, merged) in &mut filled {
        merged.ship(shipper);
    }
    let clusters = clusters.compile(filled.iter().map(|(_, _, merged)| merged.cluster()), sources);
    parallel::map_chunks(filled.into_iter().zip(clusters), CHUNK, |chunk| {
        let jobs = chunk.into_iter().map(|((spec, position, merged), cluster)| {
            let joined = spec.beside.get(&position).map(|other| Arc::new(cluster.beside(other)));
            Job::new(*merged, (spec.index, position), joined.unwrap_or(cluster), request, sources)
        });
        job::run(jobs.collect())
    })
}

/// To save memory, a run shares its origins with the one before it, and joins its analysis to that of the first.
fn add(outcomes: &mut Vec<Outcome>, mut outcome: Outcome) {
    if let Some(earlier) = outcomes.last().filter(|earlier| earlier.spec == outcome.spec) {
        outcome.share_origins(earlier);
    }
    let first_run = outcomes.partition_point(|earlier| earlier.spec < outcome.spec);
    if let Some(first) = outcomes.get_mut(first_run).and_then(|first| first.analysis.as_mut())
        && let Some(later) = outcome.analysis.take()
    {
        first.add_run(*later);
    }
    outcomes.push(outcome);
}
